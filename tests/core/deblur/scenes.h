/* Pictures for Deblur's tests, and the filter on them. */
#pragma once

#include "core/filters/deblur/deblur.h"
#include "tests/core/support.h"

/* Opaque discs of many sizes, from 0.1 to 0.9. Alpha is 1. */
Picture *leaves_new (int width, int height, int channels);
/* As Convolve reads it. */
AcuityKernel *kernel_from (const char *text);
/* A hook of 11 pixels, with its centre of mass in the middle. */
AcuityKernel *shake_new (void);
AcuityKernel *bell_new (double sigma);

/* In double precision. The rim repeats, and white noise is added. Alpha stays. */
Picture *blurred_new (const Picture *picture, const AcuityKernel *kernel, double noise);
Picture *part_of (const Picture *picture, AcuityRect rect);
/* Of the colours, within `rect`. */
double rms_within (const Picture *one, const Picture *other, AcuityRect rect);
double rms_of (const Picture *one, const Picture *other);

typedef struct
{
  AcuityDeblurSettings settings;
  const AcuityBackend *backend;
  AcuityJob job;
  const Picture *selection; /* Or NULL. */
  GBytes *facts;            /* Set by a run. */
} Request;

/* In the encoded values. Without a kernel, it is estimated. */
Request request_for (const AcuityBackend *backend, AcuityDeblurMethod method,
                     const AcuityKernel *kernel);
void request_clear (Request *request);
gboolean measure (Request *request, const Picture *picture, GError **error);
/* With the request's facts, if it has any. */
gboolean deblur_into (Request *request, const Picture *picture, AcuityRect area, Picture *result,
                      GError **error);
Picture *deblur (Request *request, const Picture *picture);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Request, request_clear)
