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

/* The chosen layers as the filter's inputs: each, and then its mask or NULL. */
GPtrArray *acuity_stack_inputs (const AcuityStackChoice *choice);

/* The same as AcuityLayer, in memory, and scaled so that `area` has at most `side` pixels. It then
 * lies at the origin, and has the size that `small` is set to. */
GArray *acuity_stack_thumbnails (const AcuityStackChoice *choice, int side, AcuityRect *small);
