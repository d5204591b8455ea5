#include "core/filters/convolve/picture.h"

#include "core/formula.h"

/* The weight of the largest size among several, so that a thin line still shows when scaled down.
 */
static double
strongest (const AcuityKernel *kernel, AcuityRect taps)
{
  double best = 0.0;

  for (int y = taps.y; y < taps.y + taps.height; y++)
    for (int x = taps.x; x < taps.x + taps.width; x++)
      if (fabs (*acuity_kernel_at (kernel, x, y)) > fabs (best))
        best = *acuity_kernel_at (kernel, x, y);
  return best;
}

guint8 *
acuity_kernel_picture (const AcuityKernel *kernel, int size)
{
  static const double positive[] = { 255, 255, 255 };
  static const double negative[] = { 40, 130, 255 };
  int longest = MAX (kernel->width, kernel->height);
  int width = MAX (size * kernel->width / longest, size / 16);
  int height = MAX (size * kernel->height / longest, size / 16);
  double peak = MAX (fabs (strongest (kernel, (AcuityRect){ 0, 0, kernel->width, kernel->height })),
                     G_MINDOUBLE);
  guint8 *pixels = g_new0 (guint8, (gsize)size * size * 4);

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      {
        AcuityRect taps = { x * kernel->width / width, y * kernel->height / height };
        guint8 *pixel
            = pixels + (gsize)4 * ((y + (size - height) / 2) * size + x + (size - width) / 2);
        double weight;

        taps.width = MAX ((x + 1) * kernel->width / width - taps.x, 1);
        taps.height = MAX ((y + 1) * kernel->height / height - taps.y, 1);
        weight = strongest (kernel, taps) / peak;
        /* The root lets faint tails show. */
        for (int c = 0; c < 3; c++)
          pixel[c] = (guint8)(sqrt (fabs (weight)) * (weight < 0 ? negative : positive)[c]);
        pixel[3] = 255;
      }
  return pixels;
}
