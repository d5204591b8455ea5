/* What becomes of the points. */
#pragma once

#include "core/lib/sift/settings.h"
#include "core/params.h"

#include <gio/gio.h>

/* Saved with the settings: only append. */
typedef enum
{
  ACUITY_OVERLAY_LAYER,
  ACUITY_OVERLAY_PATH,
  ACUITY_OVERLAY_NONE,
} AcuityOverlay;

typedef struct
{
  int overlay; /* AcuityOverlay */
  GFile *export_file;
  int export_format; /* AcuityExportFormat */
  GFile *patches_file;
  double patch_magnification;
  gboolean patch_sheet;
} AcuitySiftOutputs;

extern const AcuityParam acuity_sift_output_params[];

/* As acuity_params_read(), but a file with an empty name is none: scripts have no other way to pass
 * that. */
void acuity_sift_outputs_read (GObject *config, AcuitySiftOutputs *outputs);

/* Finds what would keep the files from being written, before any work is done. */
gboolean acuity_sift_outputs_check (const AcuitySiftOutputs *outputs,
                                    const AcuitySiftSettings *settings, GError **error);

static inline void
acuity_sift_outputs_clear (AcuitySiftOutputs *outputs)
{
  acuity_params_clear (acuity_sift_output_params, outputs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuitySiftOutputs, acuity_sift_outputs_clear)
