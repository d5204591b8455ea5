/* The settings of Keypoints: the detector's, and what becomes of the points. */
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
  AcuitySiftSettings sift;
  int device;  /* AcuityDevice */
  int overlay; /* AcuityOverlay */
  GFile *export_file;
  int export_format; /* AcuityExportFormat */
  GFile *patches_file;
  double patch_magnification;
  gboolean patch_sheet;

  int image_width, image_height; /* No parameters: an export gives them. */
} AcuityKeypointSettings;

extern const AcuityParam acuity_keypoint_params[];

/* Finds what would keep the files from being written, before any work is done. */
gboolean acuity_keypoint_settings_check (const AcuityKeypointSettings *settings, GError **error);
