/* FFTW's plans, made once for each size and shared by all threads. */
#pragma once

#include <glib.h>

/* A forward, out-of-place, complex transform for arrays aligned to 64 bytes: an fftw_plan if
 * `wide`, else an fftwf_plan. */
gpointer acuity_fftw_plan (int size, gboolean wide, GError **error);
