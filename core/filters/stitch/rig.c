#include "core/filters/stitch/rig.h"

#include "core/filters/stitch/guess.h"
#include "core/filters/stitch/overlap.h"
#include "core/median.h"

/* Of the inliers: for each tie, and for all. */
#define FEWEST_PAIRS 40
#define MOST_PAIRS 300
#define ALL_PAIRS 30000
/* In squared spreads. */
#define INLIER_MISS 9.0

/* As shares of a frame's radius: a tie that is off by less is believed; one that is off by more
 * asks for another focal length; and past that, it can close no loop. */
#define NEAR 0.06
#define FAR 0.5
#define WITHIN_REACH 3.0
#define MOST_TRIALS 6
/* Closing a true loop raises the other ties' squared distances by less than this factor. */
#define STRAIN 6.0

/* Factors of the misfit: what a simpler model may lose, and what a freer one must reach. */
#define SLIGHTLY_WORSE 1.08
#define BETTER 0.85
#define BENT 16.0
#define HOPELESS 40.0

/* A rig, and the ties that it uses. */
typedef struct
{
  AcuityRig *rig;
  gboolean *uses;
  double misfit;
  double firm_misfit; /* Before its frames were loosened. */
} Fit;

static void
fit_clear (Fit *fit)
{
  g_clear_pointer (&fit->rig, g_free);
  g_clear_pointer (&fit->uses, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Fit, fit_clear)

/* The geometric mean of the squared distances, so that no few ties decide. */
static double
misfit (const AcuityRig *rig, const AcuityStitchScene *scene, const gboolean *counted)
{
  double sum = 0;
  double count = 0;

  for (guint i = 0; i < scene->ties->len; i++)
    if (!counted || counted[i])
      {
        const AcuityTie *tie = acuity_scene_tie (scene, i);

        sum += tie->inliers->len * log (MIN (acuity_rig_miss (rig, scene, tie, TRUE), 1e4) + 0.002);
        count += tie->inliers->len;
      }
  return exp (sum / count);
}

/* Takes the rig, with the ties that are in use now. */
static void
fit_set (Fit *fit, const AcuityStitchScene *scene, AcuityRig *rig)
{
  fit_clear (fit);
  *fit = (Fit){ rig, g_new (gboolean, scene->ties->len), misfit (rig, scene, NULL),
                fit->firm_misfit };
  for (guint i = 0; i < scene->ties->len; i++)
    fit->uses[i] = acuity_scene_tie (scene, i)->is_used;
}

static void
use_ties (const Fit *fit, const AcuityStitchScene *scene)
{
  for (guint i = 0; i < scene->ties->len; i++)
    acuity_scene_tie (scene, i)->is_used = fit->uses[i];
}

static AcuityRig *
fit_resume (const Fit *fit, const AcuityStitchScene *scene)
{
  use_ties (fit, scene);
  return acuity_rig_copy (scene, fit->rig);
}

/* ---- Which ties ---- */

/* In radii. */
static double
gap (const AcuityRig *rig, const AcuityStitchScene *scene, const AcuityTie *tie)
{
  const AcuityRect rect = scene->shots[tie->to].rect;

  return 2 * sqrt (acuity_rig_miss (rig, scene, tie, FALSE)) / hypot (rect.width, rect.height);
}

/* Adjusts, and again while that brings more ties near. */
static gboolean
settle (AcuityRig *rig, const AcuityStitchScene *scene, const AcuityJob *job, GError **error)
{
  for (int round = 0; round < 8; round++)
    {
      gboolean has_more = round == 0;

      for (guint i = 0; i < scene->ties->len; i++)
        {
          AcuityTie *tie = acuity_scene_tie (scene, i);

          if (!tie->is_used && gap (rig, scene, tie) < NEAR)
            has_more = tie->is_used = TRUE;
        }
      if (!has_more)
        break;
      if (!acuity_bundle_adjust (rig, scene, job, error))
        return FALSE;
    }
  return TRUE;
}

/* A tie that is far off is wrong, or ends a long chain of small errors. Only in that case can the
 * others give way to it. */
static gboolean
close_loops (Fit *fit, const AcuityStitchScene *scene, const AcuityJob *job, GError **error)
{
  for (guint i = 0, trials = 0; i < scene->ties->len && trials < MOST_TRIALS; i++)
    {
      AcuityTie *tie = acuity_scene_tie (scene, i);
      g_autofree AcuityRig *rig = NULL;

      if (fit->uses[i])
        continue;
      trials++;
      if (!fit->rig->is_flat && gap (fit->rig, scene, tie) > FAR)
        rig = acuity_rig_guess_around (scene, fit->rig, tie);
      else
        rig = acuity_rig_copy (scene, fit->rig);
      use_ties (fit, scene);
      tie->is_used = TRUE;
      if (gap (rig, scene, tie) > WITHIN_REACH)
        continue;
      if (!acuity_bundle_adjust (rig, scene, job, error))
        return FALSE;
      if (gap (rig, scene, tie) > NEAR / 2
          || misfit (rig, scene, fit->uses) > STRAIN * misfit (fit->rig, scene, fit->uses))
        continue;
      if (!settle (rig, scene, job, error))
        return FALSE;
      fit_set (fit, scene, g_steal_pointer (&rig));
    }
  return TRUE;
}

/* ---- Which model ---- */

static gboolean
start (Fit *fit, const AcuityStitchScene *scene, gboolean is_flat, double focal_hint,
       const AcuityJob *job, GError **error)
{
  g_autofree AcuityRig *rig = acuity_rig_guess (scene, is_flat, focal_hint);

  if (!settle (rig, scene, job, error))
    return FALSE;
  fit_set (fit, scene, g_steal_pointer (&rig));
  return TRUE;
}

/* Whether no frame is folded over, or reaches the horizon of a flat scene. */
static gboolean
is_sound (const AcuityRig *rig, const AcuityStitchScene *scene)
{
  for (int i = 0; i < scene->count; i++)
    for (int k = ACUITY_MOTION_SQUEEZE; k < ACUITY_N_MOTIONS; k++)
      if (!(fabs (rig->stances[i].shape[k]) < 0.45))
        return FALSE;
  return TRUE;
}

/* Takes another freedom, if the misfit is then under `bar` times what it is. */
static gboolean
try_freedom (Fit *fit, const AcuityStitchScene *scene, int freedom, double bar,
             const AcuityJob *job, GError **error)
{
  g_autofree AcuityRig *rig = fit_resume (fit, scene);

  rig->freedom = freedom;
  for (int i = 0; i < scene->count; i++)
    for (int k = freedom; k < ACUITY_N_MOTIONS; k++)
      rig->stances[i].shape[k] = 0;
  if (!settle (rig, scene, job, error))
    return FALSE;
  if (is_sound (rig, scene) && misfit (rig, scene, NULL) < bar * fit->misfit)
    fit_set (fit, scene, g_steal_pointer (&rig));
  return TRUE;
}

static gboolean
complete (Fit *fit, const AcuityStitchScene *scene, const AcuityJob *job, GError **error)
{
  const gboolean ok = close_loops (fit, scene, job, error)
                      && try_freedom (fit, scene, ACUITY_FREEDOM_RIGID, SLIGHTLY_WORSE, job, error);

  fit->firm_misfit = fit->misfit;
  return ok && try_freedom (fit, scene, ACUITY_FREEDOM_LOOSE, BETTER, job, error);
}

/* A long lens fits any flat scene, and loose flat frames fit any narrow view. So pieces that only
 * move and turn are flat; and loose ones if they fit clearly better than a turning camera, or if
 * that only fitted once its frames were loose too. */
static const Fit *
choose (const Fit *turning, const Fit *flat)
{
  const gboolean has_turned = turning->firm_misfit < BENT * turning->misfit;
  const double bar
      = flat->rig->freedom == ACUITY_FREEDOM_LOOSE && has_turned ? BETTER : SLIGHTLY_WORSE;

  return flat->misfit < bar * turning->misfit ? flat : turning;
}

/* ---- The last adjustment ---- */

static guint
most_pairs (const AcuityStitchScene *scene)
{
  return CLAMP (ALL_PAIRS / scene->ties->len, FEWEST_PAIRS, MOST_PAIRS);
}

/* A homography misses the matches that a lens has moved most, and those tell most about it. */
static void
renew_inliers (const AcuityRig *rig, const AcuityStitchScene *scene, AcuityTie *tie)
{
  const AcuityCamera from = acuity_rig_camera (rig, scene, tie->from);
  const AcuityCamera to = acuity_rig_camera (rig, scene, tie->to);
  const double limit = fmax (INLIER_MISS, 9 * acuity_rig_miss (rig, scene, tie, TRUE));
  g_autoptr (GArray) inliers = g_array_new (FALSE, FALSE, sizeof (AcuityPair));

  for (guint i = 0; i < tie->matches->len; i++)
    {
      const AcuityPair *pair = &g_array_index (tie->matches, AcuityPair, i);

      if (acuity_pair_miss (&from, &to, pair) * pair->weight.xx < limit)
        g_array_append_vals (inliers, pair, 1);
    }
  acuity_pairs_thin (inliers, 2 * most_pairs (scene));
  if (inliers->len >= tie->inliers->len)
    g_array_append_vals (g_array_set_size (tie->inliers, 0), inliers->data, inliers->len);
}

static gboolean
finish (AcuityStitchScene *scene, const Fit *fit, const AcuityJob *job, GError **error)
{
  g_autofree AcuityRig *rig = fit_resume (fit, scene);
  g_autofree double *misses = g_new (double, scene->ties->len);
  int used = 0;

  for (guint i = 0; i < scene->ties->len; i++)
    if (fit->uses[i])
      renew_inliers (rig, scene, acuity_scene_tie (scene, i));
  if (!acuity_bundle_adjust (rig, scene, job, error))
    return FALSE;
  for (guint i = 0; i < scene->ties->len; i++)
    if (fit->uses[i])
      misses[used++] = acuity_rig_miss (rig, scene, acuity_scene_tie (scene, i), FALSE);
  for (int i = 0; i < scene->count; i++)
    scene->shots[i].camera = acuity_rig_camera (rig, scene, i);
  scene->is_flat = rig->is_flat;
  scene->residual = sqrt (acuity_median (misses, used));
  return TRUE;
}

gboolean
acuity_rig_solve (AcuityStitchScene *scene, double focal_hint, const AcuityJob *job, GError **error)
{
  g_auto (Fit) turning = { NULL };
  g_auto (Fit) flat = { NULL };

  for (guint i = 0; i < scene->ties->len; i++)
    acuity_pairs_thin (acuity_scene_tie (scene, i)->inliers, most_pairs (scene));
  if (!start (&turning, scene, FALSE, focal_hint, job, error)
      || !start (&flat, scene, TRUE, 0, job, error))
    return FALSE;
  if (flat.misfit < HOPELESS * turning.misfit && !complete (&flat, scene, job, error))
    return FALSE;
  if (!complete (&turning, scene, job, error))
    return FALSE;
  return finish (scene, choose (&turning, &flat), job, error);
}
