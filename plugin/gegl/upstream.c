#include "plugin/gegl/operations.h"

static gboolean
does (GeglNode *node, const char *operation)
{
  return node && g_strcmp0 (gegl_node_get_operation (node), operation) == 0;
}

/* A crop in a graph of the user's own is meant, and stays. */
GeglNode *
acuity_upstream_find (GeglOperation *operation)
{
  GeglNode *source = gegl_operation_get_source_node (operation, "input");
  GeglNode *filter = gegl_node_get_parent (operation->node);
  GeglNode *before
      = does (source, "gegl:crop") ? gegl_node_get_producer (source, "input", NULL) : NULL;

  if (filter && does (before, "gegl:translate")
      && g_object_get_data (G_OBJECT (filter), "gimp-gegl-node-underlying-operation")
             == operation->node)
    return before;
  return source;
}

static void
read_upstream (AcuityRect rect, AcuityPixels pixels, gpointer data)
{
  const AcuityUpstream *self = data;
  GeglRectangle area
      = { self->bounds.x + rect.x, self->bounds.y + rect.y, rect.width, rect.height };

  if (self->rendered)
    gegl_buffer_get (self->rendered, &area, 1.0, self->format, pixels.data, (int)pixels.stride,
                     GEGL_ABYSS_NONE);
  else
    gegl_node_blit (self->node, 1.0, &area, self->format, pixels.data, (int)pixels.stride,
                    GEGL_BLIT_DEFAULT);
}

/* A graph is rendered by one thread at a time. */
void
acuity_upstream_init (AcuityUpstream *upstream, GeglNode *node, const GeglRectangle *bounds,
                      const Babl *format, GeglBuffer *rendered)
{
  *upstream
      = (AcuityUpstream){ { bounds->width, bounds->height, babl_format_get_bytes_per_pixel (format),
                            read_upstream, NULL, upstream, .any_thread = rendered != NULL },
                          node,
                          *bounds,
                          format,
                          rendered };
}
