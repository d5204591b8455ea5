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
  ACUITY_STACK_BURST,
  ACUITY_STACK_HDR,
} AcuityStackMode;

/* One layer's unpacked pixels, in images of the size of `to` that are defined `inside` alone. */
typedef struct
{
  AcuityImage pixels, mask;
  AcuityImage veto; /* In a blend, it lowers the layer's say but not its alpha. */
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

/* Sets `to` to 0, and its last plane to `last`. */
typedef struct
{
  AcuityImage to;
  float last;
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

/* ---- Beside a guide ---- */

/* Functions of a tone, one in each row, with values at this many even steps from 0 on. */
#define ACUITY_STACK_STEPS 255

enum
{
  ACUITY_TABLE_TONES = 0, /* For each colour: the other picture's tone. */
  ACUITY_TABLE_NOISE = 3, /* For each colour: the spread of differences, by the guide's tone. */
  ACUITY_TABLE_LIGHT = 6, /* Linear light. */
  ACUITY_TABLES,
};

typedef struct
{
  AcuityImage rows;
  float steps_a_unit;
} AcuityStackTables;

/* `to`: how a layer differs from the `guide` in units of the `noise`, and its coverage. It may be
 * the source's own pixels. The guide has straight colour and alpha, and takes from the layer what
 * it lacks. */
typedef struct
{
  AcuityImage to, guide, noise;
  AcuityStackSource source;
  AcuityStackTables tones, noises; /* The layer is brought to the guide's tones. */
  int is_first;
} AcuityStackDifferArgs;

/* The same, where the guide is brought to the layer's tones and becomes `next`. That also takes,
 * as `extra`, what the guide could not show since it is clipped. Without a guide, it is the layer.
 */
typedef struct
{
  AcuityImage to, guide, next, noise, extra;
  AcuityStackSource source;
  AcuityStackTables tables;
  float white; /* The guide's. */
} AcuityStackPredictArgs;

/* `halve` works as `reduce` does, on all planes. `band` gives what the colours of `from` have over
 * a `coarser` level, placed as for `detail`, and then their energy. `feather` goes from 0 where
 * the coverage `from` ends to 1 well within it; the pixel (0, 0) lies on (4, 4). */
typedef struct
{
  AcuityImage to, from, coarser;
} AcuityStackBandArgs;

/* The most energy that noise has in a band, at a place and on average around it. */
typedef struct
{
  float narrow, wide;
} AcuityStackLimits;

/* `to`: the trust in a band whose `energy` has two more pixels on each side, and then the narrow
 * and the wide energy themselves. */
typedef struct
{
  AcuityImage to, energy;
  AcuityStackLimits limits;
  float strictness;
  /* Where a `coarser` band is trusted, the limits are this many times higher. */
  AcuityImage coarser;
  float leniency;
  int is_smooth; /* The energy is an average already. */
} AcuityStackWeighArgs;

/* Adds a `band` to the sums in `to`, and any `coverage` to their weight. The `trust` has half the
 * size and is placed as a coarser level, except at the top. */
typedef struct
{
  AcuityImage to, band, coverage, trust;
  int is_top;
} AcuityStackAdmitArgs;

/* One plane with a value for each square cell. The pixel (0, 0) of the stage lies `x` and `y` half
 * pixels from the centre of the cell (0, 0), and the plane starts at the cell (left, top). */
typedef struct
{
  AcuityImage cells;
  int side, x, y, left, top;
} AcuityStackMap;

/* `to`: `base` plus `noise` times `change`, and the alpha of `base`. With a `feather`, that change
 * and the `extra` that the base has fade out. So does the base itself where there is a layer
 * `before`, which may be `to`: that is brought to these `tones`. */
typedef struct
{
  AcuityImage to, base, noise, change, extra, before;
  AcuityStackMap feather;
  AcuityStackTables tones;
} AcuityStackRestoreArgs;

/* Adds a layer's light to `to`: weighted sums, their weight, and the largest alpha. */
typedef struct
{
  AcuityImage to;
  AcuityStackSource source;
  AcuityStackTables tables;
  float white, gain;
  float weight, clipped_weight;
} AcuityStackRadiateArgs;

/* ---- A focus series ---- */

/* Gives the pixels `to`, as they were unpacked, any other `tones`, and spreads any `map` over
 * `veto`. */
typedef struct
{
  AcuityImage to, veto;
  AcuityStackTables tones;
  AcuityStackMap map;
} AcuityStackScreenArgs;

/* A stuck pixel, and a plane through the colours around it. */
typedef struct
{
  int x, y;
  float color[3], across[3], down[3];
  float height;
} AcuityStackSpot;

#define ACUITY_STACK_SPOT_REACH 2

/* Covers the spot in the unpacked pixels `to`, which may be a view. */
typedef struct
{
  AcuityImage to;
  AcuityStackSpot spot;
} AcuityStackHealArgs;

/* `to`: a map of `depth`, which counts layers. Its colours are the depth times `scale`, or with a
 * `layer` of 0 or more that layer's mask. Any alpha is 1. */
typedef struct
{
  AcuityImage to;
  AcuityStackMap depth;
  float scale;
  int layer;
} AcuityStackChartArgs;

enum
{
  ACUITY_SCAN_LIGHT = 0, /* For each colour, the sum of the squares times alpha. */
  ACUITY_SCAN_ALPHA = 3, /* The sum. */
  ACUITY_SCAN_SHARPNESS, /* The sum. */
  ACUITY_SCAN_PEAK,      /* The largest value of any colour. */
  ACUITY_SCAN_SPIKE,     /* The most that a pixel stands out from all around it. */
  ACUITY_SCAN_SPIKE_ROW,
  ACUITY_SCAN_PLANES,
};

#define ACUITY_STACK_SCAN_MARGIN 6

/* Each pixel of `to` sums up `side` rows of `samples`, which have the margin above. */
typedef struct
{
  AcuityImage to, samples;
  int side;
} AcuityStackScanArgs;

#define ACUITY_STACK_STAGES(STAGE)                                                                 \
  STAGE (sample, AcuityStackSampleArgs)                                                            \
  STAGE (combine, AcuityStackCombineArgs)                                                          \
  STAGE (clear, AcuityStackClearArgs)                                                              \
  STAGE (survey, AcuityStackLayerArgs)                                                             \
  STAGE (seed, AcuityStackLayerArgs)                                                               \
  STAGE (reduce, AcuityStackReduceArgs)                                                            \
  STAGE (detail, AcuityStackDetailArgs)                                                            \
  STAGE (add, AcuityStackAddArgs)                                                                  \
  STAGE (collapse, AcuityStackCollapseArgs)                                                        \
  STAGE (differ, AcuityStackDifferArgs)                                                            \
  STAGE (predict, AcuityStackPredictArgs)                                                          \
  STAGE (halve, AcuityStackBandArgs)                                                               \
  STAGE (band, AcuityStackBandArgs)                                                                \
  STAGE (weigh, AcuityStackWeighArgs)                                                              \
  STAGE (admit, AcuityStackAdmitArgs)                                                              \
  STAGE (feather, AcuityStackBandArgs)                                                             \
  STAGE (restore, AcuityStackRestoreArgs)                                                          \
  STAGE (radiate, AcuityStackRadiateArgs)                                                          \
  STAGE (screen, AcuityStackScreenArgs)                                                            \
  STAGE (heal, AcuityStackHealArgs)                                                                \
  STAGE (chart, AcuityStackChartArgs)

typedef struct
{
  ACUITY_STACK_STAGES (ACUITY_STAGE_FIELD)
  /* NULL, or unpacking, `sample` and `combine` at once. It gives up, and returns 0, at a pixel that
   * is not opaque. */
  int (*combine_bytes) (AcuityLane *lane, const AcuityStackBytes *args);
  /* The processor's alone, since every device goes by the same facts. */
  void (*scan) (AcuityLane *lane, const AcuityStackScanArgs *args);
} AcuityStackStages;

ACUITY_DECLARE_STAGES (AcuityStackStages, stack);
