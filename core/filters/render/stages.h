/* The render denoiser's stages. Each is one formula in formulas/, which a back end applies to every
 * place of `area`. All of a tile's images have one size, and the same place is the same pixel in
 * each. The processor widens `area` to whole vectors, and leaves no sense in the extra pixels. */
#pragma once

#include "core/lib/network/tensor.h"
#include "core/stages.h"

/* What a regression explains the light by, beside x and y. */
enum
{
  ACUITY_FEATURE_ALBEDO = 0,
  ACUITY_FEATURE_NORMAL = 3,
  ACUITY_FEATURE_DEPTH = 6, /* Its logarithm. */
  ACUITY_FEATURE_ALPHA = 7,
  ACUITY_FEATURES = 8,
};

/* Of the images that stages make. A constant, so that the regressions' many planes cost no
 * registers for their addresses; an odd number of cache lines, so that rows and planes fall in
 * different sets. */
#define ACUITY_RENDER_PITCH 720

#define ACUITY_MAX_WINDOW_RADIUS 24
#define ACUITY_MAX_BLUR_RADIUS 24
#define ACUITY_PATCH_RADIUS 2
#define ACUITY_NEAR_EXCESS_SIGMA 2.8F
#define ACUITY_FAR_EXCESS_SIGMA 10.0F

/* ---- Preparing ---- */

typedef struct
{
  AcuityRect area;
  AcuityRect layer;
  AcuityImage image;
} AcuityMirrorArgs;

/* Layers with their margins. A missing guide has no planes. */
typedef struct
{
  AcuityImage color, albedo, normal, depth, variance, pilot;
  int normals_are_unsigned; /* Stored as 0..1. */
  float variance_scale;     /* Makes it the variance of the pixel's mean. */
  float exposure;           /* The network's gain on the colour, or 0 where all is black. */
} AcuityPasses;

typedef struct
{
  AcuityRect area;
  AcuityPasses passes;
  AcuityImage color;
  AcuityImage albedo;   /* And a fourth plane, with the largest of a surface's three. */
  AcuityImage features; /* All but the albedo. */
} AcuityGatherArgs;

/* Light is colour over albedo. `emission` gets three colours and their level. */
typedef struct
{
  AcuityRect area;
  AcuityImage color, albedo;
  AcuityImage features, light, emission;
} AcuitySplitArgs;

typedef struct
{
  AcuityRect area;
  AcuityImage from, to;
  int radius, vertical;
  float taps[ACUITY_MAX_BLUR_RADIUS + 1]; /* From the centre outward. */
} AcuityBlurArgs;

/* For the small steps between two blurs; each formula says what its images hold. */
typedef struct
{
  AcuityRect area;
  AcuityImage from[3], to;
} AcuityMapArgs;

typedef struct
{
  AcuityRect area;
  AcuityPasses passes;
  AcuityImage light, features;
  AcuityImage clamped, excess, tallies;
} AcuityClampArgs;

/* After the four bends. The last is only there with a variance pass. */
enum
{
  ACUITY_ENERGY_RESIDUAL = 4,
  ACUITY_ENERGY_REPORTED,
};

typedef struct
{
  AcuityRect area;
  AcuityPasses passes;
  AcuityImage light, estimate, features; /* Without an estimate, the light is its own residual. */
  AcuityImage energies;
} AcuityResidualArgs;

typedef struct
{
  AcuityRect area;
  AcuityImage energies, variance;
  float gain;
} AcuityVarianceArgs;

/* ---- Collaborative regression ---- */

/* The planes of a regression's samples and models. In both, a row has all of its planes together.
 */
enum
{
  ACUITY_SAMPLE_LIGHT = 0,
  ACUITY_SAMPLE_GUIDE = 3,
  ACUITY_SAMPLE_TOLERANCE = 6,
  ACUITY_SAMPLE_RIDGE = 7,
  ACUITY_SAMPLE_TRUST = 8, /* The square root of its weight. */
  ACUITY_SAMPLE_FEATURES = 9,
  ACUITY_SAMPLE_PLANES = 9 + ACUITY_FEATURES,

  ACUITY_TERMS = 3 + ACUITY_FEATURES, /* A constant, x and y come first. */
  ACUITY_MODEL_PLANES = 3 * ACUITY_TERMS,
};

/* Windows lie on a grid that is counted from the layer's corner. So that neighbouring windows read
 * neighbouring floats, each row of samples is dealt into `stride` hands: pixel x, after adding
 * `shift_x`, is in hand x % stride, at column x / stride. */
typedef struct
{
  int radius, stride;
  int compares_patches; /* Of the guide, 5 x 5, in place of pixels. For stride 1. */
  int shift_x, shift_y;
  int hand_size;
  /* What a sample's distance from the centre gains by a unit of squared difference. */
  float per_pixel, per_albedo, per_normal; /* For depth and alpha it is 1. */
  /* From a window's centre to the pixel that is `i - ACUITY_MAX_WINDOW_RADIUS` to its right. */
  int offsets[2 * ACUITY_MAX_WINDOW_RADIUS + 1];
  int half_widths[ACUITY_MAX_WINDOW_RADIUS + 1]; /* Of the round window's rows. */
} AcuityWindows;

/* Its places are columns, and the hands of each row in turn. */
typedef struct
{
  AcuityRect area;
  AcuityWindows windows;
  AcuityRect layer;
  AcuityImage light, features, guide, variance; /* Without a guide, weights heed features alone. */
  float tolerance, ridge;
  AcuityImage samples;
} AcuityDealArgs;

/* A fit's places are windows; a prediction's are those of the deal. */
typedef struct
{
  AcuityRect area;
  AcuityWindows windows;
  AcuityImage samples, models;
  int first_model_row;
  AcuityImage result;
} AcuityRegressArgs;

enum
{
  ACUITY_MISFIT_MAIN,
  ACUITY_MISFIT_SHARP,
  ACUITY_MISFIT_WIDE,
  ACUITY_MISFIT_DETAIL, /* What the sharp estimate has and the main one lacks. */
  ACUITY_MISFIT_PLANES,
};

typedef struct
{
  AcuityRect area;
  AcuityImage light, variance, sharp, main, wide;
  AcuityImage errors, result; /* The first stage makes the errors, and the second reads them. */
  float most_misfit;          /* That noise accounts for. */
} AcuityBlendArgs;

/* ---- Adaptive regression ---- */

#define ACUITY_DIRECTIONS 6 /* The most that a pixel's features are reduced to. */
#define ACUITY_AXES 9       /* x, y, albedo, normal and depth. */

typedef struct
{
  AcuityRect area;
  AcuityRect layer;
  int radius;
  int half_widths[ACUITY_MAX_WINDOW_RADIUS + 1];
  AcuityImage light, features, feature_noise, estimate, variance;
  AcuityImage transform; /* Each direction's row of weights, in turn. */
  AcuityImage bandwidth, result;
} AcuityAdaptArgs;

/* ---- Finishing ---- */

/* After the tensor's xx, yy and xy. */
enum
{
  ACUITY_EDGE_NOISINESS = 3,
  ACUITY_EDGE_PLANES,
};

typedef struct
{
  AcuityRect area;
  AcuityImage light, features, near_excess, far_excess;
  AcuityImage color; /* Premultiplied, with alpha. */
} AcuityModulateArgs;

typedef struct
{
  AcuityRect area;
  AcuityPasses passes;
  AcuityImage color, emission;
  float share; /* Of the denoised picture in the result. */
  AcuityImage result;
} AcuityDeliverArgs;

/* ---- The network ---- */

/* What the network's result has after its three premultiplied colours. */
enum
{
  ACUITY_LEARNED_ALPHA = 3,
  ACUITY_LEARNED_APPETITE, /* For light that has to be given or taken, as a share of its own. */
  ACUITY_LEARNED_PLANES,
};

/* A level and a coverage for each of three pictures, and the network's level times its appetite. */
enum
{
  ACUITY_BALANCE_NOISY = 0,
  ACUITY_BALANCE_FITTED = 2,
  ACUITY_BALANCE_LEARNED = 4,
  ACUITY_BALANCE_DEMAND = 6,
  ACUITY_BALANCE_PLANES,
};

/* Its stages touch the tensor only within `area`. */
typedef struct
{
  AcuityRect area;
  AcuityRect layer;
  AcuityPasses passes;
  AcuityImage fitted; /* The regression's result, with straight colour. */
  AcuityTensor tensor;
  float say; /* Of the network, against the regression. */
  AcuityImage learned, balance;
} AcuityLearnArgs;

typedef struct
{
  AcuityRect area;
  AcuityPasses passes;
  AcuityImage learned, balance;
  float share; /* Of the denoised picture in the result. */
  AcuityImage result;
} AcuitySettleArgs;

/* How much a stage reads and holds for one place. */
enum
{
  ACUITY_LIGHT,
  ACUITY_HEAVY,    /* A whole window of samples. */
  ACUITY_HEAVIEST, /* And a transform besides. */
};

#define ACUITY_RENDER_STAGES(STAGE)                                                                \
  STAGE (mirror, AcuityMirrorArgs, ACUITY_LIGHT)                                                   \
  STAGE (gather, AcuityGatherArgs, ACUITY_LIGHT)                                                   \
  STAGE (split, AcuitySplitArgs, ACUITY_LIGHT)                                                     \
  STAGE (blur, AcuityBlurArgs, ACUITY_LIGHT)                                                       \
  STAGE (tally_emitters, AcuityMapArgs, ACUITY_LIGHT)                                              \
  STAGE (shape_emitters, AcuityMapArgs, ACUITY_LIGHT)                                              \
  STAGE (collect_emission, AcuityMapArgs, ACUITY_LIGHT)                                            \
  STAGE (spread_emission, AcuityMapArgs, ACUITY_LIGHT)                                             \
  STAGE (clamp_fireflies, AcuityClampArgs, ACUITY_LIGHT)                                           \
  STAGE (sort_fireflies, AcuityMapArgs, ACUITY_LIGHT)                                              \
  STAGE (measure_residual, AcuityResidualArgs, ACUITY_LIGHT)                                       \
  STAGE (take_variance, AcuityVarianceArgs, ACUITY_LIGHT)                                          \
  STAGE (deal, AcuityDealArgs, ACUITY_LIGHT)                                                       \
  STAGE (fit, AcuityRegressArgs, ACUITY_HEAVY)                                                     \
  STAGE (predict, AcuityRegressArgs, ACUITY_HEAVY)                                                 \
  STAGE (measure_errors, AcuityBlendArgs, ACUITY_LIGHT)                                            \
  STAGE (blend, AcuityBlendArgs, ACUITY_LIGHT)                                                     \
  STAGE (measure_features, AcuityMapArgs, ACUITY_LIGHT)                                            \
  STAGE (reduce_features, AcuityAdaptArgs, ACUITY_HEAVIEST)                                        \
  STAGE (scale_directions, AcuityAdaptArgs, ACUITY_HEAVIEST)                                       \
  STAGE (choose_bandwidth, AcuityAdaptArgs, ACUITY_HEAVIEST)                                       \
  STAGE (fit_adaptively, AcuityAdaptArgs, ACUITY_HEAVIEST)                                         \
  STAGE (measure_levels, AcuityMapArgs, ACUITY_LIGHT)                                              \
  STAGE (restore_level, AcuityMapArgs, ACUITY_LIGHT)                                               \
  STAGE (modulate, AcuityModulateArgs, ACUITY_LIGHT)                                               \
  STAGE (measure_edges, AcuityMapArgs, ACUITY_LIGHT)                                               \
  STAGE (follow_edges, AcuityMapArgs, ACUITY_LIGHT)                                                \
  STAGE (measure_alpha, AcuityMapArgs, ACUITY_LIGHT)                                               \
  STAGE (calm_alpha, AcuityMapArgs, ACUITY_LIGHT)                                                  \
  STAGE (deliver, AcuityDeliverArgs, ACUITY_LIGHT)                                                 \
  STAGE (enter, AcuityLearnArgs, ACUITY_LIGHT)                                                     \
  STAGE (enter_aside, AcuityLearnArgs, ACUITY_LIGHT)                                               \
  STAGE (leave, AcuityLearnArgs, ACUITY_LIGHT)                                                     \
  STAGE (settle, AcuitySettleArgs, ACUITY_LIGHT)

typedef struct
{
  ACUITY_RENDER_STAGES (ACUITY_STAGE_FIELD)
} AcuityRenderStages;

ACUITY_DECLARE_STAGES (AcuityRenderStages, render);
