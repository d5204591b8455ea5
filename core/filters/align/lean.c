#include "core/filters/align/lean.h"

#include "core/memory.h"

#define SAMPLES 4000
#define BASE 8 /* In nodes: over so many a slope is measured. */
/* In pixels for each pixel. */
#define SLIGHT 0.04
#define TEAR 0.4

gboolean
acuity_lean_find (const AcuityField *field, AcuityMatrix *lean)
{
  const int base = BASE * field->spacing;
  const int width = field->held.width * field->spacing - base;
  const int height = field->held.height * field->spacing - base;
  double sums[2][3] = { { 0 } };
  AcuityPoint centre = { 0, 0 };
  int count = 0;

  for (int i = 0; i < SAMPLES && MIN (width, height) > 0; i++)
    {
      const int x = field->x + (int)(modf (i * (G_SQRT2 - 1), &(double){ 0 }) * width);
      const int y = field->y + (int)((gint64)i * height / SAMPLES);
      const AcuityOffset own = acuity_field_at (field, x, y);
      const AcuityOffset right = acuity_field_at (field, x + base, y);
      const AcuityOffset below = acuity_field_at (field, x, y + base);
      const double terms[2][3] = { { right.x - own.x, below.x - own.x, own.x },
                                   { right.y - own.y, below.y - own.y, own.y } };

      if (fmax (hypot (terms[0][0], terms[1][0]), hypot (terms[0][1], terms[1][1])) > TEAR * base)
        continue;
      for (int k = 0; k < 6; k++)
        sums[k / 3][k % 3] += terms[k / 3][k % 3];
      centre = (AcuityPoint){ centre.x + x + 0.5, centre.y + y + 0.5 };
      count++;
    }
  if (hypot (hypot (sums[0][0], sums[0][1]), hypot (sums[1][0], sums[1][1]))
      <= SLIGHT * base * count)
    return FALSE;
  *lean = acuity_matrix_shift (0, 0);
  for (int axis = 0; axis < 2; axis++)
    {
      const double across = sums[axis][0] / base / count;
      const double down = sums[axis][1] / base / count;

      lean->m[axis][0] += across;
      lean->m[axis][1] += down;
      lean->m[axis][2] = (sums[axis][2] - across * centre.x - down * centre.y) / count;
    }
  return TRUE;
}

gboolean
acuity_lean_append (const AcuityMatrix *lean, AcuityField *field, GError **error)
{
  AcuityField old = *field;
  const int width = old.held.width;
  acuity_autorelease AcuityOffset *offsets
      = acuity_host_allocate (sizeof *offsets * width * old.held.height, error);

  if (!offsets)
    return FALSE;
  for (int y = 0, i = 0; y < old.held.height; y++)
    for (int x = 0; x < width; x++, i++)
      {
        const AcuityPoint at = { old.x + (x + 0.5) * old.spacing, old.y + (y + 0.5) * old.spacing };
        const AcuityPoint to
            = acuity_matrix_apply (lean, (AcuityPoint){ at.x + old.unit * old.nudges[i].x,
                                                        at.y + old.unit * old.nudges[i].y });

        offsets[i] = (AcuityOffset){ (float)((to.x - at.x) / old.spacing),
                                     (float)((to.y - at.y) / old.spacing) };
      }
  *field = acuity_field_new (offsets, width, old.held.height, old.spacing, error);
  field->x = old.x;
  field->y = old.y;
  acuity_field_clear (&old);
  return field->nudges != NULL;
}
