/* What the dialog of Stack Layers is given to preview. */
#pragma once

#include "plugin/stack/layers.h"

/* Runs the dialog. Unless the user chooses OK, the call is cancelled. */
gboolean acuity_stack_ask (const AcuityStackChoice *choice, GError **error);
