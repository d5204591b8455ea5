#include "core/filters/stack/screen.h"

AcuityStackScreen
acuity_stack_screen_take (const AcuityStackPass *pass, AcuityStackRoom *room, AcuityRect area)
{
  const int side = pass->facts->side;
  AcuityStackScreen self = { pass, room->lane, area };

  self.veto = acuity_stack_take_sized (room, area.width, area.height, 1);
  self.cells = acuity_stack_take_sized (room, area.width / side + 4, area.height / side + 4, 1);
  self.tables = acuity_stack_take_tables (room);
  return self;
}

/* The cells around the area; at least one, and no values yet. */
static AcuityStackMap
map_of (const AcuityStackScreen *self)
{
  const AcuityStackFacts *facts = self->pass->facts;
  const int x = self->area.x + self->pass->x - facts->cells.x;
  const int y = self->area.y + self->pass->y - facts->cells.y;
  const int left = CLAMP (x / facts->side - 1, 0, facts->cells.width - 1);
  const int top = CLAMP (y / facts->side - 1, 0, facts->cells.height - 1);
  const AcuityRect size = { 0, 0, MIN (self->cells.width, facts->cells.width - left),
                            MIN (self->cells.height, facts->cells.height - top) };

  return (AcuityStackMap){ acuity_image_crop (self->cells, size),
                           facts->side,
                           2 * x + 1 - facts->side,
                           2 * y + 1 - facts->side,
                           left,
                           top };
}

static AcuityPixels
values_in (const AcuityStackScreen *self, const AcuityStackMap *map, gpointer all, gsize size)
{
  const gsize stride = size * self->pass->facts->cells.width;

  return (AcuityPixels){ (guint8 *)all + map->top * stride + map->left * size, stride };
}

static gboolean
has_veto (const AcuityStackMap *map, AcuityPixels says)
{
  guint8 all = G_MAXUINT8;

  for (int y = 0; y < map->cells.height; y++)
    for (int x = 0; x < map->cells.width; x++)
      all &= says.data[y * says.stride + x];
  return all != G_MAXUINT8;
}

static void
heal (const AcuityStackScreen *self, const AcuityStackLink *link, const AcuityImage *pixels,
      AcuityRect inside)
{
  const AcuityStackSpot *spots = acuity_stack_spots (self->pass->facts) + link->first_spot;

  for (gsize i = 0; i < link->n_spots; i++)
    {
      const int x = spots[i].x - self->pass->x - self->area.x;
      const int y = spots[i].y - self->pass->y - self->area.y;
      const AcuityRect part = acuity_rect_intersect (
          acuity_rect_widen ((AcuityRect){ x, y, 1, 1 }, ACUITY_STACK_SPOT_REACH), inside);
      AcuityStackHealArgs args = { .spot = spots[i] };

      if (part.width == 0 || part.height == 0)
        continue;
      args.to = acuity_image_crop (*pixels, part);
      args.spot.x = x - part.x;
      args.spot.y = y - part.y;
      acuity_stack_stages (self->lane->backend)->heal (self->lane, &args);
    }
}

void
acuity_stack_screen_layer (const AcuityStackScreen *self, int layer, AcuityStackSource *source)
{
  const AcuityStackPass *pass = self->pass;
  const AcuityStackLink *link = &pass->facts->links[layer];
  const AcuityStackMap map = map_of (self);
  const AcuityPixels says = values_in (self, &map, acuity_stack_says (pass->facts, layer), 1);
  AcuityStackScreenArgs args
      = { acuity_planes (source->pixels, 0, source->colors + source->has_alpha), self->veto };

  heal (self, link, &args.to, source->inside);
  if (link->has_tones)
    args.tones = acuity_stack_load_tables (pass, self->lane, link, self->tables);
  if (has_veto (&map, says))
    {
      acuity_unpack_into (self->lane, pass->plain_bytes, says, &map.cells);
      args.map = map;
      source->veto = self->veto;
    }
  if (link->has_tones || args.map.side > 0)
    acuity_stack_stages (self->lane->backend)->screen (self->lane, &args);
}

AcuityStackMap
acuity_stack_screen_depth (const AcuityStackScreen *self)
{
  const AcuityStackMap map = map_of (self);

  acuity_unpack_into (
      self->lane, self->pass->plain_floats,
      values_in (self, &map, acuity_stack_depths (self->pass->facts), sizeof (float)), &map.cells);
  return map;
}
