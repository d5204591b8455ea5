#include "core/filters/stack/settings.h"

#include "core/device.h"
#include "core/error.h"

static const AcuityChoice modes[] = {
  [ACUITY_STACK_MEAN] = { "mean", N_ ("Mean") },
  [ACUITY_STACK_MEDIAN] = { "median", N_ ("Median") },
  [ACUITY_STACK_CLIPPED_MEAN] = { "clipped-mean", N_ ("Sigma-clipped mean") },
  [ACUITY_STACK_MINIMUM] = { "minimum", N_ ("Minimum") },
  [ACUITY_STACK_MAXIMUM] = { "maximum", N_ ("Maximum") },
  [ACUITY_STACK_FOCUS] = { "focus", N_ ("Focus merge") },
  [ACUITY_STACK_EXPOSURE] = { "exposure", N_ ("Exposure fusion") },
  { NULL },
};

static const AcuityChoice spaces[] = {
  [ACUITY_SPACE_LINEAR] = { "linear", N_ ("Linear light") },
  [ACUITY_SPACE_PERCEPTUAL] = { "perceptual", N_ ("Perceptual") },
  { NULL },
};

#define FIELD(type, field) ACUITY_PARAM_##type, .offset = offsetof (AcuityStackSettings, field)

/* Numbers are the default, the range, and the slider's range. */
const AcuityParam acuity_stack_params[] = {
  { "mode", N_ ("_Mode"), N_ ("How the layers become one"), FIELD (CHOICE, mode),
    .choices = modes },
  ACUITY_PARAM_DEVICE (AcuityStackSettings),
  { "space", N_ ("Aver_age in"),
    N_ ("For the means and the median: linear light adds up as a longer exposure would"),
    FIELD (CHOICE, space), .choices = spaces },
  { "clip", N_ ("Cl_ip at (standard deviations)"),
    N_ ("For the clipped mean: values more than this many standard deviations from the median are "
        "left out"),
    FIELD (DOUBLE, clip), 3, 1, 100, 1, 6 },
  { "brightness", N_ ("_Brightness"),
    N_ ("For exposure fusion: the tone that counts as best exposed"), FIELD (DOUBLE, brightness),
    0.5, 0, 1, 0, 1 },
  { "raise-precision", N_ ("Raise the image to _16 bits"),
    N_ ("An average of 8-bit layers has finer tones than 8 bits hold"),
    FIELD (BOOLEAN, raise_precision), TRUE },
  { "include-unaligned", N_ ("Include _unaligned layers"),
    N_ ("Also take the layers that Align Layers could not align"),
    FIELD (BOOLEAN, include_unaligned), FALSE },
  { NULL },
};

const char *
acuity_stack_mode_label (AcuityStackMode mode)
{
  return _ (modes[mode].label);
}
