#include "plugin/shared/buffer.h"

static GeglRectangle
in_buffer (const AcuityBufferSurface *self, AcuityRect rect)
{
  return (GeglRectangle){ self->x + rect.x, self->y + rect.y, rect.width, rect.height };
}

static void
read_buffer (AcuityRect rect, AcuityPixels pixels, gpointer data)
{
  const AcuityBufferSurface *self = data;
  GeglRectangle area = in_buffer (self, rect);

  gegl_buffer_get (self->buffer, &area, 1.0, self->format, pixels.data, (int)pixels.stride,
                   GEGL_ABYSS_NONE);
}

static void
write_buffer (AcuityRect rect, AcuityPixels pixels, gpointer data)
{
  const AcuityBufferSurface *self = data;
  GeglRectangle area = in_buffer (self, rect);

  gegl_buffer_set (self->buffer, &area, 0, self->format, pixels.data, (int)pixels.stride);
}

void
acuity_buffer_surface_init (AcuityBufferSurface *self, GeglBuffer *buffer,
                            const GeglRectangle *extent, const Babl *format, gboolean any_thread)
{
  *self = (AcuityBufferSurface){
    .surface = { extent->width, extent->height, babl_format_get_bytes_per_pixel (format), read_buffer, write_buffer, self, any_thread, },
    .buffer = buffer,
    .format = format,
    .x = extent->x,
    .y = extent->y,
  };
}

void
acuity_buffer_surface_init_whole (AcuityBufferSurface *self, GeglBuffer *buffer, const Babl *format)
{
  acuity_buffer_surface_init (self, buffer, gegl_buffer_get_extent (buffer),
                              format ? format : gegl_buffer_get_format (buffer), FALSE);
}

int
acuity_thread_count (void)
{
  int threads = 1;

  g_object_get (gegl_config (), "threads", &threads, NULL);
  return MAX (threads, 1);
}

void
acuity_set_tile_cache (guint64 bytes)
{
  g_object_set (gegl_config (), "tile-cache-size", bytes, NULL);
}

void
acuity_limit_tile_cache (const AcuitySurface *surface)
{
  guint64 band = (guint64)surface->width * 4096 * surface->pixel_bytes;

  acuity_set_tile_cache (CLAMP (band, (guint64)16 << 20, (guint64)192 << 20));
}
