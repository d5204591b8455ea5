#include "core/filters/stitch/overlap.h"

#include "core/filters/align/consensus.h"
#include "core/filters/align/link.h"
#include "core/median.h"
#include "core/rect.h"

#define MOST_MATCHES 800
#define INLIER_SHARE 0.05
/* Where the inliers lie on less of the overlap than this, the pictures must agree there too. */
#define WIDE_EXTENT 0.25
#define LEAST_AGREEMENT 0.2
#define GRID 64
/* Greater differences between neighbours count as this, so that a caption has no more say than any
 * other detail. */
#define STRONG_CONTRAST 0.03F

void
acuity_pairs_thin (GArray *pairs, guint most)
{
  if (pairs->len <= most)
    return;
  for (guint i = 0; i < most; i++)
    g_array_index (pairs, AcuityPair, i) = g_array_index (pairs, AcuityPair, i * pairs->len / most);
  g_array_set_size (pairs, most);
}

/* A wide lens's far corners lie behind its neighbour, so a map need only be plausible here. */
static AcuityRect
heart_of (const GArray *matches)
{
  g_autofree double *xs = g_new (double, matches->len);
  g_autofree double *ys = g_new (double, matches->len);

  for (guint i = 0; i < matches->len; i++)
    {
      xs[i] = g_array_index (matches, AcuityMatch, i).from.x;
      ys[i] = g_array_index (matches, AcuityMatch, i).from.y;
    }
  return acuity_rect_widen ((AcuityRect){ (int)acuity_median (xs, (int)matches->len),
                                          (int)acuity_median (ys, (int)matches->len) },
                            16);
}

static gboolean
holds (AcuityRect rect, AcuityPoint point)
{
  return point.x >= 0 && point.x <= rect.width && point.y >= 0 && point.y <= rect.height;
}

static float
contrast (const AcuityThumb *thumb, AcuityPoint a, AcuityPoint b)
{
  float first[3];
  float second[3];

  if (acuity_thumb_sample (thumb, a, first) < 0.5F || acuity_thumb_sample (thumb, b, second) < 0.5F)
    return 0;
  return CLAMP (first[1] - second[1], -STRONG_CONTRAST, STRONG_CONTRAST);
}

/* Matches on a date stamp, on dust, or on a thing that the scene has twice are wrong elsewhere. */
static gboolean
is_credible (const AcuityShot *from, const AcuityShot *to, const AcuityLink *link)
{
  const double reach = hypot (from->rect.width, from->rect.height) / 80;
  double squares[2] = { 1e-9, 1e-9 };
  double product = 0;
  int shared = 0;

  for (int i = 0; i < GRID * GRID; i++)
    {
      const int row = i / GRID;
      const AcuityPoint at
          = { (i % GRID + 0.5) * from->rect.width / GRID, (row + 0.5) * from->rect.height / GRID };
      const AcuityPoint beside = { at.x + (i + row) % 2 * reach, at.y + (i + row + 1) % 2 * reach };
      const AcuityPoint there = acuity_matrix_apply (&link->matrix, at);
      const AcuityPoint next = acuity_matrix_apply (&link->matrix, beside);
      double ours;
      double theirs;

      if (acuity_matrix_depth (&link->matrix, at) <= 0 || !holds (to->rect, there))
        continue;
      shared++;
      if (!holds (from->rect, beside) || !holds (to->rect, next))
        continue;
      ours = contrast (&from->thumb, at, beside);
      theirs = contrast (&to->thumb, there, next);
      product += ours * theirs;
      squares[0] += ours * ours;
      squares[1] += theirs * theirs;
    }
  return product > LEAST_AGREEMENT * sqrt (squares[0] * squares[1])
         || (product > LEAST_AGREEMENT / 2 * sqrt (squares[0] * squares[1])
             && acuity_link_extent (link, from->rect) > WIDE_EXTENT * shared / (GRID * GRID));
}

/* The inliers are in the order of the matches. */
static void
remove_inliers (GArray *matches, const GArray *inliers)
{
  guint kept = 0;

  for (guint i = 0, next = 0; i < matches->len; i++)
    {
      const AcuityMatch match = g_array_index (matches, AcuityMatch, i);

      if (next < inliers->len
          && acuity_squared_distance (match.from, g_array_index (inliers, AcuityPair, next).from)
                 == 0)
        next++;
      else
        g_array_index (matches, AcuityMatch, kept++) = match;
    }
  g_array_set_size (matches, kept);
}

static GArray *
pairs_of (const GArray *matches)
{
  GArray *pairs = g_array_new (FALSE, FALSE, sizeof (AcuityPair));

  for (guint i = 0; i < matches->len; i++)
    {
      const AcuityPair pair = acuity_match_to_pair (&g_array_index (matches, AcuityMatch, i), 1);

      g_array_append_val (pairs, pair);
    }
  acuity_pairs_thin (pairs, MOST_MATCHES);
  return pairs;
}

/* After a consensus that is not credible, the other matches get their turn. */
void
acuity_overlap_find (AcuityLane *lane, const AcuityStitchScene *scene, const AcuityStudy *studies,
                     AcuityTie *tie)
{
  g_autoptr (GArray) matches = acuity_match (lane, &studies[tie->from], &studies[tie->to]);

  for (int turn = 0; turn < 3 && matches->len >= ACUITY_FEWEST_INLIERS; turn++)
    {
      g_auto (AcuityLink) link = { 0 };

      if (!acuity_consensus_find (ACUITY_MODEL_HOMOGRAPHY, matches, heart_of (matches),
                                  &link.matrix))
        return;
      link.inliers = acuity_consensus_inliers (matches, &link.matrix);
      if (link.inliers->len < ACUITY_FEWEST_INLIERS + (guint)(INLIER_SHARE * matches->len))
        return;
      if (is_credible (&scene->shots[tie->from], &scene->shots[tie->to], &link))
        {
          tie->matches = pairs_of (matches);
          tie->strength = (int)link.inliers->len;
          tie->inliers = g_steal_pointer (&link.inliers);
          return;
        }
      remove_inliers (matches, link.inliers);
    }
}
