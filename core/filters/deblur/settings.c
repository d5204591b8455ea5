#include "core/filters/deblur/settings.h"

#include "core/device.h"
#include "core/filters/convolve/sources.h"

static const AcuityChoice shapes[] = {
  [ACUITY_DEBLUR_AUTO] = { "auto", N_ ("Estimated from the picture") },
  [ACUITY_DEBLUR_STARS] = { "stars", N_ ("Measured from stars") },
  ACUITY_SOURCE_CHOICES (ACUITY_DEBLUR_GIVEN),
  { NULL },
};

static const AcuityChoice methods[] = {
  [ACUITY_DEBLUR_LEARNED] = { "learned", N_ ("Neural network") },
  [ACUITY_DEBLUR_LUCY] = { "richardson-lucy", N_ ("Richardson-Lucy") },
  [ACUITY_DEBLUR_WIENER] = { "wiener", N_ ("Wiener filter") },
  { NULL },
};

#define FIELD(type, field) ACUITY_PARAM_##type, .offset = offsetof (AcuityDeblurSettings, field)
#define FOR_LUCY .for_choice = "method", .for_values = 1U << ACUITY_DEBLUR_LUCY, .implies = TRUE
#define FOR_OTHERS                                                                                 \
  .for_choice = "method", .for_values = 1U << ACUITY_DEBLUR_LEARNED | 1U << ACUITY_DEBLUR_WIENER

/* Numbers are the default, the range, and the slider's range. */
const AcuityParam acuity_deblur_params[] = {
  { "shape", N_ ("_Kernel"), N_ ("The blur to undo: found in the picture, ready-made, or your own"),
    FIELD (CHOICE, source.shape), .choices = shapes, .measures_again = TRUE },
  ACUITY_SOURCE_PARAMS (ACUITY_DEBLUR_GIVEN),
  { "method", N_ ("Me_thod"),
    N_ ("The network gives the cleanest picture; Richardson-Lucy conserves flux and invents "
        "nothing"),
    FIELD (CHOICE, method), .choices = methods },
  { "iterations", N_ ("_Number of steps"), N_ ("More steps give more detail, and more noise"),
    FIELD (INT, iterations), 30, 1, 1000, 1, 200, FOR_LUCY },
  { "smoothing", N_ ("Smoothin_g"),
    N_ ("Scales the measured noise: under 1 is crisper, and over 1 is calmer"),
    FIELD (DOUBLE, smoothing), 1, 0.1, 10, 0.1, 4, FOR_OTHERS },
  { "doubt", N_ ("Dou_bt"), N_ ("How wrong the kernel may be. Raise it where edges have echoes"),
    FIELD (DOUBLE, doubt), 0, 0, 1, 0, 1, FOR_OTHERS },
  { "space", N_ ("_Work in"),
    N_ ("Linear light blurs as a lens does; perceptual uses the encoded values"),
    FIELD (CHOICE, source.space), .choices = acuity_space_choices, .measures_again = TRUE },
  ACUITY_PARAM_DEVICE (AcuityDeblurSettings),
  { NULL },
};
