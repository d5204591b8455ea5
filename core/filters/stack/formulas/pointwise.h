/* The statistics of one pixel's samples, each weighted by its alpha. */
#pragma once

#include "core/filters/stack/formulas/source.h"

/* A normal distribution's standard deviation, in median absolute deviations. */
#define STACK_SIGMA_PER_MAD 1.4826F

ACUITY_FORMULA void
acuity_stack_sample (const AcuityStackSampleArgs *args, int x, int y)
{
  const StackPixel pixel = stack_take (&args->source, x, y);

  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    if (c < args->source.colors)
      real_put (&args->to, c, x, y,
                real_pick (pixel.alpha > 0.0F, pixel.color[c], real_of (INFINITY)));
  real_put (&args->to, args->source.colors, x, y, pixel.alpha);
}

/* One channel of one pixel, through all layers. */
typedef struct
{
  const float *values, *weights;
  size_t step;
  int count;
  Real total; /* Of the weights. */
} StackColumn;

typedef struct
{
  Real low, high;
} StackRange;

/* The value, or its distance from `centre`. */
ACUITY_FORMULA Real
stack_value (const StackColumn *column, int i, const Real *centre)
{
  const Real value = real_load (column->values + i * column->step);

  return centre ? real_abs (value - *centre) : value;
}

ACUITY_FORMULA Real
stack_weight (const StackColumn *column, int i)
{
  return real_load (column->weights + i * column->step);
}

/* Of the samples with more than the weight `least`. */
ACUITY_FORMULA StackRange
stack_range (const StackColumn *column, const Real *centre, Real least)
{
  StackRange range = { real_of (INFINITY), real_of (-INFINITY) };

  for (int i = 0; i < column->count; i++)
    {
      const Real value = stack_value (column, i, centre);
      const Truth counts = stack_weight (column, i) > least;

      range.low = real_min (range.low, real_pick (counts, value, real_of (INFINITY)));
      range.high = real_max (range.high, real_pick (counts, value, real_of (-INFINITY)));
    }
  return range;
}

/* Torben Mogensen's method, with weights: each round halves the range of values and moves its ends
 * onto samples. It moves no data, and takes about as many rounds as the count has bits. Where the
 * weight splits evenly between two values, the median is their mean. */
ACUITY_FORMULA Real
stack_median (const StackColumn *column, const Real *centre)
{
  const Real under_half = column->total * 0.49999F;
  const Real over_half = column->total * 0.50001F;
  StackRange range = stack_range (column, centre, real_of (0));

  while (real_any (range.low < range.high))
    {
      const Truth open = range.low < range.high;
      const Real middle = real_max (0.5F * range.low + 0.5F * range.high, range.low);
      const Real pivot = real_pick (middle < range.high, middle, range.low);
      Real weight = real_of (0);
      Real below = range.low;
      Real above = range.high;
      Real between;

      for (int i = 0; i < column->count; i++)
        {
          const Real value = stack_value (column, i, centre);
          const Truth is_below = value <= pivot;

          weight += real_pick (is_below, stack_weight (column, i), real_of (0));
          below = real_max (below, real_pick (is_below, value, range.low));
          above = real_min (above, real_pick (is_below, range.high, value));
        }
      between = 0.5F * below + 0.5F * above;
      range.low = real_pick (open & (weight <= over_half),
                             real_pick (weight < under_half, above, between), range.low);
      range.high = real_pick (open & (weight >= under_half),
                              real_pick (weight > over_half, below, between), range.high);
    }
  return range.low;
}

/* Of the samples within `reach` of `centre`. */
ACUITY_FORMULA Real
stack_mean (const StackColumn *column, Real centre, Real reach)
{
  Real sum = real_of (0);
  Real total = real_of (0);

  for (int i = 0; i < column->count; i++)
    {
      const Real value = stack_value (column, i, NULL) - centre;
      const Real weight = stack_weight (column, i);
      const Truth counts = (weight > 0.0F) & (real_abs (value) <= reach);

      sum += real_pick (counts, value, real_of (0)) * weight;
      total += real_pick (counts, weight, real_of (0));
    }
  return centre + stack_share (sum, total);
}

/* The spread is that of the median, which the outliers cannot widen as they would a variance. */
ACUITY_FORMULA Real
stack_clipped_mean (const StackColumn *column, float clip)
{
  const Real median = stack_median (column, NULL);

  return stack_mean (column, median, stack_median (column, &median) * (STACK_SIGMA_PER_MAD * clip));
}

ACUITY_FORMULA void
acuity_stack_combine (const AcuityStackCombineArgs *args, int x, int y)
{
  const int colors = args->to.planes - 1;
  StackColumn column = { NULL, acuity_row (&args->samples, colors, y) + x,
                         args->to.planes * args->samples.plane_size, args->count, real_of (0) };
  Real alpha = real_of (0);

  for (int i = 0; i < column.count; i++)
    {
      column.total += stack_weight (&column, i);
      alpha = real_max (alpha, stack_weight (&column, i));
    }
  for (int c = 0; c < colors; c++)
    {
      Real value;

      column.values = acuity_row (&args->samples, c, y) + x;
      if (args->mode == ACUITY_STACK_MEAN)
        value = stack_mean (&column, real_of (0), real_of (INFINITY));
      else if (args->mode == ACUITY_STACK_MEDIAN)
        value = stack_median (&column, NULL);
      else if (args->mode == ACUITY_STACK_CLIPPED_MEAN)
        value = stack_clipped_mean (&column, args->clip);
      else
        {
          const StackRange range = stack_range (&column, NULL, 0.5F * alpha);

          value = args->mode == ACUITY_STACK_MINIMUM ? range.low : range.high;
        }
      real_put (&args->to, c, x, y, real_pick (alpha > 0.0F, value, real_of (0)));
    }
  real_put (&args->to, colors, x, y, alpha);
}
