#include "core/lib/sift/masks.h"

/* In sigmas. From further away, not even a step from black to white makes a difference of Gaussians
 * that counts. */
#define CLEARANCE 4.0F

#define SELECTION_ROWS 64

static gboolean
is_clear (const AcuityKeypoint *point, gpointer data)
{
  const AcuitySiftHidden *hidden = data;
  AcuityRect bounds = hidden->bounds;
  float reach = CLEARANCE * point->scale;
  int left = MAX ((int)(point->x - reach) - bounds.x, 0);
  int right = MIN ((int)(point->x + reach) - bounds.x, bounds.width - 1);
  int top = MAX ((int)(point->y - reach) - bounds.y, 0);
  int bottom = MIN ((int)(point->y + reach) - bounds.y, bounds.height - 1);

  for (int word = left / 32; word <= right / 32; word++)
    {
      guint32 bits = 0;

      for (int y = top; y <= bottom; y++)
        bits |= hidden->words[y * hidden->pitch + word];
      if (word == left / 32)
        bits &= G_MAXUINT32 << left % 32;
      if (word == right / 32)
        bits &= G_MAXUINT32 >> (31 - right % 32);
      if (bits)
        return FALSE;
    }
  return TRUE;
}

void
acuity_sift_drop_hidden (AcuitySiftHarvest *harvest, const AcuitySiftHidden *hidden)
{
  gsize count = acuity_sift_hidden_bytes (hidden) / sizeof *hidden->words;
  guint32 any = 0;

  for (gsize i = 0; i < count; i++)
    any |= hidden->words[i];
  if (any)
    acuity_sift_harvest_filter (harvest, is_clear, (gpointer)hidden);
}

/* Points come from the top down, so a band of the selection at a time will do. */
typedef struct
{
  AcuityRect area, band;
  const AcuitySurface *selection;
  AcuityPixels pixels;
} Reader;

static gboolean
is_selected (const AcuityKeypoint *point, gpointer data)
{
  Reader *reader = data;
  AcuityRect area = reader->area;
  int x = (int)point->x;
  int y = (int)point->y;

  if (!acuity_sift_is_inside (area, x, y))
    return FALSE;
  if (!reader->selection)
    return TRUE;
  if (!acuity_sift_is_inside (reader->band, x, y))
    {
      reader->band
          = acuity_rect_intersect (area, (AcuityRect){ area.x, y, area.width, SELECTION_ROWS });
      acuity_surface_read_padded (reader->selection, reader->band, ACUITY_PAD_NONE, reader->pixels);
    }
  return reader->pixels.data[(y - reader->band.y) * reader->pixels.stride + (x - area.x)] >= 128;
}

gboolean
acuity_sift_keep_selected (AcuitySiftHarvest *harvest, AcuityRect area,
                           const AcuitySurface *selection, GError **error)
{
  acuity_autorelease guint8 *band
      = acuity_host_allocate (selection ? (gsize)area.width * SELECTION_ROWS : 0, error);

  if (band)
    acuity_sift_harvest_filter (
        harvest, is_selected,
        &(Reader){ area, .selection = selection, .pixels = { band, area.width } });
  return band != NULL;
}
