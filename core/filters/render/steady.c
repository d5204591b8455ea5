/* A neighbour counts where the motion leads there and back again, and as far as it differs by no
 * more than the denoiser's errors would. That leaves out what was hidden, and moving shadows and
 * reflections, which no vector follows. */
#include "core/filters/render/steady.h"

#include "core/memory.h"
#include "core/parallel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The squared differences that halve a neighbour's say, as shares of the noise that was removed:
 * pixel by pixel, and in the mean over a broad square. */
#define FINE 0.45F
#define BROAD 0.12F
/* Vectors that are all 0, as Blender's are under motion blur, are not believed. Then the say is
 * also halved where a motion explains this share in the squares all around. */
#define SLIDING 0.04F
/* Where they are believed, the first two limits are so many times as wide. */
#define STILL_LEEWAY 5.0F
#define MOVING_LEEWAY 2.0F
/* What has moved by so many pixels is resampled, and seen from another side: it has less say. */
#define MOVED 0.25F
#define MOVING_SAY 0.5F
/* The share that a motion seems to explain by chance. */
#define CHANCE 0.005F
/* By how many pixels a way there and back may miss. */
#define SLIP 0.7F
/* Neighbours whose motions differ by so many pixels show different things. */
#define APART 4

#define FINE_RADIUS 1
#define BROAD_RADIUS 5

/* After a pixel's three differences from a neighbour's comes a 1, or a 0 where it was lost. Then,
 * across and down, their products with its slopes, and the squares of those. */
enum
{
  COUNT = 3,
  ALONG,
  SLOPES = ALONG + 2,
  DIFFERENCES = SLOPES + 2
};

/* ---- Means over squares ---- */

typedef struct
{
  float *values, *spare;
  int width, height, channels, radius;
} Box;

/* Edges are repeated. */
static void
sum_across (int start, int end, gpointer data)
{
  const Box *box = data;
  const gsize length = (gsize)box->width * box->channels;

  for (gsize y = start; y < (gsize)end; y++)
    {
      const float *from = box->values + y * length;
      float *to = memset (box->spare + y * length, 0, length * sizeof *to);

      for (int x = 0; x < box->width; x++, to += box->channels)
        for (int i = x - box->radius; i <= x + box->radius; i++)
          for (int c = 0; c < box->channels; c++)
            to[c] += from[CLAMP (i, 0, box->width - 1) * box->channels + c];
    }
}

static void
average_down (int start, int end, gpointer data)
{
  const Box *box = data;
  const gsize length = (gsize)box->width * box->channels;
  const float share = 1 / powf ((float)(2 * box->radius + 1), 2);

  for (int y = start; y < end; y++)
    {
      float *to = memset (box->values + y * length, 0, length * sizeof *to);

      for (int i = y - box->radius; i <= y + box->radius; i++)
        for (gsize k = 0; k < length; k++)
          to[k] += share * box->spare[CLAMP (i, 0, box->height - 1) * length + k];
    }
}

static void
average (Box box, int threads)
{
  acuity_parallel (threads, box.height, sum_across, &box);
  acuity_parallel (threads, box.height, average_down, &box);
}

/* Errors are about as large in all tones on this scale, whatever the exposure. */
static float
root_of (float light)
{
  return isfinite (light) && light > 0 ? sqrtf (light) : 0;
}

gboolean
acuity_moment_measure (AcuityMoment *moment, const float *noisy, int threads, GError **error)
{
  const gsize count = (gsize)moment->width * moment->height;
  acuity_autorelease float *spare = acuity_host_allocate (count * sizeof (float), error);

  if (!spare)
    return FALSE;
  for (gsize i = 0; i < count; i++)
    {
      moment->noise[i] = 0;
      for (gsize k = i * moment->channels; k < i * moment->channels + 3; k++)
        {
          /* A firefly says little of the errors around it. */
          const float clean = root_of (moment->color[k]);
          const float removed = MIN (root_of (noisy[k]) - clean, 2 * clean);

          moment->noise[i] += removed * removed / 3;
        }
    }
  average ((Box){ moment->noise, spare, moment->width, moment->height, 1, 3 }, threads);
  return TRUE;
}

/* ---- One neighbour ---- */

typedef struct
{
  const AcuityMoment *own;
  const AcuityMoment *from, *to; /* The next step's. */
  int direction;                 /* 1 or -1 */
  float weight;
  gboolean believes_vectors;
  float (*places)[2]; /* Of each pixel in `from`, and then in `to`; NaN once it is lost. */
  float *warped, *squares, *fine, *broad, *slides, *spare;
  float *sums, *weights;
} Walk;

static gsize
nearest_to (const AcuityMoment *moment, const float place[2])
{
  return (gsize)(place[1] + 0.5F) * moment->width + (gsize)(place[0] + 0.5F);
}

static void
step_at (const AcuityMoment *moment, const float place[2], int direction, float step[2])
{
  const float *motion = moment->motion + 4 * nearest_to (moment, place) + (direction + 1);

  step[0] = (float)-direction * motion[0];
  step[1] = (float)direction * motion[1];
}

static gboolean
follow (const Walk *walk, float place[2])
{
  float there[2];
  float back[2];

  if (isnan (place[0]))
    return FALSE;
  step_at (walk->from, place, walk->direction, there);
  place[0] += there[0];
  place[1] += there[1];
  if (place[0] > -0.5F && place[0] < (float)walk->to->width - 0.51F && place[1] > -0.5F
      && place[1] < (float)walk->to->height - 0.51F)
    {
      step_at (walk->to, place, -walk->direction, back);
      if (hypotf (there[0] + back[0], there[1] + back[1])
          < SLIP + 0.1F * hypotf (there[0], there[1]))
        return TRUE;
    }
  place[0] = NAN;
  return FALSE;
}

static void
catmull_rom (float t, float weights[4])
{
  weights[0] = t * (t * (2 - t) - 1) / 2;
  weights[1] = (t * t * (3 * t - 5) + 2) / 2;
  weights[2] = t * (t * (4 - 3 * t) + 1) / 2;
  weights[3] = t * t * (t - 1) / 2;
}

static gboolean
move_alike (const float *first, const float *second)
{
  return fabsf (first[0] - second[0]) + fabsf (first[1] - second[1]) < APART;
}

/* It stays within the four nearest pixels, so that lamps do not ring, and takes nothing from what
 * passes by. */
static void
sample (const AcuityMoment *moment, const float place[2], float *pixel)
{
  const int left = (int)floorf (place[0]) - 1;
  const int top = (int)floorf (place[1]) - 1;
  const gsize nearest = nearest_to (moment, place);
  const float *taps[16];
  float across[4];
  float down[4];

  catmull_rom (place[0] - floorf (place[0]), across);
  catmull_rom (place[1] - floorf (place[1]), down);
  for (int i = 0; i < 16; i++)
    {
      const gsize at = (gsize)CLAMP (top + i / 4, 0, moment->height - 1) * moment->width
                       + CLAMP (left + i % 4, 0, moment->width - 1);
      const gboolean is_alike = move_alike (moment->motion + 4 * at, moment->motion + 4 * nearest);

      taps[i] = moment->color + moment->channels * (is_alike ? at : nearest);
    }
  for (int c = 0; c < moment->channels; c++)
    {
      const float low = MIN (MIN (taps[5][c], taps[6][c]), MIN (taps[9][c], taps[10][c]));
      const float high = MAX (MAX (taps[5][c], taps[6][c]), MAX (taps[9][c], taps[10][c]));
      float sum = 0;

      for (int i = 0; i < 16; i++)
        sum += across[i % 4] * down[i / 4] * taps[i][c];
      pixel[c] = CLAMP (sum, low, high);
    }
}

static float
mean_square (const float values[3])
{
  return (values[0] * values[0] + values[1] * values[1] + values[2] * values[2]) / 3;
}

static void
add_slopes (const AcuityMoment *own, gsize pixel, float *differences)
{
  const gsize width = own->width;
  const gsize steps[2][2] = {
    { pixel % width > 0, pixel % width + 1 < width },
    { pixel >= width ? width : 0, pixel / width + 1 < (gsize)own->height ? width : 0 },
  };

  for (int axis = 0; axis < 2; axis++)
    for (gsize c = 0; c < 3; c++)
      {
        const float rise = root_of (own->color[(pixel + steps[axis][1]) * own->channels + c])
                           - root_of (own->color[(pixel - steps[axis][0]) * own->channels + c]);
        /* So that one strong edge does not speak for the whole square. */
        const float slope = rise / sqrtf (rise * rise + own->noise[pixel] + 1e-30F);

        differences[ALONG + axis] += differences[c] * slope;
        differences[SLOPES + axis] += slope * slope;
      }
}

/* The part of the squared differences that is explained by a motion that the vectors lack. */
static float
slide_of (const float *means, float noise)
{
  float slide = 0;

  for (int axis = 0; axis < 2; axis++)
    slide += means[ALONG + axis] * means[ALONG + axis] / (3 * means[SLOPES + axis] + 1e-30F);
  return MAX (slide / means[COUNT] - CHANCE * noise, 0);
}

/* The same, or by a change of light. A denoiser's errors have little of either. */
static float
drift_of (const float *means, float noise)
{
  return mean_square (means) / (means[COUNT] * means[COUNT]) + slide_of (means, noise);
}

static void
compare_rows (int start, int end, gpointer data)
{
  const Walk *walk = data;
  const gsize channels = walk->own->channels;

  for (gsize i = (gsize)start * walk->own->width; i < (gsize)end * walk->own->width; i++)
    {
      float *differences = memset (walk->broad + DIFFERENCES * i, 0, sizeof (float[DIFFERENCES]));

      if (follow (walk, walk->places[i]))
        {
          sample (walk->to, walk->places[i], walk->warped + i * channels);
          for (gsize c = 0; c < 3; c++)
            {
              differences[c] = root_of (walk->warped[i * channels + c])
                               - root_of (walk->own->color[i * channels + c]);
            }
          differences[COUNT] = 1;
          add_slopes (walk->own, i, differences);
        }
      walk->fine[i] = walk->squares[i] = mean_square (differences);
    }
}

static void
find_slides (int start, int end, gpointer data)
{
  const Walk *walk = data;

  for (gsize i = (gsize)start * walk->own->width; i < (gsize)end * walk->own->width; i++)
    {
      const float noise = walk->own->noise[i] + 1e-30F;
      const float share = isnan (walk->places[i][0])
                              ? 0
                              : slide_of (walk->broad + DIFFERENCES * i, noise) / noise;

      /* So that one square does not speak for all. */
      walk->slides[i] = MIN (share, 2.5F * SLIDING);
    }
}

/* From 0, for a pixel that stands still, to 1. */
static float
moved_share (const Walk *walk, gsize pixel)
{
  const gsize y = pixel / walk->own->width;
  const gsize x = pixel % walk->own->width;
  const float way = hypotf (walk->places[pixel][0] - (float)x, walk->places[pixel][1] - (float)y);

  return MIN (way / MOVED, 1);
}

static void
add_rows (int start, int end, gpointer data)
{
  const Walk *walk = data;
  const gsize channels = walk->own->channels;

  for (gsize i = (gsize)start * walk->own->width; i < (gsize)end * walk->own->width; i++)
    if (!isnan (walk->places[i][0]))
      {
        const float *pixel = walk->warped + i * channels;
        const float *own = walk->own->color + i * channels;
        const float drift = drift_of (walk->broad + DIFFERENCES * i, walk->own->noise[i]);
        const float moved = moved_share (walk, i);
        const float leeway
            = walk->believes_vectors ? STILL_LEEWAY + moved * (MOVING_LEEWAY - STILL_LEEWAY) : 1;
        const float misfit = (MAX (walk->fine[i], walk->squares[i] / 2) / FINE + drift / BROAD)
                                 / (leeway * walk->own->noise[i] + 1e-30F)
                             + walk->slides[i] / SLIDING
                             + (channels == 4 ? 25 * (pixel[3] - own[3]) * (pixel[3] - own[3]) : 0);
        const float weight
            = walk->weight * (1 + moved * (MOVING_SAY - 1)) / (1 + misfit * misfit * misfit);

        for (gsize c = 0; c < channels; c++)
          walk->sums[i * channels + c] += weight * (pixel[c] - own[c]);
        walk->weights[i] += weight;
      }
}

static void
add_side (Walk *walk, const AcuityMoment *const *middle, int direction, int threads)
{
  const int width = walk->own->width;
  const int height = walk->own->height;

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      memcpy (walk->places[(gsize)y * width + x], (float[]){ (float)x, (float)y },
              sizeof *walk->places);
  walk->direction = direction;
  for (int i = direction; abs (i) <= ACUITY_STEADY_REACH && middle[i]; i += direction)
    {
      walk->from = middle[i - direction];
      walk->to = middle[i];
      walk->weight = abs (i) == 1 ? 1 : 0.7F;
      acuity_parallel (threads, height, compare_rows, walk);
      average ((Box){ walk->fine, walk->spare, width, height, 1, FINE_RADIUS }, threads);
      average ((Box){ walk->broad, walk->spare, width, height, DIFFERENCES, BROAD_RADIUS },
               threads);
      if (!walk->believes_vectors)
        {
          acuity_parallel (threads, height, find_slides, walk);
          average ((Box){ walk->slides, walk->spare, width, height, 1, BROAD_RADIUS }, threads);
        }
      acuity_parallel (threads, height, add_rows, walk);
    }
}

static gboolean
has_motion (const AcuityMoment *moment)
{
  for (gsize i = 0; i < (gsize)4 * moment->width * moment->height; i++)
    if (fabsf (moment->motion[i]) > MOVED)
      return TRUE;
  return FALSE;
}

float *
acuity_steady (const AcuityMoment *const moments[2 * ACUITY_STEADY_REACH + 1], int threads,
               GError **error)
{
  const AcuityMoment *own = moments[ACUITY_STEADY_REACH];
  const gsize count = (gsize)own->width * own->height;
  acuity_autorelease float *store
      = acuity_host_allocate_zeros (count * sizeof (float[10 + 2 * DIFFERENCES]), error);
  float *sums
      = store ? acuity_host_allocate_zeros (count * own->channels * sizeof (float), error) : NULL;

  if (!sums)
    return NULL;

  Walk walk = { own,
                .believes_vectors = own->motion && has_motion (own),
                .places = (gpointer)store,
                .warped = store + 2 * count,
                .fine = store + 6 * count,
                .broad = store + 7 * count,
                .spare = store + (7 + DIFFERENCES) * count,
                .sums = sums,
                .weights = store + (7 + 2 * DIFFERENCES) * count,
                .squares = store + (8 + 2 * DIFFERENCES) * count,
                .slides = store + (9 + 2 * DIFFERENCES) * count };

  add_side (&walk, moments + ACUITY_STEADY_REACH, -1, threads);
  add_side (&walk, moments + ACUITY_STEADY_REACH, 1, threads);
  for (gsize i = 0; i < count * own->channels; i++)
    sums[i] = own->color[i] + sums[i] / (1 + walk.weights[i / own->channels]);
  return sums;
}
