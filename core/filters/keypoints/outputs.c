#include "core/filters/keypoints/outputs.h"

#include "core/draft.h"
#include "core/error.h"
#include "core/filters/keypoints/export.h"

static const AcuityChoice overlays[] = {
  [ACUITY_OVERLAY_LAYER] = { "layer", N_ ("On a new layer") },
  [ACUITY_OVERLAY_PATH] = { "path", N_ ("As a path") },
  [ACUITY_OVERLAY_NONE] = { "none", N_ ("None") },
  { NULL },
};

static const AcuityChoice formats[] = {
  [ACUITY_EXPORT_COLMAP] = { "colmap", N_ ("COLMAP text") },
  [ACUITY_EXPORT_CSV] = { "csv", N_ ("CSV") },
  [ACUITY_EXPORT_JSON] = { "json", N_ ("JSON") },
  { NULL },
};

#define AT(field) .offset = offsetof (AcuitySiftOutputs, field)

const AcuityParam acuity_sift_output_params[] = {
  { "overlay", N_ ("Overla_y"), N_ ("How the points are shown in the image"), ACUITY_PARAM_CHOICE,
    AT (overlay), .choices = overlays },
  { "export-file", N_ ("E_xport to"), N_ ("A file for the points and their descriptors"),
    ACUITY_PARAM_FILE, AT (export_file) },
  { "export-format", N_ ("_Format"), N_ ("The format of the exported points"), ACUITY_PARAM_CHOICE,
    AT (export_format), .choices = formats },
  { "patches-file", N_ ("P_atches to"),
    N_ ("A NumPy file (.npy) for a patch of 32 × 32 values around each point"), ACUITY_PARAM_FILE,
    AT (patches_file) },
  { "patch-magnification", N_ ("Patch si_ze (× the point's scale)"),
    N_ ("How far a patch reaches from its point, in multiples of the point's scale"),
    ACUITY_PARAM_DOUBLE, AT (patch_magnification), 4, 0.1, 100, 1, 16 },
  { "patch-sheet", N_ ("Sho_w the patches in a new image"),
    N_ ("Opens a contact sheet of the patches"), ACUITY_PARAM_BOOLEAN, AT (patch_sheet), FALSE },
  { NULL },
};

static void
drop_if_unnamed (GFile **file)
{
  g_autofree char *uri = *file ? g_file_get_uri (*file) : NULL;

  if (uri && !*uri)
    g_clear_object (file);
}

void
acuity_sift_outputs_read (GObject *config, AcuitySiftOutputs *outputs)
{
  acuity_params_read (acuity_sift_output_params, config, outputs);
  drop_if_unnamed (&outputs->export_file);
  drop_if_unnamed (&outputs->patches_file);
}

gboolean
acuity_sift_outputs_check (const AcuitySiftOutputs *outputs, const AcuitySiftSettings *settings,
                           GError **error)
{
  g_auto (AcuityDraft) points = { NULL };
  g_auto (AcuityDraft) patches = { NULL };

  if (outputs->export_file
      && (!acuity_export_check (outputs->export_format, settings->descriptor, error)
          || !acuity_draft_open (&points, outputs->export_file, error)))
    return FALSE;
  if (outputs->patches_file && !acuity_draft_open (&patches, outputs->patches_file, error))
    return FALSE;
  if (points.path && g_strcmp0 (points.path, patches.path) == 0)
    return acuity_refuse (error, _ ("The points and the patches need a file each."));
  return TRUE;
}
