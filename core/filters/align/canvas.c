#include "core/filters/align/canvas.h"

#include "core/error.h"
#include "core/rect.h"

#define LONGEST_SIDE 524288 /* GIMP's limit. */
#define MOST_ROWS_TRIED 4096
/* A border that is off by less than this is where it was. */
#define SLACK 0.02

typedef struct
{
  double left, right;
} Span;

/* A corner of what the frame covers, before its matrix. The side that starts there and the one that
 * ends there have each moved inwards, and may slope. */
static AcuityPoint
covered_corner (AcuityRect frame, const AcuityLocalFit *fit, int corner)
{
  const double *next = fit->lost[corner];
  const double *last = fit->lost[(corner + 3) % 4];
  const double next_slope = (next[1] - next[0]) / (corner % 2 ? frame.height : frame.width);
  const double last_slope = (last[0] - last[1]) / (corner % 2 ? frame.width : frame.height);
  const double way = (last[1] + last_slope * next[0]) / fmax (1 - next_slope * last_slope, 0.1);
  const double depth = next[0] + next_slope * way;
  const AcuityPoint along = { (corner == 0) - (corner == 2), (corner == 1) - (corner == 3) };
  const AcuityPoint start = acuity_rect_corner (frame, corner);

  return (AcuityPoint){ start.x + way * along.x - depth * along.y,
                        start.y + way * along.y + depth * along.x };
}

static AcuityRect
moved_bounds (AcuityRect frame, const AcuityAlignment *alignment)
{
  const int far = 1 << 28;

  return acuity_matrix_bounds (&alignment->matrix,
                               acuity_rect_grow (frame, alignment->local.gained),
                               (AcuityRect){ -far, -far, 2 * far, 2 * far });
}

/* Narrows the span, at height `y`, to what the moved frame covers. */
static void
narrow (Span *span, double y, AcuityRect frame, const AcuityAlignment *alignment)
{
  const AcuityMatrix *matrix = &alignment->matrix;
  Span covered = { INFINITY, -INFINITY };

  for (int i = 0; i < 4; i++)
    {
      AcuityPoint a = acuity_matrix_apply (matrix, covered_corner (frame, &alignment->local, i));
      AcuityPoint b
          = acuity_matrix_apply (matrix, covered_corner (frame, &alignment->local, (i + 1) % 4));

      if (fabs (a.y - y) <= SLACK)
        covered = (Span){ fmin (covered.left, a.x), fmax (covered.right, a.x) };
      if ((a.y < y) != (b.y < y))
        {
          double x = a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);

          covered = (Span){ fmin (covered.left, x), fmax (covered.right, x) };
        }
    }
  span->left = fmax (span->left, ceil (covered.left - SLACK));
  span->right = fmin (span->right, floor (covered.right + SLACK));
}

/* The largest rectangle that all frames cover. What they share is convex, so it is enough that its
 * top and bottom lie inside. */
static AcuityRect
common_rect (AcuityRect old, const AcuityRect *frames, const AcuityAlignment *alignments, int count)
{
  int step = acuity_divide_up (old.height, MOST_ROWS_TRIED);
  int rows = acuity_divide_up (old.height, step) + 1;
  g_autofree Span *spans = g_new (Span, rows);
  AcuityRect best = { 0 };

  for (int row = 0; row < rows; row++)
    {
      spans[row] = (Span){ old.x, old.x + old.width };
      for (int i = 0; i < count; i++)
        if (alignments[i].verdict == ACUITY_VERDICT_ALIGNED)
          narrow (&spans[row], old.y + MIN (row * step, old.height), frames[i], &alignments[i]);
    }
  for (int top = 0; top < rows; top++)
    for (int bottom = top + 1; bottom < rows; bottom++)
      {
        double left = MAX (spans[top].left, spans[bottom].left);
        double width = MIN (spans[top].right, spans[bottom].right) - left;
        int height = MIN (bottom * step, old.height) - top * step;

        if (width * height > (double)best.width * best.height)
          best = (AcuityRect){ (int)left, old.y + top * step, (int)width, height };
      }
  return best;
}

static gboolean
is_too_large (AcuityRect rect)
{
  return MAX (rect.width, rect.height) > LONGEST_SIDE
         || (double)rect.width * rect.height > ACUITY_ALIGN_MAX_MEGAPIXELS * 1e6;
}

gboolean
acuity_canvas_choose (AcuityCanvasRule rule, AcuityRect old, const AcuityRect *frames,
                      const AcuityAlignment *alignments, int count, AcuityRect *canvas,
                      GError **error)
{
  *canvas = rule == ACUITY_CANVAS_CROP ? common_rect (old, frames, alignments, count) : old;
  if (canvas->width == 0)
    return acuity_refuse (error,
                          _ ("No part of the canvas is covered by all the aligned layers, so "
                             "there is nothing to crop to."));
  if (rule != ACUITY_CANVAS_EXPAND)
    return TRUE;

  for (int i = 0; i < count; i++)
    if (alignments[i].verdict == ACUITY_VERDICT_ALIGNED)
      *canvas = acuity_rect_unite (*canvas, moved_bounds (frames[i], &alignments[i]));
  if (is_too_large (*canvas))
    return acuity_refuse (
        error, _ ("The canvas would grow to %d × %d pixels, and the limit is %d megapixels."),
        canvas->width, canvas->height, ACUITY_ALIGN_MAX_MEGAPIXELS);
  return TRUE;
}

gboolean
acuity_canvas_place (AcuityCanvasRule rule, AcuityRect canvas, AcuityRect frame,
                     const AcuityAlignment *alignment, const char *name, AcuityRect *place,
                     GError **error)
{
  *place = rule == ACUITY_CANVAS_CROP ? canvas : moved_bounds (frame, alignment);
  return rule == ACUITY_CANVAS_CROP || !is_too_large (*place)
         || acuity_refuse (
             error,
             _ ("\"%s\" would grow to %d × %d pixels, and the limit is %d megapixels. "
                "Crop the canvas, or take that layer as the reference."),
             name, place->width, place->height, ACUITY_ALIGN_MAX_MEGAPIXELS);
}
