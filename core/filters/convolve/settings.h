/* The settings of Convolve, and the kernel that they describe. */
#pragma once

#include "core/filters/convolve/kernel.h"
#include "core/filters/convolve/method.h"
#include "core/params.h"
#include "core/surface.h"

#include <gio/gio.h>

/* Saved in XCF files: only append. */
typedef enum
{
  ACUITY_SHAPE_GAUSSIAN,
  ACUITY_SHAPE_MATRIX,
  ACUITY_SHAPE_SEPARABLE,
  ACUITY_SHAPE_FILE,
  ACUITY_SHAPE_LAYER,
  ACUITY_SHAPE_BOX,
  ACUITY_SHAPE_DISC,
  ACUITY_SHAPE_POLYGON,
  ACUITY_SHAPE_MOTION,
  ACUITY_SHAPE_SHARPEN,
  ACUITY_SHAPE_DOG,
  ACUITY_SHAPE_LOG,
  ACUITY_SHAPE_GABOR,
  ACUITY_SHAPE_SOBEL,
  ACUITY_SHAPE_LAPLACIAN,
  ACUITY_SHAPE_EMBOSS,
  ACUITY_N_SHAPES,
} AcuityShape;

typedef struct
{
  int shape; /* AcuityShape */
  double sigma, radius, angle;
  int sides;
  double amount, ratio, wavelength, phase, aspect;
  char *kernel, *kernel_x, *kernel_y;
  GFile *kernel_file;
  int border;   /* AcuityBorder */
  int response; /* AcuityResponse */
  gboolean normalize, flip;
  double gain, offset;
  int space;  /* AcuitySpace */
  int device; /* AcuityDevice */

  AcuityMethodKind method; /* No parameter: tests and benchmarks may overrule the costs. */
} AcuityConvolveSettings;

extern const AcuityParam acuity_convolve_params[];

/* `layer` is the kernel's, or NULL. */
AcuityKernel *acuity_convolve_settings_kernel (const AcuityConvolveSettings *settings,
                                               const AcuityLayer *layer, GError **error);

static inline void
acuity_convolve_settings_clear (AcuityConvolveSettings *settings)
{
  acuity_params_clear (acuity_convolve_params, settings);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityConvolveSettings, acuity_convolve_settings_clear)
