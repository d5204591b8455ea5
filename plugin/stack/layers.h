/* The layers to stack, as the core takes them. */
#pragma once

#include "core/filters/stack/stack.h"

#include <libgimp/gimp.h>

typedef struct
{
  GPtrArray *layers; /* GimpLayer, each once, and each with some part on the canvas. */
  AcuityRect area;   /* What they span of the canvas. */
} AcuityStackChoice;

/* A group stands for its visible layers. Refuses, by name, whatever cannot be stacked. */
gboolean acuity_stack_choose (AcuityStackChoice *choice, GimpImage *image, GimpDrawable **drawables,
                              GError **error);

static inline void
acuity_stack_choice_clear (AcuityStackChoice *choice)
{
  g_clear_pointer (&choice->layers, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityStackChoice, acuity_stack_choice_clear)

/* The chosen layers with their masks, placed on a sink of this size that shows `area`. */
typedef struct
{
  AcuityStackLayer *layers;
  int count;
  int width, height;
  GPtrArray *pictures;
} AcuityStackInputs;

/* At their full size, to be read from GIMP. */
AcuityStackInputs acuity_stack_inputs_open (const AcuityStackChoice *choice);
/* In memory, and scaled to at most `side` pixels. */
AcuityStackInputs acuity_stack_inputs_shrink (const AcuityStackChoice *choice, int side);
void acuity_stack_inputs_clear (AcuityStackInputs *inputs);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityStackInputs, acuity_stack_inputs_clear)
