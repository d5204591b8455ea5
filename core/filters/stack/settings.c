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
  [ACUITY_STACK_BURST] = { "burst", N_ ("Burst merge") },
  [ACUITY_STACK_HDR] = { "hdr", N_ ("HDR merge") },
  { NULL },
};

static const AcuityChoice spaces[] = {
  [ACUITY_SPACE_LINEAR] = { "linear", N_ ("Linear light") },
  [ACUITY_SPACE_PERCEPTUAL] = { "perceptual", N_ ("Perceptual") },
  { NULL },
};

static const AcuityChoice results[] = {
  [ACUITY_STACK_PICTURE] = { "picture", N_ ("Picture") },
  [ACUITY_STACK_DEPTH_MAP] = { "depth-map", N_ ("Depth map") },
  [ACUITY_STACK_LAYERS] = { "layers", N_ ("Layers with masks") },
  { NULL },
};

#define FIELD(type, field) ACUITY_PARAM_##type, .offset = offsetof (AcuityStackSettings, field)

/* Numbers are the default, the range, and the slider's range. */
const AcuityParam acuity_stack_params[] = {
  { "mode", N_ ("_Mode"), N_ ("How the layers become one"), FIELD (CHOICE, mode),
    ACUITY_STACK_BURST, .choices = modes, .measures_again = TRUE },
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
    FIELD (BOOLEAN, include_unaligned), FALSE, .measures_again = TRUE },
  { "reference", N_ ("Re_ference"),
    N_ ("The layer that shows whatever moved; unless one is given, the one that the others were "
        "aligned to"),
    ACUITY_PARAM_LAYER, .measures_again = TRUE, .same_image = TRUE },
  { "deghost", N_ ("Remove _ghosts"),
    N_ ("For a bracket or a focus series: take whatever moved from the reference alone"),
    FIELD (BOOLEAN, deghost), TRUE, .measures_again = TRUE },
  { "result", N_ ("Resul_t"),
    N_ ("For focus merge: the picture, a map of the layer that is sharpest, or layers to retouch"),
    FIELD (CHOICE, result), .choices = results, .measures_again = TRUE },
  { NULL },
};

const char *
acuity_stack_result_label (const AcuityStackSettings *settings)
{
  return _ (acuity_stack_result (settings) == ACUITY_STACK_DEPTH_MAP
                ? results[settings->result].label
                : modes[settings->mode].label);
}
