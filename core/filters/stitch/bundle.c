/* Levenberg and Marquardt's method on the distances in the frames' own pixels, with Cauchy's loss.
 * What a frame may do besides turning has a prior, whose weight follows the distances: exact points
 * may bend a frame far, and points that parallax scatters hardly at all. */
#include "core/filters/stitch/bundle.h"

#include "core/filters/stitch/crew.h"
#include "core/filters/stitch/sparse.h"
#include "core/median.h"
#include "core/memory.h"

#define MOST_ROUNDS 30
#define MOST_TRIES 6
#define SETTLED 3e-4 /* As a share of the cost. */
#define NUDGE 1e-6
#define FAR 1e10
/* In squared spreads. */
#define LEAST_NOISE 0.005

/* Errors are not independent: about so many points share one. */
#define POINTS_AN_ERROR 20
#define ZOOM_DOUBT 0.2
#define TURNING_SHAPE_DOUBT 0.01
#define FLAT_SHAPE_DOUBT 0.05
#define LENS_DOUBT 0.08

enum
{
  FOCAL,
  LENSES,
  N_SHARED = LENSES + 2 * ACUITY_MOST_LENSES,
};

typedef struct
{
  const AcuityStitchScene *scene;
  const AcuityRig *rig;
  AcuitySparse sparse;
  double noise;
  double *scales, *costs; /* For each tie. */
  AcuityBlock *blocks;
} Bundle;

/* ---- Rigs ---- */

static gsize
rig_bytes (const AcuityStitchScene *scene)
{
  return sizeof (AcuityRig) + scene->count * sizeof (AcuityStance);
}

AcuityRig *
acuity_rig_new (const AcuityStitchScene *scene, gboolean is_flat, double focal)
{
  AcuityRig *rig = g_malloc0 (rig_bytes (scene));

  *rig = (AcuityRig){ is_flat, ACUITY_FREEDOM_ZOOMING, focal, focal, 1 };
  for (int i = 0; i < scene->count; i++)
    rig->stances[i].base = acuity_matrix_shift (0, 0);
  return rig;
}

AcuityRig *
acuity_rig_copy (const AcuityStitchScene *scene, const AcuityRig *rig)
{
  return g_memdup2 (rig, rig_bytes (scene));
}

/* All that makes one camera. */
typedef struct
{
  AcuityRect rect;
  AcuityStance stance;
  double focal, lens[2];
} Optics;

static Optics
optics_of (const AcuityRig *rig, const AcuityStitchScene *scene, int frame)
{
  const AcuityShot *shot = &scene->shots[frame];
  Optics optics = { shot->rect, rig->stances[frame], rig->focal };

  if (shot->lens != ACUITY_NO_LENS)
    memcpy (optics.lens, rig->lenses[shot->lens], sizeof optics.lens);
  return optics;
}

static double
radius_of (AcuityRect rect)
{
  return hypot (rect.width, rect.height) / 2;
}

static AcuityCamera
camera_of (const Optics *optics)
{
  const double *shape = optics->stance.shape;
  const double size = exp (shape[ACUITY_MOTION_ZOOM]) / optics->focal;
  const double radius = radius_of (optics->rect);
  const AcuityMatrix bend = { {
      { size * (1 + shape[ACUITY_MOTION_SQUEEZE]), size * shape[ACUITY_MOTION_SHEAR], 0 },
      { size * shape[ACUITY_MOTION_SHEAR], size * (1 - shape[ACUITY_MOTION_SQUEEZE]), 0 },
      { shape[ACUITY_MOTION_TILT_X] / radius, shape[ACUITY_MOTION_TILT_Y] / radius, 1 },
  } };

  return acuity_camera_new (optics->rect, acuity_matrix_multiply (optics->stance.base, bend),
                            optics->lens);
}

AcuityCamera
acuity_rig_camera (const AcuityRig *rig, const AcuityStitchScene *scene, int frame)
{
  const Optics optics = optics_of (rig, scene, frame);

  return camera_of (&optics);
}

/* All at once, by the exponential's series, so that neighbours which move alike stay together. */
static void
move (AcuityStance *stance, gboolean is_flat, AcuityRect rect, const double by[ACUITY_N_MOTIONS])
{
  const double roll = by[ACUITY_MOTION_ROLL];
  const double radius = radius_of (rect);
  const AcuityMatrix speed
      = is_flat
            ? (AcuityMatrix){ { { 0, -roll, by[0] * radius }, { roll, 0, by[1] * radius } } }
            : (AcuityMatrix){ { { 0, -roll, by[1] }, { roll, 0, -by[0] }, { -by[1], by[0], 0 } } };
  AcuityMatrix term = stance->base;

  for (int power = 1; power <= (fabs (by[0]) + fabs (by[1]) + fabs (roll) > NUDGE ? 24 : 1);
       power++)
    {
      term = acuity_matrix_divide (acuity_matrix_multiply (term, speed), power);
      for (int i = 0; i < 9; i++)
        stance->base.m[i / 3][i % 3] += term.m[i / 3][i % 3];
    }
  for (int k = ACUITY_MOTION_ZOOM; k < ACUITY_N_MOTIONS; k++)
    stance->shape[k] += by[k];
}

/* ---- Distances ---- */

double
acuity_pair_miss (const AcuityCamera *from, const AcuityCamera *to, const AcuityPair *pair)
{
  const double miss = acuity_squared_distance (
      acuity_camera_project (to, acuity_camera_ray (from, pair->from)), pair->to);

  return miss < FAR ? miss : FAR;
}

static double *
list_misses (const AcuityRig *rig, const AcuityStitchScene *scene, const AcuityTie *tie,
             gboolean is_weighted)
{
  const AcuityCamera from = acuity_rig_camera (rig, scene, tie->from);
  const AcuityCamera to = acuity_rig_camera (rig, scene, tie->to);
  double *misses = g_new (double, tie->inliers->len);

  for (guint i = 0; i < tie->inliers->len; i++)
    {
      const AcuityPair *pair = &g_array_index (tie->inliers, AcuityPair, i);

      misses[i] = acuity_pair_miss (&from, &to, pair) * (is_weighted ? pair->weight.xx : 1);
    }
  return misses;
}

double
acuity_rig_miss (const AcuityRig *rig, const AcuityStitchScene *scene, const AcuityTie *tie,
                 gboolean is_weighted)
{
  g_autofree double *misses = list_misses (rig, scene, tie, is_weighted);

  return acuity_median (misses, (int)tie->inliers->len);
}

/* A tie that is far off keeps its pull, so that a circle can close. */
static void
choose_scales (Bundle *bundle)
{
  const AcuityStitchScene *scene = bundle->scene;
  g_autofree double *used = g_new (double, scene->ties->len);
  int count = 0;

  for (guint i = 0; i < scene->ties->len; i++)
    if (acuity_scene_tie (scene, i)->is_used)
      used[count++] = bundle->scales[i]
          = acuity_rig_miss (bundle->rig, scene, acuity_scene_tie (scene, i), TRUE);
  bundle->noise = acuity_median (used, count) + LEAST_NOISE;
  for (guint i = 0; i < scene->ties->len; i++)
    bundle->scales[i] = fmax (3 * bundle->noise, bundle->scales[i]);
}

/* ---- Priors ---- */

/* Returns the cost, and adds the equation to `sparse` unless that is NULL. */
static double
expect_zero (const Bundle *bundle, const AcuitySparse *sparse, int unknown, double value,
             double doubt)
{
  const double weight = POINTS_AN_ERROR * bundle->noise / (doubt * doubt);

  if (sparse)
    acuity_sparse_pull (sparse, unknown, -value, weight);
  return weight * value * value;
}

static double
priors (const Bundle *bundle, const AcuityRig *rig, const AcuitySparse *to)
{
  const AcuitySparse *sparse = &bundle->sparse;
  const double shape_doubt = rig->is_flat ? FLAT_SHAPE_DOUBT : TURNING_SHAPE_DOUBT;
  double cost = expect_zero (bundle, to, acuity_sparse_shared (sparse, FOCAL),
                             log (rig->focal / rig->likely_focal), rig->focal_doubt);

  for (int k = 0; k < 2 * ACUITY_MOST_LENSES; k++)
    cost += expect_zero (bundle, to, acuity_sparse_shared (sparse, LENSES + k),
                         rig->lenses[k / 2][k % 2], LENS_DOUBT / (1 + k % 2));
  for (int i = 0; i < bundle->scene->count; i++)
    for (int k = ACUITY_MOTION_ZOOM; k < rig->freedom; k++)
      cost += expect_zero (bundle, to, acuity_sparse_own (sparse, i, k), rig->stances[i].shape[k],
                           k == ACUITY_MOTION_ZOOM ? ZOOM_DOUBT : shape_doubt);
  return cost;
}

/* ---- One round ---- */

/* A tie's cameras, with one unknown nudged. */
typedef struct
{
  AcuityCamera from, to;
  gboolean has_other_lens; /* For `from`. */
} Variant;

static void
add_variant (AcuityBlock *block, Variant *variants, int unknown, const Optics optics[2],
             gboolean has_other_lens)
{
  variants[block->normal.size]
      = (Variant){ camera_of (&optics[0]), camera_of (&optics[1]), has_other_lens };
  block->unknowns[block->normal.size++] = unknown;
}

static void
list_variants (const Bundle *bundle, const AcuityTie *tie, AcuityBlock *block, Variant *variants)
{
  const AcuityRig *rig = bundle->rig;
  const AcuityStitchScene *scene = bundle->scene;
  const int frames[] = { tie->from, tie->to };
  const int lenses[] = { scene->shots[tie->from].lens, scene->shots[tie->to].lens };
  const Optics plain[] = { optics_of (rig, scene, tie->from), optics_of (rig, scene, tie->to) };

  for (int side = 0; side < 2; side++)
    for (int k = 0; k < rig->freedom; k++)
      {
        Optics own[] = { plain[0], plain[1] };
        double by[ACUITY_N_MOTIONS] = { 0 };

        by[k] = NUDGE;
        move (&own[side].stance, rig->is_flat, own[side].rect, by);
        add_variant (block, variants, acuity_sparse_own (&bundle->sparse, frames[side], k), own,
                     FALSE);
      }
  if (!rig->is_flat)
    {
      Optics own[] = { plain[0], plain[1] };

      own[0].focal = own[1].focal = rig->focal * exp (NUDGE);
      add_variant (block, variants, acuity_sparse_shared (&bundle->sparse, FOCAL), own, FALSE);
    }
  for (int k = 0; k < 2 * ACUITY_MOST_LENSES; k++)
    if (lenses[0] == k / 2 || lenses[1] == k / 2)
      {
        Optics own[] = { plain[0], plain[1] };

        for (int side = 0; side < 2; side++)
          own[side].lens[k % 2] += lenses[side] == k / 2 ? NUDGE : 0;
        add_variant (block, variants, acuity_sparse_shared (&bundle->sparse, LENSES + k), own,
                     TRUE);
      }
}

static gboolean
linearize (int index, gpointer data, GError **error)
{
  const Bundle *bundle = data;
  const AcuityTie *tie = acuity_scene_tie (bundle->scene, index);
  const AcuityCamera from = acuity_rig_camera (bundle->rig, bundle->scene, tie->from);
  const AcuityCamera to = acuity_rig_camera (bundle->rig, bundle->scene, tie->to);
  AcuityBlock *block = memset (&bundle->blocks[index], 0, sizeof *block);
  Variant variants[ACUITY_MOST_UNKNOWNS];

  list_variants (bundle, tie, block, variants);
  for (guint i = 0; tie->is_used && i < tie->inliers->len; i++)
    {
      const AcuityPair *pair = &g_array_index (tie->inliers, AcuityPair, i);
      const AcuityRay ideal = acuity_camera_ideal (&from, pair->from);
      const AcuityPoint at = acuity_camera_project (&to, acuity_ray_apply (&from.forth, ideal));
      double weight = 1
                      / (1 / pair->weight.xx
                         + acuity_squared_distance (at, pair->to) / bundle->scales[index]);
      double slopes[2][ACUITY_MOST_UNKNOWNS] = { { 0 } };

      for (int k = 0; k < block->normal.size; k++)
        {
          const Variant *own = &variants[k];
          const AcuityPoint moved = acuity_camera_project (
              &own->to, own->has_other_lens ? acuity_camera_ray (&own->from, pair->from)
                                            : acuity_ray_apply (&own->from.forth, ideal));

          slopes[0][k] = (moved.x - at.x) * (1 / NUDGE);
          slopes[1][k] = (moved.y - at.y) * (1 / NUDGE);
          weight = isnan (moved.x) ? NAN : weight;
        }
      if (isnan (weight))
        continue;
      acuity_block_observe (block, slopes[0], pair->to.x - at.x, weight);
      acuity_block_observe (block, slopes[1], pair->to.y - at.y, weight);
    }
  return TRUE;
}

static gboolean
weigh_tie (int index, gpointer data, GError **error)
{
  const Bundle *bundle = data;
  const AcuityTie *tie = acuity_scene_tie (bundle->scene, index);
  g_autofree double *misses = list_misses (bundle->rig, bundle->scene, tie, TRUE);
  double cost = 0;

  for (guint i = 0; tie->is_used && i < tie->inliers->len; i++)
    cost += log (1 + misses[i] / bundle->scales[index]);
  bundle->costs[index] = cost * bundle->scales[index];
  return TRUE;
}

/* Of no meaning once the job is cancelled. */
static double
cost_of (Bundle bundle, const AcuityRig *rig, const AcuityJob *job)
{
  double cost = priors (&bundle, rig, NULL);

  bundle.rig = rig;
  acuity_crew_run (job, (int)bundle.scene->ties->len, weigh_tie, &bundle, NULL);
  for (guint i = 0; i < bundle.scene->ties->len; i++)
    cost += bundle.costs[i];
  return cost;
}

static AcuityRig *
take_step (const Bundle *bundle, double damping)
{
  const AcuitySparse *sparse = &bundle->sparse;
  AcuityRig *rig = acuity_rig_copy (bundle->scene, bundle->rig);

  acuity_sparse_solve (sparse, damping);
  /* The angles go with its inverse. */
  rig->focal /= CLAMP (1 - sparse->solution[acuity_sparse_shared (sparse, FOCAL)], 0.3, 3);
  for (int k = 0; k < 2 * ACUITY_MOST_LENSES; k++)
    rig->lenses[k / 2][k % 2] += sparse->solution[acuity_sparse_shared (sparse, LENSES + k)];
  for (int i = 0; i < bundle->scene->count; i++)
    {
      double by[ACUITY_N_MOTIONS] = { 0 };

      memcpy (by, &sparse->solution[acuity_sparse_own (sparse, i, 0)], rig->freedom * sizeof *by);
      move (&rig->stances[i], rig->is_flat, bundle->scene->shots[i].rect, by);
    }
  return rig;
}

/* Returns the share of the cost that has gone. */
static double
descend (const Bundle *bundle, AcuityRig *rig, double *damping, const AcuityJob *job)
{
  const double before = cost_of (*bundle, rig, job);

  acuity_sparse_reset (&bundle->sparse);
  for (guint i = 0; i < bundle->scene->ties->len; i++)
    acuity_sparse_add (&bundle->sparse, &bundle->blocks[i]);
  priors (bundle, rig, &bundle->sparse);
  for (int turn = 0; turn < MOST_TRIES; turn++)
    {
      g_autofree AcuityRig *next = take_step (bundle, *damping);
      const double after = cost_of (*bundle, next, job);

      if (after < before)
        {
          memcpy (rig, next, rig_bytes (bundle->scene));
          *damping = fmax (*damping / 30, 1e-11);
          return 1 - after / before;
        }
      *damping *= 30;
    }
  return 0;
}

gboolean
acuity_bundle_adjust (AcuityRig *rig, const AcuityStitchScene *scene, const AcuityJob *job,
                      GError **error)
{
  const int ties = (int)scene->ties->len;
  g_autofree double *scales = g_new0 (double, ties);
  g_autofree double *costs = g_new0 (double, ties);
  acuity_autorelease AcuityBlock *blocks = acuity_host_allocate (ties * sizeof *blocks, error);
  Bundle bundle = { scene, rig, .scales = scales, .costs = costs, .blocks = blocks };
  gboolean ok = blocks && acuity_sparse_init (&bundle.sparse, scene, rig->freedom, N_SHARED, error);
  double damping = 1e-7;

  for (int round = 0; ok && round < MOST_ROUNDS; round++)
    {
      choose_scales (&bundle);
      ok = acuity_crew_run (job, ties, linearize, &bundle, error);
      if (ok && descend (&bundle, rig, &damping, job) < SETTLED)
        break;
    }
  acuity_sparse_clear (&bundle.sparse);
  return ok;
}
