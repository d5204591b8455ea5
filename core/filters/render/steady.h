/* Steadies a denoised animation. Each frame's error is its own, so the mean of a few frames along
 * their motion flickers less and is nearer the truth. It runs on the processor. */
#pragma once

#include <glib.h>

#define ACUITY_STEADY_REACH 2 /* Frames on either side. */

/* One pass of one frame. */
typedef struct
{
  int width, height;
  int channels; /* 3, or 4 with premultiplied alpha. */
  float *color; /* Denoised. */
  float *noise; /* How much was removed around each pixel. */
  /* Four for each pixel, as Blender has them: the step to where it was, and the step from where it
   * will be, with y upwards. */
  const float *motion;
} AcuityMoment;

/* Fills `noise` from the colour before it was denoised. */
gboolean acuity_moment_measure (AcuityMoment *moment, const float *noisy, int threads,
                                GError **error);

/* `moments` are in order, of one shape, with the frame's own in the middle and NULL for a missing
 * one. Returns its new colour in host memory, or NULL. */
float *acuity_steady (const AcuityMoment *const moments[2 * ACUITY_STEADY_REACH + 1], int threads,
                      GError **error);
