#include "core/lib/flow/grid.h"

#include "core/median.h"
#include "core/memory.h"

#define NOISE_SAMPLES 1500
/* As a share of the contrast: no interpolation is exact. */
#define LEAST_NOISE 2e-5F
/* This many pixels share their noise, and as many patches share each pixel. */
#define NOISE_AREA T (NOISE_AREA, 16.0F)
/* In pixels: no patch is surer than this, since none moves as one piece. */
#define LEAST_ERROR T (LEAST_ERROR, 0.02F)

/* Of a certainty, what each of four nodes takes to pixels of half the size. */
#define HERITAGE T (HERITAGE, 0.02F)
#define FORGOTTEN T (FORGOTTEN, 1.0F)

/* A patch fits if its residual is within so much of the noise and of its signal. */
#define FIT_NOISE T (FIT_NOISE, 3.0F)
#define FIT_SIGNAL T (FIT_SIGNAL, 0.5F)
/* One picture is out of focus if it has this much less detail. */
#define BLUR_RATIO T (BLUR_RATIO, 12.0F)

AcuityOffset
acuity_offsets_between (const AcuityOffset *offsets, int width, int height, float x, float y)
{
  const float across = CLAMP (x, 0, width - 1);
  const float down = CLAMP (y, 0, height - 1);
  const int left = (int)across;
  const int top = (int)down;
  const int right = MIN (left + 1, width - 1);
  const AcuityOffset *above = offsets + (gsize)top * width;
  const AcuityOffset *below = top + 1 < height ? above + width : above;
  const AcuityFieldCell cell = { { { above[left], above[right] }, { below[left], below[right] } } };

  return acuity_field_within (&cell, across - left, down - top);
}

static void
inherit_rows (int start, int end, gpointer data)
{
  const AcuityNodes *grid = ((const AcuityNodes **)data)[0];
  const AcuityNodes *coarser = ((const AcuityNodes **)data)[1];

  for (int y = start; y < end; y++)
    for (int x = 0; x < grid->width; x++)
      {
        const int parent = coarser ? y / 2 * coarser->width + x / 2 : 0;
        const AcuityCertainty old = coarser ? coarser->nodes[parent].certainty : (AcuityCertainty){ 0 };
        AcuityOffset flow = { 0, 0 };

        if (coarser)
          {
            flow = acuity_offsets_between (coarser->flow, coarser->width, coarser->height,
                                           x / 2.0F - 0.25F, y / 2.0F - 0.25F);
            if (acuity_offsets_apart (flow, coarser->flow[parent]) > 0.25F)
              flow = coarser->flow[parent];
          }
        grid->flow[y * grid->width + x] = (AcuityOffset){ 2 * flow.x, 2 * flow.y };
        grid->nodes[y * grid->width + x] = (AcuityNode){
          .old_certainty = { HERITAGE * old.xx, HERITAGE * old.xy, HERITAGE * old.yy },
          .old_flow = grid->flow[y * grid->width + x],
          .was_lost = !coarser || coarser->nodes[parent].is_lost,
        };
      }
}

gboolean
acuity_nodes_init (AcuityNodes *grid, const AcuityPlane pictures[2], const AcuityNodes *coarser,
int level, int threads, GError **error)
{
  const int width = acuity_divide_up (pictures->width, ACUITY_FLOW_STRIDE);
  const int height = acuity_divide_up (pictures->height, ACUITY_FLOW_STRIDE);
  const gsize count = (gsize)width * height;

  *grid = (AcuityNodes){ pictures, width, height, threads, level };
  grid->nodes = acuity_host_allocate (
      count * (sizeof *grid->nodes + 2 * sizeof *grid->flow + 2 * sizeof *grid->labels), error);
  if (!grid->nodes)
    return FALSE;
  grid->flow = (AcuityOffset *)(grid->nodes + count);
  grid->spare = grid->flow + count;
  grid->labels = (int *)(grid->spare + count);
  acuity_nodes_share_rows (grid, inherit_rows, (const AcuityNodes *[]){ grid, coarser });
  return TRUE;
}

void
acuity_nodes_clear (AcuityNodes *grid)
{
  g_clear_pointer (&grid->nodes, acuity_host_release);
}

/* What is clipped in both pictures has no noise, and no say. */
void
acuity_nodes_estimate_noise (AcuityNodes *grid)
{
  const int count = grid->width * grid->height;
  const int tried = MIN (count, NOISE_SAMPLES);
  double residuals[NOISE_SAMPLES] = { 0 };
  double sum = 0;
  double squares = 0;
  int visible = 0;
  int noisy = 0;

  for (int k = 0; k < tried; k++)
    {
      const int i = (int)((gint64)k * count / tried);
      AcuityLikeness own
          = acuity_nodes_compare (grid, i % grid->width, i / grid->width, grid->flow[i], NULL);

      if (isinf (own.residual))
        continue;
      visible++;
      sum += own.level;
      squares += (double)own.level * own.level + own.signal;
      if (own.residual + own.signal > 1e-9F)
        residuals[noisy++] = own.residual;
    }
  visible = MAX (visible, 1);
  grid->contrast = (float)fmax (squares / visible - sum * sum / visible / visible, 1e-12);
  grid->noise = (float)acuity_median (residuals, MAX (noisy, 1)) + LEAST_NOISE * grid->contrast;
}

/* Along each of the patch's two main directions, the curvature loses what chance would give it. */
static void
weigh (AcuityNode *node, const AcuitySlope *slope, AcuityOffset from, float noise)
{
  const float half_gap = (slope->xx - slope->yy) / 2;
  const float radius = sqrtf (half_gap * half_gap + slope->xy * slope->xy);
  const float cosine = radius > 0 ? sqrtf (MAX (0.5F + half_gap / (2 * radius), 0)) : 1;
  const float sine = copysignf (sqrtf (MAX (1 - cosine * cosine, 0)), slope->xy);

  for (int k = 0; k < 2; k++)
    {
      const AcuityOffset axis = k ? (AcuityOffset){ -sine, cosine } : (AcuityOffset){ cosine, sine };
      const float curvature = (slope->xx + slope->yy) / 2 + (k ? -radius : radius);
      const float sure = curvature - T (CHANCE, 1.0F) * noise - T (ANISO, 0.01F) * radius;
      float step, weight, aim;

      if (!(sure > 0))
        return;
      step = (slope->pull.x * axis.x + slope->pull.y * axis.y) / curvature;
      weight = 1 / (NOISE_AREA * noise / sure + LEAST_ERROR * LEAST_ERROR);
      aim = weight * (from.x * axis.x + from.y * axis.y + CLAMP (step, -1.5F, 1.5F));
      node->certainty.xx += weight * axis.x * axis.x;
      node->certainty.xy += weight * axis.x * axis.y;
      node->certainty.yy += weight * axis.y * axis.y;
      node->aim = (AcuityOffset){ node->aim.x + aim * axis.x, node->aim.y + aim * axis.y };
    }
}

static void
recall (AcuityNode *node)
{
  const AcuityCertainty old = node->old_certainty;

  node->certainty.xx += old.xx;
  node->certainty.xy += old.xy;
  node->certainty.yy += old.yy;
  node->aim.x += old.xx * node->old_flow.x + old.xy * node->old_flow.y;
  node->aim.y += old.xy * node->old_flow.x + old.yy * node->old_flow.y;
}

static void
measure_node (const AcuityNodes *grid, int x, int y)
{
  const AcuityOffset flow = grid->flow[y * grid->width + x];
  AcuityNode *node = &grid->nodes[y * grid->width + x];
  AcuitySlope slope = { 0 };
  const AcuityLikeness own = acuity_nodes_compare (grid, x, y, flow, &slope);
  const float floor = grid->noise * T (FLOOR, 0.125F);
  const gboolean is_blurred = MAX (slope.details[0], slope.details[1])
                              > BLUR_RATIO * MIN (slope.details[0], slope.details[1]) + floor;
  const gboolean fits = own.residual < FIT_NOISE * grid->noise + FIT_SIGNAL * own.signal;
  const gboolean has_other_level
      = own.excess * own.excess
        > T (LEVEL, 0.1F) * grid->contrast + FIT_NOISE * grid->noise + MAX (own.signal, 0);

  node->likeness = own;
  node->certainty = (AcuityCertainty){ 0 };
  node->aim = (AcuityOffset){ 0, 0 };
  node->is_found = fits && !is_blurred && own.signal > T (FOUND, 1.0F) * own.residual + floor;
  node->is_lost = !node->is_found
                  && (node->was_lost || has_other_level || (!fits && !is_blurred)
                      || isinf (own.residual));
  if (fits && !is_blurred && (node->is_found || !has_other_level))
    weigh (node, &slope, flow, own.residual + floor);
  if (!node->is_lost && acuity_offsets_apart (flow, node->old_flow) < FORGOTTEN)
    recall (node);
}

static void
measure_rows (int start, int end, gpointer data)
{
  const AcuityNodes *grid = data;

  for (int y = start; y < end; y++)
    for (int x = 0; x < grid->width; x++)
      measure_node (grid, x, y);
}

void
acuity_nodes_measure (AcuityNodes *grid)
{
  acuity_nodes_share_rows (grid, measure_rows, grid);
}
