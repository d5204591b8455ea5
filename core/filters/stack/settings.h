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
} AcuityStackSettings;

extern const AcuityParam acuity_stack_params[];

/* Whether the mode works over a pyramid, and not pixel by pixel. */
static inline gboolean
acuity_stack_mode_blends (AcuityStackMode mode)
{
  return mode == ACUITY_STACK_FOCUS || mode == ACUITY_STACK_EXPOSURE;
}

/* Translated. */
const char *acuity_stack_mode_label (AcuityStackMode mode);
