/* Each patch gives the shift that would raise its correlation most (Lucas and Kanade, 1981), and
 * how sure that is. The model is fitted to those shifts robustly, and the patches are sampled
 * again. A patch has its own gain and offset, which allows for vignetting and local tone mapping.
 */
#include "core/filters/align/refine.h"

#include "core/filters/align/patches.h"
#include "core/four.h"
#include "core/median.h"
#include "core/parallel.h"

#define SIDE ACUITY_PATCH_SIDE
#define BLURRED (SIDE - 4)
#define CORE_PIXELS (ACUITY_PATCH_CORE * ACUITY_PATCH_CORE)

#define MOST_ROUNDS 8
#define SETTLED 0.004 /* Pixels, at the corners. */
#define FEWEST_SHIFTS 6
#define LEAST_CORRELATION 0.3
#define GOOD_CORRELATION 0.6
/* After the blur, this many pixels share their noise. */
#define NOISE_AREA 16.0

/* A square without the outer part of its rim, with a mean of 0 and a variance of 1. */
typedef struct
{
  float at[BLURRED][BLURRED];
  gboolean is_valid;
} Texture;

/* The pair's weight is not set. */
typedef struct
{
  AcuityPair pair;
  AcuitySymmetric covariance;
  double correlation; /* NaN where a texture is flat or hidden. */
  double sharpness;   /* The moving texture's squared gradients, over the fixed one's. */
  gboolean is_valid;
} Shift;

typedef struct
{
  const GArray *patches;
  Texture *fixed;
  Shift *shifts;
  AcuityMatrix forth;
  gboolean is_first;
} Round;

/* ---- One patch ---- */

/* FALSE where the square has left the cutting. */
static gboolean
sample (const AcuityCutting *cutting, AcuityRect square, const AcuityMatrix *matrix,
        float values[SIDE][SIDE])
{
  AcuityRect rect = cutting->rect;
  ptrdiff_t pitch = rect.width;
  AcuityMatrix to_taps
      = acuity_matrix_multiply (acuity_matrix_shift (-rect.x - 1.5, -rect.y - 1.5), *matrix);

  for (int y = 0; y < SIDE; y++)
    {
      float across[SIDE];
      float down[SIDE];

      for (int x = 0; x < SIDE; x++)
        {
          AcuityPoint at = acuity_matrix_apply (
              &to_taps, (AcuityPoint){ square.x + x + 0.5, square.y + y + 0.5 });

          across[x] = (float)at.x;
          down[x] = (float)at.y;
        }
      for (int x = 0; x < SIDE; x++)
        {
          const float *first;

          if (!(across[x] >= 0 && across[x] < rect.width - 3 && down[x] >= 0
                && down[x] < rect.height - 3))
            return FALSE;
          first = cutting->grey + (int)down[x] * pitch + (int)across[x];
          values[y][x] = acuity_spline_sample (first, pitch, across[x] - (int)across[x],
                                               down[x] - (int)down[x]);
        }
    }
  return TRUE;
}

static inline float
binomial (const float *at, gsize step)
{
  return at[0] + at[4 * step] + 4 * (at[step] + at[3 * step]) + 6 * at[2 * step];
}

static void
texture_init (Texture *texture, const AcuityCutting *cutting, AcuityRect square,
              const AcuityMatrix *matrix)
{
  float values[SIDE][SIDE];
  float half[SIDE * BLURRED];
  double mean = 0;
  double square_mean = 0;
  double variance;

  texture->is_valid = sample (cutting, square, matrix, values);
  if (!texture->is_valid)
    return;
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < BLURRED; x++)
      half[y * BLURRED + x] = binomial (&values[y][x], 1);
  for (int y = 0; y < BLURRED; y++)
    for (int x = 0; x < BLURRED; x++)
      texture->at[y][x] = binomial (&half[y * BLURRED + x], BLURRED);

  for (int y = 1; y < BLURRED - 1; y++)
    for (int x = 1; x < BLURRED - 1; x++)
      {
        mean += texture->at[y][x] * (1.0 / CORE_PIXELS);
        square_mean += texture->at[y][x] * (1.0 / CORE_PIXELS) * texture->at[y][x];
      }
  variance = square_mean - mean * mean;
  texture->is_valid = variance > 1e-9 * square_mean;
  for (int y = 0; y < BLURRED; y++)
    for (int x = 0; x < BLURRED; x++)
      texture->at[y][x] = (texture->at[y][x] - (float)mean) * (float)(1 / sqrt (variance));
}

static AcuitySymmetric
invert (AcuitySymmetric m)
{
  double determinant = m.xx * m.yy - m.xy * m.xy;

  return (AcuitySymmetric){ m.yy / determinant, -m.xy / determinant, m.xx / determinant };
}

static inline AcuityFour
four_at (const Texture *texture, int x, int y)
{
  return acuity_four_at (&texture->at[y][x]);
}

static inline double
total (AcuityFour sum)
{
  return (double)sum[0] + sum[1] + sum[2] + sum[3];
}

/* The curvature takes one gradient from each picture, so that their noise does not pass for detail.
 * `offset` is how far the moving texture lies from the fixed one. */
static void
compare (const Texture *a, const Texture *b, Shift *shift, AcuityPoint *offset)
{
  AcuityFour xx = { 0 }, xy = { 0 }, yy = { 0 }, pull_x = { 0 }, pull_y = { 0 }, squares = { 0 };
  AcuityFour details[2] = { { 0 } };
  AcuitySymmetric curvature;
  double noise, trace, gap, lift;

  for (int y = 1; y < BLURRED - 1; y++)
    for (int x = 1; x < BLURRED - 1; x += 4)
      {
        AcuityFour ax = four_at (a, x + 1, y) - four_at (a, x - 1, y);
        AcuityFour ay = four_at (a, x, y + 1) - four_at (a, x, y - 1);
        AcuityFour bx = four_at (b, x + 1, y) - four_at (b, x - 1, y);
        AcuityFour by = four_at (b, x, y + 1) - four_at (b, x, y - 1);
        AcuityFour difference = four_at (a, x, y) - four_at (b, x, y);

        xx += ax * bx;
        xy += ax * by + ay * bx;
        yy += ay * by;
        pull_x += (ax + bx) * difference;
        pull_y += (ay + by) * difference;
        details[0] += ax * ax + ay * ay;
        details[1] += bx * bx + by * by;
        squares += difference * difference;
      }
  shift->sharpness = total (details[1]) / total (details[0]);
  shift->correlation = 1 - total (squares) / (2 * CORE_PIXELS);
  curvature = (AcuitySymmetric){ total (xx) / 4, total (xy) / 8, total (yy) / 4 };

  /* Along a straight edge there is none, and the shift stays small. */
  trace = curvature.xx + curvature.yy;
  gap = hypot (curvature.xx - curvature.yy, 2 * curvature.xy);
  lift = fmax (0.02 * trace - (trace - gap) / 2, 0);
  curvature = invert ((AcuitySymmetric){ curvature.xx + lift, curvature.xy, curvature.yy + lift });
  *offset = (AcuityPoint){ (curvature.xx * total (pull_x) + curvature.xy * total (pull_y)) / 4,
                           (curvature.xy * total (pull_x) + curvature.yy * total (pull_y)) / 4 };

  noise = NOISE_AREA * (total (squares) / CORE_PIXELS + 1e-4) / shift->correlation;
  shift->covariance
      = (AcuitySymmetric){ noise * curvature.xx, noise * curvature.xy, noise * curvature.yy };
  shift->is_valid = shift->correlation > LEAST_CORRELATION && trace > 0
                    && hypot (offset->x, offset->y) < ACUITY_PATCH_CORE / 4.0;
}

static void
measure_patches (int start, int end, gpointer data)
{
  const Round *round = data;
  const AcuityMatrix identity = acuity_matrix_shift (0, 0);

  for (int i = start; i < end; i++)
    {
      const AcuityPatchPair *patch = &g_array_index (round->patches, AcuityPatchPair, i);
      AcuityPoint centre = { patch->square.x + SIDE / 2.0, patch->square.y + SIDE / 2.0 };
      Shift *shift = &round->shifts[i];
      AcuityPoint offset;
      Texture moving;

      if (round->is_first)
        texture_init (&round->fixed[i], &patch->cuttings[ACUITY_FIXED], patch->square, &identity);
      texture_init (&moving, &patch->cuttings[ACUITY_MOVING], patch->square, &round->forth);
      *shift = (Shift){ .correlation = NAN };
      if (!round->fixed[i].is_valid || !moving.is_valid)
        continue;
      compare (&round->fixed[i], &moving, shift, &offset);
      shift->pair.to = centre;
      shift->pair.from = acuity_matrix_apply (
          &round->forth, (AcuityPoint){ centre.x + offset.x, centre.y + offset.y });
    }
}

/* ---- All patches ---- */

static double
weighted_square (AcuitySymmetric weight, const AcuityPair *pair, const AcuityMatrix *matrix)
{
  AcuityPoint at = acuity_matrix_apply (matrix, pair->from);
  double x = at.x - pair->to.x;
  double y = at.y - pair->to.y;

  return weight.xx * x * x + 2 * weight.xy * x * y + weight.yy * y * y;
}

/* No lens and no scene follows the model exactly. What the patches typically miss it by is added to
 * each one's variance, so that a few of high contrast cannot have their way. */
static gboolean
fit_shifts (AcuityModel model, const Shift *shifts, int count, AcuityMatrix *back)
{
  g_autofree AcuityPair *pairs = g_new (AcuityPair, count);
  g_autofree double *misses = g_new (double, count);

  for (int round = 0; round < 5; round++)
    {
      int used = 0;
      double misfit;

      for (const Shift *shift = shifts; shift < shifts + count; shift++)
        if (shift->is_valid)
          {
            AcuitySymmetric weight = invert (shift->covariance);

            misses[used++] = weighted_square (weight, &shift->pair, back) / (weight.xx + weight.yy);
          }
      if (used < FEWEST_SHIFTS)
        return FALSE;
      misfit = acuity_median (misses, used);

      used = 0;
      for (const Shift *shift = shifts; shift < shifts + count; shift++)
        if (shift->is_valid)
          {
            AcuitySymmetric c = shift->covariance;
            AcuitySymmetric w = invert ((AcuitySymmetric){ c.xx + misfit, c.xy, c.yy + misfit });
            double trust = pow (1 + weighted_square (w, &shift->pair, back) / 12, -2);

            pairs[used] = shift->pair;
            pairs[used++].weight = (AcuitySymmetric){ trust * w.xx, trust * w.xy, trust * w.yy };
          }
      if (!acuity_fit_improve (model, pairs, used, back))
        return FALSE;
    }
  return TRUE;
}

/* By the likelihood of the differences, each patch having a noise of its own. */
static gboolean
correlates_better (const Shift *after, const Shift *before, int count)
{
  double gain = 0;

  for (int i = 0; i < count; i++)
    if (isfinite (before[i].correlation + after[i].correlation))
      gain += log ((1.0001 - before[i].correlation) / (1.0001 - after[i].correlation));
  return gain > 0;
}

static double
agreement (const Shift *shifts, int count)
{
  int compared = 0;
  int good = 0;

  for (int i = 0; i < count; i++)
    {
      compared += isfinite (shifts[i].correlation) != 0;
      good += shifts[i].correlation > GOOD_CORRELATION;
    }
  return compared > 0 ? (double)good / compared : 1;
}

static double
sharpness (const Shift *shifts, int count)
{
  g_autofree double *ratios = g_new (double, count);
  int used = 0;

  for (int i = 0; i < count; i++)
    if (shifts[i].correlation > GOOD_CORRELATION && isfinite (shifts[i].sharpness))
      ratios[used++] = shifts[i].sharpness;
  return used > 0 ? log (acuity_median (ratios, used)) : NAN;
}

static void
sum_up (const Shift *shifts, int count, AcuityRefinement *refinement)
{
  int compared = 0;

  for (int i = 0; i < count; i++)
    {
      if (shifts[i].correlation > LEAST_CORRELATION)
        refinement->likeness -= log (1.0001 - shifts[i].correlation);
      compared += isfinite (shifts[i].correlation) != 0;
      if (shifts[i].is_valid && shifts[i].correlation > GOOD_CORRELATION
          && refinement->count * count <= i * ACUITY_PAIRS_SHOWN)
        refinement->some[refinement->count++]
            = (AcuityPair){ shifts[i].pair.from, shifts[i].pair.to, { 1, 0, 1 } };
    }
  refinement->likeness /= MAX (compared, 1);
}

/* The longest way that a corner goes there by one map and back by the other. */
static double
disagreement (const AcuityMatrix *forth, const AcuityMatrix *back, AcuityRect rect)
{
  const AcuityMatrix both = acuity_matrix_multiply (*back, *forth);
  const AcuityMatrix identity = acuity_matrix_shift (0, 0);

  return acuity_matrix_distance (&both, &identity, rect);
}

/* The matrices lead from the moving frame to the fixed one. */
static AcuityRefinement
refine (AcuityModel model, const AcuityStudy *const studies[2], AcuityMatrix back,
        const AcuityRect *body, int threads)
{
  AcuityMatrix forth = acuity_matrix_invert (back);
  g_autoptr (GArray) patches = acuity_patches_cut (studies, &forth, body, threads);
  int count = patches->len;
  g_autofree Texture *fixed = g_new (Texture, count);
  g_autofree Shift *first = g_new (Shift, count);
  g_autofree Shift *last = g_new (Shift, count);
  Round round = { patches, fixed, first, forth, TRUE };
  AcuityRefinement refinement;
  gboolean ok;

  acuity_parallel (threads, count, measure_patches, &round);
  ok = fit_shifts (model, first, count, &back);
  for (int i = 1; ok && i < MOST_ROUNDS; i++)
    {
      round = (Round){ patches, fixed, last, acuity_matrix_invert (back) };
      acuity_parallel (threads, count, measure_patches, &round);
      ok = fit_shifts (model, last, count, &back);
      if (disagreement (&round.forth, &back, body ? *body : studies[ACUITY_FIXED]->rect) < SETTLED)
        break;
    }
  refinement
      = (AcuityRefinement){ back, ok && correlates_better (last, first, count),
                            agreement (round.shifts, count), sharpness (round.shifts, count) };
  sum_up (round.shifts, count, &refinement);
  return refinement;
}

/* A frame of clearly finer pixels is the fixed one: sampling it would skip some of them. */
AcuityRefinement
acuity_refine (AcuityModel model, const AcuityStudy *from, const AcuityStudy *to,
               AcuityMatrix matrix, const AcuityRect *bodies, int threads)
{
  AcuityPoint centre = { from->rect.width / 2.0, from->rect.height / 2.0 };
  AcuityRefinement refinement;

  if (acuity_matrix_area_scale (&matrix, centre) > 0.8)
    return refine (model, (const AcuityStudy *[]){ to, from }, matrix, bodies ? &bodies[1] : NULL,
                   threads);
  refinement = refine (model, (const AcuityStudy *[]){ from, to }, acuity_matrix_invert (matrix),
                       bodies, threads);
  refinement.matrix = acuity_matrix_invert (refinement.matrix);
  refinement.sharpness = -refinement.sharpness;
  for (AcuityPair *pair = refinement.some; pair < refinement.some + refinement.count; pair++)
    *pair = (AcuityPair){ pair->to, pair->from, pair->weight };
  return refinement;
}
