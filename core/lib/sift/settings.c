#include "core/lib/sift/settings.h"

#include "core/device.h"
#include "core/error.h"

static const AcuityChoice descriptors[] = {
  [ACUITY_DESCRIPTOR_ROOTSIFT] = { "rootsift", N_ ("RootSIFT (128 values)") },
  [ACUITY_DESCRIPTOR_SIFT] = { "sift", N_ ("SIFT (128 values)") },
  [ACUITY_DESCRIPTOR_GLOH] = { "gloh", N_ ("GLOH (272 values)") },
  { NULL },
};

#define AT(field) .offset = offsetof (AcuitySiftSettings, field)

/* The largest sigma with one layer must keep to ACUITY_SIFT_MAX_RADIUS. */
const AcuityParam acuity_sift_params[] = {
  { "octave-layers", N_ ("Octav_e layers"),
    N_ ("How many scales are searched for each doubling of the size"), ACUITY_PARAM_INT,
    AT (octave_layers), 3, 1, ACUITY_SIFT_MAX_LAYERS, 1, ACUITY_SIFT_MAX_LAYERS },
  { "contrast", N_ ("Co_ntrast"),
    N_ ("The least contrast of a point, which is divided by the octave layers. Lower finds more"),
    ACUITY_PARAM_DOUBLE, AT (contrast), 0.04, 0, 10, 0, 0.2 },
  { "edge", N_ ("Ed_ge limit"),
    N_ ("The greatest ratio of a point's two curvatures. Higher keeps more points along edges"),
    ACUITY_PARAM_DOUBLE, AT (edge), 10, 1, 10000, 1, 50 },
  { "sigma", N_ ("S_igma"), N_ ("The blur at the start of each octave, in its own pixels"),
    ACUITY_PARAM_DOUBLE, AT (sigma), 1.6, 0.5, 8, 0.8, 4, "pixel-distance" },
  { "upscale", N_ ("Dou_ble the image first"),
    N_ ("Finds the smallest points too, in four times the time"), ACUITY_PARAM_BOOLEAN,
    AT (upscale), TRUE },
  { "max-keypoints", N_ ("_Most points (0 keeps all)"),
    N_ ("Keeps this many strong points, spread over the image; 0 keeps all"), ACUITY_PARAM_INT,
    AT (max_keypoints), 0, 0, G_MAXINT, 0, 10000 },
  { "descriptor", N_ ("Descrip_tor"), N_ ("How each point's surroundings are described"),
    ACUITY_PARAM_CHOICE, AT (descriptor), .choices = descriptors },
  ACUITY_PARAM_DEVICE (AcuitySiftSettings),
  { NULL },
};
