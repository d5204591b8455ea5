/* Where two frames show one place, their lights differ by their gains and by the vignette alone
 * (Goldman and Chen, 2005). In logarithms that is linear, once the shoulder is chosen. */
#include "core/filters/stitch/exposure.h"

#include "core/filters/stitch/sparse.h"
#include "core/filters/stitch/tone.h"
#include "core/memory.h"

/* Of the places that are tried: for each tie, and for all. */
#define MOST_PLACES 3000
#define FEWEST_PLACES 300
#define ALL_PLACES 200000
#define DARKEST 0.04F
#define CLIPPED 0.97F
/* A place counts half where its surroundings differ from it by this much. */
#define BUSY 0.015F

#define SHOULDERS 5
#define SHOULDER_STEP 0.2
#define ROUNDS 5
#define LEAST_SCALE 0.002
/* A higher shoulder must lower the differences to this share. */
#define BETTER 0.98
/* As shares of what the overlaps say of a usual frame. A lens may be a little bluer on one side,
 * and that must not add up along a row. */
#define GAIN_PRIOR 1e-4
#define TINT_PRIOR 1e-2
#define VIGNETTE_PRIOR 2e-3

/* The panorama is darkened until the gains clip no more than this share of it. */
#define MOST_CLIPPED 0.003
#define GRID 48

#define TERMS ACUITY_VIGNETTE_TERMS
#define BRIGHTNESS 3 /* In place of a channel: their mean. */

typedef struct
{
  int tie;
  float colors[2][4]; /* For both frames; with the brightness. */
  float squares[2];   /* Of the distances from their centres, in radii. */
  float calm;
  float miss; /* In encoded values, after the last fit. */
} Sample;

typedef struct
{
  AcuityStitchScene *scene;
  Sample *samples;
  int count;
  double *brightness; /* Each frame's gain, before its colours part. */
  AcuitySparse sparse;
} Survey;

static float
square_at (const AcuityShot *shot, AcuityPoint at)
{
  const double square = acuity_squared_distance (at, shot->camera.centre)
                        / (shot->camera.radius * shot->camera.radius);

  return square < 1 ? (float)square : 1;
}

static double
vignette (const AcuityStitchScene *scene, const AcuityShot *shot, double square)
{
  double sum = 0;

  for (int k = TERMS - 1; k >= 0 && shot->lens != ACUITY_NO_LENS; k--)
    sum = (sum + scene->vignettes[shot->lens][k]) * square;
  return sum;
}

float
acuity_vignette_at (const AcuityStitchScene *scene, const AcuityShot *shot, AcuityPoint at)
{
  return (float)vignette (scene, shot, square_at (shot, at));
}

void
acuity_exposure_apply (const AcuityStitchScene *scene, const AcuityShot *shot, AcuityPoint at,
                       float color[3])
{
  const float own = acuity_vignette_at (scene, shot, at);

  for (int c = 0; c < 3; c++)
    color[c]
        = acuity_tone_apply (color[c], expf (own + (float)shot->gains[c]), (float)scene->shoulder);
}

/* ---- Samples ---- */

/* The mean of four places around `at`. FALSE where it says nothing. */
static gboolean
look (const AcuityShot *shot, AcuityPoint at, Sample *sample, int side)
{
  const double reach = 1.5 * shot->thumb.step;
  float *mean = sample->colors[side];
  float low = INFINITY;
  float high = 0;

  if (!(acuity_camera_inset (&shot->camera, at) > reach))
    return FALSE;
  for (int k = 0; k < 4; k++)
    {
      const AcuityPoint near = { at.x + (k % 2 ? reach : -reach), at.y + (k < 2 ? reach : -reach) };
      float color[3];

      if (acuity_thumb_sample (&shot->thumb, near, color) < 0.999F
          || (shot->thumb.is_bounded && MAX (MAX (color[0], color[1]), color[2]) > CLIPPED))
        return FALSE;
      for (int c = 0; c < 3; c++)
        {
          mean[c] += color[c] / 4;
          mean[BRIGHTNESS] += color[c] / 12;
        }
      low = MIN (low, color[1]);
      high = MAX (high, color[1]);
    }
  sample->squares[side] = square_at (shot, at);
  sample->calm = MIN (sample->calm, 1 / (1 + powf ((high - low) / BUSY, 2)) + 0.02F);
  return mean[BRIGHTNESS] > DARKEST;
}

static void
sample_tie (Survey *survey, int index, int side)
{
  const AcuityTie *tie = acuity_scene_tie (survey->scene, index);
  const AcuityShot *from = &survey->scene->shots[tie->from];
  const AcuityShot *to = &survey->scene->shots[tie->to];

  for (int row = 0; tie->is_used && row < side; row++)
    for (int column = 0; column < side; column++)
      {
        const AcuityPoint at
            = { (column + 0.5) * from->rect.width / side, (row + 0.5) * from->rect.height / side };
        Sample sample = { index, .calm = 1 };

        if (look (to, acuity_camera_project (&to->camera, acuity_camera_ray (&from->camera, at)),
                  &sample, 1)
            && look (from, at, &sample, 0))
          survey->samples[survey->count++] = sample;
      }
}

/* ---- Fitting ---- */

static float
slope_of (const Survey *survey, const Sample *sample, int channel)
{
  return acuity_tone_slope ((sample->colors[0][channel] + sample->colors[1][channel]) / 2,
                            (float)survey->scene->shoulder);
}

/* How much more light the tie's second frame has there, with the gains as they are. */
static double
excess (const Survey *survey, const Sample *sample, int channel)
{
  const AcuityStitchScene *scene = survey->scene;
  const AcuityTie *tie = acuity_scene_tie (scene, sample->tie);
  double lights[2];

  for (int side = 0; side < 2; side++)
    {
      const AcuityShot *shot = &scene->shots[side ? tie->to : tie->from];

      lights[side] = acuity_tone_light (sample->colors[side][channel], (float)scene->shoulder)
                     + shot->gains[channel % BRIGHTNESS]
                     + vignette (scene, shot, sample->squares[side]);
    }
  return lights[1] - lights[0];
}

/* Returns their mean, with a limit to each. */
static double
measure_misses (const Survey *survey, int channel)
{
  double sum = 0;
  double total = 1e-9;

  for (Sample *sample = survey->samples; sample < survey->samples + survey->count; sample++)
    {
      sample->miss = (float)excess (survey, sample, channel) * slope_of (survey, sample, channel);
      sum += sample->calm * MIN (fabsf (sample->miss), 0.1F);
      total += sample->calm;
    }
  return sum / total;
}

/* Its unknowns are the two gains, and the terms of each lens that the two frames have. */
static void
observe_tie (const Survey *survey, const Sample *first, const Sample *end, int channel,
             double scale)
{
  const AcuityTie *tie = acuity_scene_tie (survey->scene, first->tie);
  const int lenses[] = { survey->scene->shots[tie->from].lens, survey->scene->shots[tie->to].lens };
  int starts[] = { 0, 0 };
  AcuityBlock block = { { 2 },
                        .unknowns = { acuity_sparse_own (&survey->sparse, tie->from, 0),
                                      acuity_sparse_own (&survey->sparse, tie->to, 0) } };

  for (int side = 0; side < 2 && channel == BRIGHTNESS; side++)
    if (side == 1 && lenses[1] == lenses[0])
      starts[1] = starts[0];
    else if (lenses[side] != ACUITY_NO_LENS)
      {
        starts[side] = block.normal.size;
        for (int k = 0; k < TERMS; k++)
          block.unknowns[block.normal.size++]
              = acuity_sparse_shared (&survey->sparse, lenses[side] * TERMS + k);
      }
  for (const Sample *sample = first; sample < end; sample++)
    {
      const double slope = slope_of (survey, sample, channel);
      const double miss = sample->miss / scale;
      double slopes[ACUITY_MOST_UNKNOWNS] = { 1, -1 };

      for (int side = 0; side < 2; side++)
        {
          double power = slopes[side];

          for (int k = 0; starts[side] && k < TERMS; k++)
            slopes[starts[side] + k] += power *= sample->squares[side];
        }
      acuity_block_observe (&block, slopes, sample->miss / slope,
                            sample->calm * slope * slope / (1 + miss * miss));
    }
  acuity_sparse_add (&survey->sparse, &block);
}

static void
improve (const Survey *survey, int channel, double scale)
{
  AcuityStitchScene *scene = survey->scene;
  const AcuitySparse *sparse = &survey->sparse;
  const Sample *const last = survey->samples + survey->count;
  double weight = 1e-3;

  acuity_sparse_reset (sparse);
  for (const Sample *first = survey->samples, *end = first; first < last; first = end)
    {
      while (end < last && end->tie == first->tie)
        end++;
      observe_tie (survey, first, end, channel, scale);
    }
  for (int i = 0; i < scene->count; i++)
    weight += acuity_sparse_weight (sparse, i) / scene->count;
  for (int i = 0; i < scene->count; i++)
    {
      const AcuityShot *shot = &scene->shots[i];
      const int own = acuity_sparse_own (sparse, i, 0);

      if (channel == BRIGHTNESS)
        acuity_sparse_pull (sparse, own, -shot->gains[0], GAIN_PRIOR * weight);
      else
        acuity_sparse_pull (sparse, own, survey->brightness[i] - shot->gains[channel],
                            TINT_PRIOR * weight);
    }
  for (int k = 0; channel == BRIGHTNESS && k < ACUITY_MOST_LENSES * TERMS; k++)
    acuity_sparse_pull (sparse, acuity_sparse_shared (sparse, k),
                        -scene->vignettes[k / TERMS][k % TERMS], VIGNETTE_PRIOR * (1 + k % TERMS));
  acuity_sparse_solve (sparse, 0);

  for (int i = 0; i < scene->count; i++)
    for (int c = 0; c < 3; c++)
      if (channel == BRIGHTNESS || channel == c)
        scene->shots[i].gains[c] += sparse->solution[acuity_sparse_own (sparse, i, 0)];
  for (int k = 0; k < ACUITY_MOST_LENSES * TERMS; k++)
    scene->vignettes[k / TERMS][k % TERMS] += sparse->solution[acuity_sparse_shared (sparse, k)];
}

/* Reweighted least squares, from the gains as they are. Returns what is left. */
static double
fit (const Survey *survey, int channel)
{
  double miss = measure_misses (survey, channel);

  for (int round = 0; round < ROUNDS; round++)
    {
      improve (survey, channel, round == 0 ? 0.2 : miss + LEAST_SCALE);
      miss = measure_misses (survey, channel);
    }
  return miss;
}

/* Light past white has met no camera's curve. */
static void
fit_brightness (const Survey *survey, gboolean is_bounded)
{
  AcuityStitchScene *scene = survey->scene;
  double least = fit (survey, BRIGHTNESS);

  for (int step = 1; step < SHOULDERS && is_bounded; step++)
    {
      double miss;

      scene->shoulder = step * SHOULDER_STEP;
      miss = fit (survey, BRIGHTNESS);
      if (!(miss < BETTER * least))
        {
          scene->shoulder -= SHOULDER_STEP;
          fit (survey, BRIGHTNESS);
          return;
        }
      least = miss;
    }
}

/* ---- The common level ---- */

/* The share of the frames that is whole as they are, and clipped with their gains. */
static double
clipped_share (const AcuityStitchScene *scene)
{
  int clipped = 0;
  int count = 0;

  for (const AcuityShot *shot = scene->shots; shot < scene->shots + scene->count; shot++)
    for (int row = 0; acuity_shot_is_stitched (shot) && row < GRID; row++)
      for (int column = 0; column < GRID; column++, count++)
        {
          const AcuityPoint at = { (column + 0.5) * shot->rect.width / GRID,
                                   (row + 0.5) * shot->rect.height / GRID };
          float color[3];

          acuity_thumb_sample (&shot->thumb, at, color);
          if (MAX (MAX (color[0], color[1]), color[2]) > CLIPPED)
            continue;
          acuity_exposure_apply (scene, shot, at, color);
          clipped += MAX (MAX (color[0], color[1]), color[2]) > 1;
        }
  return (double)clipped / count;
}

static void
spare_highlights (const AcuityStitchScene *scene)
{
  for (int step = 0; step < 20 && clipped_share (scene) > MOST_CLIPPED; step++)
    for (int i = 0; i < 3 * scene->count; i++)
      scene->shots[i / 3].gains[i % 3] -= 0.025;
}

gboolean
acuity_exposure_solve (AcuityStitchScene *scene, GError **error)
{
  const int ties = (int)scene->ties->len;
  const int side = (int)sqrt (CLAMP (ALL_PLACES / ties, FEWEST_PLACES, MOST_PLACES));
  acuity_autorelease Sample *samples
      = acuity_host_allocate (sizeof *samples * ties * side * side, error);
  g_autofree double *brightness = g_new (double, scene->count);
  Survey survey = { scene, samples, .brightness = brightness };
  const gboolean ok
      = samples && acuity_sparse_init (&survey.sparse, scene, 1, ACUITY_MOST_LENSES * TERMS, error);
  gboolean is_bounded = TRUE;

  for (int i = 0; i < scene->count; i++)
    is_bounded &= scene->shots[i].thumb.is_bounded || !acuity_shot_is_stitched (&scene->shots[i]);
  for (int i = 0; ok && i < ties; i++)
    sample_tie (&survey, i, side);
  if (ok)
    fit_brightness (&survey, is_bounded);
  for (int i = 0; i < scene->count; i++)
    brightness[i] = scene->shots[i].gains[0];
  for (int c = 0; ok && c < 3; c++)
    fit (&survey, c);
  if (ok && is_bounded)
    spare_highlights (scene);
  acuity_sparse_clear (&survey.sparse);
  return ok;
}
