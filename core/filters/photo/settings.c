#include "core/filters/photo/settings.h"

#include "core/device.h"
#include "core/error.h"

static const AcuityChoice sources[] = {
  [ACUITY_PHOTO_NOISE_AUTO] = { "auto", N_ ("Measured") },
  [ACUITY_PHOTO_NOISE_MANUAL] = { "manual", N_ ("Given as sigma") },
  { NULL },
};

static const AcuityChoice qualities[] = {
  [ACUITY_PHOTO_BEST] = { "best", N_ ("Best") },
  [ACUITY_PHOTO_FAST] = { "fast", N_ ("Fast") },
  { NULL },
};

static const AcuityChoice methods[] = {
  [ACUITY_PHOTO_LEARNED] = { "learned", N_ ("Neural network") },
  [ACUITY_PHOTO_BM3D] = { "bm3d", N_ ("Similar blocks (BM3D)") },
  { NULL },
};

#define FIELD(type, field) ACUITY_PARAM_##type, .offset = offsetof (AcuityPhotoSettings, field)

/* Numbers are the default, the range, and the slider's range. */
const AcuityParam acuity_photo_params[] = {
  { "noise", N_ ("_Noise"), N_ ("Whether the noise is measured, or is white with a given sigma"),
    FIELD (CHOICE, noise), .choices = sources },
  { "sigma", N_ ("Si_gma (8-bit levels)"),
    N_ ("The given noise's standard deviation, in 8-bit levels"), FIELD (DOUBLE, sigma), 10, 0, 255,
    0, 60, .for_choice = "noise", .for_values = 1U << ACUITY_PHOTO_NOISE_MANUAL, .implies = TRUE },
  { "luma", N_ ("Lu_minance strength"),
    N_ ("Scales the noise in brightness: under 1 keeps grain, and over 1 smooths more"),
    FIELD (DOUBLE, luma), 1, 0, 10, 0, 3 },
  { "chroma", N_ ("Color s_trength"),
    N_ ("Scales the noise in color: over 1 removes stubborn blotches"), FIELD (DOUBLE, chroma), 1,
    0, 10, 0, 3 },
  { "quality", N_ ("_Quality"),
    N_ ("Fast takes a quarter of the time, and leaves a little more noise"),
    FIELD (CHOICE, quality), .choices = qualities },
  ACUITY_PARAM_DEVICE (AcuityPhotoSettings),
  { "method", N_ ("M_ethod"),
    N_ ("The network keeps more detail; BM3D has learned from no pictures"), FIELD (CHOICE, method),
    .choices = methods },
  { "grain", N_ ("Gr_ain"), N_ ("The share of the fine noise in brightness that is mixed back"),
    FIELD (DOUBLE, grain), 0, 0, 1, 0, 1 },
  { NULL },
};
