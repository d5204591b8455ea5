#include "core/filters/deblur/mosaic.h"

#include "core/filters/deblur/round.h"
#include "core/parallel.h"

#define CELL 16
#define SCAN_TILE 256

/* Along each axis: the length of each of two parts with the gap after it, that gap, and the step of
 * the whole length. */
static const struct
{
  int length, gap, step;
} layouts[] = {
  [ACUITY_MOSAIC_DETAIL] = { 384, ACUITY_MOST_REACH + 1, 64 },
  [ACUITY_MOSAIC_CRISP] = { ACUITY_CRISP_SIDE + 8, 8, 8 },
};

/* ---- Scores ---- */

typedef struct
{
  AcuityScan *scan;
  float noise;
  gboolean is_linear;
} Scanner;

/* In place, and about as the eye sees. */
static void
bin (const AcuityImage *greys, gboolean is_linear)
{
  for (int y = 0; y < greys->height / 2; y++)
    for (gsize x = 0; x < (gsize)greys->width / 2; x++)
      {
        const float *at = acuity_row (greys, 0, 2 * y) + 2 * x;
        const float mean = (at[0] + at[1] + at[greys->pitch] + at[greys->pitch + 1]) / 4;

        acuity_row (greys, 0, y)[x] = acuity_mosaic_encode (mean, is_linear);
      }
}

/* A straight edge says nothing of the blur along it, so the direction with the least bends counts.
 * A crisp cell has much of those for its slopes. With no known pixels, the scores are negative. */
static void
score_cell (const AcuityImage *binned, int left, int top, float noise, float scores[2])
{
  const ptrdiff_t pitch = (ptrdiff_t)binned->pitch;
  const ptrdiff_t steps[] = { 1, pitch, pitch + 1, pitch - 1 };
  const float variance = noise * noise / 4;
  float bends[4] = { 0 };
  float slopes = 0;
  float count = 0;
  float least;

  for (int y = top; y < MIN (top + CELL / 2, binned->height / 2 - 1); y++)
    for (int x = left; x < MIN (left + CELL / 2, binned->width / 2 - 1); x++)
      {
        const float *at = acuity_row (binned, 0, y) + x;
        float own[4];

        for (int k = 0; k < 4; k++)
          own[k] = at[-steps[k]] + at[steps[k]] - 2 * at[0];
        if (isnan (own[0] + own[1] + own[2] + own[3]))
          continue;
        for (int k = 0; k < 4; k++)
          bends[k] += own[k] * own[k];
        slopes += (at[1] - at[-1]) * (at[1] - at[-1])
                  + (at[pitch] - at[-pitch]) * (at[pitch] - at[-pitch]);
        count++;
      }
  least = MAX (MIN (MIN (bends[0], bends[1]), MIN (bends[2], bends[3])) - 6 * variance * count, 0);
  scores[ACUITY_MOSAIC_DETAIL]
      = count > 0 ? sqrtf (least) + 0.1F * sqrtf (slopes) + 1e-6F * count : -1;
  scores[ACUITY_MOSAIC_CRISP]
      = count > 0 ? least * sqrtf (least) / (slopes + 1e-6F + 50 * variance * count) + 1e-9F * count
                  : -1;
}

static void
scan_tile (AcuityLane *lane, AcuityRect tile, const AcuityImage *greys, gpointer data)
{
  const Scanner *self = data;

  bin (greys, self->is_linear);
  for (int y = 0; y < tile.height; y += CELL)
    for (int x = 0; x < tile.width; x += CELL)
      score_cell (greys, 1 + x / 2, 1 + y / 2, self->noise,
                  self->scan->scores[(gsize)((tile.y + y) / CELL) * self->scan->columns
                                     + (tile.x + x) / CELL]);
}

gboolean
acuity_scan_init (AcuityScan *scan, const AcuityDeblurSource *source, float noise,
                  gboolean is_linear, const AcuityJob *job, GError **error)
{
  const AcuityRect layer = acuity_surface_rect (source->layer->surface, 0, 0);

  *scan = (AcuityScan){ NULL, acuity_divide_up (layer.width, CELL),
                        acuity_divide_up (layer.height, CELL) };
  scan->scores = acuity_host_allocate (sizeof *scan->scores * scan->columns * scan->rows, error);
  if (!scan->scores
      || !acuity_deblur_read_greys (source,
                                    &(AcuityGreysOrder){ &layer, 1, SCAN_TILE, 2, scan_tile,
                                                         &(Scanner){ scan, noise, is_linear } },
                                    job, error))
    return FALSE;
  for (int y = 0; y < scan->rows; y++)
    for (int x = 0; x < scan->columns; x++)
      {
        const AcuityRect cell
            = acuity_rect_intersect ((AcuityRect){ x * CELL, y * CELL, CELL, CELL }, layer);
        float *scores = scan->scores[(gsize)y * scan->columns + x];

        if (scores[0] < 0)
          scores[0] = scores[1] = 0;
        else
          scan->bounds = scan->bounds.width > 0 ? acuity_rect_unite (scan->bounds, cell) : cell;
      }
  return TRUE;
}

void
acuity_scan_clear (AcuityScan *scan)
{
  acuity_host_release (scan->scores);
}

/* ---- The parts ---- */

/* The place with the highest sum of scores, which are then struck out. */
static AcuityRect
take_best (const AcuityScan *scan, AcuityMosaicKind kind, int width, int height)
{
  const AcuityRect bounds = scan->bounds;
  const AcuityRect all = { bounds.x / CELL, bounds.y / CELL, acuity_divide_up (bounds.width, CELL),
                           acuity_divide_up (bounds.height, CELL) };
  AcuityRect best = { all.x, all.y, MAX (width / CELL, 1), MAX (height / CELL, 1) };
  g_autofree double *columns = g_new0 (double, all.width);
  double most = -1;

  for (int y = 0; y < all.height; y++)
    {
      float (*row)[2] = scan->scores + (gsize)(all.y + y) * scan->columns + all.x;
      double sum = 0;

      for (int x = 0; x < all.width; x++)
        {
          columns[x] += row[x][kind];
          if (y >= best.height)
            columns[x] -= row[x - (ptrdiff_t)best.height * scan->columns][kind];
          sum += columns[x] - (x >= best.width ? columns[x - best.width] : 0);
          if (sum > most && x >= best.width - 1 && y >= best.height - 1)
            {
              most = sum;
              best.x = all.x + x + 1 - best.width;
              best.y = all.y + y + 1 - best.height;
            }
        }
    }
  for (int y = best.y; y < best.y + best.height; y++)
    for (int x = best.x; x < best.x + best.width; x++)
      scan->scores[(gsize)y * scan->columns + x][kind] = 0;
  return (AcuityRect){ MIN (best.x * CELL, bounds.x + bounds.width - width),
                       MIN (best.y * CELL, bounds.y + bounds.height - height), width, height };
}

typedef struct
{
  AcuityRect part;
  AcuityImage to;
} Copy;

static void
copy_tile (AcuityLane *lane, AcuityRect tile, const AcuityImage *greys, gpointer data)
{
  const Copy *copy = data;

  for (int y = 0; y < tile.height; y++)
    memcpy (acuity_row (&copy->to, 0, tile.y - copy->part.y + y) + tile.x - copy->part.x,
            acuity_row (greys, 0, y), tile.width * sizeof (float));
}

/* An axis whose detail fits is one part. */
static int
cut_axis (AcuityMosaicKind kind, int length, int *part)
{
  const int gap = layouts[kind].gap;
  const gboolean fits = kind == ACUITY_MOSAIC_DETAIL && length + gap <= 2 * layouts[kind].length;

  *part = fits ? length : MIN (layouts[kind].length - gap, length);
  return fits ? 1 : 2;
}

AcuityImage
acuity_mosaic_read (AcuityLane *lane, const AcuityScan *scan, AcuityMosaicKind kind,
                    const AcuityDeblurSource *source, const AcuityJob *job)
{
  const int gap = layouts[kind].gap;
  AcuityRect place = { 0 };
  const int columns = cut_axis (kind, scan->bounds.width, &place.width);
  const int rows = cut_axis (kind, scan->bounds.height, &place.height);
  const AcuityImage mosaic = acuity_lane_image (
      lane, acuity_round_up (columns * (place.width + gap), layouts[kind].step),
      acuity_round_up (rows * (place.height + gap), layouts[kind].step), 1);

  for (int y = 0; mosaic.data && y < mosaic.height; y++)
    for (int x = 0; x < mosaic.width; x++)
      acuity_row (&mosaic, 0, y)[x] = NAN;
  for (int i = 0; i < columns * rows && acuity_lane_ok (lane); i++)
    {
      Copy copy = { take_best (scan, kind, place.width, place.height) };

      place.x = i % columns * (place.width + gap);
      place.y = i / columns * (place.height + gap);
      copy.to = acuity_image_crop (mosaic, place);
      acuity_deblur_read_greys (source,
                                &(AcuityGreysOrder){ &copy.part, 1, 128, 0, copy_tile, &copy }, job,
                                &lane->error);
    }
  return mosaic;
}

/* ---- Halving, by the cubic that made the training's smaller photos ---- */

/* Of the two pixels from `position` on. Unknown ones are taken to be like those, or the specks that
 * noise has clipped would grow until they hid all of a bright field, and half of its edge. */
static float
halve_at (const float *line, gsize step, int position, int size)
{
  static const float taps[] = { 29.0F / 256, -9.0F / 256, -3.0F / 256 };
  const float first = line[position * step];
  const float second = line[(position + 1) * step];
  const float middle = isnan (first) ? second : isnan (second) ? first : (first + second) / 2;
  float sum = middle;

  for (int i = 0; i < 3; i++)
    {
      const float before = position > i ? line[(position - 1 - i) * step] : NAN;
      const float after = position + 2 + i < size ? line[(position + 2 + i) * step] : NAN;

      sum += isnan (before + after) ? 0 : taps[i] * (before + after - 2 * middle);
    }
  return sum;
}

static void
halve_rows (int start, int end, gpointer data)
{
  const AcuityImage *images = data;
  g_autofree float *row = g_new0 (float, images[0].width);

  for (int y = start; y < end; y++)
    {
      for (int x = 0; x < images[0].width; x++)
        row[x] = halve_at (images[0].data + x, images[0].pitch, 2 * y, images[0].height);
      for (int x = 0; x < images[0].width / 2; x++)
        acuity_row (&images[1], 0, y)[x] = halve_at (row, 1, 2 * x, images[0].width);
    }
}

AcuityImage
acuity_mosaic_halve (AcuityLane *lane, const AcuityImage *mosaic)
{
  AcuityImage images[]
      = { *mosaic, acuity_lane_image (lane, mosaic->width / 2, mosaic->height / 2, 1) };

  if (acuity_lane_ok (lane))
    acuity_parallel (MIN (lane->threads, mosaic->height / 64), images[1].height, halve_rows,
                     images);
  return images[1];
}
