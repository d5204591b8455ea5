/* The stages of Stack Layers. Each applies a formula to every pixel of its `to`, which is a whole
 * image and no view, since a row's padding is written too. An image without data is absent. */
#pragma once

#include "core/formula.h"
#include "core/stages.h"

/* Scripts may store the number: only append. */
typedef enum
{
  ACUITY_STACK_MEAN,
  ACUITY_STACK_MEDIAN,
  ACUITY_STACK_CLIPPED_MEAN,
  ACUITY_STACK_MINIMUM,
  ACUITY_STACK_MAXIMUM,
  ACUITY_STACK_FOCUS,
  ACUITY_STACK_EXPOSURE,
} AcuityStackMode;

/* One layer's unpacked pixels, in images of the size of `to` that are defined `inside` alone. */
typedef struct
{
  AcuityImage pixels, mask;
  AcuityRect inside;
  int colors, has_alpha;
  /* A level of a pyramid: its alpha is the coverage, and its mask the weight. */
  int is_reduced;
} AcuityStackSource;

/* ---- Pixel by pixel ---- */

/* `to`: straight colour, infinite where the layer does not cover, and alpha. It may be the source's
 * own pixels. */
typedef struct
{
  AcuityImage to;
  AcuityStackSource source;
} AcuityStackSampleArgs;

/* `to`: colour and alpha, from `count` such samples that follow each other. */
typedef struct
{
  AcuityImage to, samples;
  int count;
  AcuityStackMode mode;
  float clip;
} AcuityStackCombineArgs;

/* The processor takes this many pixels of each layer at a time, from up to so many layers. */
#define ACUITY_STACK_RUN 64
#define ACUITY_STACK_MOST_BYTE_LAYERS 255

typedef struct
{
  const uint8_t *codes; /* In host memory. */
  size_t stride;
  int channels;
} AcuityStackCodes;

/* `to`: as for `combine`, from 8-bit layers of its size that have one tone curve. */
typedef struct
{
  AcuityImage to;
  const AcuityStackCodes *layers;
  int count;
  int channels; /* The most that any has. */
  const float *decode;
  AcuityStackMode mode; /* Not the clipped mean. */
} AcuityStackBytes;

/* ---- Over a pyramid ---- */

/* Sets `to` to 0. */
typedef struct
{
  AcuityImage to;
} AcuityStackClearArgs;

/* The planes of what all layers together have at a pixel. */
enum
{
  ACUITY_SURVEY_COVERAGE, /* The largest. */
  ACUITY_SURVEY_ALPHA,    /* The largest. */
  ACUITY_SURVEY_WEIGHT,   /* The sum. */
  ACUITY_SURVEY_PLANES,
};

/* `survey` adds the layer to the survey in `to`. `seed` makes its pyramid's first level, with the
 * planes: coverage, weight, and colour times coverage. */
typedef struct
{
  AcuityImage to, survey;
  AcuityStackSource source;
  AcuityStackMode mode;
  float brightness;
} AcuityStackLayerArgs;

enum
{
  ACUITY_LEVEL_COVERAGE,
  ACUITY_LEVEL_WEIGHT,
  ACUITY_LEVEL_COLOR,
};

/* Halves each plane; the pixel (0, 0) lies on (2, 2) of `from`. A layer's level also gets its
 * `straight` colour, followed by its coverage. */
typedef struct
{
  AcuityImage to, straight, from;
} AcuityStackReduceArgs;

/* `to`: what `level` has over the `straight` colour of the next, then the trust in that, and its
 * energy. The pixel (0, 0) lies on (1, 1) of the next level, where all layers have `coverage`. */
typedef struct
{
  AcuityImage to, level, straight, coverage;
  float strictness; /* A layer that lacks one part in this many of the coverage counts half. */
  int is_top;       /* Nothing is taken away. */
} AcuityStackDetailArgs;

/* Adds a layer's `detail`, which has two more pixels on each side, to the weighted sums in `to`,
 * whose last plane is the sum of the weights. */
typedef struct
{
  AcuityImage to, detail, level;
  int by_sharpness;
} AcuityStackAddArgs;

/* `to`: the quotient of such `sums`, plus the `coarser` level, placed as above. Then `alpha`, or 1.
 */
typedef struct
{
  AcuityImage to, sums, coarser, alpha;
  float lowest, highest;
} AcuityStackCollapseArgs;

#define ACUITY_STACK_STAGES(STAGE)                                                                 \
  STAGE (sample, AcuityStackSampleArgs)                                                            \
  STAGE (combine, AcuityStackCombineArgs)                                                          \
  STAGE (clear, AcuityStackClearArgs)                                                              \
  STAGE (survey, AcuityStackLayerArgs)                                                             \
  STAGE (seed, AcuityStackLayerArgs)                                                               \
  STAGE (reduce, AcuityStackReduceArgs)                                                            \
  STAGE (detail, AcuityStackDetailArgs)                                                            \
  STAGE (add, AcuityStackAddArgs)                                                                  \
  STAGE (collapse, AcuityStackCollapseArgs)

typedef struct
{
  ACUITY_STACK_STAGES (ACUITY_STAGE_FIELD)
  /* NULL, or unpacking, `sample` and `combine` at once. It gives up, and returns 0, at a pixel that
   * is not opaque. */
  int (*combine_bytes) (AcuityLane *lane, const AcuityStackBytes *args);
} AcuityStackStages;

ACUITY_DECLARE_STAGES (AcuityStackStages, stack);
