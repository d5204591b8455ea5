/* The settings of Stack Layers. */
#pragma once

#include "core/filters/stack/stages.h"
#include "core/params.h"

/* What a focus merge gives. */
typedef enum
{
  ACUITY_STACK_PICTURE,
  ACUITY_STACK_DEPTH_MAP,
  ACUITY_STACK_LAYERS,
} AcuityStackResult;

typedef struct
{
  int mode;  /* AcuityStackMode */
  int space; /* AcuitySpace */
  double clip;
  double brightness;
  int device; /* AcuityDevice */
  gboolean deghost;
  int result; /* AcuityStackResult */

  /* Where the sink is only a part of the picture: the whole, in the image. Not for the blends. */
  AcuityRect whole;

  /* These count the layers from 1. */
  int reference; /* 0 leaves the choice to the filter. */
  int own_layer; /* For the result `layers`: this one as the merge takes it, or with 0 the merge. */
  gboolean is_mask; /* That layer's mask instead, into a sink of one channel. */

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

static inline gboolean
acuity_stack_mode_is_bracket (AcuityStackMode mode)
{
  return mode == ACUITY_STACK_EXPOSURE || mode == ACUITY_STACK_HDR;
}

/* Whether the layers are held against a reference. */
static inline gboolean
acuity_stack_mode_is_guided (AcuityStackMode mode)
{
  return mode >= ACUITY_STACK_FOCUS;
}

static inline AcuityStackResult
acuity_stack_result (const AcuityStackSettings *settings)
{
  return settings->mode == ACUITY_STACK_FOCUS ? settings->result : ACUITY_STACK_PICTURE;
}

/* Whether the result is finer than its layers. A median is one of their values, or halfway between
 * two, which gains too little to convert an image for. */
static inline gboolean
acuity_stack_mode_averages (AcuityStackMode mode)
{
  return mode != ACUITY_STACK_MEDIAN && mode != ACUITY_STACK_MINIMUM
         && mode != ACUITY_STACK_MAXIMUM;
}

/* Whether an image of 8 bits should get 16 for the result. A radiance map needs floats instead. */
static inline gboolean
acuity_stack_gains_from_16_bits (const AcuityStackSettings *settings)
{
  return acuity_stack_mode_averages (settings->mode) && settings->mode != ACUITY_STACK_HDR
         && acuity_stack_result (settings) == ACUITY_STACK_PICTURE;
}

/* Translated. */
const char *acuity_stack_result_label (const AcuityStackSettings *settings);
