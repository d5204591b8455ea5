/* Where a kernel comes from, as rows for the tables of every filter that takes one. Its settings
 * start with Convolve's, and its `shape` has Convolve's choices from `first` on. */
#pragma once

#include "core/error.h"
#include "core/filters/convolve/settings.h"

extern const AcuityChoice acuity_space_choices[];

#define SOURCE_FIELD(type, field)                                                                  \
  ACUITY_PARAM_##type, .offset = offsetof (AcuityConvolveSettings, field)
#define SHAPE_BIT(shape) (1U << ACUITY_SHAPE_##shape)
#define FOR_SHAPES(first, bits)                                                                    \
  .for_choice = "shape", .for_values = (bits) << (first), .measures_again = TRUE

// clang-format off
#define ACUITY_SOURCE_CHOICES(first)                                                               \
  [(first) + ACUITY_SHAPE_GAUSSIAN] = { "gaussian", N_ ("Gaussian blur") },                        \
  [(first) + ACUITY_SHAPE_MATRIX] = { "matrix", N_ ("Typed matrix") },                             \
  [(first) + ACUITY_SHAPE_SEPARABLE] = { "separable", N_ ("Typed row and column") },               \
  [(first) + ACUITY_SHAPE_FILE] = { "file", N_ ("Matrix from a file"), .not_live = TRUE },         \
  [(first) + ACUITY_SHAPE_LAYER] = { "layer", N_ ("Picture on a layer"), .not_live = TRUE },       \
  [(first) + ACUITY_SHAPE_BOX] = { "box", N_ ("Box blur") },                                       \
  [(first) + ACUITY_SHAPE_DISC] = { "disc", N_ ("Disc (lens blur)") },                             \
  [(first) + ACUITY_SHAPE_POLYGON] = { "polygon", N_ ("Polygon (aperture blades)") },              \
  [(first) + ACUITY_SHAPE_MOTION] = { "motion", N_ ("Motion blur") },                              \
  [(first) + ACUITY_SHAPE_SHARPEN] = { "sharpen", N_ ("Sharpen") },                                \
  [(first) + ACUITY_SHAPE_DOG] = { "dog", N_ ("Difference of Gaussians") },                        \
  [(first) + ACUITY_SHAPE_LOG] = { "log", N_ ("Laplacian of Gaussian") },                          \
  [(first) + ACUITY_SHAPE_GABOR] = { "gabor", N_ ("Gabor") },                                      \
  [(first) + ACUITY_SHAPE_SOBEL] = { "sobel", N_ ("Sobel") },                                      \
  [(first) + ACUITY_SHAPE_LAPLACIAN] = { "laplacian", N_ ("Laplacian") },                          \
  [(first) + ACUITY_SHAPE_EMBOSS] = { "emboss", N_ ("Emboss") }

/* Numbers are the default, the range, and the slider's range. */
#define ACUITY_SOURCE_PARAMS(first)                                                                \
  { "sigma", N_ ("Sig_ma"), N_ ("Standard deviation of the Gaussian, in pixels"),                  \
    SOURCE_FIELD (DOUBLE, sigma), 2, 0.01, 511, 0.3, 50, "pixel-distance",                         \
    FOR_SHAPES (first, SHAPE_BIT (GAUSSIAN) | SHAPE_BIT (SHARPEN) | SHAPE_BIT (DOG)                \
                | SHAPE_BIT (LOG) | SHAPE_BIT (GABOR)) },                                          \
  { "radius", N_ ("Radi_us"), N_ ("Distance from the kernel's center to its edge, in pixels"),     \
    SOURCE_FIELD (DOUBLE, radius), 8, 0, 2047, 0, 128, "pixel-distance",                           \
    FOR_SHAPES (first, SHAPE_BIT (BOX) | SHAPE_BIT (DISC) | SHAPE_BIT (POLYGON)                    \
                | SHAPE_BIT (MOTION)) },                                                           \
  { "angle", N_ ("_Angle"), N_ ("Direction in degrees, clockwise from the right"),                 \
    SOURCE_FIELD (DOUBLE, angle), 0, -360, 360, -180, 180, "degree",                               \
    FOR_SHAPES (first, SHAPE_BIT (POLYGON) | SHAPE_BIT (MOTION) | SHAPE_BIT (GABOR)                \
                | SHAPE_BIT (SOBEL) | SHAPE_BIT (EMBOSS)) },                                       \
  { "sides", N_ ("Sid_es"), N_ ("Number of sides of the polygon"),                                 \
    SOURCE_FIELD (INT, sides), 6, 3, 64, 3, 12, FOR_SHAPES (first, SHAPE_BIT (POLYGON)) },         \
  { "amount", N_ ("Amo_unt"), N_ ("Strength of the sharpening or the relief"),                     \
    SOURCE_FIELD (DOUBLE, amount), 1, 0, 100, 0, 5,                                                \
    FOR_SHAPES (first, SHAPE_BIT (SHARPEN) | SHAPE_BIT (EMBOSS)) },                                \
  { "ratio", N_ ("Rat_io"), N_ ("Sigma of the wider Gaussian over that of the narrower one"),      \
    SOURCE_FIELD (DOUBLE, ratio), 1.6, 1.01, 100, 1.1, 5, FOR_SHAPES (first, SHAPE_BIT (DOG)) },   \
  { "wavelength", N_ ("Wav_elength"), N_ ("Length of one wave, in pixels"),                        \
    SOURCE_FIELD (DOUBLE, wavelength), 6, 2, 4095, 2, 100, "pixel-distance",                       \
    FOR_SHAPES (first, SHAPE_BIT (GABOR)) },                                                       \
  { "phase", N_ ("P_hase"), N_ ("Phase of the wave in degrees: 0 finds lines, 90 finds edges"),    \
    SOURCE_FIELD (DOUBLE, phase), 0, -360, 360, -180, 180, "degree",                               \
    FOR_SHAPES (first, SHAPE_BIT (GABOR)) },                                                       \
  { "aspect", N_ ("Elongat_ion"),                                                                  \
    N_ ("Length of the kernel along its stripes over that across them"),                           \
    SOURCE_FIELD (DOUBLE, aspect), 1, 0.05, 20, 0.25, 4, FOR_SHAPES (first, SHAPE_BIT (GABOR)) },  \
  { "kernel", N_ ("_Matrix"),                                                                      \
    N_ ("The weights, one row a line. Text from NumPy, MATLAB, spreadsheets, ImageMagick and "     \
        "G'MIC can be pasted"),                                                                    \
    SOURCE_FIELD (TEXT, kernel), .initial_text = "1 2 1\n2 4 2\n1 2 1", .multiline = TRUE,         \
    FOR_SHAPES (first, SHAPE_BIT (MATRIX)), .implies = TRUE },                                     \
  { "kernel-x", N_ ("Row (_x)"), N_ ("The weights from left to right; empty for none"),            \
    SOURCE_FIELD (TEXT, kernel_x), .initial_text = "",                                             \
    FOR_SHAPES (first, SHAPE_BIT (SEPARABLE)), .implies = TRUE },                                  \
  { "kernel-y", N_ ("Column (_y)"), N_ ("The weights from top to bottom; empty for none"),         \
    SOURCE_FIELD (TEXT, kernel_y), .initial_text = "",                                             \
    FOR_SHAPES (first, SHAPE_BIT (SEPARABLE)), .implies = TRUE },                                  \
  { "kernel-file", N_ ("F_ile"), N_ ("A text file with the weights"),                              \
    SOURCE_FIELD (FILE, kernel_file),                                                              \
    FOR_SHAPES (first, SHAPE_BIT (FILE)), .implies = TRUE },                                       \
  { "kernel-layer", N_ ("La_yer"), N_ ("A layer whose brightness is the point-spread function"),   \
    ACUITY_PARAM_LAYER, FOR_SHAPES (first, SHAPE_BIT (LAYER)), .implies = TRUE }
// clang-format on
