/* The filters that undo a kernel, as weights in host memory. */
#pragma once

#include "core/filters/convolve/weights.h"
#include "core/filters/deblur/facts.h"
#include "core/filters/deblur/settings.h"
#include "core/filters/deblur/stages.h"

typedef enum
{
  ACUITY_INVERSE_BLUR,
  ACUITY_INVERSE_FORTH, /* The blur without its negative weights. */
  ACUITY_INVERSE_BACK,  /* The same, turned by half a circle. */
  ACUITY_INVERSE_CALM,  /* Wiener's filters, about the blur's centre of mass. */
  ACUITY_INVERSE_BOLD,
  ACUITY_INVERSE_FILTERS,
} AcuityInverseFilter;

typedef struct
{
  AcuityDeblurMethod method;
  AcuityPreparedKernel *filters[ACUITY_INVERSE_FILTERS]; /* NULL where the method has no need. */
  int shift_x, shift_y;                                  /* By which the blur moves the picture. */
  double radius; /* The root mean square of its weights' distances from there. */
  int reach;     /* Of Wiener's filters, or 0. */
  float hints[DEBLUR_HINTS];
} AcuityInverse;

/* Refuses a kernel that the method cannot undo, as the next does too. */
gboolean acuity_inverse_check (const AcuityKernel *kernel, AcuityDeblurMethod method,
                               GError **error);
gboolean acuity_inverse_init (AcuityInverse *inverse, const AcuityDeblurFacts *facts,
                              const AcuityDeblurSettings *settings, GError **error);
void acuity_inverse_clear (AcuityInverse *inverse);
