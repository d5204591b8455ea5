/* A layer of a focus series in small: one value for each square cell of the sink. */
#pragma once

#include "core/filters/stack/facts.h"

/* Four numbers that are worked on together. */
typedef float AcuityQuad __attribute__ ((vector_size (16)));

typedef struct
{
  int width, height;
  int threads;
  AcuityQuad *spare; /* Of that size, for the functions below. */
} AcuityStackGrid;

static inline gsize
acuity_stack_grid_count (const AcuityStackGrid *grid)
{
  return (gsize)grid->width * grid->height;
}

/* In place: `rounds` means over the cells up to `reach` away. Outside the grid all is 0. */
void acuity_stack_grid_blur (const AcuityStackGrid *grid, AcuityQuad *values, int reach,
                             int rounds);

/* In place, for numbers that are 0 or 1: each 1 goes to the cells up to `reach` away. */
void acuity_stack_grid_spread (const AcuityStackGrid *grid, AcuityQuad *marks, int reach);

/* The pixel that stands out most in a cell. */
typedef struct
{
  guint16 x, y; /* Within the cell. */
  float height;
} AcuityStackSpike;

typedef struct
{
  /* The mean square of each colour, which defocus keeps about as it does light; then coverage. */
  AcuityQuad *light;
  float *peak, *sharpness;
  AcuityStackSpike *spikes;
  /* AcuityStackSpot, on the sink, the starkest first. The doubtful ones lie among sharp detail. */
  GArray *spots, *doubtful;
  /* A peak over this was clipped, in a layer that has since been made darker. */
  float ceiling;
} AcuityStackCells;

/* A cell with no more coverage is compared with no other. */
#define ACUITY_STACK_WHOLE_CELL 0.9F

/* Fills `cells`, which has its memory. */
gboolean acuity_stack_cells_read (const AcuityStackPass *pass, int layer, int side,
                                  const AcuityStackCells *cells, const AcuityJob *job,
                                  GError **error);

static inline float
acuity_quad_grey (AcuityQuad light)
{
  return (light[0] + light[1] + light[2]) * (1.0F / 3);
}

static inline gboolean
acuity_cell_is_whole (AcuityQuad light)
{
  return light[3] > ACUITY_STACK_WHOLE_CELL;
}
