/* A small kernel on RGBA floats, in one pass and without planes. Such a kernel mostly waits for
 * memory, so reading, summing and writing take turns strip by strip, and overlap. */
#include "core/filters/convolve/cpu-strip.h"

/* Before a loop over one vector's floats, which would be unrolled before it could be vectorised. */
#define KEEP_LOOP _Pragma ("GCC unroll 1")

/* A shuffle that does the same to each pixel of two vectors: 0 to 3 name the channels of the first,
 * and OTHER + 0 to 3 those of the second. */
#define OTHER ACUITY_LANES
#define LANES_4(at, r, g, b, a) (at) + (r), (at) + (g), (at) + (b), (at) + (a)
#define LANES_8(at, ...) LANES_4 (at, __VA_ARGS__), LANES_4 ((at) + 4, __VA_ARGS__)
#define LANES_16(at, ...) LANES_8 (at, __VA_ARGS__), LANES_8 ((at) + 8, __VA_ARGS__)
#define SHUFFLE(first, second, ...)                                                                \
  __builtin_shufflevector (first, second, G_PASTE (LANES_, ACUITY_LANES) (0, __VA_ARGS__))

G_STATIC_ASSERT (VECTORS == 4); /* So that the alphas of a strip's row fill one vector. */

typedef gint32 Mask __attribute__ ((vector_size (sizeof (AcuityVector))));

typedef union
{
  AcuityVector vectors[VECTORS];
  float floats[STRIP_FLOATS];
} StripRow;

typedef union
{
  AcuityVector vector;
  float floats[ACUITY_LANES];
} PerPixel;

ACUITY_ALWAYS_INLINE PerPixel
gather_alpha (const float *pixels)
{
  const AcuityVector *vectors = (const AcuityVector *)pixels;
  AcuityVector low = SHUFFLE (vectors[0], vectors[1], 3, 3, OTHER + 3, OTHER + 3);
  AcuityVector high = SHUFFLE (vectors[2], vectors[3], 3, 3, OTHER + 3, OTHER + 3);

  return (PerPixel){ SHUFFLE (low, high, 0, 2, OTHER, OTHER + 2) };
}

/* Gives each float the value of its pixel. */
ACUITY_ALWAYS_INLINE StripRow
spread (PerPixel values)
{
  AcuityVector all = values.vector;

  return (StripRow){ { SHUFFLE (all, all, 0, 0, 0, 0), SHUFFLE (all, all, 1, 1, 1, 1),
                       SHUFFLE (all, all, 2, 2, 2, 2), SHUFFLE (all, all, 3, 3, 3, 3) } };
}

/* As acuity_premultiply(). */
ACUITY_ALWAYS_INLINE void
premultiply_strip (const float *from, float *to)
{
  ACUITY_UNROLL
  for (gsize v = 0; v < VECTORS; v++)
    {
      AcuityVector pixels = ((const AcuityVector *)from)[v];
      AcuityVector alpha = SHUFFLE (pixels, pixels, 3, 3, 3, 3);
      AcuityVector color = (AcuityVector)((Mask)pixels & (alpha != 0.0F)) * alpha;

      ((AcuityVector *)to)[v] = SHUFFLE (color, pixels, 0, 1, 2, OTHER + 3);
    }
}

/* Into the second cache, since the first is busy with the rows under the kernel. */
ACUITY_ALWAYS_INLINE void
prefetch_strip_below (const float *pixels, gsize stride)
{
  for (gsize line = 0; line < sizeof (StripRow); line += 64)
    __builtin_prefetch ((const char *)pixels + ROWS * stride + line, 0, 2);
}

/* One strip of the input's row `y`, as far as the input has it. */
ACUITY_ALWAYS_INLINE void
take_in (AcuityPixels from, const AcuityImage *input, int x, int y)
{
  int count = input->width - x;
  const float *pixels;

  if (y >= input->height || count <= 0)
    return;
  pixels = (const float *)(from.data + y * from.stride) + x;
  prefetch_strip_below (pixels, from.stride);
  if (count >= STRIP_FLOATS)
    premultiply_strip (pixels, acuity_row (input, 0, y) + x);
  else
    {
      float last[STRIP_FLOATS] = { 0 };

      memcpy (last, pixels, count * sizeof (float));
      premultiply_strip (last, acuity_row (input, 0, y) + x);
    }
}

/* The steps of acuity_finish_pixel(). Those for colour run on alpha's floats too, to no effect. */
ACUITY_ALWAYS_INLINE void
finish_strip (const AcuityRecipe *recipe, AcuityAlphaRule rule, const float *sums,
              const float *centers, float *to)
{
  float total = (float)recipe->total;
  PerPixel alpha_sum = gather_alpha (sums);
  PerPixel coverage = { alpha_sum.vector * (1.0F / total) };
  PerPixel alpha;
  PerPixel reciprocal;
  StripRow alpha_sums = spread (alpha_sum);
  StripRow alphas;
  StripRow reciprocals;
  StripRow colors;

  if (rule == ACUITY_ALPHA_KEEP)
    coverage = gather_alpha (centers);
  KEEP_LOOP
  for (int i = 0; i < ACUITY_LANES; i++)
    reciprocal.floats[i] = acuity_reciprocal_alpha (coverage.floats[i], recipe->faintest_alpha);
  alpha = coverage;
  if (rule == ACUITY_ALPHA_FILTER)
    {
      KEEP_LOOP
      for (int i = 0; i < ACUITY_LANES; i++)
        alpha.floats[i] = acuity_filtered_alpha (coverage.floats[i], recipe->faintest_alpha);
    }
  alphas = spread (alpha);
  reciprocals = spread (reciprocal);

  for (int i = 0; i < STRIP_FLOATS; i++)
    {
      float value = sums[i] * reciprocals.floats[i];

      if (rule == ACUITY_ALPHA_KEEP)
        value = acuity_sum_keeping_alpha (sums[i], alpha_sums.floats[i], centers[i],
                                          reciprocals.floats[i], total);
      colors.floats[i] = acuity_respond (value, recipe->response != ACUITY_RESPONSE_LINEAR,
                                         recipe->gain, recipe->offset);
    }
  ACUITY_UNROLL
  for (gsize v = 0; v < VECTORS; v++)
    ((AcuityVector *)to)[v] = SHUFFLE (colors.vectors[v], alphas.vectors[v], 0, 1, 2, OTHER + 3);
}

ACUITY_ALWAYS_INLINE void
filter_by_rule (const AcuityRgbaPass pass, const AcuityImage input, AcuityAlphaRule rule)
{
  const int width = 4 * pass.width;
  const int left = 4 * pass.recipe.left;
  const int reach = pass.taps.height - 1 + ROWS;

  for (int y = 0; y < reach; y++)
    for (int x = 0; x < input.width; x += STRIP_FLOATS)
      take_in (pass.from, &input, x, y);

  /* Each strip takes in the rows that the one below it will need. */
  for (int y = 0; y < pass.height; y += ROWS)
    for (int x = 0; x < input.width; x += STRIP_FLOATS)
      {
        float sums[ROWS][STRIP_FLOATS];

        for (int row = 0; row < ROWS; row++)
          take_in (pass.from, &input, x, y + reach + row);
        if (x >= width)
          continue;
        acuity_sum_rgba_strip (acuity_row (&input, 0, y) + x, input.pitch, &pass.taps, sums);
        for (int row = 0; row < MIN (ROWS, pass.height - y); row++)
          {
            float *to = (float *)(pass.to.data + (y + row) * pass.to.stride) + x;
            const float *centers = acuity_row (&input, 0, y + row + pass.recipe.top) + x + left;
            float last[STRIP_FLOATS];

            prefetch_strip_below (to, pass.to.stride);
            finish_strip (&pass.recipe, rule, sums[row], centers,
                          width - x >= STRIP_FLOATS ? to : last);
            if (width - x < STRIP_FLOATS)
              memcpy (to, last, (width - x) * sizeof (float));
          }
      }
}

static void
filter_rgba (AcuityLane *lane, const AcuityRgbaPass *pass)
{
  int height = pass->height + pass->taps.height - 1;
  /* The last strips reach past the last row, for sums that are not used. */
  AcuityImage input
      = acuity_lane_image (lane, 4 * (pass->width + pass->taps.width - 1), height + ROWS - 1, 1);

  input.height = height;
  if (!acuity_lane_poll (lane))
    return;
  if (pass->recipe.alpha_rule == ACUITY_ALPHA_KEEP)
    filter_by_rule (*pass, input, ACUITY_ALPHA_KEEP);
  else
    filter_by_rule (*pass, input, ACUITY_ALPHA_FILTER);
}

void
acuity_add_rgba_stage (AcuityConvolveStages *stages)
{
  stages->filter_rgba = filter_rgba;
}
