#include "core/filters/render/settings.h"

#include "core/device.h"
#include "core/error.h"

static const AcuityChoice methods[] = {
  [ACUITY_RENDER_COLLABORATIVE] = { "collaborative", N_ ("Collaborative regression") },
  [ACUITY_RENDER_ADAPTIVE] = { "adaptive", N_ ("Adaptive bandwidth") },
  [ACUITY_RENDER_LEARNED] = { "learned", N_ ("Learned (a neural network)") },
  { NULL },
};

#define FIELD(type, field) ACUITY_PARAM_##type, .offset = offsetof (AcuityRenderSettings, field)

/* Numbers are the default, the range, and the slider's range. */
const AcuityParam acuity_render_params[] = {
  { "albedo", N_ ("_Albedo"),
    N_ ("A layer with the surfaces' own color, which keeps textures sharp"), ACUITY_PARAM_LAYER,
    .same_image = TRUE },
  { "normal", N_ ("_Normal"), N_ ("A layer with the surfaces' directions, from -1 or from 0 to 1"),
    ACUITY_PARAM_LAYER, .same_image = TRUE },
  { "depth", N_ ("Dep_th"), N_ ("A layer with the distance from the camera"), ACUITY_PARAM_LAYER,
    .same_image = TRUE },
  { "variance", N_ ("Var_iance"),
    N_ ("A layer with the color's variance, if the renderer wrote one"), ACUITY_PARAM_LAYER,
    .same_image = TRUE },
  { "pilot", N_ ("Pilot (_extra)"), N_ ("Another denoiser's result, to be mixed with this one"),
    ACUITY_PARAM_LAYER, .same_image = TRUE },
  { "find-guides", N_ ("_Find guides by layer name"),
    N_ ("Look among the image's layers for each guide that is not given"),
    FIELD (BOOLEAN, find_guides), TRUE },
  { "method", N_ ("_Method"), N_ ("How the light is fitted to the guides"), FIELD (CHOICE, method),
    ACUITY_RENDER_LEARNED, .choices = methods },
  { "strength", N_ ("Stren_gth"),
    N_ ("Under 1, some of the noise is kept; over 1, faint detail is smoothed too"),
    FIELD (DOUBLE, strength), 1, 0, 4, 0, 2 },
  { "radius", N_ ("Radi_us"),
    N_ ("How far each fit looks, in pixels. Larger is smoother and slower"), FIELD (INT, radius),
    ACUITY_RENDER_DEFAULT_RADIUS, 2, 16, 2, 16, "pixel-distance" },
  ACUITY_PARAM_DEVICE (AcuityRenderSettings),
  { NULL },
};
