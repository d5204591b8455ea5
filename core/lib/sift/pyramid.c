#include "core/lib/sift/pyramid.h"

#include "core/lane.h"
#include "core/rect.h"

/* The blur that a picture is taken to have, in its own pixels. */
#define CAMERA_SIGMA 0.5
/* With no threshold at all, rounding errors would be points. */
#define LEAST_CONTRAST 1e-5
/* Past the size of any image. */
#define MAX_MARGIN (1 << 22)

static void
gaussian_init (AcuitySiftGaussian *gaussian, double variance)
{
  double total = 0;

  *gaussian = (AcuitySiftGaussian){ MIN ((int)lround (8 * sqrt (variance) + 1) / 2,
                                         ACUITY_SIFT_MAX_RADIUS) };
  for (int i = -gaussian->radius; i <= gaussian->radius; i++)
    total += exp (-0.5 * i * i / variance);
  for (int i = 0; i <= gaussian->radius; i++)
    gaussian->weights[i] = (float)(exp (-0.5 * i * i / variance) / total);
}

static double
level_sigma (const AcuitySiftPyramid *rules, double level)
{
  return rules->sigma * exp2 (level / rules->layers);
}

static void
make_gaussians (AcuitySiftOctaves *octaves)
{
  const AcuitySiftPyramid *rules = &octaves->rules;
  double present = CAMERA_SIGMA * (octaves->start == ACUITY_SIFT_FROM_DOUBLED ? 2 : 1);

  for (int level = 0; level < rules->layers + 3; level++)
    {
      double sigma = level_sigma (rules, level);

      gaussian_init (&octaves->gaussians[level], MAX (sigma * sigma - present * present, 0.01));
      present = sigma;
    }
}

/* From the coarsest level back to the input. */
static void
find_margins (AcuitySiftOctaves *octaves)
{
  const AcuitySiftPyramid *rules = &octaves->rules;
  int next_octave = 0;

  for (int octave = rules->n_octaves - 1; octave >= 0; octave--)
    {
      int margin = ACUITY_SIFT_WANDER + 1;

      for (int level = rules->layers + 2; level >= 0; level--)
        {
          double reach = ACUITY_SIFT_REACH * level_sigma (rules, level + ACUITY_SIFT_MAX_OFFSET);

          if (level >= 1 && level <= rules->layers)
            margin = MAX (margin, ACUITY_SIFT_WANDER + (int)reach + 2);
          if (level == rules->layers)
            margin = MAX (margin, MIN (2 * next_octave, MAX_MARGIN));
          octaves->margins[octave][level] = margin;
          margin += octaves->gaussians[level].radius;
        }
      next_octave = octaves->margins[octave][0];
    }
  octaves->input_margin = next_octave;
  if (octaves->start != ACUITY_SIFT_FROM_LEVEL)
    octaves->input_margin += octaves->gaussians[0].radius;
  if (octaves->start == ACUITY_SIFT_FROM_DOUBLED)
    octaves->input_margin = acuity_divide_up (octaves->input_margin, 2) + 1;
}

int
acuity_sift_count_octaves (AcuitySiftStart start, int width, int height)
{
  int size = start == ACUITY_SIFT_FROM_DOUBLED ? 2 * MIN (width, height) - 1 : MIN (width, height);
  int count = 0;

  for (; size > 2 * ACUITY_SIFT_BORDER; size = (size + 1) / 2)
    count++;
  return count;
}

void
acuity_sift_octaves_init (AcuitySiftOctaves *octaves, const AcuitySiftSettings *settings,
                          AcuitySiftStart start, int width, int height, int count)
{
  octaves->rules = (AcuitySiftPyramid){
    .n_octaves = count,
    .layers = settings->octave_layers,
    .sigma = (float)settings->sigma,
    .contrast = (float)MAX (settings->contrast / settings->octave_layers, LEAST_CONTRAST),
    .edge = (float)settings->edge,
  };
  octaves->start = start;
  octaves->width = width;
  octaves->height = height;
  make_gaussians (octaves);
  find_margins (octaves);
}

/* ---- Rectangles ---- */

/* The doubled picture has a sample on each pixel and one between each two, and none past the last.
 * Each later octave keeps the even samples. */
AcuityRect
acuity_sift_octave_rect (const AcuitySiftOctaves *octaves, AcuityRect rect, int octave)
{
  if (octaves->start == ACUITY_SIFT_FROM_DOUBLED)
    rect = acuity_rect_intersect (
        (AcuityRect){ 2 * rect.x, 2 * rect.y, 2 * rect.width, 2 * rect.height },
        (AcuityRect){ 0, 0, 2 * octaves->width - 1, 2 * octaves->height - 1 });
  return (AcuityRect){ rect.x >> octave, rect.y >> octave,
                       acuity_divide_up (rect.width, 1 << octave),
                       acuity_divide_up (rect.height, 1 << octave) };
}

static AcuityRect
whole_octave (const AcuitySiftOctaves *octaves, int octave)
{
  return acuity_sift_octave_rect (octaves, (AcuityRect){ 0, 0, octaves->width, octaves->height },
                                  octave);
}

static AcuityRect
around_tile (const AcuitySiftOctaves *octaves, AcuityRect tile, int octave, int margin)
{
  return acuity_rect_intersect (
      acuity_rect_widen (acuity_sift_octave_rect (octaves, tile, octave), margin),
      whole_octave (octaves, octave));
}

/* The first octave's images also hold the input, before its first blur. */
static int
held_margin (const AcuitySiftOctaves *octaves, int octave)
{
  if (octave > 0)
    return octaves->margins[octave][0];
  return octaves->start == ACUITY_SIFT_FROM_DOUBLED ? 2 * (octaves->input_margin - 1)
                                                    : octaves->input_margin;
}

static AcuityRect
relative_to (AcuityRect rect, AcuityRect origin)
{
  return (AcuityRect){ rect.x - origin.x, rect.y - origin.y, rect.width, rect.height };
}

gsize
acuity_sift_pyramid_bytes (const AcuitySiftOctaves *octaves, int width, int height)
{
  AcuityRect tile = { 0, 0, width, height };
  AcuityRect next = acuity_sift_octave_rect (octaves, tile, octaves->rules.n_octaves);
  gsize bytes = acuity_image_bytes (next.width, next.height, 1);

  for (int octave = 0; octave < octaves->rules.n_octaves; octave++)
    {
      AcuityRect whole = whole_octave (octaves, octave);
      AcuityRect held = acuity_rect_widen (acuity_sift_octave_rect (octaves, tile, octave),
                                           held_margin (octaves, octave));

      bytes += acuity_image_bytes (MIN (held.width, whole.width), MIN (held.height, whole.height),
                                   octaves->rules.layers + 3);
    }
  return bytes;
}

/* ---- Stages ---- */

/* The octaves share one block, so that a lane's scratch serves any run of them. */
static void
lay_out (const AcuitySiftOctaves *octaves, AcuityLane *lane, AcuityRect tile,
         AcuitySiftTile *result)
{
  float *memory
      = acuity_lane_scratch (lane, acuity_sift_pyramid_bytes (octaves, tile.width, tile.height));
  int planes = octaves->rules.layers + 3;

  result->pyramid = octaves->rules;
  for (int octave = 0; memory && octave < octaves->rules.n_octaves; octave++)
    {
      AcuityRect held = around_tile (octaves, tile, octave, held_margin (octaves, octave));
      AcuityRect inner = acuity_rect_widen (whole_octave (octaves, octave), -ACUITY_SIFT_BORDER);
      AcuityRect own = acuity_sift_octave_rect (octaves, tile, octave);
      gsize pitch = acuity_image_bytes (held.width, 1, 1) / sizeof (float) - ACUITY_ROW_GROUP;

      result->held[octave] = held;
      result->pyramid.octaves[octave] = (AcuitySiftOctave){
        { memory, held.width, held.height, planes, pitch, pitch * held.height },
        relative_to (acuity_rect_intersect (own, inner), held),
        relative_to (inner, held),
      };
      memory += acuity_image_bytes (held.width, held.height, planes) / sizeof (float);
    }
  result->spare = memory;
}

/* Leaves the input in the plane that the first blur reads, and returns that. */
static int
take_input (const AcuitySiftOctaves *octaves, AcuityLane *lane, const AcuityImage *input,
            AcuityRect padded, const AcuitySiftTile *result)
{
  const AcuitySiftStages *stages = acuity_sift_stages (lane->backend);
  const AcuityImage *levels = &result->pyramid.octaves[0].levels;
  AcuityRect held = result->held[0];
  int plane = octaves->start == ACUITY_SIFT_FROM_LEVEL ? 0 : 1;
  AcuityImage to = acuity_sift_view (levels, held, held, plane);

  if (octaves->start == ACUITY_SIFT_FROM_DOUBLED)
    {
      AcuityRect half = { held.x / 2, held.y / 2, held.width / 2 + 1, held.height / 2 + 1 };
      AcuityImage pixels = acuity_sift_view (input, padded, half, 0);
      AcuityImage grey = acuity_sift_view (levels, half, half, 0);

      stages->grey (lane, &pixels, &grey);
      stages->enlarge (lane, &grey, &to);
    }
  else
    {
      AcuityImage pixels = acuity_sift_view (input, padded, held, 0);

      stages->grey (lane, &pixels, &to);
    }
  return plane;
}

/* Fills `to`, which holds `rect` of the next octave, from the level of twice the first's blur. */
static void
halve_octave (AcuityLane *lane, const AcuitySiftTile *built, int octave, AcuityRect rect,
              const AcuityImage *to)
{
  AcuityImage from = acuity_sift_view (
      &built->pyramid.octaves[octave].levels, built->held[octave],
      (AcuityRect){ 2 * rect.x, 2 * rect.y, 2 * rect.width - 1, 2 * rect.height - 1 },
      built->pyramid.layers);

  acuity_sift_stages (lane->backend)->halve (lane, &from, to);
}

void
acuity_sift_build_pyramid (const AcuitySiftOctaves *octaves, AcuityLane *lane,
                           const AcuityImage *input, AcuityRect padded, AcuityRect tile,
                           AcuitySiftTile *result)
{
  lay_out (octaves, lane, tile, result);
  for (int octave = 0; acuity_lane_ok (lane) && octave < octaves->rules.n_octaves; octave++)
    {
      AcuityRect held = result->held[octave];
      AcuitySiftBlur blur
          = { result->pyramid.octaves[octave].levels, .known = relative_to (held, held) };

      if (octave == 0)
        blur.from = take_input (octaves, lane, input, padded, result);
      else
        halve_octave (lane, result, octave - 1, held, &blur.levels);

      for (blur.to = blur.from == 0 ? 1 : 0; blur.to < blur.levels.planes; blur.from = blur.to++)
        {
          blur.wanted = relative_to (
              around_tile (octaves, tile, octave, octaves->margins[octave][blur.to]), held);
          acuity_sift_stages (lane->backend)->blur (lane, &blur, &octaves->gaussians[blur.to]);
          blur.known = blur.wanted;
        }
    }
}

AcuityImage
acuity_sift_next_level (const AcuitySiftOctaves *octaves, AcuityLane *lane,
                        const AcuitySiftTile *built, AcuityRect tile)
{
  AcuityRect rect = acuity_sift_octave_rect (octaves, tile, octaves->rules.n_octaves);
  AcuityImage level = { built->spare, rect.width, rect.height, 1, rect.width };

  halve_octave (lane, built, octaves->rules.n_octaves - 1, rect, &level);
  return level;
}
