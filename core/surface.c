#include "core/surface.h"

#include "core/parallel.h"

/* One direction of a padded read. The positions [first, first + count) of the destination are read
 * from the surface; all others are copies of those, or zero. */
typedef struct
{
  int start, length; /* Of the rectangle. */
  int size;          /* Of the surface. */
  AcuityPadding padding;
  int first, count;
} Axis;

/* Neighbouring positions that are neighbours on the surface too. */
typedef struct
{
  int from, to, count;
} Run;

AcuitySurface
acuity_surface_for_memory (gpointer data, int width, int height, int pixel_bytes)
{
  return (AcuitySurface){
    .width = width,
    .height = height,
    .pixel_bytes = pixel_bytes,
    .any_thread = TRUE,
    .memory = { data, (gsize)width * pixel_bytes },
    .held = { 0, 0, width, height },
  };
}

static AcuityPixels
pixels_at (AcuityPixels pixels, int x, int y, gsize pixel_bytes)
{
  return (AcuityPixels){ pixels.data + y * pixels.stride + x * pixel_bytes, pixels.stride };
}

AcuityPixels
acuity_surface_peek (const AcuitySurface *surface, AcuityRect rect)
{
  AcuityRect held = acuity_rect_intersect (surface->held, rect);

  if (held.width != rect.width || held.height != rect.height)
    return (AcuityPixels){ NULL, 0 };
  return pixels_at (surface->memory, rect.x - surface->held.x, rect.y - surface->held.y,
                    surface->pixel_bytes);
}

typedef struct
{
  AcuityPixels from, to;
  gsize row_bytes;
} Copy;

static void
copy_rows (int start, int end, gpointer data)
{
  const Copy *copy = data;

  for (int y = start; y < end; y++)
    memcpy (copy->to.data + y * copy->to.stride, copy->from.data + y * copy->from.stride,
            copy->row_bytes);
}

static void
read_inside (const AcuitySurface *surface, AcuityRect rect, AcuityPixels to)
{
  AcuityPixels from = acuity_surface_peek (surface, rect);

  if (!from.data)
    surface->read (rect, to, surface->data);
  else
    acuity_parallel (surface->copy_threads, rect.height, copy_rows,
                     &(Copy){ from, to, (gsize)rect.width * surface->pixel_bytes });
}

static Axis
axis_new (int start, int length, int size, AcuityPadding padding)
{
  Axis axis = { start, length, size, padding, .first = 0, .count = MIN (length, size) };

  if (padding != ACUITY_PAD_WRAP)
    {
      axis.first = MAX (-start, 0);
      axis.count = MIN (length, size - start) - axis.first;
    }
  return axis;
}

/* Returns how many: two where `wrap` crosses the surface's end. */
static int
axis_runs (const Axis *axis, Run runs[2])
{
  int from = acuity_modulo (axis->start + axis->first, axis->size);
  int count = MIN (axis->count, axis->size - from);

  runs[0] = (Run){ from, axis->first, count };
  runs[1] = (Run){ 0, axis->first + count, axis->count - count };
  return runs[1].count > 0 ? 2 : 1;
}

static int
axis_skip_read (const Axis *axis, int position)
{
  return position == axis->first ? position + axis->count : position;
}

/* The position that `position` is a copy of, or -1 for zero. */
static int
axis_original (const Axis *axis, int position)
{
  switch (axis->padding)
    {
    case ACUITY_PAD_REPLICATE:
      return position < axis->first ? axis->first : axis->first + axis->count - 1;
    case ACUITY_PAD_MIRROR:
      return acuity_mirror (axis->start + position, axis->size) - axis->start;
    case ACUITY_PAD_WRAP:
      return position % axis->size;
    default:
      return -1;
    }
}

/* Fills what was not read, for `lines` parallel lines of items that are `step` bytes apart. */
static void
axis_fill (const Axis *axis, AcuityPixels pixels, int lines, gsize step, gsize item_bytes)
{
  g_autofree int *originals = g_new (int, axis->length);

  for (int i = axis_skip_read (axis, 0); i < axis->length; i = axis_skip_read (axis, i + 1))
    originals[i] = axis_original (axis, i);
  for (int line = 0; line < lines; line++, pixels.data += pixels.stride)
    for (int i = axis_skip_read (axis, 0); i < axis->length; i = axis_skip_read (axis, i + 1))
      if (originals[i] < 0)
        memset (pixels.data + i * step, 0, item_bytes);
      else
        memcpy (pixels.data + i * step, pixels.data + originals[i] * step, item_bytes);
}

void
acuity_surface_read_padded (const AcuitySurface *surface, AcuityRect rect, AcuityPadding padding,
                            AcuityPixels to)
{
  gsize pixel_bytes = surface->pixel_bytes;
  Axis across = axis_new (rect.x, rect.width, surface->width, padding);
  Axis down = axis_new (rect.y, rect.height, surface->height, padding);
  Run columns[2];
  Run rows[2];
  int n_columns = axis_runs (&across, columns);
  int n_rows = axis_runs (&down, rows);

  for (const Run *row = rows; row < rows + n_rows; row++)
    for (const Run *column = columns; column < columns + n_columns; column++)
      read_inside (surface, (AcuityRect){ column->from, row->from, column->count, row->count },
                   pixels_at (to, column->to, row->to, pixel_bytes));

  if (padding == ACUITY_PAD_NONE || (across.count == rect.width && down.count == rect.height))
    return;
  axis_fill (&across, pixels_at (to, 0, down.first, 0), down.count, pixel_bytes, pixel_bytes);
  axis_fill (&down, to, 1, to.stride, rect.width * pixel_bytes);
}

/* ---- Other formats ---- */

static void
write_inside (const AcuitySurface *surface, AcuityRect rect, AcuityPixels from)
{
  AcuityPixels to = acuity_surface_peek (surface, rect);

  if (to.data)
    copy_rows (0, rect.height, &(Copy){ from, to, (gsize)rect.width * surface->pixel_bytes });
  else
    surface->write (rect, from, surface->data);
}

/* Block by block, so that there is nothing to allocate. */
static void
convert (const AcuityConverter *self, AcuityRect rect, AcuityPixels pixels, gboolean writes)
{
  enum
  {
    WIDTH = 128,
    HEIGHT = 16,
  };
  const AcuityLayer *layer = &self->layer;
  const Babl *fish
      = writes ? babl_fish (self->format, layer->format) : babl_fish (layer->format, self->format);
  double memory[WIDTH * HEIGHT * 4];
  AcuityPixels stored = { (guint8 *)memory, (gsize)WIDTH * layer->surface->pixel_bytes };

  rect.x -= layer->x;
  rect.y -= layer->y;
  if (self->format == layer->format)
    {
      (writes ? write_inside : read_inside) (layer->surface, rect, pixels);
      return;
    }
  for (int y = 0; y < rect.height; y += HEIGHT)
    for (int x = 0; x < rect.width; x += WIDTH)
      {
        AcuityRect block
            = acuity_rect_intersect (rect, (AcuityRect){ rect.x + x, rect.y + y, WIDTH, HEIGHT });
        AcuityPixels own = pixels_at (pixels, x, y, self->surface.pixel_bytes);
        AcuityPixels from = writes ? own : stored;
        AcuityPixels to = writes ? stored : own;

        if (!writes)
          read_inside (layer->surface, block, stored);
        babl_process_rows (fish, from.data, (int)from.stride, to.data, (int)to.stride, block.width,
                           block.height);
        if (writes)
          write_inside (layer->surface, block, stored);
      }
}

static void
read_converted (AcuityRect rect, AcuityPixels pixels, gpointer converter)
{
  convert (converter, rect, pixels, FALSE);
}

static void
write_converted (AcuityRect rect, AcuityPixels pixels, gpointer converter)
{
  convert (converter, rect, pixels, TRUE);
}

const AcuitySurface *
acuity_converter_init (AcuityConverter *converter, const AcuityLayer *layer, AcuityRect part,
                       const Babl *format)
{
  AcuityRect whole = acuity_surface_rect (layer->surface, layer->x, layer->y);

  if (format == layer->format && memcmp (&part, &whole, sizeof part) == 0)
    return layer->surface;
  *converter = (AcuityConverter){
    { part.width, part.height, babl_format_get_bytes_per_pixel (format), read_converted,
      write_converted, converter, layer->surface->any_thread },
    { layer->surface, layer->format, layer->x - part.x, layer->y - part.y },
    format,
  };
  return &converter->surface;
}
