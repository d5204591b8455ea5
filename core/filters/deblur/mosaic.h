/* The parts of a layer that tell most about its blur, side by side in one grey picture. */
#pragma once

#include "core/filters/deblur/greys.h"

#define ACUITY_CRISP_SIDE 40

typedef enum
{
  ACUITY_MOSAIC_DETAIL, /* Up to half a megapixel, in up to four parts. */
  ACUITY_MOSAIC_CRISP,  /* Small parts, where it is sharpest. */
} AcuityMosaicKind;

/* A grey about as the eye sees it. */
static inline float
acuity_mosaic_encode (float grey, gboolean is_linear)
{
  return is_linear ? sqrtf (fabsf (grey) + 0.002F) : grey;
}

/* What each cell of a layer has of both. */
typedef struct
{
  float (*scores)[2];
  int columns, rows;
  AcuityRect bounds; /* Of the cells that have any known pixels, within the layer. */
} AcuityScan;

/* Reads the whole layer. `noise` is a grey pixel's deviation in the encoded values. */
gboolean acuity_scan_init (AcuityScan *scan, const AcuityDeblurSource *source, float noise,
                           gboolean is_linear, const AcuityJob *job, GError **error);
void acuity_scan_clear (AcuityScan *scan);

/* In the lane's scratch, with NaN between the parts. Its sides are multiples of 64 for the first
 * kind, and of 8 for the second. It uses up the scores of that kind. */
AcuityImage acuity_mosaic_read (AcuityLane *lane, const AcuityScan *scan, AcuityMosaicKind kind,
                                const AcuityDeblurSource *source, const AcuityJob *job);
/* Of one whose sides are even. */
AcuityImage acuity_mosaic_halve (AcuityLane *lane, const AcuityImage *mosaic);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityScan, acuity_scan_clear)
