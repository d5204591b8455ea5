#include "core/filters/align/basis.h"

#include "core/filters/align/sky/body.h"
#include "core/filters/align/sky/stars.h"
#include "core/filters/align/sky/survey.h"
#include "core/lane.h"

/* In pixels of the grey picture: keypoints that moved less have not. */
#define STILL 0.5
#define AGREED 1.5
/* Few keypoints lie so much nearer to their own fit than to the truth. */
#define OVERFIT 1.5
/* With this share of its inliers among more than points of light, a link rests on texture. */
#define BUSY 0.3
/* Lights on less of the frame than this do not outweigh its keypoints. */
#define LEAST_SKY 0.05
/* Against so many keypoints for each star, this share of the stars must have been matched. */
#define MANY 3
#define LEAST_SHARE 0.35
#define SAME 0.1 /* In pixels. */

static gboolean
is_aligned (const AcuityLink *link)
{
  return link->verdict == ACUITY_VERDICT_ALIGNED;
}

/* Of the link's inliers under another map, in pixels. */
static double
residual_under (const AcuityLink *link, AcuityMatrix matrix)
{
  return acuity_link_residual (&(AcuityLink){ .matrix = matrix, .inliers = link->inliers });
}

/* Whether the link's map is that one, where its inliers are. */
static gboolean
follows (const AcuityLink *link, AcuityMatrix matrix, double tolerance)
{
  return residual_under (link, matrix) < hypot (OVERFIT * acuity_link_residual (link), tolerance);
}

static gboolean
is_still (const AcuityLink *link, const AcuityStudy *from)
{
  return is_aligned (link) && follows (link, acuity_matrix_shift (0, 0), STILL * from->step);
}

static void
replace (AcuityLink *link, AcuityLink *better)
{
  acuity_link_clear (link);
  *link = *better;
  better->inliers = NULL;
}

/* Whether a link by keypoints shows that the stars are only lights or glints in a scene. */
static gboolean
outweighs (const AcuityLink *link, gboolean has_texture, const AcuityLink *stars, double share,
           const AcuityStudy *from)
{
  const gboolean has_more = link->inliers->len > MANY * stars->inliers->len;

  if (has_texture && acuity_link_extent (stars, from->rect) < LEAST_SKY)
    return TRUE;
  if (is_still (link, from))
    return has_texture && follows (stars, link->matrix, SAME);
  return has_more && (share < LEAST_SHARE || follows (link, stars->matrix, AGREED * from->step));
}

/* `link` is by keypoints. They may be the stars, the hot pixels or the ground. */
static void
try_stars (AcuityModel model, const AcuityStudy *from, const AcuityStudy *to, int threads,
           AcuityLink *link)
{
  const AcuityMatrix identity = acuity_matrix_shift (0, 0);
  double share;
  g_auto (AcuityLink) stars = acuity_stars_link (model, from, to, &share);
  const gboolean has_texture
      = is_aligned (link) && acuity_sky_busy_share (from, link->inliers) > BUSY;

  if (!is_aligned (&stars))
    {
      if (is_aligned (link) && !has_texture && follows (link, identity, AGREED * from->step))
        link->verdict = ACUITY_VERDICT_UNRELATED;
      return;
    }
  if (is_aligned (link) && outweighs (link, has_texture, &stars, share, from))
    return;
  acuity_link_check_model (&stars, from->rect);
  stars.ground = identity;
  if (has_texture && !is_still (link, from))
    {
      stars.has_texture = follows (link, stars.matrix, AGREED * from->step);
      stars.ground_has_moved = !stars.has_texture;
    }
  if (stars.ground_has_moved)
    {
      acuity_link_refine (link, model, from, to, threads);
      stars.ground = link->matrix;
    }
  replace (link, &stars);
}

/* Keypoints on a small body leave the frame's corners free, and hot pixels outnumber them. */
static void
try_body (AcuityLane *lane, AcuityModel model, const AcuityStudy *from, const AcuityStudy *to,
          AcuityLink *link)
{
  const gboolean is_wide
      = is_aligned (link) && acuity_link_extent (link, from->rect) >= ACUITY_SMALL_EXTENT;
  g_auto (AcuityLink) hint = { 0 };
  g_auto (AcuityLink) body = { 0 };

  if (is_wide && !is_still (link, from))
    return;
  hint = acuity_link_find (lane, ACUITY_MODEL_SIMILARITY, from, to);
  body = acuity_body_link (
      model, from, to,
      hint.verdict >= ACUITY_VERDICT_DEGENERATE && !is_still (&hint, from) ? &hint.matrix : NULL,
      lane->threads);
  if (is_aligned (&body) && !(is_wide && follows (&body, link->matrix, SAME)))
    replace (link, &body);
}

AcuityLink
acuity_basis_link (AcuityLane *lane, AcuityModel model, const AcuityStudy *from,
                   const AcuityStudy *to)
{
  AcuityLink link = acuity_link_find (lane, model, from, to);

  if (from->sky->count >= ACUITY_FEWEST_STARS && to->sky->count >= ACUITY_FEWEST_STARS)
    try_stars (model, from, to, lane->threads, &link);
  if (link.basis == ACUITY_BY_KEYPOINTS && from->sky->bounds.width && to->sky->bounds.width)
    try_body (lane, model, from, to, &link);
  return link;
}
