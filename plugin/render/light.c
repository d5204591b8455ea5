#include "plugin/render/light.h"

#include "core/format.h"

/* With room for the rounding of a filter that averages it. */
#define MOST_CLEAR_ALPHA (1.001F * BABL_ALPHA_FLOOR_F)

static void
divide (float *pixel)
{
  gboolean is_clear = fabsf (pixel[3]) < BABL_ALPHA_FLOOR_F;

  if (is_clear && pixel[0] == 0 && pixel[1] == 0 && pixel[2] == 0)
    return;
  if (is_clear)
    pixel[3] = BABL_ALPHA_FLOOR_F;
  for (int c = 0; c < 3; c++)
    pixel[c] /= pixel[3];
}

/* babl would let the colour of an erased pixel through, and so bring erased light back. */
static void
multiply (float *pixel)
{
  for (int c = 0; c < 3; c++)
    pixel[c] = pixel[3] == 0 ? 0 : pixel[c] * pixel[3];
  if (fabsf (pixel[3]) <= MOST_CLEAR_ALPHA)
    pixel[3] = 0;
}

static inline void
for_each_pixel (AcuityRect rect, AcuityPixels pixels, void (*change) (float *pixel))
{
  for (gsize y = 0; y < (gsize)rect.height; y++)
    for (gsize x = 0; x < (gsize)rect.width; x++)
      change ((float *)(gpointer)(pixels.data + y * pixels.stride) + 4 * x);
}

static void
read_light (AcuityRect rect, AcuityPixels pixels, gpointer data)
{
  const AcuitySurface *straight = data;

  straight->read (rect, pixels, straight->data);
  for_each_pixel (rect, pixels, multiply);
}

static void
write_light (AcuityRect rect, AcuityPixels pixels, gpointer data)
{
  const AcuitySurface *straight = data;

  for_each_pixel (rect, pixels, divide);
  straight->write (rect, pixels, straight->data);
}

void
acuity_light_open (AcuityLight *light, GimpLayer *layer, const Babl *like)
{
  static const char *const names[2][2]
      = { { "RGB float", "RGBA float" }, { "R'G'B' float", "R'G'B'A float" } };
  GeglBuffer *buffer = gimp_drawable_get_buffer (GIMP_DRAWABLE (layer));
  const Babl *stored = gegl_buffer_get_format (buffer);
  gboolean has_alpha = babl_format_has_alpha (stored) != 0;
  gboolean is_encoded = like && acuity_stored_space (like) != ACUITY_SPACE_LINEAR;

  acuity_buffer_surface_init_whole (
      &light->straight, buffer,
      babl_format_with_space (names[is_encoded][has_alpha], like ? like : stored));
  light->surface = light->straight.surface;
  if (has_alpha)
    {
      light->surface.read = read_light;
      light->surface.write = write_light;
      light->surface.data = &light->straight.surface;
    }
}

void
acuity_light_clear (AcuityLight *light)
{
  g_clear_object (&light->straight.buffer);
}
