/* The dialog of Stack Layers. */
#pragma once

#include "core/filters/stack/stack.h"
#include "ui/dialog.h"

typedef struct
{
  const AcuityView *view;
  GimpLayer *const *layers; /* From the bottom up. */
  int count;
  int unaligned;      /* How many of them Align Layers could not align. */
  gboolean can_raise; /* The image has 8 bits. */
} AcuityStackDialog;

/* Returns whether the user chose OK. */
gboolean acuity_stack_dialog_run (const AcuityStackDialog *setup);
