/* What each patch says of its displacement, and how sure that is. */
#include "core/lib/flow/grid.h"

#include "core/median.h"

#define NOISE_SAMPLES 1500
/* As a share of the contrast: no interpolation is exact. */
#define LEAST_NOISE 2e-5F
/* This many pixels share their noise, and as many patches share each pixel. */
#define NOISE_AREA 16.0F
/* In pixels: no patch is surer than this, since none moves as one piece. */
#define LEAST_ERROR 0.02F

/* A patch fits if its residual is within so much of the noise and of its signal. */
#define FIT_NOISE 3.0F
#define FIT_SIGNAL 0.5F
/* For each share of its signal that it has left beyond that noise, a patch is so much less sure:
 * part of it shows something else. */
#define MISFIT 10.0F
/* One picture is out of focus if it has this much less detail. */
#define BLUR_RATIO 12.0F
/* In noises, and as a share of the stronger direction: curvature that means nothing. */
#define CHANCE 0.3F
#define LEAK 0.01F
/* In residuals: holds a lone step back. */
#define DAMPING 20.0F
/* As a share of the usual noise: the least that a patch has. */
#define QUIETEST 0.125F
/* As a share of the contrast: patches whose levels differ more show different things. */
#define OTHER_LEVEL 0.1F
/* Haze is a mean over so many nodes around, with a few of none, less what chance gives. It is
 * scaled to pixels. */
#define HAZE_REACH 2
#define HAZE_DOUBT 4.0F
#define HAZE_CHANCE 0.1F
#define HAZE_SCALE 2.5F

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
      const AcuityOffset axis
          = k ? (AcuityOffset){ -sine, cosine } : (AcuityOffset){ cosine, sine };
      const float curvature = (slope->xx + slope->yy) / 2 + (k ? -radius : radius);
      const float sure = curvature - CHANCE * noise - LEAK * radius;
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

AcuityOffset
acuity_nodes_step (const AcuityNodes *grid, int x, int y, AcuityOffset from)
{
  AcuitySlope slope = { 0 };
  const float lift = DAMPING * acuity_nodes_compare (grid, x, y, from, &slope).residual;
  const float xx = slope.xx + lift + 0.02F * slope.yy;
  const float yy = slope.yy + lift + 0.02F * slope.xx;
  const float determinant = xx * yy - slope.xy * slope.xy;
  const AcuityOffset step = { (yy * slope.pull.x - slope.xy * slope.pull.y) / determinant,
                              (xx * slope.pull.y - slope.xy * slope.pull.x) / determinant };

  return xx > 0 && determinant > 0 && fabsf (step.x) + fabsf (step.y) < 2
             ? (AcuityOffset){ from.x + step.x, from.y + step.y }
             : from;
}

/* The gentler of two steps, and none where they disagree: so a tear is no slope. */
static float
gentler (float a, float b)
{
  return a * b > 0 ? copysignf (MIN (fabsf (a), fabsf (b)), a) : 0;
}

/* A patch measures the flow where its detail lies. This takes that back to the node. */
static AcuityOffset
recentre (const AcuityNodes *grid, int x, int y, AcuityOffset centroid)
{
  AcuityOffset flow = grid->flow[y * grid->width + x];

  for (int axis = 0; axis < 2 && MIN (grid->width, grid->height) > 2; axis++)
    {
      const int step = axis ? grid->width : 1;
      const float way = (axis ? centroid.y : centroid.x) / ACUITY_FLOW_STRIDE;
      const AcuityOffset *middle = grid->flow
                                   + CLAMP (y, 1, grid->height - 2) * (ptrdiff_t)grid->width
                                   + CLAMP (x, 1, grid->width - 2);

      flow.x -= way * gentler (middle[step].x - middle->x, middle->x - middle[-step].x);
      flow.y -= way * gentler (middle[step].y - middle->y, middle->y - middle[-step].y);
    }
  return flow;
}

static void
measure_node (const AcuityNodes *grid, int x, int y)
{
  const AcuityOffset flow = grid->flow[y * grid->width + x];
  AcuityNode *node = &grid->nodes[y * grid->width + x];
  AcuitySlope slope = { 0 };
  const AcuityLikeness own = acuity_nodes_compare (grid, x, y, flow, &slope);
  const float floor = grid->noise * QUIETEST;
  const float blur = (MAX (slope.details[0], slope.details[1]) + floor / BLUR_RATIO)
                     / (MIN (slope.details[0], slope.details[1]) + floor / BLUR_RATIO);
  const gboolean is_blurred = blur > BLUR_RATIO;
  const gboolean fits = own.residual < FIT_NOISE * grid->noise + FIT_SIGNAL * own.signal;
  const float misfit
      = MAX (own.residual - FIT_NOISE * grid->noise, 0) / (MAX (own.signal, 0) + grid->noise);
  const gboolean has_other_level = own.excess * own.excess > OTHER_LEVEL * grid->contrast
                                                                 + FIT_NOISE * grid->noise
                                                                 + MAX (own.signal, 0);

  node->likeness = own;
  node->certainty = (AcuityCertainty){ 0 };
  node->aim = (AcuityOffset){ 0, 0 };
  node->is_found = fits && !is_blurred && own.signal > own.residual + floor;
  node->is_lost
      = !node->is_found
        && (node->was_lost || has_other_level || (!fits && !is_blurred) || isinf (own.residual));
  node->focus = own.signal > own.residual / 2 + floor ? CLAMP (logf (slope.sharpness), -1, 1) : NAN;
  if (fits && !is_blurred && (node->is_found || !has_other_level))
    weigh (node, &slope, recentre (grid, x, y, slope.centroid),
           (own.residual + floor) * (1 + MISFIT * misfit));
}

static void
measure_rows (int start, int end, gpointer data)
{
  const AcuityNodes *grid = data;

  for (int y = start; y < end; y++)
    for (int x = 0; x < grid->width; x++)
      measure_node (grid, x, y);
}

/* An edge that goes out of focus seems to move by a part of its blur, and its two sides in opposite
 * ways. One patch's detail says little of that, so those around it are asked. */
static void
haze_rows (int start, int end, gpointer data)
{
  const AcuityNodes *grid = data;
  const int reach = HAZE_REACH;

  for (int y = start; y < end; y++)
    for (int x = 0; x < grid->width; x++)
      {
        AcuityNode *node = &grid->nodes[y * grid->width + x];
        AcuityCertainty *sure = &node->certainty;
        float sum = 0;
        float count = HAZE_DOUBT;
        float haze, share;

        for (int j = MAX (y - reach, 0); j <= MIN (y + reach, grid->height - 1); j++)
          for (int i = MAX (x - reach, 0); i <= MIN (x + reach, grid->width - 1); i++)
            {
              const float focus = grid->nodes[j * grid->width + i].focus;

              sum += isnan (focus) ? 0 : focus;
              count += !isnan (focus);
            }
        haze = HAZE_SCALE * (fabsf (sum) / count - HAZE_CHANCE);
        node->haze = haze > fabsf (node->old_haze) ? copysignf (haze, sum) : node->old_haze;
        share = 1 / (1 + (sure->xx + sure->yy) * node->haze * node->haze);
        *sure = (AcuityCertainty){ share * sure->xx, share * sure->xy, share * sure->yy };
        node->aim = (AcuityOffset){ share * node->aim.x, share * node->aim.y };
      }
}

void
acuity_nodes_measure (AcuityNodes *grid)
{
  acuity_nodes_share_rows (grid, measure_rows, grid);
  acuity_nodes_share_rows (grid, haze_rows, grid);
}
