#include "core/filters/stitch/guess.h"

/* Focal lengths that are tried, in diagonals. */
#define SHORTEST_FOCAL 0.2
#define FOCAL_FACTOR 1.12
#define FOCAL_STEPS 45
#define CLOSING_FACTOR 1.025
#define CLOSING_STEPS 16
#define MOST_TIES_ASKED 60
#define MOST_PAIRS_ASKED 64

#define FILM_DIAGONAL 43.27
/* Of the logarithm. The hint may be another frame's, or from before a crop. */
#define HINT_DOUBT 0.25
#define USUAL_FOCAL 1.0
#define USUAL_DOUBT 1.5

/* One frame's side of a tie. */
typedef struct
{
  AcuityMatrix facing; /* Takes the middle of its inliers straight ahead. */
  AcuityPoint points[MOST_PAIRS_ASKED];
} Side;

static void
side_init (Side *side, const AcuityStitchScene *scene, const AcuityTie *tie, gboolean is_from,
           int count, gboolean is_flat, double focal)
{
  const AcuityRect rect = scene->shots[is_from ? tie->from : tie->to].rect;
  AcuityRay sum = { 0 };

  for (int i = 0; i < count; i++)
    {
      const AcuityPair *pair
          = &g_array_index (tie->inliers, AcuityPair, i * tie->inliers->len / count);
      const AcuityPoint at = is_from ? pair->from : pair->to;
      const AcuityRay ray
          = { (at.x - rect.width / 2.0) / focal, (at.y - rect.height / 2.0) / focal, 1 };

      side->points[i] = (AcuityPoint){ ray.x, ray.y };
      sum = acuity_ray_add (sum, 1, is_flat ? ray : acuity_ray_unit (ray));
    }
  side->facing = is_flat ? acuity_matrix_shift (-sum.x / sum.z, -sum.y / sum.z)
                         : acuity_rotation_facing (sum);
  for (int i = 0; i < count; i++)
    side->points[i] = acuity_matrix_apply (&side->facing, side->points[i]);
}

typedef struct
{
  AcuityMatrix motion; /* From the rays of the tie's `from` to those of its `to`. */
  double growth;       /* That is left over. */
  double misfit;       /* What is left even then, for each unit of the points' spread; squared. */
} Relation;

/* Seen straight on, the inliers of both frames differ by a turn alone, which has a closed form. */
static Relation
relate (const AcuityStitchScene *scene, const AcuityTie *tie, gboolean is_flat,
        const double focals[2])
{
  const int count = MIN ((int)tie->inliers->len, MOST_PAIRS_ASKED);
  Side from;
  Side to;
  double squares[2] = { 1e-30, 1e-30 };
  double along = 0;
  double around = 0;

  side_init (&from, scene, tie, TRUE, count, is_flat, focals[0]);
  side_init (&to, scene, tie, FALSE, count, is_flat, focals[1]);
  for (int i = 0; i < count; i++)
    {
      const AcuityPoint a = from.points[i];
      const AcuityPoint b = to.points[i];

      along += a.x * b.x + a.y * b.y;
      around += a.x * b.y - a.y * b.x;
      squares[0] += a.x * a.x + a.y * a.y;
      squares[1] += b.x * b.x + b.y * b.y;
    }
  return (Relation){
    acuity_matrix_multiply (
        acuity_matrix_invert (to.facing),
        acuity_matrix_multiply (acuity_rotation_about (2, atan2 (around, along)), from.facing)),
    sqrt (squares[1] / squares[0]),
    fmax (1 - (along * along + around * around) / (squares[0] * squares[1]), 0),
  };
}

/* The one under which the ties are most like rotations. */
static void
choose_focal (AcuityRig *rig, const AcuityStitchScene *scene, double hint)
{
  const AcuityRect rect = scene->shots[acuity_scene_tie (scene, 0)->from].rect;
  const double diagonal = hypot (rect.width, rect.height);
  double least = INFINITY;

  rig->likely_focal = diagonal * (hint > 0 ? hint / FILM_DIAGONAL : USUAL_FOCAL);
  rig->focal_doubt = hint > 0 ? HINT_DOUBT : USUAL_DOUBT;
  for (int step = 0; step < FOCAL_STEPS; step++)
    {
      const double focal = diagonal * SHORTEST_FOCAL * pow (FOCAL_FACTOR, step);
      double cost = 0.05 * fabs (log (focal / rig->likely_focal));

      for (guint i = 0; i < MIN (scene->ties->len, MOST_TIES_ASKED); i++)
        cost += log (
            relate (scene, acuity_scene_tie (scene, i), FALSE, (double[]){ focal, focal }).misfit
            + 1e-8);
      if (cost < least)
        {
          least = cost;
          rig->focal = focal;
        }
    }
  /* A hint that the pictures refute is dropped. */
  if (fabs (log (rig->focal / rig->likely_focal)) > 2 * HINT_DOUBT)
    rig->focal_doubt = USUAL_DOUBT;
}

static void
attach (AcuityRig *rig, const AcuityStitchScene *scene, const AcuityTie *tie, gboolean places_from)
{
  AcuityStance *known = &rig->stances[places_from ? tie->to : tie->from];
  AcuityStance *own = &rig->stances[places_from ? tie->from : tie->to];
  const double focal = rig->focal / exp (known->shape[ACUITY_MOTION_ZOOM]);
  double focals[] = { focal, focal };
  Relation relation = relate (scene, tie, rig->is_flat, focals);

  /* A slight growth is noise, which must not add up along the chain. */
  for (int round = 0; round < 6 && fabs (log (relation.growth)) > (round ? 0.002 : 0.04); round++)
    {
      focals[!places_from] *= places_from ? 1 / relation.growth : relation.growth;
      relation = relate (scene, tie, rig->is_flat, focals);
    }
  own->shape[ACUITY_MOTION_ZOOM] = log (rig->focal / focals[!places_from]);
  own->base = acuity_matrix_multiply (
      known->base, places_from ? relation.motion : acuity_matrix_invert (relation.motion));
}

static void
chain (AcuityRig *rig, const AcuityStitchScene *scene)
{
  g_autofree gboolean *is_placed = g_new0 (gboolean, scene->count);

  for (guint i = 0; i < scene->ties->len; i++)
    acuity_scene_tie (scene, i)->is_used = FALSE;
  is_placed[acuity_scene_tie (scene, 0)->from] = TRUE;
  for (guint i = 0; i < scene->ties->len;)
    {
      AcuityTie *tie = acuity_scene_tie (scene, i++);

      if (is_placed[tie->from] == is_placed[tie->to])
        continue;
      attach (rig, scene, tie, is_placed[tie->to]);
      tie->is_used = is_placed[tie->from] = is_placed[tie->to] = TRUE;
      i = 0;
    }
}

AcuityRig *
acuity_rig_guess (const AcuityStitchScene *scene, gboolean is_flat, double focal_hint)
{
  AcuityRig *rig = acuity_rig_new (scene, is_flat, 1);

  if (!is_flat)
    choose_focal (rig, scene, focal_hint);
  chain (rig, scene);
  return rig;
}

/* Of a chain's whole turn, the pictures tell only the product with the focal length. */
AcuityRig *
acuity_rig_guess_around (const AcuityStitchScene *scene, const AcuityRig *old, const AcuityTie *tie)
{
  AcuityRig *rig = acuity_rig_new (scene, FALSE, old->focal);
  double least = INFINITY;
  double best = old->focal;

  rig->likely_focal = old->likely_focal;
  rig->focal_doubt = old->focal_doubt;
  for (int step = -CLOSING_STEPS; step <= CLOSING_STEPS; step++)
    {
      double miss;

      rig->focal = old->focal * pow (CLOSING_FACTOR, step);
      chain (rig, scene);
      miss = acuity_rig_miss (rig, scene, tie, FALSE);
      best = miss < least ? rig->focal : best;
      least = fmin (least, miss);
    }
  rig->focal = best;
  chain (rig, scene);
  return rig;
}
