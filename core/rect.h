/* Rectangles, beyond what the kernels need. */
#pragma once

#include "core/formula.h"

#include <glib.h>

typedef struct
{
  int left, top, right, bottom;
} AcuityMargins;

static inline AcuityMargins
acuity_margins_all (int margin)
{
  return (AcuityMargins){ margin, margin, margin, margin };
}

static inline AcuityRect
acuity_rect_grow (AcuityRect rect, AcuityMargins margins)
{
  return (AcuityRect){ rect.x - margins.left, rect.y - margins.top,
                       rect.width + margins.left + margins.right,
                       rect.height + margins.top + margins.bottom };
}

/* On every side. */
static inline AcuityRect
acuity_rect_widen (AcuityRect rect, int margin)
{
  return acuity_rect_grow (rect, acuity_margins_all (margin));
}

static inline AcuityRect
acuity_rect_unite (AcuityRect a, AcuityRect b)
{
  int x = MIN (a.x, b.x);
  int y = MIN (a.y, b.y);

  return (AcuityRect){ x, y, MAX (a.x + a.width, b.x + b.width) - x,
                       MAX (a.y + a.height, b.y + b.height) - y };
}

static inline gboolean
acuity_rects_meet (AcuityRect a, AcuityRect b)
{
  AcuityRect both = acuity_rect_intersect (a, b);

  return both.width > 0 && both.height > 0;
}

/* The length of the fewest equal parts that are no longer than `most`. */
static inline int
acuity_even_part (int length, int most)
{
  return acuity_divide_up (length, acuity_divide_up (length, most));
}
