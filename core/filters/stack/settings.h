/* The settings of Stack Layers. */
#pragma once

#include "core/filters/stack/stages.h"
#include "core/params.h"

typedef struct
{
  int mode;  /* AcuityStackMode */
  int space; /* AcuitySpace */
  double clip;
  double brightness;
  int device; /* AcuityDevice */

  /* For the procedure, which chooses the layers and the sink. */
  gboolean raise_precision;
  gboolean include_unaligned;
} AcuityStackSettings;

extern const AcuityParam acuity_stack_params[];

/* Whether the mode works over a pyramid, and not pixel by pixel. */
static inline gboolean
acuity_stack_mode_blends (AcuityStackMode mode)
{
  return mode == ACUITY_STACK_FOCUS || mode == ACUITY_STACK_EXPOSURE;
}

/* Whether the result is finer than its layers. A median is one of their values, or halfway between
 * two, which gains too little to convert an image for. */
static inline gboolean
acuity_stack_mode_averages (AcuityStackMode mode)
{
  return mode != ACUITY_STACK_MEDIAN && mode != ACUITY_STACK_MINIMUM
         && mode != ACUITY_STACK_MAXIMUM;
}

/* Translated. */
const char *acuity_stack_mode_label (AcuityStackMode mode);
