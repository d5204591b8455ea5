/* The first pass: spectra of blocks from all over a layer, at two scales. */
#pragma once

#include "core/filters/photo/stages.h"
#include "core/job.h"
#include "core/surface.h"

/* Rings of a block's DCT, from the mean (0) to the finest detail. */
#define PHOTO_BANDS 8

int acuity_photo_band (int coefficient);

/* The coefficients fall into two halves, like a chessboard's squares. The noise in one says nothing
 * of that in the other, so one can choose flat blocks and the other measure them without bias. */
static inline int
acuity_photo_half (int coefficient)
{
  return (coefficient / PHOTO_BLOCK + coefficient) % 2;
}

typedef struct
{
  float brightness;
  float energy[2][3][PHOTO_BANDS]; /* Summed squares, by half, plane and band. */
} AcuityPhotoSample;

typedef struct
{
  int planes;
  GArray *fine,
      *coarse;         /* AcuityPhotoSample, of visible blocks that are neither drawn nor blank. */
  gsize drawn;         /* How many fine blocks were. */
  gboolean exceeds[2]; /* Whether any value is under 0, and over 1. */
  gboolean is_sparse;  /* So little of the layer shows that all of it was searched for that. */
} AcuityPhotoSurvey;

/* Samples about a megapixel at most, and on the processor, so that every device gets one answer.
 * `survey` must be zeroed. */
gboolean acuity_photo_survey (AcuityPhotoSurvey *survey, const AcuitySurface *source,
                              const AcuityFormat *format, const AcuityJob *job, GError **error);
/* Whether it reads any of `rect`, in a layer of this size that is not sparse. */
gboolean acuity_photo_survey_reads (int width, int height, AcuityRect rect);
void acuity_photo_survey_clear (AcuityPhotoSurvey *survey);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityPhotoSurvey, acuity_photo_survey_clear)
