/* Adaptive non-maximal suppression (Brown, Szeliski and Winder, 2005): the points that lie furthest
 * from any stronger one are kept. A tree that knows each branch's strongest point finds those
 * distances, however the points cluster. */
#include "core/lib/sift/harvest.h"

#include <stdlib.h>

#define LEAF 16

/* All the orientations at one place. */
typedef struct
{
  float at[2];
  guint64 rank; /* The response, and then a tie-break that has no pattern in space. */
  int first, count;
  float isolation; /* Squared. */
} Place;

/* Node n has the children 2 n and 2 n + 1, which halve its places. */
typedef struct
{
  float low[2], high[2];
  guint64 best_rank;
} Node;

/* Returns how many there are. */
static int
list_places (const AcuitySiftHarvest *harvest, Place *places)
{
  int count = 0;

  for (int i = 0; i < harvest->count; i++)
    {
      const AcuityKeypoint *point = &harvest->entries[i].point;
      Place *last = i > 0 ? &places[count - 1] : NULL;
      guint32 mixed = (guint32)i * 2654435761U;
      Place place = { { point->x, point->y },
                      (guint64)acuity_float_bits (point->response) << 32 | (mixed ^ mixed >> 15),
                      i,
                      1,
                      INFINITY };

      if (last && last->at[0] == point->x && last->at[1] == point->y)
        last->count++;
      else
        places[count++] = place;
    }
  return count;
}

/* Hoare's selection: afterwards no place before the middle lies past one after it. */
static void
split (Place *places, int count, int axis)
{
  for (int low = 0, high = count - 1; low < high;)
    {
      float pivot = places[count / 2].at[axis];
      int i = low;
      int j = high;

      while (i <= j)
        {
          Place swapped;

          while (places[i].at[axis] < pivot)
            i++;
          while (places[j].at[axis] > pivot)
            j--;
          if (i > j)
            break;
          swapped = places[i];
          places[i++] = places[j];
          places[j--] = swapped;
        }
      low = j < count / 2 ? i : low;
      high = i > count / 2 ? j : high;
    }
}

static void
build (Node *nodes, gsize index, Place *places, int count)
{
  Node node = { { INFINITY, INFINITY }, { -INFINITY, -INFINITY } };

  for (int i = 0; i < count; i++)
    {
      node.best_rank = MAX (node.best_rank, places[i].rank);
      for (int axis = 0; axis < 2; axis++)
        {
          node.low[axis] = MIN (node.low[axis], places[i].at[axis]);
          node.high[axis] = MAX (node.high[axis], places[i].at[axis]);
        }
    }
  nodes[index] = node;
  if (count <= LEAF)
    return;
  split (places, count, node.high[1] - node.low[1] > node.high[0] - node.low[0]);
  build (nodes, 2 * index, places, count / 2);
  build (nodes, 2 * index + 1, places + count / 2, count - count / 2);
}

static float
squared_distance (const float low[2], const float high[2], const Place *place)
{
  float x = MAX (MAX (low[0] - place->at[0], place->at[0] - high[0]), 0);
  float y = MAX (MAX (low[1] - place->at[1], place->at[1] - high[1]), 0);

  return x * x + y * y;
}

/* The half with `self` in it, or nearer to it in the array, goes first. */
static void
find_stronger (const Node *nodes, gsize index, const Place *places, int count, Place *self)
{
  const Node *node = &nodes[index];
  const Place *middle = places + count / 2;

  if (node->best_rank <= self->rank
      || squared_distance (node->low, node->high, self) >= self->isolation)
    return;
  for (int i = 0; count <= LEAF && i < count; i++)
    if (places[i].rank > self->rank)
      self->isolation
          = fminf (self->isolation, squared_distance (places[i].at, places[i].at, self));
  for (int turn = 0; count > LEAF && turn < 2; turn++)
    if ((self < middle) == (turn == 0))
      find_stronger (nodes, 2 * index, places, count / 2, self);
    else
      find_stronger (nodes, 2 * index + 1, middle, count - count / 2, self);
}

static int
most_isolated_first (const void *first, const void *second)
{
  const Place *a = first;
  const Place *b = second;

  if (a->isolation != b->isolation)
    return a->isolation > b->isolation ? -1 : 1;
  return (a->rank < b->rank) - (a->rank > b->rank);
}

static gboolean
take_verdict (const AcuityKeypoint *point, gpointer data)
{
  const guint8 **next = data;

  return *(*next)++;
}

gboolean
acuity_sift_harvest_thin (AcuitySiftHarvest *harvest, int count, GError **error)
{
  const gsize points = harvest->count;
  const gsize n_nodes = 4 * points / LEAF + 2;
  acuity_autorelease Node *nodes = NULL;
  Place *places;
  guint8 *kept;
  int n_places;

  if (harvest->count <= count)
    return TRUE;
  nodes
      = acuity_host_allocate_zeros (n_nodes * sizeof *nodes + points * (sizeof *places + 1), error);
  if (!nodes)
    return FALSE;
  places = (Place *)(nodes + n_nodes);
  kept = (guint8 *)(places + points);

  n_places = list_places (harvest, places);
  build (nodes, 1, places, n_places);
  for (int i = 0; i < n_places; i++)
    find_stronger (nodes, 1, places, n_places, &places[i]);
  qsort (places, n_places, sizeof *places, most_isolated_first);
  for (const Place *place = places; count > 0; count -= place++->count)
    memset (kept + place->first, TRUE, MIN (place->count, count));
  acuity_sift_harvest_filter (harvest, take_verdict, (gpointer)&kept);
  return TRUE;
}
