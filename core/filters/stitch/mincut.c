/* Boykov and Kolmogorov (2004): a tree grows from each terminal, flow is pushed where they meet,
 * and the nodes that this cuts off look for new parents. */
#include "core/filters/stitch/mincut.h"

/* Parents that are no neighbours. */
#define TERMINAL 4
#define ORPHAN 5

#define OPPOSITE(way) ((way) ^ 2)

typedef struct
{
  AcuityNode *nodes;
  int steps[4];
  /* The active nodes, of which the last is its own next. The first node stands for none. */
  int first, last;
  int time;
  GArray *orphans;
} Flow;

static void
activate (Flow *flow, int index)
{
  if (flow->nodes[index].next)
    return;
  flow->nodes[index].next = index;
  if (flow->first)
    flow->nodes[flow->last].next = index;
  else
    flow->first = index;
  flow->last = index;
}

static void
retire_first (Flow *flow)
{
  AcuityNode *node = &flow->nodes[flow->first];

  flow->first = node->next == flow->first ? 0 : node->next;
  node->next = 0;
}

/* Of the edge between a node and its neighbour, as that neighbour would be its child. */
static gint16 *
room_to_child (const Flow *flow, AcuityNode *node, int way, AcuitySide side)
{
  return side == ACUITY_SIDE_SOURCE ? &node->room[way]
                                    : &node[flow->steps[way]].room[OPPOSITE (way)];
}

/* The same, as it would be its parent. */
static gint16 *
room_to_parent (const Flow *flow, AcuityNode *node, int way, AcuitySide side)
{
  return room_to_child (flow, node + flow->steps[way], OPPOSITE (way), side);
}

/* Returns the way to a node of the other tree, or -1. */
static int
grow (Flow *flow, int index)
{
  AcuityNode *node = &flow->nodes[index];

  for (int way = 0; way < 4 && node->side != ACUITY_SIDE_NONE; way++)
    {
      AcuityNode *other = node + flow->steps[way];

      if (*room_to_child (flow, node, way, node->side) == 0)
        continue;
      if (other->side == ACUITY_SIDE_NONE)
        activate (flow, index + flow->steps[way]);
      else if (other->side != node->side)
        return way;
      else if (other->stamp > node->stamp || other->distance <= node->distance)
        continue;
      other->side = node->side;
      other->parent = OPPOSITE (way);
      other->stamp = node->stamp;
      other->distance = node->distance + 1;
    }
  return -1;
}

static void
abandon (const Flow *flow, AcuityNode *node)
{
  node->parent = ORPHAN;
  g_array_append_val (flow->orphans, node);
}

static int
narrowest (const Flow *flow, AcuityNode *node, int amount)
{
  for (; node->parent != TERMINAL; node += flow->steps[node->parent])
    amount = MIN (amount, *room_to_parent (flow, node, node->parent, node->side));
  return MIN (amount, ABS (node->supply));
}

static void
push (const Flow *flow, AcuityNode *node, int amount)
{
  while (node->parent != TERMINAL)
    {
      const int way = node->parent;
      gint16 *forth = room_to_parent (flow, node, way, node->side);
      gint16 *back = room_to_child (flow, node, way, node->side);

      *back = (gint16)(*back + amount);
      *forth = (gint16)(*forth - amount);
      if (*forth == 0)
        abandon (flow, node);
      node += flow->steps[way];
    }
  node->supply -= node->side == ACUITY_SIDE_SOURCE ? amount : -amount;
  if (node->supply == 0)
    abandon (flow, node);
}

static void
augment (const Flow *flow, AcuityNode *node, int way)
{
  AcuityNode *other = node + flow->steps[way];
  gint16 *forth = room_to_child (flow, node, way, node->side);
  gint16 *back = room_to_parent (flow, node, way, node->side);
  const int amount = narrowest (flow, other, narrowest (flow, node, *forth));

  *forth = (gint16)(*forth - amount);
  *back = (gint16)(*back + amount);
  push (flow, node, amount);
  push (flow, other, amount);
}

/* From its terminal; G_MAXINT if it hangs from an orphan. The way is marked for later searches. */
static int
distance_of (const Flow *flow, AcuityNode *start)
{
  AcuityNode *node = start;
  int distance = 0;

  for (; node->stamp != flow->time && node->parent < TERMINAL; node += flow->steps[node->parent])
    distance++;
  if (node->parent == ORPHAN)
    return G_MAXINT;
  if (node->stamp != flow->time)
    {
      node->stamp = flow->time;
      node->distance = 1;
    }
  distance += node->distance;
  for (int own = distance; start != node; start += flow->steps[start->parent])
    {
      start->stamp = flow->time;
      start->distance = own--;
    }
  return distance;
}

static void
adopt (Flow *flow, AcuityNode *node)
{
  const AcuitySide side = node->side;
  int nearest = G_MAXINT;
  int parent = ORPHAN;

  for (int way = 0; way < 4; way++)
    if (node[flow->steps[way]].side == side && *room_to_parent (flow, node, way, side) > 0)
      {
        const int distance = distance_of (flow, node + flow->steps[way]);

        parent = distance < nearest ? way : parent;
        nearest = MIN (nearest, distance);
      }
  node->parent = (guint8)parent;
  if (parent != ORPHAN)
    {
      node->stamp = flow->time;
      node->distance = nearest + 1;
      return;
    }
  node->side = ACUITY_SIDE_NONE;
  for (int way = 0; way < 4; way++)
    {
      AcuityNode *other = node + flow->steps[way];

      if (other->side == side && *room_to_parent (flow, node, way, side) > 0)
        activate (flow, (int)(other - flow->nodes));
      if (other->side == side && other->parent == OPPOSITE (way))
        abandon (flow, other);
    }
}

void
acuity_mincut (AcuityNode *nodes, int width, int height)
{
  g_autoptr (GArray) orphans = g_array_new (FALSE, FALSE, sizeof (AcuityNode *));
  Flow flow = { nodes, { 1, width, -1, -width }, .orphans = orphans };

  for (int i = 0; i < width * height; i++)
    if (nodes[i].supply != 0)
      {
        nodes[i].side = nodes[i].supply > 0 ? ACUITY_SIDE_SOURCE : ACUITY_SIDE_SINK;
        nodes[i].parent = TERMINAL;
        nodes[i].distance = 1;
        activate (&flow, i);
      }
  while (flow.first)
    {
      const int way = grow (&flow, flow.first);

      if (way < 0)
        {
          retire_first (&flow);
          continue;
        }
      flow.time++;
      augment (&flow, &nodes[flow.first], way);
      for (guint i = 0; i < orphans->len; i++)
        adopt (&flow, g_array_index (orphans, AcuityNode *, i));
      g_array_set_size (orphans, 0);
    }
}
