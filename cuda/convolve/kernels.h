/* The arguments and shapes of direct.cu, fft.cu and response.cu. */
#pragma once

#include "core/filters/convolve/formulas.h"
#include "cuda/kernel.h"

/* ---- direct.cu ---- */

#define ACUITY_SMALL_SIZE 5
#define ACUITY_SMALL_ROWS 8 /* For each thread, which is four pixels wide. */
#define ACUITY_SMALL_BLOCK_WIDTH 256
#define ACUITY_SMALL_BLOCK_HEIGHT                                                                  \
  (ACUITY_SMALL_ROWS * ACUITY_THREADS * 4 / ACUITY_SMALL_BLOCK_WIDTH)

#define ACUITY_PATCH_SIZE 17 /* One more than a multiple of four. */
#define ACUITY_DIRECT_BLOCK_WIDTH ACUITY_ROW_GROUP
#define ACUITY_DIRECT_BLOCK_HEIGHT 32
#define ACUITY_DIRECT_THREADS 128

/* Both kernels for taps that fit in the arguments take this. */
typedef struct
{
  AcuityImage from, to;
  int width, height;
  float taps[ACUITY_PATCH_SIZE][ACUITY_PATCH_SIZE + 3];
} AcuityPatchArgs;

typedef struct
{
  AcuityImage from, to;
  int width, height;
  const float *taps;
} AcuityDirectArgs;

/* ---- fft.cu ---- */

#define ACUITY_FFT_RADIX 32
#define ACUITY_FFT_SIZE (ACUITY_FFT_RADIX * ACUITY_FFT_RADIX)
/* The rows or columns that one block of threads transforms: 64 bytes of complex numbers. */
#define ACUITY_FFT_LINES(real_bytes) (32 / (int)(real_bytes))
#define ACUITY_FFT_BATCH 16

typedef struct
{
  AcuityImage from, to; /* `to` has no data when a spectrum is made. */
  AcuityRect piece;
  void *spectrum;
  void *work;           /* A transform for each block and pair of planes. */
  const void *twiddles; /* exp (-2 pi i row column / SIZE), for rows and columns under RADIX. */
  AcuityRect blocks[ACUITY_FFT_BATCH];
  int *flags; /* One for each block, or NULL. */
} AcuityFftArgs;

/* ---- response.cu ---- */

typedef struct
{
  AcuityImage from, to;
  AcuityWindow window;
} AcuityWindowArgs;

typedef struct
{
  AcuityEdges edges;
  const double *table;
} AcuityMendArgs;
