/* The Gaussian pyramid of one tile: which pixels each level needs, and the stages that make them.
 */
#pragma once

#include "core/lane.h"
#include "core/lib/sift/settings.h"
#include "core/lib/sift/stages.h"

#define ACUITY_SIFT_MAX_LEVELS (ACUITY_SIFT_MAX_LAYERS + 3)

typedef enum
{
  ACUITY_SIFT_FROM_DOUBLED, /* The picture, to be enlarged. */
  ACUITY_SIFT_FROM_PICTURE,
  ACUITY_SIFT_FROM_LEVEL, /* An octave's first level, as finer octaves left it. */
} AcuitySiftStart;

/* A run of octaves that are made together, tile by tile. */
typedef struct
{
  AcuitySiftPyramid rules; /* With no images. */
  AcuitySiftStart start;
  int width, height; /* Of the input. */

  AcuitySiftGaussian gaussians[ACUITY_SIFT_MAX_LEVELS]; /* Each makes the level of its index. */
  /* How far past a tile each level must be right, in its octave's pixels. */
  int margins[ACUITY_SIFT_MAX_OCTAVES][ACUITY_SIFT_MAX_LEVELS];
  int input_margin;
} AcuitySiftOctaves;

/* How many octaves of such an input are large enough to hold a point. */
int acuity_sift_count_octaves (AcuitySiftStart start, int width, int height);

void acuity_sift_octaves_init (AcuitySiftOctaves *octaves, const AcuitySiftSettings *settings,
                               AcuitySiftStart start, int width, int height, int count);

/* A rectangle of the input in an octave's pixels. It must start on one of them. */
AcuityRect acuity_sift_octave_rect (const AcuitySiftOctaves *octaves, AcuityRect rect, int octave);

/* The scratch that a tile of this size takes at most. */
gsize acuity_sift_pyramid_bytes (const AcuitySiftOctaves *octaves, int width, int height);

typedef struct
{
  AcuitySiftPyramid pyramid;
  AcuityRect held[ACUITY_SIFT_MAX_OCTAVES]; /* Where its images lie in their octaves. */
  float *spare;                             /* Room for acuity_sift_next_level(). */
} AcuitySiftTile;

/* `input` holds the rectangle `padded`: the tile and its margins, where the picture has them. */
void acuity_sift_build_pyramid (const AcuitySiftOctaves *octaves, AcuityLane *lane,
                                const AcuityImage *input, AcuityRect padded, AcuityRect tile,
                                AcuitySiftTile *result);

/* The tile's part of the first level of the octave after the last. */
AcuityImage acuity_sift_next_level (const AcuitySiftOctaves *octaves, AcuityLane *lane,
                                    const AcuitySiftTile *built, AcuityRect tile);

/* The part `rect` of an image that holds `held`, from one plane on. */
static inline AcuityImage
acuity_sift_view (const AcuityImage *image, AcuityRect held, AcuityRect rect, int plane)
{
  AcuityImage view = *image;

  view.data = acuity_row (image, plane, rect.y - held.y) + (rect.x - held.x);
  view.width = rect.width;
  view.height = rect.height;
  view.planes -= plane;
  return view;
}
