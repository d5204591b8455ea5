#pragma once

#include "core/filters/convolve/settings.h"
#include "core/job.h"
#include "ui/dialog.h"

typedef struct
{
  GimpProcedureConfig *config;
  AcuityView view;
  gboolean (*filter) (const AcuityCanvas *canvas, const AcuityKernel *kernel,
                      const AcuityConvolveSettings *settings, AcuityJob *job, GError **error);
  AcuityKernel *(*read_layer) (GimpLayer *layer, AcuitySpace space, GError **error);
} AcuityConvolveDialog;

/* Returns whether the user chose OK. */
gboolean acuity_convolve_dialog_run (const AcuityConvolveDialog *setup);
