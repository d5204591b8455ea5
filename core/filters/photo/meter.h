/* Tells noise from detail. From the traits of a window's blocks, a small network gives each cell of
 * 2 x 2 blocks a spectrum, a verdict on whether the picture has any noise, and how far each can be
 * trusted: much where a cell shows plain noise, and little where it shows detail or is blank. A
 * tone's spectrum is the weighted mean of the cells of about that tone. */
#pragma once

#include "core/filters/photo/noise.h"
#include "core/lane.h"

/* The sums of any number of cells. Start with zeros. */
typedef struct
{
  double weights[PHOTO_TONES][2];
  double levels[PHOTO_TONES][2][PHOTO_BANDS]; /* asinh() of the deviations in 8-bit levels. */
  double verdict_weight, verdict;             /* The log odds. */
  double pixels[PHOTO_TONES];                 /* In the blocks that show whole. */
} AcuityPhotoReading;

gsize acuity_photo_meter_bytes (int width, int height);
/* Adds a window's cells. The lane is the processor's. */
void acuity_photo_meter_read (AcuityLane *lane, const AcuityImage *window, float exposure,
                              AcuityPhotoReading *reading);
void acuity_photo_reading_add (AcuityPhotoReading *sum, const AcuityPhotoReading *part);
double acuity_photo_reading_pixels (const AcuityPhotoReading *reading);

/* Sets the tones and their shares, for the planes that `noise` has. */
void acuity_photo_reading_finish (const AcuityPhotoReading *reading, AcuityPhotoNoise *noise);
