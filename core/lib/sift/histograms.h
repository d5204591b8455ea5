/* Orientations and descriptors: histograms of the gradients around a point. Both devices compile
 * this. Angles are in turns, from +x towards +y, which is down. */
#pragma once

#include "core/lib/sift/formulas.h"

/* Saved with the settings: only append. */
typedef enum
{
  ACUITY_DESCRIPTOR_ROOTSIFT,
  ACUITY_DESCRIPTOR_SIFT,
  ACUITY_DESCRIPTOR_GLOH,
} AcuityDescriptor;

#define ACUITY_TURN 6.28318530717958647692F
#define ACUITY_SIFT_DIRECTIONS 36
#define ACUITY_SIFT_VALUES 128
#define ACUITY_GLOH_VALUES 272

/* A cell of the SIFT grid is this many sigmas wide. */
#define ACUITY_SIFT_CELL 3.0F
/* No gradient further from a point counts: the corner of 2.5 cells, in sigmas. */
#define ACUITY_SIFT_REACH 10.61F

ACUITY_FORMULA int
acuity_descriptor_size (AcuityDescriptor kind)
{
  return kind == ACUITY_DESCRIPTOR_GLOH ? ACUITY_GLOH_VALUES : ACUITY_SIFT_VALUES;
}

/* For values that are not negative. Unlike lround(), this is vectorised on any processor. */
ACUITY_FORMULA int
acuity_sift_round (float value)
{
  return ((int)(2.0F * value) + 1) >> 1;
}

/* atan2() in turns, from 0 to 1, without branches. Abramowitz and Stegun, 4.4.47. */
ACUITY_FORMULA float
acuity_sift_direction (float x, float y)
{
  float across = fabsf (x);
  float down = fabsf (y);
  float t = (across < down ? across : down) / ((across < down ? down : across) + 1e-30F);
  float s = t * t;
  float turns
      = (0.9998660F + s * (-0.3302995F + s * (0.1801410F + s * (-0.0851330F + s * 0.0208351F))))
        * (t * (1.0F / ACUITY_TURN));

  turns = across < down ? 0.25F - turns : turns;
  turns = x < 0.0F ? 0.5F - turns : turns;
  return y < 0.0F ? 1.0F - turns : turns;
}

/* exp(-t) for t from 0 to 12, to 0.0002, in a form that compilers vectorise. */
ACUITY_FORMULA float
acuity_sift_decay (float t)
{
  float root = 1.0F - t * (1.0F / 16 - t * (1.0F / 512 - t * (1.0F / 24576)));

  root *= root;
  root *= root;
  root *= root;
  return root * root;
}

typedef struct
{
  float length, turns;
} AcuitySiftGradient;

ACUITY_FORMULA AcuitySiftGradient
acuity_sift_gradient (const float *at, ptrdiff_t pitch)
{
  float x = at[1] - at[-1];
  float y = at[pitch] - at[-pitch];
  AcuitySiftGradient gradient = { sqrtf (x * x + y * y), acuity_sift_direction (x, y) };

  return gradient;
}

/* The samples within `radius` of a spot that have a gradient, relative to the spot. */
ACUITY_FORMULA AcuityRect
acuity_sift_window (const AcuityImage *levels, const AcuitySiftSpot *spot, int radius)
{
  AcuityRect square = { -radius, -radius, 2 * radius + 1, 2 * radius + 1 };
  AcuityRect inside = { 1 - spot->x, 1 - spot->y, levels->width - 2, levels->height - 2 };

  return acuity_rect_intersect (square, inside);
}

/* ---- Orientation ---- */

ACUITY_FORMULA int
acuity_sift_orientation_radius (const AcuitySiftSpot *spot)
{
  return acuity_sift_round (4.5F * spot->sigma);
}

/* Times a squared distance, this is the exponent of a Gaussian of 1.5 sigma. */
ACUITY_FORMULA float
acuity_sift_orientation_falloff (const AcuitySiftSpot *spot)
{
  return 1.0F / (4.5F * spot->sigma * spot->sigma);
}

ACUITY_FORMULA int
acuity_sift_direction_bin (float turns)
{
  int bin = acuity_sift_round (turns * ACUITY_SIFT_DIRECTIONS);

  return bin < ACUITY_SIFT_DIRECTIONS ? bin : 0;
}

ACUITY_FORMULA float
acuity_sift_bin_beside (const float *bins, int bin, int step)
{
  return bins[(bin + step + ACUITY_SIFT_DIRECTIONS) % ACUITY_SIFT_DIRECTIONS];
}

/* Two passes of [1/4 1/2 1/4]. */
ACUITY_FORMULA float
acuity_sift_smooth (const float *bins, int bin)
{
  return (acuity_sift_bin_beside (bins, bin, -2) + acuity_sift_bin_beside (bins, bin, 2)) / 16
         + (acuity_sift_bin_beside (bins, bin, -1) + acuity_sift_bin_beside (bins, bin, 1)) / 4
         + bins[bin] * (6.0F / 16);
}

/* Returns whether a bin of the smoothed histogram is a peak of 80% of the highest or more, and the
 * top of the parabola through it. */
ACUITY_FORMULA int
acuity_sift_peak (const float *bins, int bin, float *turns)
{
  float before = acuity_sift_bin_beside (bins, bin, -1);
  float after = acuity_sift_bin_beside (bins, bin, 1);
  float top;

  if (!(bins[bin] > before && bins[bin] >= after))
    return 0;
  for (int i = 0; i < ACUITY_SIFT_DIRECTIONS; i++)
    if (bins[bin] < 0.8F * bins[i])
      return 0;
  top = bin + 0.5F * (after - before) / ((bins[bin] - before) + (bins[bin] - after));
  top = (top < 0.0F ? top + ACUITY_SIFT_DIRECTIONS : top) / ACUITY_SIFT_DIRECTIONS;
  *turns = top < 1.0F ? top : 0.0F;
  return 1;
}

/* ---- Descriptors ---- */

/* A point's own axes, with the SIFT cell as their unit. */
typedef struct
{
  float cosine, sine;
  float dx, dy, turns;
  int radius; /* In pixels, of the square that holds all that counts. */
} AcuitySiftFrame;

ACUITY_FORMULA AcuitySiftFrame
acuity_sift_frame (const AcuitySiftSpot *spot, int is_gloh)
{
  float cell = ACUITY_SIFT_CELL * spot->sigma;
  float cosine = cosf (spot->turns * ACUITY_TURN);
  float sine = sinf (spot->turns * ACUITY_TURN);
  float cells = is_gloh ? 3.0F : 2.5F * (fabsf (cosine) + fabsf (sine));
  AcuitySiftFrame frame
      = { cosine / cell, sine / cell, spot->dx,
          spot->dy,      spot->turns, (int)(cells * cell + ACUITY_SIFT_MAX_OFFSET) };

  return frame;
}

/* A gradient's place among the bins, which it is shared between linearly. For SIFT, rows and
 * columns are those of the 4 x 4 grid, counted from the empty ones before it. For GLOH they are
 * rings and sectors. None is negative. */
typedef struct
{
  float row, column, direction;
  float weight;
} AcuitySiftVote;

#define ACUITY_SIFT_ROWS(is_gloh) ((is_gloh) ? 3 : 5)
#define ACUITY_SIFT_COLUMNS(is_gloh) ((is_gloh) ? 8 : 5)
#define ACUITY_SIFT_BINS(is_gloh) ((is_gloh) ? 16 : 8)

/* Returns whether the pixel (x, y) from the spot counts. `weight` is that of its distance. */
ACUITY_FORMULA int
acuity_sift_place (const AcuitySiftFrame *frame, float x, float y, int is_gloh,
                   AcuitySiftVote *vote)
{
  float u = (x - frame->dx) * frame->cosine + (y - frame->dy) * frame->sine;
  float v = (y - frame->dy) * frame->cosine - (x - frame->dx) * frame->sine;
  float squared = u * u + v * v;

  vote->weight = acuity_sift_decay (squared * (1.0F / 8));
  if (is_gloh)
    {
      /* Mikolajczyk and Schmid's radii of 6, 11 and 15, in half sigmas, fall between the rings. */
      float ring = (sqrtf (squared) * (2 * ACUITY_SIFT_CELL) - 3.75F) * (1.0F / 4.625F);

      vote->row = ring > 0.0F ? ring : 0.0F;
      vote->column = acuity_sift_direction (u, v) * 8;
      return ring < 3.0F;
    }
  vote->row = v + 2.5F;
  vote->column = u + 2.5F;
  return (vote->row > 0.0F) & (vote->row < 5.0F) & (vote->column > 0.0F) & (vote->column < 5.0F);
}

/* Directions count against the angle, as in Lowe's own files, OpenCV and COLMAP. */
ACUITY_FORMULA void
acuity_sift_add_gradient (const AcuitySiftFrame *frame, AcuitySiftGradient gradient, int is_gloh,
                          AcuitySiftVote *vote)
{
  vote->direction = (frame->turns - gradient.turns + 1.0F) * ACUITY_SIFT_BINS (is_gloh);
  vote->weight *= gradient.length;
}

/* Where a cell's directions start in the descriptor, or -1 for one outside it. */
ACUITY_FORMULA int
acuity_sift_cell_start (int row, int column, int is_gloh)
{
  if (is_gloh)
    return row > 2 ? -1 : (row == 0 ? 0 : 1 + (row - 1) * 8 + column % 8) * 16;
  return row < 1 || row > 4 || column < 1 || column > 4 ? -1 : ((row - 1) * 4 + column - 1) * 8;
}

/* Lowe's limit on a value, against changes of lighting, from the sum of all their squares. */
ACUITY_FORMULA float
acuity_sift_clip (float value, float sum_of_squares)
{
  float limit = 0.2F * sqrtf (sum_of_squares);

  return value < limit ? value : limit;
}

/* A clipped value's part of the sum that normalises it. RootSIFT is the root of the L1-normalised
 * vector (Arandjelovic and Zisserman, 2012). */
ACUITY_FORMULA float
acuity_sift_energy (float clipped, AcuityDescriptor kind)
{
  return kind == ACUITY_DESCRIPTOR_ROOTSIFT ? clipped : clipped * clipped;
}

ACUITY_FORMULA uint8_t
acuity_sift_quantize (float energy, float total_energy)
{
  return (uint8_t)acuity_min (acuity_sift_round (512.0F * sqrtf (energy / (total_energy + 1e-30F))),
                              255);
}
