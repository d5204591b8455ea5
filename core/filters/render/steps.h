/* The steps of denoising a tile. Each ..._REACH is how much further than its result a step reads.
 */
#pragma once

#include "core/filters/render/workspace.h"

/* ---- prepare.c ---- */

#define ACUITY_PREPARE_REACH 8
/* The light's reach is at least this, for the fireflies' sake. */
#define ACUITY_LEAST_LIGHT_REACH (ACUITY_FINISH_REACH + 2 * ACUITY_MAX_BLUR_RADIUS)

/* Takes and fills the workspace's features, light, emission and excess. */
void acuity_render_prepare (AcuityWorkspace *work, int reach);

/* ---- regress.c ---- */

#define ACUITY_VARIANCE_REACH 6
/* The first estimate's, with an albedo and without. */
#define ACUITY_FEATURE_ESTIMATE_REACH 6
#define ACUITY_PATCH_ESTIMATE_REACH 16

typedef struct
{
  int radius, stride;
  float sigma;     /* Of the weights, in pixels. */
  float tolerance; /* For the guide's differences, in standard deviations. */
  float ridge;
  float albedo, normal; /* What a squared difference in each adds to a sample's distance. */
  gboolean compares_patches;
} AcuityRegression;

/* Reads twice the radius further. `guide` may have no planes. */
void acuity_render_regress (AcuityWorkspace *work, const AcuityRegression *regression,
                            AcuityImage guide, AcuityImage result, int reach);
/* Sets the workspace's variance. `estimate` may have no planes. */
void acuity_render_estimate_variance (AcuityWorkspace *work, AcuityImage estimate, float gain,
                                      int reach);
/* A rough estimate, for a method to start from. */
void acuity_render_estimate_first (AcuityWorkspace *work, AcuityImage estimate, int reach);

/* ---- collaborative.c and adaptive.c ---- */

typedef struct
{
  int planes; /* Of the workspace. */
  int (*reach) (int radius, gboolean has_albedo);
  /* Fills the workspace's estimate and variance. */
  void (*run) (AcuityWorkspace *work, int reach);
  double cpu_seconds, gpu_seconds; /* For a megapixel, at the default radius; one thread. */
} AcuityRenderMethodSteps;

extern const AcuityRenderMethodSteps acuity_render_collaborative, acuity_render_adaptive;

/* ---- finish.c ---- */

#define ACUITY_LEVEL_REACH 10
#define ACUITY_FINISH_REACH 10

/* Weights that come from the noisy light itself favour its dark pixels. This gives the workspace's
 * estimate the light's local level again. */
void acuity_render_match_level (AcuityWorkspace *work, int reach);

/* Fills the tile of `result`, with `share` of the way gone from the noisy picture to the denoised
 * one. */
void acuity_render_finish (AcuityWorkspace *work, float share, AcuityImage result);

/* ---- learned.c ---- */

/* How far past a tile the network reads the passes, and the regression's result. */
int acuity_render_network_reach (const AcuityBackend *backend);
int acuity_render_fitted_reach (const AcuityBackend *backend);
gsize acuity_render_network_bytes (const AcuityBackend *backend, int width, int height,
                                   int threads);

/* Improves the tile of `fitted`, with that `say` from 0 to 1. The workspace need not be open. */
void acuity_render_correct (const AcuityWorkspace *work, AcuityImage fitted, float say,
                            float share);
