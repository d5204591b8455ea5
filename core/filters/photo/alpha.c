#include "core/filters/photo/alpha.h"

#define CELLS_A_TILE 8

typedef struct
{
  AcuityPlan plan;
  int columns;
  guint16 *counts;
} Counter;

/* In every type, an alpha of 0 has no bit set. */
static inline gboolean
is_hidden (const guint8 *pixel, int pixel_bytes, int alpha_bytes)
{
  for (int i = 1; i <= alpha_bytes; i++)
    if (pixel[pixel_bytes - i] != 0)
      return FALSE;
  return TRUE;
}

static void
count_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const Counter *self = (const Counter *)plan;
  const int bytes = plan->inputs->format->pixel_bytes;
  const int alpha_bytes = bytes / plan->inputs->format->channels;
  const int side = plan->blocks.width;
  const AcuityPixels from = tile->pieces->pixels;
  guint16 *count
      = self->counts + (gsize)(tile->rect.y / side) * self->columns + tile->rect.x / side;

  for (int left = 0; left < tile->rect.width; left += side, count++)
    {
      const gsize right = MIN (left + side, tile->rect.width);
      guint visible = 0;

      for (int y = 0; y < tile->rect.height; y++)
        for (gsize x = left; x < right; x++)
          visible += !is_hidden (from.data + y * from.stride + x * bytes, bytes, alpha_bytes);
      *count = visible;
    }
}

static gsize
no_scratch (const AcuityPlan *plan, int width, int height)
{
  return 0;
}

gboolean
acuity_photo_count_visible (const AcuityPlaced *layer, int side, guint16 *counts,
                            const AcuityJob *job, GError **error)
{
  const AcuityRect all = acuity_surface_rect (layer->surface, 0, 0);
  Counter self = { { .backend = acuity_cpu_backend (),
                     .inputs = layer,
                     .n_inputs = 1,
                     .blocks = { 0, 0, side, side },
                     .tile_width = CELLS_A_TILE * side,
                     .tile_height = side,
                     .scratch_bytes = no_scratch,
                     .compute = count_tile },
                   acuity_divide_up (all.width, side) };

  self.counts = counts;
  return acuity_tiler_run (&self.plan, NULL, &all, 1, job, error);
}

void
acuity_photo_keep_hidden (const AcuityTile *tile, const AcuityFormat *format)
{
  const AcuityPiece *piece = tile->pieces;
  const int bytes = format->pixel_bytes;
  const int alpha_bytes = bytes / format->channels;

  for (int y = 0; y < tile->rect.height && format->has_alpha; y++)
    {
      const guint8 *from = piece->pixels.data
                           + (tile->rect.y - piece->rect.y + y) * piece->pixels.stride
                           + (gsize)(tile->rect.x - piece->rect.x) * bytes;
      guint8 *to = tile->output.data + y * tile->output.stride;

      for (int x = 0; x < tile->rect.width; x++, from += bytes, to += bytes)
        if (is_hidden (from, bytes, alpha_bytes))
          memcpy (to, from, bytes);
    }
}
