/* A speck of the subject stays in its place, and is mostly sharp in a few layers. A stuck pixel is
 * sharp in all, and aligning has moved it a little further in each. */
#include "core/filters/stack/spots.h"

#include <stdlib.h>

#define REACH 8 /* In cells. */

typedef struct
{
  const AcuityStackGrid *grid;
  const AcuityStackCells *layers;
  int count, side;
  int needed;   /* So many layers make a trail. */
  guint8 *near; /* The layer in hand has a spot in reach. */
  guint16 *votes;
} Count;

static gsize
cell_of (const Count *self, const AcuityStackSpot *spot)
{
  return (gsize)(spot->y / self->side) * self->grid->width + spot->x / self->side;
}

static void
mark (const Count *self, const AcuityStackSpot *spot)
{
  const AcuityRect cell = { spot->x / self->side, spot->y / self->side, 1, 1 };
  const AcuityRect part = acuity_rect_intersect (
      acuity_rect_widen (cell, REACH), (AcuityRect){ 0, 0, self->grid->width, self->grid->height });

  for (gsize y = part.y; y < (gsize)part.y + part.height; y++)
    memset (self->near + y * self->grid->width + part.x, 1, part.width);
}

static void
mark_all (const Count *self, const GArray *spots)
{
  memset (self->near, 0, acuity_stack_grid_count (self->grid));
  for (guint i = 0; i < spots->len; i++)
    mark (self, &g_array_index (spots, AcuityStackSpot, i));
}

static gboolean
has_twin (const Count *self, const AcuityStackCells *layer, const AcuityStackSpot *spot)
{
  const int side = self->side;

  for (int corner = 0; corner < 4; corner++)
    {
      const int column = CLAMP ((spot->x + corner % 2 * 2 - 1) / side, 0, self->grid->width - 1);
      const int row = CLAMP ((spot->y + corner / 2 * 2 - 1) / side, 0, self->grid->height - 1);
      const AcuityStackSpike spike = layer->spikes[(gsize)row * self->grid->width + column];

      if (spike.height > 0.4F * spot->height && abs (column * side + spike.x - spot->x) <= 1
          && abs (row * side + spike.y - spot->y) <= 1)
        return TRUE;
    }
  return FALSE;
}

static void
drop_standing (const Count *self, GArray *list)
{
  AcuityStackSpot *spots = (gpointer)list->data;
  guint kept = 0;

  for (guint i = 0; i < list->len; i++)
    {
      int twins = 0;

      for (int layer = 0; layer < self->count; layer++)
        twins += has_twin (self, &self->layers[layer], &spots[i]);
      if (twins < self->needed)
        spots[kept++] = spots[i];
    }
  g_array_set_size (list, kept);
}

/* Where a layer lacks its part of a trail, that is the starkest of its doubtful spots. */
static void
keep (const Count *self, const AcuityStackCells *layer)
{
  const guint sure = layer->spots->len;
  AcuityStackSpot *spots;
  guint kept = 0;

  mark_all (self, layer->spots);
  g_array_append_vals (layer->spots, layer->doubtful->data, layer->doubtful->len);
  spots = (gpointer)layer->spots->data;
  for (guint i = 0; i < layer->spots->len; i++)
    {
      const gsize cell = cell_of (self, &spots[i]);

      if (self->votes[cell] < self->needed || (i >= sure && self->near[cell]))
        continue;
      mark (self, &spots[i]);
      layer->sharpness[cell] = 0;
      layer->peak[cell] = sqrtf (acuity_quad_grey (layer->light[cell]));
      spots[kept++] = spots[i];
    }
  g_array_set_size (layer->spots, kept);
}

gsize
acuity_stack_keep_stuck_spots (const AcuityStackSeries *series, int count, int side)
{
  const Count self = { &series->grid,
                       series->layers,
                       count,
                       side,
                       MAX (3, (2 * count + 4) / 5),
                       (gpointer)series->work[0],
                       (gpointer)series->work[1] };
  const gsize cells = acuity_stack_grid_count (self.grid);
  gsize total = 0;

  memset (self.votes, 0, cells * sizeof *self.votes);
  for (int layer = 0; layer < count; layer++)
    {
      drop_standing (&self, series->layers[layer].spots);
      drop_standing (&self, series->layers[layer].doubtful);
      mark_all (&self, series->layers[layer].spots);
      for (gsize i = 0; i < cells; i++)
        self.votes[i] += self.near[i];
    }
  for (int layer = 0; layer < count; layer++)
    {
      keep (&self, &series->layers[layer]);
      total += series->layers[layer].spots->len;
    }
  return total;
}
