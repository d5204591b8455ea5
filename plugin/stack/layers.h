/* The layers to stack, as the core takes them. */
#pragma once

#include "core/filters/stack/stack.h"
#include "plugin/procedure.h"
#include "plugin/stack/groups.h"

typedef struct
{
  const AcuityCall *call;
  AcuityRect canvas;
  /* GimpLayer, each once, and each with some part on the canvas, from the bottom up. Where live
   * filters or groups change a layer's look, a copy that has that look stands in for it. */
  GPtrArray *layers;
  GPtrArray *originals; /* What each of those is, or stands for. */
  GPtrArray *unaligned; /* The names of the last of them, which Align Layers could not align. */
  AcuityRect area;      /* What they span of the canvas. */
  AcuityStage *stage;   /* For the copies that groups have shaped, or NULL. */
} AcuityStackChoice;

/* A group stands for its visible layers. Refuses, by name, whatever cannot be stacked. */
gboolean acuity_stack_choose (AcuityStackChoice *choice, const AcuityCall *call, GError **error);

/* Drops the unaligned layers, and makes `note` name them, unless there are none. Refuses where too
 * few are left. */
gboolean acuity_stack_leave_out_unaligned (AcuityStackChoice *choice, GString *note,
                                           GError **error);

/* The settings' `reference` for the call's: 0 unless that is one of the first `count` layers. */
int acuity_stack_find_reference (const AcuityStackChoice *choice, guint count);

/* Whether the result is sure to be opaque wherever a layer is. */
gboolean acuity_stack_is_opaque (const AcuityStackChoice *choice);

void acuity_stack_choice_clear (AcuityStackChoice *choice);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityStackChoice, acuity_stack_choice_clear)

/* The chosen layers as the filter's inputs: each, and then its mask or NULL. */
GPtrArray *acuity_stack_inputs (const AcuityStackChoice *choice);
