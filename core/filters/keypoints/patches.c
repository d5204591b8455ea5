/* A patch can be larger than any tile, so each tile takes the samples that fall on it, and the last
 * one to do so finishes the patch. */
#include "core/filters/keypoints/patches.h"

#include "core/filters/keypoints/cells.h"
#include "core/lib/sift/stages.h"
#include "core/tiler.h"

enum
{
  SAMPLES = ACUITY_PATCH_SIZE * ACUITY_PATCH_SIZE,
  SHEET_GAP = 2,
  SHEET_STEP = ACUITY_PATCH_SIZE + SHEET_GAP,
};

/* Under this, only rounding tells the samples apart. */
#define FLAT_DEVIATION 1e-6

typedef struct
{
  float *samples;
  int tiles_left;
} Unfinished;

typedef struct
{
  AcuityPlan plan;
  const AcuityKeypoints *keypoints;
  double magnification;
  const AcuitySiftCells *cells;
  Unfinished *unfinished;
  AcuityPatch *patches;
} Cutter;

static void
normalize (const float *samples, gint8 *patch)
{
  double mean = 0;
  double variance = 0;
  double gain;

  for (int i = 0; i < SAMPLES; i++)
    mean += samples[i] * (1.0 / SAMPLES);
  for (int i = 0; i < SAMPLES; i++)
    variance += (samples[i] - mean) * (samples[i] - mean) * (1.0 / SAMPLES);
  gain = sqrt (variance) > FLAT_DEVIATION ? 32 / sqrt (variance) : 0;
  for (int i = 0; i < SAMPLES; i++)
    {
      /* The offset turns truncation into rounding; no value lies past 32 deviations. */
      int value = (int)((samples[i] - mean) * gain + 2048.5) - 2048;

      patch[i] = (gint8)CLAMP (value, G_MININT8, G_MAXINT8);
    }
}

/* `grey` starts at the tile's corner, and has one more row and column. */
static void
take_samples (const Cutter *cutter, const AcuityKeypoint *point, const AcuityImage *grey,
              AcuityRect tile, float *samples)
{
  AcuityRect bounds = cutter->cells->bounds;
  double step = 2 * cutter->magnification * point->scale / ACUITY_PATCH_SIZE;
  double cosine = step * cos ((double)point->angle);
  double sine = step * sin ((double)point->angle);

  for (int row = 0; row < ACUITY_PATCH_SIZE; row++)
    for (int column = 0; column < ACUITY_PATCH_SIZE; column++)
      {
        double along = column - (ACUITY_PATCH_SIZE - 1) / 2.0;
        double across = row - (ACUITY_PATCH_SIZE - 1) / 2.0;
        double x = CLAMP (point->x - 0.5 + along * cosine - across * sine, 0, bounds.width - 1);
        double y = CLAMP (point->y - 0.5 + along * sine + across * cosine, 0, bounds.height - 1);
        const float *at;
        float upper;
        float lower;

        if (!acuity_sift_is_inside (tile, (int)x, (int)y))
          continue;
        at = acuity_row (grey, 0, (int)y - tile.y) + ((int)x - tile.x);
        upper = at[0] + (at[1] - at[0]) * (float)(x - (int)x);
        lower = at[grey->pitch] + (at[grey->pitch + 1] - at[grey->pitch]) * (float)(x - (int)x);
        samples[row * ACUITY_PATCH_SIZE + column] = upper + (lower - upper) * (float)(y - (int)y);
      }
}

static void
cut_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const Cutter *cutter = (const Cutter *)plan;
  const AcuityImage input = acuity_tile_unpack (plan, lane, tile, 0);
  AcuityImage grey = acuity_lane_image (lane, input.width, input.height, 1);
  gsize count;
  const int *points = acuity_sift_cell_points (cutter->cells, tile->rect, &count);

  acuity_sift_stages (lane->backend)->grey (lane, &input, &grey);
  for (gsize i = 0; i < count && acuity_lane_poll (lane); i++)
    {
      Unfinished *patch = &cutter->unfinished[points[i]];
      float *fresh = acuity_host_allocate (SAMPLES * sizeof *fresh, &lane->error);

      if (!fresh)
        return;
      if (!g_atomic_pointer_compare_and_exchange (&patch->samples, NULL, fresh))
        acuity_host_release (fresh);
      take_samples (cutter, &cutter->keypoints->points[points[i]], &grey, tile->rect,
                    g_atomic_pointer_get (&patch->samples));
      if (g_atomic_int_dec_and_test (&patch->tiles_left))
        {
          normalize (patch->samples, (gint8 *)cutter->patches[points[i]]);
          g_clear_pointer (&patch->samples, acuity_host_release);
        }
    }
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  return acuity_image_bytes (width + 1, height + 1, 1);
}

static gboolean
cut_all (const Cutter *cutter, const AcuityJob *job, GError **error)
{
  const GArray *tiles = cutter->cells->used;
  gboolean ok;

  for (guint tile = 0; tile < tiles->len; tile++)
    {
      gsize count;
      const int *points = acuity_sift_cell_points (cutter->cells,
                                                   g_array_index (tiles, AcuityRect, tile), &count);

      for (gsize i = 0; i < count; i++)
        cutter->unfinished[points[i]].tiles_left++;
    }
  ok = acuity_tiler_run (&cutter->plan, NULL, (gconstpointer)tiles->data, (int)tiles->len, job,
                         error);
  for (int i = 0; i < cutter->keypoints->count; i++)
    acuity_host_release (cutter->unfinished[i].samples);
  return ok;
}

AcuityPatch *
acuity_sift_cut_patches (const AcuityKeypoints *keypoints, double magnification,
                         const AcuitySurface *source, const Babl *format, const AcuityJob *job,
                         GError **error)
{
  const int size = ACUITY_SIFT_CELL_SIZE;
  g_autoptr (AcuityFormat) working = acuity_format_new (format, ACUITY_SPACE_PERCEPTUAL);
  acuity_autorelease AcuityPatch *patches
      = acuity_host_allocate (keypoints->count * sizeof *patches, error);
  acuity_autorelease Unfinished *unfinished
      = patches ? acuity_host_allocate_zeros (keypoints->count * sizeof *unfinished, error) : NULL;
  g_auto (AcuitySiftCells) cells = { 0 };
  const Cutter cutter = {
    { acuity_cpu_backend (), .inputs = &(AcuityPlaced){ source, working }, .n_inputs = 1,
      .margins = { 0, 0, 1, 1 }, .padding = ACUITY_PAD_REPLICATE, .blocks = { 0, 0, size, size },
      .tile_width = size, .tile_height = size, .scratch_bytes = scratch_bytes,
      .compute = cut_tile },
    keypoints,
    magnification,
    &cells,
    unfinished,
    patches,
  };

  return unfinished
                 && acuity_sift_cells_init (&cells, keypoints, source->width, source->height,
                                            (float)(magnification * G_SQRT2), 1, error)
                 && cut_all (&cutter, job, error)
             ? g_steal_pointer (&patches)
             : NULL;
}

/* ---- The contact sheet ---- */

static int
sheet_columns (int count)
{
  return (int)ceil (sqrt (MAX (count, 1)));
}

void
acuity_patch_sheet_size (int count, int *width, int *height)
{
  *width = sheet_columns (count) * SHEET_STEP + SHEET_GAP;
  *height = acuity_divide_up (count, sheet_columns (count)) * SHEET_STEP + SHEET_GAP;
}

void
acuity_patch_sheet_draw (const AcuityPatch *patches, int count, const AcuitySurface *sheet)
{
  const int height = SHEET_STEP + SHEET_GAP;
  int columns = sheet_columns (count);
  gsize stride = sheet->width;

  for (int first = 0; first < count; first += columns)
    {
      g_autofree guint8 *band = g_malloc0_n (height, stride);

      for (gsize i = 0; i < (gsize)MIN (columns, count - first); i++)
        for (gsize y = 0; y < ACUITY_PATCH_SIZE; y++)
          for (gsize x = 0; x < ACUITY_PATCH_SIZE; x++)
            band[(SHEET_GAP + y) * stride + SHEET_GAP + i * SHEET_STEP + x]
                = (guint8)(patches[first + i][y][x] + 128);
      sheet->write ((AcuityRect){ 0, first / columns * SHEET_STEP, sheet->width, height },
                    (AcuityPixels){ band, stride }, sheet->data);
    }
}
