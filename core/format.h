/* How a layer stores its pixels, and how they become the floats that filters work on. */
#pragma once

#include "core/pixel-formulas.h"

#include <babl/babl.h>
#include <glib.h>

typedef enum
{
  ACUITY_SPACE_LINEAR,     /* Linear light in the layer's own primaries. */
  ACUITY_SPACE_PERCEPTUAL, /* Encoded with the layer's tone curve. */
} AcuitySpace;

/* Interleaved pixels in host memory. */
typedef struct
{
  guint8 *data;
  gsize stride;
} AcuityPixels;

/* Back ends take interleaved bytes, with `curve`, or interleaved floats. Everything else is turned
 * into floats first. Alpha, where there is one, is the last channel. */
typedef struct
{
  const Babl *stored;
  AcuitySpace space;
  int pixel_bytes;
  int channels;
  gboolean has_alpha;
  AcuityByteCurve *curve;
  const Babl *to_float, *from_float; /* NULL where back ends take the stored pixels. */
  gboolean applies_srgb;             /* Those two keep the stored tones, and the curve is ours. */
} AcuityFormat;

AcuityFormat *acuity_format_new (const Babl *stored, AcuitySpace space);
/* One whose floats are what the eye sees, also where the layer is linear. */
AcuityFormat *acuity_format_new_as_seen (const Babl *stored);
void acuity_format_free (AcuityFormat *format);

/* For a format that has `to_float`. The second changes `floats`. */
void acuity_format_to_floats (const AcuityFormat *format, gconstpointer stored, float *floats,
                              gsize count);
void acuity_format_from_floats (const AcuityFormat *format, float *floats, gpointer stored,
                                gsize count);

/* What the eye sees: `stored` itself, or for linear light floats with the sRGB curve. The profile's
 * own curve may be linear too. */
const Babl *acuity_encoded_format (const Babl *stored);

/* Linear floats with the colours and the alpha of `stored`. */
const Babl *acuity_light_format (const Babl *stored);

/* The space in which `stored`'s values are what they are. */
AcuitySpace acuity_stored_space (const Babl *stored);

/* The size of a pixel as back ends take it. */
static inline gsize
acuity_format_transfer_bytes (const AcuityFormat *format)
{
  return (gsize)format->channels * (format->curve ? 1 : sizeof (float));
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuityFormat, acuity_format_free)
