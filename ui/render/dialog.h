#pragma once

#include "core/filters/render/roles.h"
#include "ui/preview.h"

typedef struct
{
  const AcuityView *view;
  GPtrArray *layers; /* To choose the guides from. */
  GimpLayer *found[ACUITY_N_GUIDES];
} AcuityRenderDialog;

/* Returns whether the user chose OK. */
gboolean acuity_render_dialog_run (const AcuityRenderDialog *setup);
