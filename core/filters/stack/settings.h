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

/* Whether the mode, on so many layers, makes tones between theirs. */
static inline gboolean
acuity_stack_mode_averages (AcuityStackMode mode, int n_layers)
{
  return mode == ACUITY_STACK_MEDIAN ? n_layers % 2 == 0
                                     : mode != ACUITY_STACK_MINIMUM && mode != ACUITY_STACK_MAXIMUM;
}

/* Translated. */
const char *acuity_stack_mode_label (AcuityStackMode mode);
