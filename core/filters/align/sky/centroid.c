/* Moments under a Gaussian window that adapts to the star, which is as exact as a fit. */
#include "core/filters/align/sky/centroid.h"

#include "core/median.h"
#include "core/parallel.h"
#include "core/rect.h"

#define LARGEST_RADIUS 24
#define SIDE (2 * LARGEST_RADIUS + 1)
#define AT_ONCE 256
#define ROUNDS 12
/* In pixels. A narrower window would draw stars to the centres of pixels. */
#define NARROWEST_WINDOW 1.0
#define LEAST_ERROR 0.015

typedef struct
{
  const AcuityStudy *study;
  AcuityStar *stars;
  guint8 *stored; /* SIDE × SIDE pixels for each. */
} Batch;

typedef struct
{
  AcuityRect rect;
  float grey[SIDE * SIDE]; /* Above the sky. */
  double noise;
} Cutting;

static AcuityRect
around (const AcuityStudy *study, const AcuityStar *star)
{
  return acuity_rect_intersect (
      study->rect, acuity_rect_widen ((AcuityRect){ (int)star->at.x, (int)star->at.y, 1, 1 },
                                      CLAMP (star->radius, 6, LARGEST_RADIUS)));
}

static guint8 *
stored_of (const Batch *batch, gsize index)
{
  return batch->stored + index * SIDE * SIDE * batch->study->frame.surface->pixel_bytes;
}

/* The sky is the median of the outermost pixels. FALSE where any pixel is hidden. */
static gboolean
develop (const Batch *batch, int index, Cutting *cutting)
{
  const AcuityRect rect = cutting->rect = around (batch->study, &batch->stars[index]);
  AcuityRgba pixels[SIDE * SIDE];
  double border[4 * SIDE];
  int count = 0;
  double level;

  acuity_study_decode (batch->study, stored_of (batch, index), pixels,
                       (gsize)rect.width * rect.height);
  for (int y = 0, i = 0; y < rect.height; y++)
    for (int x = 0; x < rect.width; x++, i++)
      {
        if (!acuity_rgba_is_visible (pixels[i]))
          return FALSE;
        cutting->grey[i] = (pixels[i][0] + 2 * pixels[i][1] + pixels[i][2]) / 4;
        if (x == 0 || y == 0 || x == rect.width - 1 || y == rect.height - 1)
          border[count++] = cutting->grey[i];
      }
  level = acuity_median (border, count);
  for (int i = 0; i < count; i++)
    border[i] = fabs (border[i] - level);
  cutting->noise = 1.48 * acuity_median (border, count);
  for (int i = 0; i < rect.width * rect.height; i++)
    cutting->grey[i] -= (float)level;
  return TRUE;
}

/* The sum, the two first moments, and the mean of the two second ones. */
static void
find_moments (const Cutting *cutting, AcuityPoint at, double window, double moments[4])
{
  const AcuityRect rect = cutting->rect;
  const double left = rect.x + 0.5 - at.x;
  double across[SIDE];

  memset (moments, 0, 4 * sizeof *moments);
  for (int x = 0; x < rect.width; x++)
    across[x] = exp (-(left + x) * (left + x) / (2 * window));
  for (int y = 0; y < rect.height; y++)
    {
      const double dy = rect.y + y + 0.5 - at.y;
      const double down = exp (-dy * dy / (2 * window));

      for (int x = 0; x < rect.width && down > 1e-4; x++)
        {
          const double value = down * across[x] * cutting->grey[y * rect.width + x];

          moments[0] += value;
          moments[1] += value * (left + x);
          moments[2] += value * dy;
          moments[3] += value * ((left + x) * (left + x) + dy * dy) / 2;
        }
    }
}

/* Windows and widths are squared here. */
static gboolean
centre (const Cutting *cutting, int step, AcuityStar *star)
{
  const AcuityRect rect = cutting->rect;
  const double widest = MAX (rect.width, rect.height) * MAX (rect.width, rect.height) / 36.0;
  double window = fmin (1 + step * step / 2.0, widest);
  double width = window;
  double moments[4];
  double peak = 0;
  AcuityPoint move = { 0, 0 };

  for (int round = 0; round < ROUNDS; round++)
    {
      double seen;

      find_moments (cutting, star->at, window, moments);
      if (!(moments[0] > 0))
        return FALSE;
      move = (AcuityPoint){ moments[1] / moments[0], moments[2] / moments[0] };
      seen = moments[3] / moments[0] - (move.x * move.x + move.y * move.y) / 2;
      seen = CLAMP (seen, 0.02, 0.7 * window);
      width = seen * window / (window - seen);
      peak = moments[0] / (2 * G_PI * seen);
      star->at.x += move.x * fmin (1 + width / window, 2);
      star->at.y += move.y * fmin (1 + width / window, 2);
      if (round < ROUNDS - 4)
        window = fmax (fmin (width, widest), NARROWEST_WINDOW * NARROWEST_WINDOW);
    }
  star->width = (float)sqrt (width);
  star->flux = (float)(peak * width);
  star->variance = (float)(2 / G_PI * pow (cutting->noise / peak, 2)
                           + LEAST_ERROR * LEAST_ERROR * (1 + width));
  return hypot (move.x, move.y) < 0.05
         && fmin (fmin (star->at.x - rect.x, rect.x + rect.width - star->at.x),
                  fmin (star->at.y - rect.y, rect.y + rect.height - star->at.y))
                > 2.5 * sqrt (window);
}

static void
centre_stars (int start, int end, gpointer data)
{
  const Batch *batch = data;
  Cutting cutting;

  for (int i = start; i < end; i++)
    if (!develop (batch, i, &cutting) || !centre (&cutting, batch->study->step, &batch->stars[i]))
      batch->stars[i].radius = 0;
}

void
acuity_stars_centre (const AcuityStudy *study, GArray *stars, int threads)
{
  const AcuitySurface *surface = study->frame.surface;
  AcuityStar *all = (AcuityStar *)(gpointer)stars->data;
  g_autofree guint8 *stored
      = g_malloc_n ((gsize)MIN (stars->len, AT_ONCE) * SIDE * SIDE, surface->pixel_bytes);
  guint kept = 0;

  for (guint first = 0; first < stars->len; first += AT_ONCE)
    {
      const int count = (int)MIN (stars->len - first, AT_ONCE);
      Batch batch = { study, all + first, stored };

      for (int i = 0; i < count; i++)
        {
          const AcuityRect rect = around (study, &batch.stars[i]);

          acuity_surface_read_padded (
              surface, rect, ACUITY_PAD_NONE,
              (AcuityPixels){ stored_of (&batch, i), (gsize)rect.width * surface->pixel_bytes });
        }
      acuity_parallel (MIN (threads, count / 8), count, centre_stars, &batch);
    }

  /* A trail or a flat top has several peaks, which end at one place. */
  for (guint i = 0; i < stars->len; i++)
    {
      gboolean is_new = all[i].radius > 0;

      for (guint k = 0; k < kept && is_new; k++)
        is_new = acuity_squared_distance (all[i].at, all[k].at) > 1;
      if (is_new)
        all[kept++] = all[i];
    }
  g_array_set_size (stars, kept);
}
