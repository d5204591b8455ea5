/* The first pass: the meter reads windows from all over a layer. */
#pragma once

#include "core/filters/photo/noise.h"
#include "core/job.h"
#include "core/surface.h"

/* Samples about a megapixel at most, and on the processor, so that every device gets one answer. */
gboolean acuity_photo_survey (AcuityPhotoNoise *noise, const AcuitySurface *source,
                              const AcuityFormat *format, const AcuityJob *job, GError **error);
/* Whether it reads any of `rect`, in a layer of this size that is not sparse. */
gboolean acuity_photo_survey_reads (int width, int height, AcuityRect rect);
