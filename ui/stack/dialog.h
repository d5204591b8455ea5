/* The dialog of Stack Layers. */
#pragma once

#include "core/filters/stack/stack.h"
#include "ui/dialog.h"

#define ACUITY_STACK_PREVIEW_SIDE 480

/* Small copies of the layers, in memory, for a preview of this size. */
typedef struct
{
  const AcuityLayer *layers; /* The filter's inputs: two for each of `count`. */
  int count;
  int width, height;
  int threads;
  int unaligned;      /* How many of them, at the end, Align Layers could not align. */
  gboolean can_raise; /* The image has 8 bits. */
} AcuityStackView;

/* Returns whether the user chose OK. */
gboolean acuity_stack_dialog_run (GimpProcedureConfig *config, const AcuityStackView *view);
