/* The per-pixel arithmetic of convolution, for the CPU and the GPU. docs/convolve.md defines S, U,
 * T and E. */
#pragma once

#include "core/formula.h"

/* Saved in XCF files: only append. */
typedef enum
{
  ACUITY_BORDER_REPLICATE,
  ACUITY_BORDER_ZERO,
  ACUITY_BORDER_CLEAN,
  ACUITY_BORDER_MEAN,
  ACUITY_BORDER_MIRROR,
  ACUITY_BORDER_WRAP,
} AcuityBorder;

/* Saved in XCF files: only append. */
typedef enum
{
  ACUITY_RESPONSE_LINEAR,
  ACUITY_RESPONSE_ABSOLUTE,
  ACUITY_RESPONSE_HMAX,
} AcuityResponse;

typedef enum
{
  ACUITY_ALPHA_NONE,
  ACUITY_ALPHA_FILTER,
  ACUITY_ALPHA_KEEP,
} AcuityAlphaRule;

/* ---- Sums over the kernel's window ---- */

typedef enum
{
  ACUITY_TERM_VALUE,
  ACUITY_TERM_SQUARE,
  ACUITY_TERM_POISON, /* NaN for a pixel that is not finite, else 0. */
} AcuityTerm;

/* One direction of a window sum, after van Herk (1992). The line is cut into segments of the
 * window's length, so a window is the end of one segment and the start of the next. Nothing is
 * subtracted: black stays exactly 0 beside a sun, and a NaN goes no further than its windows. */
typedef struct
{
  int length;
  int phase; /* How far into a segment the line starts, which makes sums the same in every tile. */
  int vertical;
  int add; /* To the destination, instead of replacing it. */
  AcuityTerm term;
} AcuityWindow;

ACUITY_FORMULA double
acuity_term (float value, AcuityTerm term)
{
  if (term == ACUITY_TERM_POISON)
    return value * 0.0F;
  return term == ACUITY_TERM_SQUARE ? (double)value * value : value;
}

/* ---- Which blocks single precision will do for ---- */

enum
{
  ACUITY_BLOCK_WIDE = 1,     /* An FFT's rounding, which spreads over the block, would show. */
  ACUITY_BLOCK_POISONED = 2, /* Holds NaN or Inf. */
};

/* The noise of a float FFT is about 2e-7 of the block's largest value. It shows in shadows beside
 * highlights, and where colour is divided by a small alpha. */
ACUITY_FORMULA int
acuity_survey_pixel (float value, int is_alpha)
{
  int wide = (fabsf (value) > 8.0F) | (is_alpha & (value < 0.125F));

  return acuity_is_finite (value) ? wide * ACUITY_BLOCK_WIDE : ACUITY_BLOCK_POISONED;
}

ACUITY_FORMULA float
acuity_finite_or_zero (float value)
{
  return acuity_is_finite (value) ? value : 0.0F;
}

/* ---- From sums to pixels ---- */

typedef struct
{
  AcuityBorder border;
  AcuityResponse response;
  AcuityAlphaRule alpha_rule;
  int kernel_width, kernel_height;
  int left, top; /* The tap that lies on the pixel itself. */
  int layer_width, layer_height;
  double total;      /* T */
  double negligible; /* A sum of taps under this counts as zero. */
  float faintest_alpha;
  float gain, offset;
} AcuityRecipe;

/* The taps that fall inside the layer when the kernel is on the pixel (x, y). */
ACUITY_FORMULA AcuityRect
acuity_taps_inside (const AcuityRecipe *recipe, int x, int y)
{
  AcuityRect kernel = { 0, 0, recipe->kernel_width, recipe->kernel_height };
  AcuityRect layer
      = { recipe->left - x, recipe->top - y, recipe->layer_width, recipe->layer_height };

  return acuity_rect_intersect (kernel, layer);
}

/* U, from the kernel's summed-area table, which starts with a row and a column of zeros. */
ACUITY_FORMULA double
acuity_sum_of_taps (const AcuityRecipe *recipe, const double *table, AcuityRect taps)
{
  size_t pitch = (size_t)recipe->kernel_width + 1;
  const double *above = table + taps.y * pitch + taps.x;
  const double *below = above + taps.height * pitch;

  return below[taps.width] - below[0] - (above[taps.width] - above[0]);
}

/* What the `mend_edges` stage works on: a tile whose input was padded with zeros. */
typedef struct
{
  AcuityRecipe recipe;
  int x, y; /* Of the tile. */
  AcuityImage sums, input;
  AcuityImage plain_sums; /* Of the pixels in each window; not needed for the `zero` border. */
} AcuityEdges;

/* Makes up for the taps that fall outside the layer, at a pixel of the tile. */
ACUITY_FORMULA void
acuity_mend_pixel (const AcuityEdges *edges, const double *table, int x, int y)
{
  const AcuityRecipe *recipe = &edges->recipe;
  AcuityRect taps = acuity_taps_inside (recipe, edges->x + x, edges->y + y);
  double count = (double)taps.width * taps.height;
  int last = edges->sums.planes - 1;
  double inside;
  int rescale;

  if (taps.width == recipe->kernel_width && taps.height == recipe->kernel_height)
    return;
  inside = acuity_sum_of_taps (recipe, table, taps);

  /* Where alpha is kept, the outside must count as black and not as transparent. */
  if (recipe->border == ACUITY_BORDER_ZERO)
    {
      float alpha = acuity_row (&edges->input, last, y + recipe->top)[x + recipe->left];

      acuity_row (&edges->sums, last, y)[x] += (float)(recipe->total - inside) * alpha;
      return;
    }

  rescale = recipe->border == ACUITY_BORDER_CLEAN && fabs (recipe->total) > recipe->negligible
            && fabs (inside) > recipe->negligible;
  for (int plane = 0; plane <= last; plane++)
    {
      float *sum = acuity_row (&edges->sums, plane, y) + x;
      double mean = acuity_row (&edges->plain_sums, plane, y)[x] / count;

      *sum = (float)(rescale ? *sum * recipe->total / inside
                             : *sum + (recipe->total - inside) * mean);
    }
}

/* What the `finish` stage works on. It turns `sums` into straight colour and alpha in place. */
typedef struct
{
  AcuityRecipe recipe;
  AcuityImage sums, input;
  AcuityImage energy; /* E; for Hmax only. */
} AcuityFinish;

/* The sum of alpha over T, for a kernel that averages. Rounding must neither make an opaque layer
 * translucent nor leave a haze where it is clear. */
ACUITY_FORMULA float
acuity_filtered_alpha (float coverage, float faintest)
{
  float alpha = coverage > 1.0F - 4e-6F ? 1.0F : coverage;

  return coverage < faintest ? 0.0F : alpha;
}

/* What turns a premultiplied value into straight colour. */
ACUITY_FORMULA float
acuity_reciprocal_alpha (float alpha, float faintest)
{
  float reciprocal = 1.0F / alpha;

  return alpha < faintest ? 0.0F : reciprocal;
}

/* S for a pixel whose alpha is kept. Each neighbour counts by its alpha, and by how it differs from
 * the centre; so a flat colour stays flat up to the edge of transparency, and an even alpha gives
 * the result of an opaque layer. A render's glow has light without alpha, which a layer holds as
 * 1/65536. That is no colour to keep flat, and its light is summed as it is. */
ACUITY_FORMULA float
acuity_sum_keeping_alpha (float sum, float alpha_sum, float center, float reciprocal, float total)
{
  float evened = sum + center * (total - alpha_sum * reciprocal);

  return (reciprocal == 65536.0F ? sum : evened) * reciprocal;
}

ACUITY_FORMULA float
acuity_hmax (float sum, float energy)
{
  float ratio = sum / sqrtf (energy);

  return energy == 0.0F ? 0.0F : ratio;
}

/* Inf becomes NaN, the one mark that every method leaves within reach of a bad pixel. */
ACUITY_FORMULA float
acuity_respond (float value, int absolute, float gain, float offset)
{
  float magnitude = fabsf (value);

  return (absolute ? magnitude : value) * gain + (offset + value * 0.0F);
}

/* `rule` and `hmax` repeat the recipe, so that a caller can make them constants. */
ACUITY_FORMULA void
acuity_finish_pixel (const AcuityFinish *finish, int colors, AcuityAlphaRule rule, int hmax, int x,
                     int y)
{
  const AcuityRecipe *recipe = &finish->recipe;
  float total = (float)recipe->total;
  float alpha_sum = 0.0F;
  float reciprocal = 1.0F;

  if (rule != ACUITY_ALPHA_NONE)
    {
      float *alpha = acuity_row (&finish->sums, colors, y) + x;

      alpha_sum = *alpha;
      if (rule == ACUITY_ALPHA_FILTER)
        {
          float coverage = alpha_sum * (1.0F / total);

          *alpha = acuity_filtered_alpha (coverage, recipe->faintest_alpha);
          reciprocal = acuity_reciprocal_alpha (coverage, recipe->faintest_alpha);
        }
      else
        {
          *alpha = acuity_row (&finish->input, colors, y + recipe->top)[x + recipe->left];
          reciprocal = acuity_reciprocal_alpha (*alpha, recipe->faintest_alpha);
        }
    }

  ACUITY_UNROLL
  for (int c = 0; c < colors; c++)
    {
      float *sum = acuity_row (&finish->sums, c, y) + x;
      float value;

      if (hmax)
        value = acuity_hmax (*sum, acuity_row (&finish->energy, c, y)[x]);
      else if (rule == ACUITY_ALPHA_KEEP)
        value = acuity_sum_keeping_alpha (
            *sum, alpha_sum, acuity_row (&finish->input, c, y + recipe->top)[x + recipe->left],
            reciprocal, total);
      else
        value = *sum * reciprocal;
      *sum = acuity_respond (value, recipe->response != ACUITY_RESPONSE_LINEAR, recipe->gain,
                             recipe->offset);
    }
}
