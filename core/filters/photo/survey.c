#include "core/filters/photo/survey.h"

#include "core/filters/photo/alpha.h"
#include "core/filters/photo/learned-formulas.h"
#include "core/filters/photo/meter.h"

#define WINDOW 128
#define MAX_WINDOWS 64
#define MOST_STOPS 12

/* A layer is sparse if its windows show less than a quarter of what they could. */
#define FEWEST_PIXELS (MAX_WINDOWS / 4.0 * WINDOW * WINDOW)

typedef struct
{
  AcuityPhotoReading reading;
  gboolean exceeds[2];
  double logarithms, lit; /* Of the greys over 0, and how many those are. */
} Part;

typedef struct
{
  AcuityPlan plan;
  AcuityRect windows[MAX_WINDOWS];
  Part *parts;
  int count;
  int stops;
} Surveyor;

static void
note_range (const AcuityImage *input, Part *part)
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
note_brightness (const AcuityImage *input, Part *part)
{
  for (int y = 0; y < input->height; y += 4)
    for (int x = 0; x < input->width; x += 4)
      {
        float color[3];

        if (photo_fetch (input, x, y, color) && color[0] + color[1] + color[2] > 0)
          {
            part->logarithms += log2f ((color[0] + color[1] + color[2]) / 3);
            part->lit++;
          }
      }
}

/* The meter and the methods know pictures between 0 and 1. Bytes have nothing more in their
 * shadows. */
static int
stops_for (const Part *all, const AcuityFormat *format)
{
  const double usual = all->lit > 0 ? all->logarithms / all->lit : 0;

  if (usual > 0.25)
    return -(int)ceil (usual + 0.5);
  if (usual < -5 && format->pixel_bytes > format->channels)
    return (int)MIN (-3 - floor (usual), MOST_STOPS);
  return 0;
}

static void
survey_window (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const Surveyor *self = (const Surveyor *)plan;
  const AcuityImage input = acuity_tile_unpack (plan, lane, tile, 0);
  Part *part = self->parts;

  for (const AcuityRect *window = self->windows; !acuity_rects_meet (*window, tile->rect); window++)
    part++;
  acuity_photo_meter_read (lane, &input, ldexpf (1, self->stops), &part->reading);
  if (!acuity_lane_ok (lane))
    return;
  note_range (&input, part);
  note_brightness (&input, part);
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  return acuity_photo_meter_bytes (width, height);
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

  return first + (gint64)(modf (index * 0.6180339887, &(double){ 0 }) * run);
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

/* The parts are added in the windows' order, whichever thread read them. */
static gboolean
survey_windows (Surveyor *self, Part *all, const AcuityJob *job, GError **error)
{
  g_autofree Part *parts = self->parts = g_new0 (Part, MAX_WINDOWS);

  *all = (Part){ 0 };
  if (self->count > 0
      && !acuity_tiler_run (&self->plan, NULL, self->windows, self->count, job, error))
    return FALSE;
  for (const Part *part = parts; part < parts + self->count; part++)
    {
      acuity_photo_reading_add (&all->reading, &part->reading);
      all->exceeds[0] |= part->exceeds[0];
      all->exceeds[1] |= part->exceeds[1];
      all->logarithms += part->logarithms;
      all->lit += part->lit;
    }
  return TRUE;
}

gboolean
acuity_photo_survey (AcuityPhotoNoise *noise, const AcuitySurface *source,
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
  Part all;

  whole_windows.cancellable = job->cancellable;
  whole_windows.host_cap = job->host_cap;
  self.count = spread_windows (self.windows, layer);
  if (!survey_windows (&self, &all, &whole_windows, error))
    return FALSE;
  *noise = (AcuityPhotoNoise){ acuity_color_channels (format->channels) };
  noise->is_sparse = format->has_alpha && self.count < count_cells (layer)
                     && acuity_photo_reading_pixels (&all.reading) < FEWEST_PIXELS;
  if (noise->is_sparse
      && !(gather_windows (&self, &whole_windows, error)
           && survey_windows (&self, &all, &whole_windows, error)))
    return FALSE;
  noise->stops = self.stops = stops_for (&all, format);
  if (self.stops != 0 && !survey_windows (&self, &all, &whole_windows, error))
    return FALSE;
  acuity_photo_reading_finish (&all.reading, noise);
  noise->exceeds[0] = all.exceeds[0];
  noise->exceeds[1] = all.exceeds[1] || self.stops != 0;
  return TRUE;
}
