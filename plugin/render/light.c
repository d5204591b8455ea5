#include "plugin/render/light.h"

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

/* Through Acuity's curve, which also holds above white. */
static void
read_encoded (const AcuityLight *light, AcuityRect rect, AcuityPixels pixels)
{
  const AcuityFormat *format = light->encoded;
  const Babl *fish = babl_fish (acuity_light_format (format->stored), light->straight.format);
  const gsize stride = (gsize)rect.width * format->pixel_bytes;
  g_autofree guint8 *stored = g_malloc_n (rect.height, stride);
  g_autofree float *row = g_new (float, (gsize)rect.width * format->channels);
  AcuityBufferSurface layer;

  acuity_buffer_surface_init_whole (&layer, light->straight.buffer, NULL);
  layer.surface.read (rect, (AcuityPixels){ stored, stride }, &layer);
  for (int y = 0; y < rect.height; y++)
    {
      acuity_format_to_floats (format, stored + y * stride, row, rect.width);
      babl_process (fish, row, pixels.data + y * pixels.stride, rect.width);
    }
}

static void
read_light (AcuityRect rect, AcuityPixels pixels, gpointer data)
{
  const AcuityLight *light = data;
  const AcuitySurface *straight = &light->straight.surface;

  if (light->encoded)
    read_encoded (light, rect, pixels);
  else
    straight->read (rect, pixels, straight->data);
  if (babl_format_has_alpha (light->straight.format))
    for_each_pixel (rect, pixels, multiply);
}

static void
write_light (AcuityRect rect, AcuityPixels pixels, gpointer data)
{
  const AcuityLight *light = data;
  const AcuitySurface *straight = &light->straight.surface;

  if (babl_format_has_alpha (light->straight.format))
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
  light->surface.read = read_light;
  light->surface.write = write_light;
  light->surface.data = light;
  light->encoded = acuity_format_new (stored, ACUITY_SPACE_LINEAR);
  if (is_encoded || !light->encoded->applies_srgb)
    g_clear_pointer (&light->encoded, acuity_format_free);
}

void
acuity_light_clear (AcuityLight *light)
{
  g_clear_object (&light->straight.buffer);
  g_clear_pointer (&light->encoded, acuity_format_free);
}
