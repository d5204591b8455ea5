#include "core/filters/stitch/settings.h"

#include "core/device.h"
#include "core/error.h"

static const AcuityChoice projections[] = {
  [ACUITY_PROJECTION_AUTO] = { "auto", N_ ("Automatic") },
  [ACUITY_PROJECTION_PLANE] = { "plane", N_ ("Plane") },
  [ACUITY_PROJECTION_CYLINDER] = { "cylinder", N_ ("Cylinder") },
  [ACUITY_PROJECTION_SPHERE] = { "sphere", N_ ("Sphere") },
  { NULL },
};

static const AcuityChoice results[] = {
  [ACUITY_STITCH_PICTURE] = { "picture", N_ ("One layer") },
  [ACUITY_STITCH_LAYERS] = { "layers", N_ ("Layers with masks") },
  { NULL },
};

#define FIELD(type, field) ACUITY_PARAM_##type, .offset = offsetof (AcuityStitchSettings, field)

const AcuityParam acuity_stitch_params[] = {
  { "projection", N_ ("Pro_jection"),
    N_ ("A plane keeps lines straight, a cylinder holds a wide view, and a sphere holds any"),
    FIELD (CHOICE, outlook.projection), .choices = projections },
  { "yaw", N_ ("Center to the ri_ght"), N_ ("Moves the panorama's center sideways, in degrees"),
    FIELD (DOUBLE, outlook.yaw), 0, -180, 180, -180, 180 },
  { "pitch", N_ ("Center _upwards"), N_ ("Moves the panorama's center up or down, in degrees"),
    FIELD (DOUBLE, outlook.pitch), 0, -90, 90, -90, 90 },
  { "roll", N_ ("_Turn clockwise"), N_ ("Turns the panorama about its center, in degrees"),
    FIELD (DOUBLE, outlook.roll), 0, -180, 180, -180, 180 },
  { "crop", N_ ("Cut off the e_mpty borders"),
    N_ ("Keeps the largest rectangle that the layers fill"), FIELD (BOOLEAN, crop), FALSE },
  { "result", N_ ("Ma_ke"), N_ ("The panorama alone, or with its parts as layers to retouch"),
    FIELD (CHOICE, result), .choices = results },
  ACUITY_PARAM_DEVICE (AcuityStitchSettings),
  { NULL },
};
