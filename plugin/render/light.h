/* A layer as OpenEXR has it: linear, and with premultiplied alpha.
 *
 * There, fire and glow have light but no alpha. A layer's colour is divided by alpha, and with none
 * it is hidden, which every filter ignores. So such a pixel gets the least alpha that babl heeds,
 * 1/65536, and GIMP then adds its light to what lies below. That much alpha is read back as 0. */
#pragma once

#include "core/format.h"
#include "plugin/shared/buffer.h"

#include <libgimp/gimp.h>

typedef struct
{
  AcuitySurface surface; /* Three floats a pixel, or four. Writing changes the pixels given. */
  AcuityBufferSurface straight;
  /* Where the layer is encoded and light is read, this undoes the curve. Otherwise NULL. */
  AcuityFormat *encoded;
} AcuityLight;

/* `like` is a format whose primaries and curve the values have, or NULL for linear light in the
 * layer's own primaries. */
void acuity_light_open (AcuityLight *light, GimpLayer *layer, const Babl *like);
/* Sends what was written to GIMP. Does nothing to one that is zeroed. */
void acuity_light_clear (AcuityLight *light);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityLight, acuity_light_clear)
