/* What the core's tests share. */
#pragma once

#include "core/run.h"

/* Interleaved floats, with straight colour. */
typedef struct
{
  int width, height, channels;
  float *values;
} Picture;

Picture *picture_new (int width, int height, int channels);
/* Uniform in [low, high), from the test's seeded generator. */
Picture *picture_new_random (int width, int height, int channels, double low, double high);
void picture_free (Picture *picture);
void picture_fill_channel (Picture *picture, int channel, AcuityRect rect, float value);
/* Linear, with alpha for two or four channels. */
const Babl *picture_format (const Picture *picture);

static inline gsize
picture_count (const Picture *picture)
{
  return (gsize)picture->width * picture->height * picture->channels;
}

static inline float *
picture_at (const Picture *picture, int x, int y)
{
  return picture->values + ((gsize)y * picture->width + x) * picture->channels;
}

static inline AcuitySurface
picture_surface (const Picture *picture)
{
  return acuity_surface_for_memory (picture->values, picture->width, picture->height,
                                    picture->channels * (int)sizeof (float));
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Picture, picture_free)

/* The sRGB standard's formulas. */
double srgb_decode (double tone);
double srgb_encode (double light);

/* One plane a channel, with the values as they are. */
AcuityImage picture_upload (AcuityLane *lane, const Picture *picture);
Picture *picture_download (AcuityLane *lane, const AcuityImage *image);

/* Each value is within `absolute` + `relative` x its size. NaN and Inf are as expected. */
void assert_pictures_match (const Picture *actual, const Picture *expected, double absolute,
                            double relative);

/* Runs a task on `backend`, or where that is NULL on the one that its settings choose, and clears
 * it. A GPU's test must not pass on the strength of the processor, so that is asserted. */
gboolean run_task (AcuityTask task, const AcuityBackend *backend, AcuityJob *job, GError **error);

/* Seeded, so that every run checks the same cases. */
void tests_init (int *argc, char ***argv);

/* Adds /BACKEND/NAME for each instruction set that this processor has, and for CUDA, which is
 * skipped where there is no GPU, unless ACUITY_REQUIRE_GPU is set. */
void tests_add_for_backends (const char *name, void (*test) (const AcuityBackend *backend));
