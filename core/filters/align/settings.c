#include "core/filters/align/settings.h"

#include "core/device.h"
#include "core/error.h"

static const AcuityChoice models[] = {
  [ACUITY_MODEL_HOMOGRAPHY] = { "homography", N_ ("Perspective") },
  [ACUITY_MODEL_AFFINE] = { "affine", N_ ("Move, rotate, scale and shear") },
  [ACUITY_MODEL_SIMILARITY] = { "similarity", N_ ("Move, rotate and scale") },
  [ACUITY_MODEL_RIGID] = { "rigid", N_ ("Move and rotate") },
  [ACUITY_MODEL_TRANSLATION] = { "translation", N_ ("Move only") },
  { NULL },
};

static const AcuityChoice canvases[] = {
  [ACUITY_CANVAS_KEEP] = { "keep", N_ ("Keep its size") },
  [ACUITY_CANVAS_CROP] = { "crop", N_ ("Crop to what all layers cover") },
  [ACUITY_CANVAS_EXPAND] = { "expand", N_ ("Expand to hold all layers") },
  { NULL },
};

static const AcuityChoice locals[] = {
  [ACUITY_LOCAL_AUTO] = { "auto", N_ ("Where it fits better") },
  [ACUITY_LOCAL_ON] = { "on", N_ ("Always") },
  [ACUITY_LOCAL_OFF] = { "off", N_ ("Never") },
  { NULL },
};

#define AT(field) .offset = offsetof (AcuityAlignSettings, field)

const AcuityParam acuity_align_params[] = {
  { "reference", N_ ("Re_ference"),
    N_ ("The layer that stays in place; the lowest of the chosen layers unless one is given"),
    ACUITY_PARAM_LAYER, .same_image = TRUE },
  { "model", N_ ("_Model"), N_ ("How the layers may be transformed"), ACUITY_PARAM_CHOICE,
    AT (model), .choices = models },
  { "canvas", N_ ("Ca_nvas"), N_ ("What becomes of the image's size"), ACUITY_PARAM_CHOICE,
    AT (canvas), .choices = canvases },
  { "apply", N_ ("_Transform the layers"), N_ ("Without this, the layers are only measured"),
    ACUITY_PARAM_BOOLEAN, AT (apply), TRUE },
  { "show-matches", N_ ("Dra_w the matches on a layer"),
    N_ ("Marks the points that each fit rests on, and where they came from"), ACUITY_PARAM_BOOLEAN,
    AT (show_matches), FALSE },
  ACUITY_PARAM_DEVICE (AcuityAlignSettings),
  { "local", N_ ("Warp locall_y"),
    N_ ("Moves each part of a layer by itself, for parallax, lens distortion, a rolling shutter, "
        "or the ground under a turning sky"),
    ACUITY_PARAM_CHOICE, AT (local), .choices = locals },
  { NULL },
};
