#include "core/filters/photo/survey.h"

#include "core/filters/photo/alpha.h"
#include "core/filters/photo/transforms.h"

#define WINDOW 128
#define MAX_WINDOWS 64

/* Odd, so that few blocks lie on a JPEG's grid, where rounding has emptied the coefficients. */
#define FINE_STEP 5
#define SPARSE_STEP 7 /* For a layer that has blocks to spare. */
#define COARSE_STEP 3

#define MOST_BLOCKS (WINDOW / FINE_STEP) /* Across a window. */
/* A layer is sparse if its windows show fewer blocks than a quarter of them could. */
#define FEWEST_BLOCKS ((gsize)MAX_WINDOWS / 4 * (WINDOW / SPARSE_STEP) * (WINDOW / SPARSE_STEP))

typedef enum
{
  HIDDEN,
  DRAWN,
  FAINT,
  STRONG,
} Kind;

typedef struct
{
  AcuityPlan plan;
  AcuityRect windows[MAX_WINDOWS];
  AcuityPhotoSurvey parts[MAX_WINDOWS];
  int count;
} Surveyor;

int
acuity_photo_band (int coefficient)
{
  static const int squared_radii[PHOTO_BANDS - 1] = { 1, 3, 7, 13, 22, 38, 63 };
  int u = coefficient % PHOTO_BLOCK;
  int v = coefficient / PHOTO_BLOCK;
  int band = 0;

  while (band < PHOTO_BANDS - 1 && u * u + v * v >= squared_radii[band])
    band++;
  return band;
}

static gboolean
is_visible (const AcuityImage *input, int left, int top, int side)
{
  for (int y = top; y < top + side && acuity_has_alpha (input->planes); y++)
    for (int x = left; x < left + side; x++)
      if (photo_alpha (input, x, y) == 0)
        return FALSE;
  return TRUE;
}

/* Noise leaves few neighbours equal, unless it is under a few levels. */
static Kind
classify (const AcuityImage *image, int left, int top)
{
  const int pairs = 2 * (PHOTO_BLOCK - 1) * (PHOTO_BLOCK - 1);
  const float faint = 4.0F / 255;
  int equal = 0;
  float squares = 0;

  for (int y = top; y < top + PHOTO_BLOCK - 1; y++)
    for (int x = left; x < left + PHOTO_BLOCK - 1; x++)
      {
        float across = 0;
        float down = 0;

        for (int plane = 0; plane < image->planes; plane++)
          {
            const float *pixel = acuity_row (image, plane, y) + x;

            across += (pixel[1] - *pixel) * (pixel[1] - *pixel);
            down += (pixel[image->pitch] - *pixel) * (pixel[image->pitch] - *pixel);
          }
        equal += (across < 1e-12F) + (down < 1e-12F);
        squares += across + down;
      }
  if (squares > faint * faint * pairs * image->planes)
    return equal > 0.4 * pairs ? DRAWN : STRONG;
  return equal > 0.9 * pairs ? DRAWN : FAINT;
}

/* Strong noise does not stop dead, so what lies beside a drawn block is drawn too, as text is. */
static gboolean
is_drawn (guint8 kinds[][MOST_BLOCKS], int column, int row)
{
  const int reach = kinds[row][column] == STRONG ? 3 : 0;

  for (int y = MAX (row - reach, 0); y <= MIN (row + reach, MOST_BLOCKS - 1); y++)
    for (int x = MAX (column - reach, 0); x <= MIN (column + reach, MOST_BLOCKS - 1); x++)
      if (kinds[y][x] == DRAWN)
        return TRUE;
  return FALSE;
}

static AcuityPhotoSample
take_sample (const AcuityImage *image, int left, int top, const int *bands)
{
  AcuityPhotoSample sample = { 0 };

  for (int plane = 0; plane < image->planes; plane++)
    {
      float block[PHOTO_BLOCK_AREA];

      for (gsize y = 0; y < PHOTO_BLOCK; y++)
        {
          memcpy (block + y * PHOTO_BLOCK, acuity_row (image, plane, top + y) + left,
                  PHOTO_BLOCK * sizeof (float));
          photo_dct (block + y * PHOTO_BLOCK, 1);
        }
      for (int x = 0; x < PHOTO_BLOCK; x++)
        photo_dct (block + x, PHOTO_BLOCK);
      if (plane == 0)
        sample.brightness = block[0] / PHOTO_BLOCK / sqrtf (image->planes);
      for (int i = 1; i < PHOTO_BLOCK_AREA; i++)
        sample.energy[acuity_photo_half (i)][plane][bands[i]] += block[i] * block[i];
    }
  return sample;
}

/* Returns how many blocks were drawn. */
static gsize
take_samples (const AcuityImage *input, const AcuityImage *image, int scale, int step,
              GArray *samples)
{
  int bands[PHOTO_BLOCK_AREA];
  guint8 kinds[MOST_BLOCKS][MOST_BLOCKS] = { { HIDDEN } };
  gsize drawn = 0;

  for (int i = 0; i < PHOTO_BLOCK_AREA; i++)
    bands[i] = acuity_photo_band (i);
  for (int y = 0; y + PHOTO_BLOCK <= image->height; y += step)
    for (int x = 0; x + PHOTO_BLOCK <= image->width; x += step)
      if (is_visible (input, x * scale, y * scale, PHOTO_BLOCK * scale))
        kinds[y / step][x / step] = classify (image, x, y);
  for (int row = 0; row < MOST_BLOCKS; row++)
    for (int column = 0; column < MOST_BLOCKS; column++)
      if (is_drawn (kinds, column, row))
        drawn++;
      else if (kinds[row][column] != HIDDEN)
        {
          AcuityPhotoSample sample = take_sample (image, column * step, row * step, bands);

          g_array_append_val (samples, sample);
        }
  return drawn;
}

static void
note_range (const AcuityImage *input, AcuityPhotoSurvey *part)
{
  for (int plane = 0; plane < acuity_color_channels (input->planes); plane++)
    for (int y = 0; y < input->height; y++)
      for (int x = 0; x < input->width; x++)
        {
          float value = photo_straight (input, plane, x, y);

          part->exceeds[0] |= value < -PHOTO_ROUNDING;
          part->exceeds[1] |= value > 1 + PHOTO_ROUNDING;
        }
}

static void
survey_window (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *own)
{
  Surveyor *self = (Surveyor *)plan;
  const AcuityRect tile = own->rect;
  const AcuityImage unpacked = acuity_tile_unpack (plan, lane, own, 0);
  const AcuityImage *input = &unpacked;
  AcuityPhotoSurvey *part = self->parts;
  int planes = acuity_color_channels (input->planes);
  AcuityImage fine = acuity_lane_image (lane, tile.width, tile.height, planes);
  AcuityImage coarse = acuity_lane_image (lane, tile.width / PHOTO_COARSE_SCALE,
                                          tile.height / PHOTO_COARSE_SCALE, planes);

  for (const AcuityRect *window = self->windows; !acuity_rects_meet (*window, tile); window++)
    part++;
  acuity_photo_stages (lane->backend)->split (lane, &(AcuityPhotoPixels){ *input, fine });
  acuity_photo_stages (lane->backend)->reduce (lane, &(AcuityPhotoPixels){ fine, coarse });
  if (acuity_lane_ok (lane))
    {
      part->drawn = take_samples (input, &fine, 1,
                                  self->count < MAX_WINDOWS ? FINE_STEP : SPARSE_STEP, part->fine);
      take_samples (input, &coarse, PHOTO_COARSE_SCALE, COARSE_STEP, part->coarse);
      note_range (input, part);
    }
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  return 2 * acuity_image_bytes (width, height, 3);
}

static void
survey_init (AcuityPhotoSurvey *survey)
{
  *survey = (AcuityPhotoSurvey){ .fine = g_array_new (FALSE, FALSE, sizeof (AcuityPhotoSample)),
                                 .coarse = g_array_new (FALSE, FALSE, sizeof (AcuityPhotoSample)) };
}

/* Windows are cells of a grid, which are counted row by row. */
static gint64
count_cells (AcuityRect layer)
{
  return (gint64)acuity_divide_up (layer.width, WINDOW) * acuity_divide_up (layer.height, WINDOW);
}

static AcuityRect
cell_rect (AcuityRect layer, gint64 cell)
{
  const gint64 columns = acuity_divide_up (layer.width, WINDOW);

  return acuity_rect_intersect (
      layer, (AcuityRect){ cell % columns * WINDOW, cell / columns * WINDOW, WINDOW, WINDOW });
}

/* One of `total` things, from one of `count` equal runs, at a place that falls into no column. */
static gint64
pick (gint64 total, int count, int index)
{
  gint64 first = index * total / count;
  gint64 run = (index + 1) * total / count - first;

  return first + (gint64)(fmod (index * 0.6180339887, 1) * run);
}

static int
spread_windows (AcuityRect windows[MAX_WINDOWS], AcuityRect layer)
{
  const int count = MIN (count_cells (layer), MAX_WINDOWS);

  for (int i = 0; i < count; i++)
    windows[i] = cell_rect (layer, pick (count_cells (layer), count, i));
  return count;
}

/* The cells that hold some pixels picked from all that show. */
static gboolean
gather_windows (Surveyor *self, const AcuityJob *job, GError **error)
{
  const AcuityRect layer = acuity_surface_rect (self->plan.inputs->surface, 0, 0);
  const gint64 cells = count_cells (layer);
  guint16 *counts = acuity_host_allocate_zeros (cells * sizeof *counts, error);
  gboolean ok
      = counts && acuity_photo_count_visible (self->plan.inputs, WINDOW, counts, job, error);
  gint64 total = 0;
  gint64 passed = 0;
  int next = 0;

  for (gint64 cell = 0; ok && cell < cells; cell++)
    total += counts[cell];
  self->count = 0;
  for (gint64 cell = 0; passed < total; cell++)
    {
      const int first = next;

      passed += counts[cell];
      while (next < MAX_WINDOWS && pick (total, MAX_WINDOWS, next) < passed)
        next++;
      if (next > first)
        self->windows[self->count++] = cell_rect (layer, cell);
    }
  acuity_host_release (counts);
  return ok;
}

gboolean
acuity_photo_survey_reads (int width, int height, AcuityRect rect)
{
  AcuityRect windows[MAX_WINDOWS];

  for (int i = spread_windows (windows, (AcuityRect){ 0, 0, width, height }); i-- > 0;)
    if (acuity_rects_meet (windows[i], rect))
      return TRUE;
  return FALSE;
}

static gboolean
survey_windows (Surveyor *self, AcuityPhotoSurvey *survey, const AcuityJob *job, GError **error)
{
  gboolean ok;

  for (int i = 0; i < self->count; i++)
    survey_init (&self->parts[i]);
  ok = self->count == 0
       || acuity_tiler_run (&self->plan, NULL, self->windows, self->count, job, error);

  survey_init (survey);
  survey->planes = acuity_color_channels (self->plan.inputs->format->channels);
  for (AcuityPhotoSurvey *part = self->parts; part < self->parts + self->count; part++)
    {
      g_array_append_vals (survey->fine, part->fine->data, part->fine->len);
      g_array_append_vals (survey->coarse, part->coarse->data, part->coarse->len);
      survey->drawn += part->drawn;
      survey->exceeds[0] |= part->exceeds[0];
      survey->exceeds[1] |= part->exceeds[1];
      acuity_photo_survey_clear (part);
    }
  return ok;
}

gboolean
acuity_photo_survey (AcuityPhotoSurvey *survey, const AcuitySurface *source,
                     const AcuityFormat *format, const AcuityJob *job, GError **error)
{
  const AcuityRect layer = acuity_surface_rect (source, 0, 0);
  AcuityJob whole_windows = ACUITY_JOB_INIT (job->threads);
  Surveyor self = { .plan = { .backend = acuity_cpu_backend (),
                              .inputs = &(AcuityPlaced){ source, format },
                              .n_inputs = 1,
                              .blocks = { 0, 0, WINDOW, WINDOW },
                              .tile_width = WINDOW,
                              .tile_height = WINDOW,
                              .scratch_bytes = scratch_bytes,
                              .compute = survey_window } };
  gboolean ok;

  whole_windows.cancellable = job->cancellable;
  self.count = spread_windows (self.windows, layer);
  ok = survey_windows (&self, survey, &whole_windows, error);
  if (!ok || !format->has_alpha || self.count == count_cells (layer)
      || survey->fine->len + survey->drawn >= FEWEST_BLOCKS)
    return ok;

  acuity_photo_survey_clear (survey);
  ok = gather_windows (&self, &whole_windows, error)
       && survey_windows (&self, survey, &whole_windows, error);
  survey->is_sparse = TRUE;
  return ok;
}

void
acuity_photo_survey_clear (AcuityPhotoSurvey *survey)
{
  g_clear_pointer (&survey->fine, g_array_unref);
  g_clear_pointer (&survey->coarse, g_array_unref);
}
