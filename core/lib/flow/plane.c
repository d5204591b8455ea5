#include "core/lib/flow/plane.h"

#include "core/four.h"
#include "core/memory.h"
#include "core/parallel.h"

#define MARGIN ACUITY_PLANE_MARGIN

static void
hide (float *pixels, ptrdiff_t count)
{
  for (ptrdiff_t i = 0; i < count; i++)
    pixels[i] = NAN;
}

AcuityPlane
acuity_plane_new (int width, int height, GError **error)
{
  AcuityPlane plane = { NULL, width, height };
  const ptrdiff_t pitch = acuity_plane_pitch (&plane);

  plane.memory = acuity_host_allocate (sizeof (float) * pitch * (height + 2 * MARGIN), error);
  if (!plane.memory)
    return plane;
  hide (plane.memory, MARGIN * pitch + MARGIN);
  for (int y = 0; y < height; y++)
    hide (acuity_plane_row (&plane, y) + width, pitch - width);
  hide (acuity_plane_row (&plane, height), MARGIN * pitch - MARGIN);
  return plane;
}

void
acuity_plane_clear (AcuityPlane *plane)
{
  g_clear_pointer (&plane->memory, acuity_host_release);
}

/* The mean of what is visible, if that is a good part of it. */
static void
halve_rows (int start, int end, gpointer data)
{
  const AcuityPlane *from = &((const AcuityPlane *)data)[0];
  const AcuityPlane *to = &((const AcuityPlane *)data)[1];
  const AcuityFour taps = { 1, 3, 3, 1 };

  for (int y = start; y < end; y++)
    for (int x = 0; x < to->width; x++)
      {
        AcuityFour sum = { 0 };
        AcuityFour weight = { 0 };
        float total;

        for (int j = 0; j < 4; j++)
          {
            AcuityFour four = acuity_four_at (acuity_plane_row (from, 2 * y - 1 + j) + (2 * x - 1));

            sum += acuity_four_where (four, four * taps * taps[j]);
            weight += acuity_four_where (four, taps * taps[j]);
          }
        total = acuity_four_total (weight);
        acuity_plane_row (to, y)[x] = total > 40 ? acuity_four_total (sum) / total : NAN;
      }
}

AcuityPlane
acuity_plane_halve (const AcuityPlane *plane, int threads, GError **error)
{
  AcuityPlane half = acuity_plane_new ((plane->width + 1) / 2, (plane->height + 1) / 2, error);

  if (half.memory)
    acuity_parallel (MIN (threads, half.height / 32), half.height, halve_rows,
                     (AcuityPlane[]){ *plane, half });
  return half;
}

void
acuity_plane_cut (const AcuityPlane *plane, int x, int y, AcuityOffset by, int side,
                  float rows[][ACUITY_PLANE_MARGIN])
{
  const float left = floorf (by.x);
  const float top = floorf (by.y);
  const float across = by.x - left;
  const float down = by.y - top;
  AcuityFour above[MARGIN / 4] = { { 0 } };

  if (!(x + left >= -MARGIN && x + left < plane->width && y + top >= -MARGIN
        && y + top < plane->height))
    {
      for (int j = 0; j < side; j++)
        hide (rows[j], MARGIN);
      return;
    }
  for (int j = 0; j <= side; j++)
    {
      const float *from = acuity_plane_row (plane, y + (int)top + j) + (x + (int)left);

      for (ptrdiff_t i = 0; i < MARGIN / 4; i++)
        {
          AcuityFour first = acuity_four_at (from + 4 * i);
          AcuityFour below = first + (acuity_four_at (from + 4 * i + 1) - first) * across;

          if (j > 0)
            *(AcuityFourAnywhere *)&rows[j - 1][4 * i] = above[i] + (below - above[i]) * down;
          above[i] = below;
        }
    }
}
