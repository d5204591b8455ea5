#include "core/filters/align/link.h"

#include "core/error.h"
#include "core/filters/align/consensus.h"
#include "core/filters/align/refine.h"
#include "core/median.h"

/* Of the matches, beyond the fewest. Repeated patterns give many matches, of which some agree. */
#define INLIER_SHARE 0.05
/* As shares of the overlap's diagonal, and of the frame's. */
#define MAX_UNCERTAINTY 0.01
#define MAX_ROUGH_RESIDUAL 0.01

/* Where the inliers have a small extent, so many of the patches must agree too. */
#define LEAST_AGREEMENT 0.25

/* How much further from the inliers than their own fit the refinement may lie: a factor of their
 * mean squared distance, and an amount in squared spreads. */
#define DRIFT_FACTOR 2.0
#define DRIFT 1.0

#define PAIRS(array) ((AcuityPair *)(gpointer)(array)->data)

void
acuity_link_clear (AcuityLink *link)
{
  g_clear_pointer (&link->inliers, g_array_unref);
}

/* In squared spreads. */
static double
mean_square (const GArray *inliers, const AcuityMatrix *matrix)
{
  double sum = 0;

  for (const AcuityPair *pair = PAIRS (inliers); pair < PAIRS (inliers) + inliers->len; pair++)
    sum += acuity_squared_distance (acuity_matrix_apply (matrix, pair->from), pair->to)
           * pair->weight.xx;
  return sum / inliers->len;
}

double
acuity_link_residual (const AcuityLink *link)
{
  const AcuityPair *pairs = PAIRS (link->inliers);
  g_autofree double *squares = g_new (double, link->inliers->len);

  for (guint i = 0; i < link->inliers->len; i++)
    squares[i]
        = acuity_squared_distance (acuity_matrix_apply (&link->matrix, pairs[i].from), pairs[i].to);
  return sqrt (acuity_median (squares, link->inliers->len));
}

static double
mapped_diagonal (const AcuityMatrix *matrix, AcuityRect rect)
{
  return sqrt (
      acuity_squared_distance (acuity_matrix_apply (matrix, acuity_rect_corner (rect, 0)),
                               acuity_matrix_apply (matrix, acuity_rect_corner (rect, 2))));
}

static AcuityLink
fit (AcuityModel model, const GArray *matches, AcuityRect rect, AcuityRect to_rect)
{
  AcuityLink link = { ACUITY_VERDICT_UNRELATED };
  AcuityRect overlap;
  double uncertainty;

  if (matches->len < ACUITY_FEWEST_INLIERS
      || !acuity_consensus_find (model, matches, rect, &link.matrix))
    return link;
  link.inliers = acuity_consensus_inliers (matches, &link.matrix);
  if (link.inliers->len < ACUITY_FEWEST_INLIERS + (guint)(INLIER_SHARE * matches->len))
    return link;

  /* Points along a line, or in one spot, leave the corners free. */
  overlap = acuity_matrix_bounds (&link.matrix, rect, to_rect);
  uncertainty = acuity_fit_uncertainty (model, PAIRS (link.inliers), link.inliers->len,
                                        &link.matrix, overlap)
                * fmax (sqrt (mean_square (link.inliers, &link.matrix)), 0.3);
  link.verdict = uncertainty < MAX_UNCERTAINTY * hypot (overlap.width, overlap.height)
                     ? ACUITY_VERDICT_ALIGNED
                     : ACUITY_VERDICT_DEGENERATE;
  return link;
}

void
acuity_link_check_model (AcuityLink *link, AcuityRect rect)
{
  if (!(acuity_link_residual (link) < MAX_ROUGH_RESIDUAL * mapped_diagonal (&link->matrix, rect)))
    link->verdict = ACUITY_VERDICT_WRONG_MODEL;
}

/* A model that is too simple agrees with one corner of the frame, and any will do. The nearest to
 * all the right matches is better, if it is near at all. */
static void
simplify (AcuityLink *link, AcuityModel model, AcuityRect rect)
{
  const AcuityPair *pairs = PAIRS (link->inliers);
  int count = link->inliers->len;

  link->is_rough = TRUE;
  link->matrix = acuity_fit_sample (MAX (model, ACUITY_MODEL_SIMILARITY),
                                    (AcuityPair[]){ pairs[0], pairs[count - 1] });
  for (int round = 0; round < 4; round++)
    acuity_fit_improve (model, pairs, count, &link->matrix);
  acuity_link_check_model (link, rect);
}

AcuityLink
acuity_link_find (AcuityLane *lane, AcuityModel model, const AcuityStudy *from,
                  const AcuityStudy *to)
{
  g_autoptr (GArray) matches = acuity_match (lane, from, to);
  AcuityLink link = fit (model, matches, from->rect, to->rect);
  AcuityLink general;

  if (from->keypoints->count < ACUITY_FEWEST_INLIERS)
    link.verdict = ACUITY_VERDICT_BLANK;
  if (model == ACUITY_MODEL_HOMOGRAPHY)
    return link;

  general = fit (ACUITY_MODEL_HOMOGRAPHY, matches, from->rect, to->rect);
  if (general.verdict != ACUITY_VERDICT_ALIGNED
      || (link.verdict == ACUITY_VERDICT_ALIGNED && general.inliers->len < 2 * link.inliers->len))
    {
      acuity_link_clear (&general);
      return link;
    }
  acuity_link_clear (&link);
  simplify (&general, model, from->rect);
  return general;
}

double
acuity_link_extent (const AcuityLink *link, AcuityRect rect)
{
  const GArray *inliers = link->inliers;
  AcuityPoint mean = { 0, 0 };
  AcuitySymmetric moments = { 0, 0, 0 };

  for (const AcuityPair *pair = PAIRS (inliers); pair < PAIRS (inliers) + inliers->len; pair++)
    {
      AcuityPoint at = { pair->from.x / rect.width, pair->from.y / rect.height };

      mean.x += at.x / inliers->len;
      mean.y += at.y / inliers->len;
      moments.xx += at.x * at.x / inliers->len;
      moments.xy += at.x * at.y / inliers->len;
      moments.yy += at.y * at.y / inliers->len;
    }
  return 12
         * sqrt (fabs ((moments.xx - mean.x * mean.x) * (moments.yy - mean.y * mean.y)
                       - pow (moments.xy - mean.x * mean.y, 2)));
}

void
acuity_link_refine (AcuityLink *link, AcuityModel model, const AcuityStudy *from,
                    const AcuityStudy *to, int threads)
{
  AcuityRefinement refinement;

  if (link->basis != ACUITY_BY_KEYPOINTS)
    return;
  link->sharpness = NAN;
  if (link->is_rough)
    return;
  refinement = acuity_refine (model, from, to, link->matrix, NULL, threads);
  link->sharpness = refinement.sharpness;
  if (acuity_link_extent (link, from->rect) < ACUITY_SMALL_EXTENT
      && refinement.agreement < LEAST_AGREEMENT)
    link->verdict = ACUITY_VERDICT_DEGENERATE;

  link->is_refined = refinement.is_better
                     && acuity_matrix_is_plausible (&refinement.matrix, from->rect)
                     && mean_square (link->inliers, &refinement.matrix)
                            < DRIFT_FACTOR * mean_square (link->inliers, &link->matrix) + DRIFT;
  if (link->is_refined)
    link->matrix = refinement.matrix;
}

const char *
acuity_verdict_explain (AcuityVerdict verdict)
{
  switch (verdict)
    {
    case ACUITY_VERDICT_BLANK:
      return _ ("It has too little detail.");
    case ACUITY_VERDICT_UNRELATED:
      return _ ("It matches neither the reference nor an aligned layer.");
    case ACUITY_VERDICT_DEGENERATE:
      return _ ("Too small a part of it matches.");
    case ACUITY_VERDICT_WRONG_MODEL:
      return _ ("It needs a freer model.");
    default:
      return "";
    }
}
