/* From layers to the planes of a band. */
#include "core/lib/exr/outline.h"

typedef struct
{
  const AcuityExrOutline *outline;
  const AcuityExrBand *band;
  const AcuityExrLayer *layer;
  int step; /* Floats a pixel. */
  float weights[3];
} Filler;

/* Into the scratch. What the layer does not cover is empty. */
static void
read_rows (const Filler *filler, int top, int rows)
{
  AcuityRect window = filler->outline->window;
  AcuityRect place = filler->layer->place;
  AcuityRect wanted = { window.x - place.x, window.y - place.y + top, window.width, rows };
  AcuityRect met = acuity_rect_intersect (wanted, (AcuityRect){ 0, 0, place.width, place.height });
  AcuityPixels to
      = { (guint8 *)filler->band->scratch, sizeof (float) * filler->step * window.width };

  if (met.width > 0 && met.height > 0)
    acuity_surface_read_padded (filler->layer->source, wanted, ACUITY_PAD_ZERO, to);
  else
    memset (to.data, 0, to.stride * rows);
}

/* Grey keeps its bits, whatever they are: it may be a depth or a number. */
static float
luminance_of (const Filler *filler, const float *pixel)
{
  if (acuity_float_bits (pixel[0]) == acuity_float_bits (pixel[1])
      && acuity_float_bits (pixel[0]) == acuity_float_bits (pixel[2]))
    return pixel[0];
  return filler->weights[0] * pixel[0] + filler->weights[1] * pixel[1]
         + filler->weights[2] * pixel[2];
}

static float
component_at (const Filler *filler, const float *pixel, AcuityExrComponent component)
{
  float luminance;

  if (component <= ACUITY_EXR_ALPHA)
    return (int)component < filler->step ? pixel[component] : 1;
  luminance = luminance_of (filler, pixel);
  if (component == ACUITY_EXR_LUMINANCE)
    return luminance;
  return luminance == 0 ? 0 : pixel[component == ACUITY_EXR_RED_CHROMA ? 0 : 2] / luminance - 1;
}

static const AcuityExrChannel *
channel_at (const AcuityExrOutline *outline, guint index)
{
  return &g_array_index (outline->channels, AcuityExrChannel, index);
}

static void
fill_full_size (const Filler *filler)
{
  const AcuityExrBand *band = filler->band;

  read_rows (filler, band->top, band->rows);
  for (guint c = 0; c < filler->outline->channels->len; c++)
    if (channel_at (filler->outline, c)->layer == filler->layer)
      for (gsize i = 0; i < (gsize)band->width * band->rows; i++)
        band->planes[c][i] = component_at (filler, band->scratch + i * filler->step,
                                           channel_at (filler->outline, c)->component);
}

/* Where pixel `index` of `count` starts among `full`. */
static int
start_of (int index, int count, int full)
{
  return (int)((gint64)index * full / count);
}

static void
add_shrunk_row (const Filler *filler, AcuityExrComponent component, int of_rows, float *to)
{
  const AcuityExrBand *band = filler->band;

  for (int x = 0; x < band->width; x++)
    {
      int start = start_of (x, band->width, filler->outline->window.width);
      int end = start_of (x + 1, band->width, filler->outline->window.width);
      double sum = 0;

      for (gsize i = start; i < (gsize)end; i++)
        sum += component_at (filler, band->scratch + i * filler->step, component);
      to[x] += (float)(sum / (end - start) / of_rows);
    }
}

static void
fill_shrunk (const Filler *filler)
{
  const AcuityExrOutline *outline = filler->outline;
  const AcuityExrBand *band = filler->band;

  for (guint c = 0; c < outline->channels->len; c++)
    if (channel_at (outline, c)->layer == filler->layer)
      memset (band->planes[c], 0, sizeof (float) * band->width * band->rows);
  for (int y = 0; y < band->rows; y++)
    {
      int start = start_of (band->top + y, band->height, outline->window.height);
      int end = start_of (band->top + y + 1, band->height, outline->window.height);

      for (int row = start; row < end; row++)
        {
          read_rows (filler, row, 1);
          for (guint c = 0; c < outline->channels->len; c++)
            if (channel_at (outline, c)->layer == filler->layer)
              add_shrunk_row (filler, channel_at (outline, c)->component, end - start,
                              band->planes[c] + (gsize)y * band->width);
        }
    }
}

void
acuity_exr_fill_band (const AcuityExrPicture *picture, const AcuityExrOutline *outline,
                      const AcuityExrBand *band)
{
  g_autoptr (GHashTable) done = g_hash_table_new (NULL, NULL);
  Filler filler = { outline, band };

  acuity_exr_luminance_weights (picture->like ? &picture->like->primaries : picture->primaries,
                                filler.weights);
  for (guint c = 0; c < outline->channels->len; c++)
    {
      filler.layer = channel_at (outline, c)->layer;
      if (!filler.layer || !g_hash_table_add (done, (gpointer)filler.layer))
        continue;
      filler.step = filler.layer->source->pixel_bytes / (int)sizeof (float);
      if (band->width == outline->window.width && band->height == outline->window.height)
        fill_full_size (&filler);
      else
        fill_shrunk (&filler);
    }
}
