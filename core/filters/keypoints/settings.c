#include "core/filters/keypoints/settings.h"

#include "core/device.h"
#include "core/draft.h"
#include "core/error.h"
#include "core/filters/keypoints/export.h"

static const AcuityChoice descriptors[] = {
  [ACUITY_DESCRIPTOR_ROOTSIFT] = { "rootsift", N_ ("RootSIFT (128 values)") },
  [ACUITY_DESCRIPTOR_SIFT] = { "sift", N_ ("SIFT (128 values)") },
  [ACUITY_DESCRIPTOR_GLOH] = { "gloh", N_ ("GLOH (272 values)") },
  { NULL },
};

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

#define AT(field) .offset = offsetof (AcuityKeypointSettings, field)

/* The largest sigma with one layer must keep to ACUITY_SIFT_MAX_RADIUS. */
const AcuityParam acuity_keypoint_params[] = {
  { "octave-layers", N_ ("Octav_e layers"),
    N_ ("How many scales are searched for each doubling of the size"), ACUITY_PARAM_INT,
    AT (sift.octave_layers), ACUITY_LOWE_LAYERS, 1, ACUITY_SIFT_MAX_LAYERS, 1,
    ACUITY_SIFT_MAX_LAYERS },
  { "contrast", N_ ("Co_ntrast"),
    N_ ("The least contrast of a point, which is divided by the octave layers. Lower finds more"),
    ACUITY_PARAM_DOUBLE, AT (sift.contrast), ACUITY_LOWE_CONTRAST, 0, 10, 0, 0.2 },
  { "edge", N_ ("Ed_ge limit"),
    N_ ("The greatest ratio of a point's two curvatures. Higher keeps more points along edges"),
    ACUITY_PARAM_DOUBLE, AT (sift.edge), ACUITY_LOWE_EDGE, 1, 10000, 1, 50 },
  { "sigma", N_ ("S_igma"), N_ ("The blur at the start of each octave, in its own pixels"),
    ACUITY_PARAM_DOUBLE, AT (sift.sigma), ACUITY_LOWE_SIGMA, 0.5, 8, 0.8, 4, "pixel-distance" },
  { "upscale", N_ ("Dou_ble the image first"),
    N_ ("Finds the smallest points too, in four times the time"), ACUITY_PARAM_BOOLEAN,
    AT (sift.upscale), TRUE },
  { "max-keypoints", N_ ("_Most points (0 keeps all)"),
    N_ ("Keeps this many strong points, spread over the image; 0 keeps all"), ACUITY_PARAM_INT,
    AT (sift.max_keypoints), 0, 0, G_MAXINT, 0, 10000 },
  { "descriptor", N_ ("Descrip_tor"), N_ ("How each point's surroundings are described"),
    ACUITY_PARAM_CHOICE, AT (sift.descriptor), .choices = descriptors },
  ACUITY_PARAM_DEVICE (AcuityKeypointSettings),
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

gboolean
acuity_keypoint_settings_check (const AcuityKeypointSettings *settings, GError **error)
{
  g_auto (AcuityDraft) points = { NULL };
  g_auto (AcuityDraft) patches = { NULL };

  if (settings->export_file
      && (!acuity_export_check (settings->export_format, settings->sift.descriptor, error)
          || !acuity_draft_open (&points, settings->export_file, error)))
    return FALSE;
  if (settings->patches_file && !acuity_draft_open (&patches, settings->patches_file, error))
    return FALSE;
  if (points.path && g_strcmp0 (points.path, patches.path) == 0)
    return acuity_refuse (error, _ ("The points and the patches need a file each."));
  return TRUE;
}
