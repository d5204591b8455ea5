#include "core/filters/stack/mosaic.h"

#define WINDOW 32
#define MOST_ACROSS 16

typedef struct
{
  AcuityStackPass pass;
  AcuityImage mosaic;
} Reading;

static int
windows_along (int length)
{
  return MIN (acuity_divide_up (length, WINDOW), MOST_ACROSS);
}

/* The first and the last touch the sink's edges, where aligned layers end. */
static int
window_start (int index, int length)
{
  const gint64 last = acuity_divide_up (length, WINDOW) - 1;

  return WINDOW * (int)(index * last / MAX (windows_along (length) - 1, 1));
}

static int
window_at (int position, int length)
{
  int index = windows_along (length) - 1;

  while (window_start (index, length) > position)
    index--;
  return WINDOW * index + position % WINDOW;
}

AcuityRect
acuity_stack_mosaic_size (const AcuityStackPass *pass)
{
  return (AcuityRect){ 0, 0, WINDOW * windows_along (pass->sink->width),
                       WINDOW * windows_along (pass->sink->height) };
}

static void
read_window (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const Reading *self = (const Reading *)plan;
  const AcuityRect rect = tile->rect;
  const int left = window_at (rect.x, self->pass.sink->width);
  const int top = window_at (rect.y, self->pass.sink->height);
  const AcuityImage mask = acuity_lane_image (lane, WINDOW, WINDOW, 1);
  AcuityStackSampleArgs args = { acuity_lane_image (lane, WINDOW, WINDOW, self->mosaic.planes) };

  args.source = acuity_stack_unpack (&self->pass, lane, tile->pieces, 0, rect, &args.to, &mask);
  acuity_stack_stages (plan->backend)->sample (lane, &args);
  for (int plane = 0; plane < args.to.planes && acuity_lane_ok (lane); plane++)
    for (int y = 0; y < rect.height; y++)
      memcpy (acuity_row (&self->mosaic, plane, top + y) + left, acuity_row (&args.to, plane, y),
              rect.width * sizeof (float));
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  return acuity_image_bytes (WINDOW, WINDOW, 5);
}

gboolean
acuity_stack_mosaic_read (const AcuityStackPass *pass, int layer, AcuityImage mosaic,
                          const AcuityJob *job, GError **error)
{
  const AcuityRect all = acuity_surface_rect (pass->sink, 0, 0);
  Reading self = { *pass, mosaic };
  AcuityRect windows[MOST_ACROSS * MOST_ACROSS];
  int count = 0;

  self.pass.plan = (AcuityPlan){ pass->plan.backend,
                                 .inputs = &pass->plan.inputs[(gsize)2 * layer],
                                 2,
                                 .padding = ACUITY_PAD_CLIP,
                                 .blocks = { 0, 0, WINDOW, WINDOW },
                                 WINDOW,
                                 WINDOW,
                                 .scratch_bytes = scratch_bytes,
                                 read_window };
  for (int plane = 0; plane < mosaic.planes; plane++)
    for (int y = 0; y < mosaic.height; y++)
      memset (acuity_row (&mosaic, plane, y), 0, mosaic.width * sizeof (float));
  for (int j = 0; j < windows_along (all.height); j++)
    for (int i = 0; i < windows_along (all.width); i++)
      windows[count++] = acuity_rect_intersect (all, (AcuityRect){ window_start (i, all.width),
                                                                   window_start (j, all.height),
                                                                   WINDOW, WINDOW });
  return acuity_tiler_run (&self.pass.plan, NULL, windows, count, job, error);
}

/* ---- What it shows ---- */

AcuityStackSummary
acuity_stack_mosaic_sum_up (const AcuityImage *mosaic, int layer)
{
  const int colors = mosaic->planes - 1;
  AcuityStackSummary summary = { layer, .highest = 1 };
  double over = 0;

  for (int y = 0; y < mosaic->height; y++)
    for (int x = y % 2; x < mosaic->width; x += 2)
      {
        const float alpha = acuity_row (mosaic, colors, y)[x];

        summary.coverage += alpha;
        for (int c = 0; c < colors && alpha > 0; c++)
          {
            const float tone = CLAMP (acuity_row (mosaic, c, y)[x], 0, ACUITY_STACK_HIGHEST_TONE);

            summary.tone += alpha * tone;
            summary.highest = MAX (summary.highest, tone);
            over += tone > ACUITY_STACK_OVERSHOOT;
          }
      }
  summary.tone /= MAX (colors * summary.coverage, 1e-9);
  summary.highest = over > 1e-3 * summary.coverage ? summary.highest : 1;
  return summary;
}

static float
middle_of (float a, float b, float c)
{
  const float low = MIN (a, b);
  const float high = MAX (a, b);
  const float capped = MIN (high, c);

  return MAX (low, capped);
}

static gboolean
ninther (const AcuityImage *mosaic, int color, int x, int y, float *tone)
{
  float rows[3];

  for (int j = 0; j < 3; j++)
    {
      const float *at = acuity_row (mosaic, color, y + j) + x;
      const float *alpha = acuity_row (mosaic, mosaic->planes - 1, y + j) + x;

      if (alpha[0] <= 0 || alpha[1] <= 0 || alpha[2] <= 0)
        return FALSE;
      rows[j] = middle_of (at[0], at[1], at[2]);
    }
  *tone = middle_of (rows[0], rows[1], rows[2]);
  return TRUE;
}

int
acuity_stack_mosaic_pair (const AcuityImage *const mosaics[2], int color, float *const tones[2])
{
  int count = 0;

  for (int y = 0; y < mosaics[0]->height; y += 4)
    for (int x = 0; x < mosaics[0]->width; x += 4)
      count += ninther (mosaics[0], color, x, y, &tones[0][count])
               && ninther (mosaics[1], color, x, y, &tones[1][count]);
  return count;
}
