/* What the stages of alignment take and give, on both devices. */
#pragma once

#include "core/lib/flow/formulas.h"

typedef struct
{
  AcuityImage from, to;
  int step;
} AcuityReduction;

#define ACUITY_ALIGN_DESCRIPTOR 128
#define ACUITY_NO_NEAREST { -1, INT32_MAX, INT32_MAX }

/* Distances are squared, and exact. Of equally near candidates the first wins. */
typedef struct
{
  int index, distance, second_distance;
} AcuityNearest;

#define ACUITY_LOBES 4
#define ACUITY_TAPS (2 * ACUITY_LOBES)
#define ACUITY_PHASES 1024

/* Tap k of phase p lies k - (ACUITY_LOBES - 1) - p / ACUITY_PHASES from the sample. */
typedef struct
{
  float weights[ACUITY_PHASES][ACUITY_TAPS];
} AcuityLanczos;

/* Places in the source, for the corners of square cells of the result. NaN is nowhere. */
typedef struct
{
  const AcuityOffset *nodes; /* Row by row; or NULL. */
  int width, height;         /* They reach past the last whole group of `to`'s rows. */
  int x, y;                  /* The corner of `to`, in pixels from the first node. */
  int shift;                 /* The logarithm of a cell's side. */
} AcuityMesh;

typedef struct
{
  AcuityImage from, to;           /* Colour times alpha, and straight colour. */
  int from_x, from_y, to_x, to_y; /* Where they lie in the source and in the result. */
  int width, height;              /* Of the whole source, whose edge pixels `from` repeats. */
  AcuityField field;              /* In the result, before `back`. */
  double back[3][3];              /* From the result to the source. */
  float stretch;                  /* Of the kernel: more than 1 where the picture shrinks. */
  const AcuityLanczos *lanczos;
  AcuityMesh mesh; /* If it has nodes, in place of the field and of `back`. */
} AcuityWarp;
