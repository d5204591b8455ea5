/* A small copy of a frame, in colour. Tones, seams and the preview are found from those. */
#pragma once

#include "core/filters/align/matrix.h"
#include "core/filters/align/study.h"

typedef struct
{
  /* Straight, encoded colour, and then alpha. Only where every pixel is opaque is that at its
   * largest, and only where none shows is it 0. */
  guint16 (*pixels)[4];
  int width, height;
  int step;   /* The frame is this many times larger. */
  float unit; /* Of the colours. */
  gboolean is_opaque;
  gboolean is_bounded; /* Nothing is brighter than white. */
} AcuityThumb;

/* Reads the frame once. */
gboolean acuity_thumb_make (AcuityThumb *thumb, const AcuityStudy *study, double most_pixels,
                            const AcuityBackend *backend, const AcuityJob *job, GError **error);
void acuity_thumb_clear (AcuityThumb *thumb);

/* Places are the frame's own, and may lie outside it. Returns the alpha, from 0 to 1. */
float acuity_thumb_sample (const AcuityThumb *thumb, AcuityPoint at, float color[3]);

typedef enum
{
  ACUITY_COVERS_NOTHING,
  ACUITY_COVERS_PART,
  ACUITY_COVERS_ALL,
} AcuityCover;

/* Of what the resampling of this box reads, as far as that lies in the frame. */
AcuityCover acuity_thumb_cover (const AcuityThumb *thumb, AcuityPoint low, AcuityPoint high);
