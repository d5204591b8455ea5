/* XCF, of which GIMP loads as much as there is. */
#include "plugin/batch/formats/inspect.h"

#define TILE 64
#define PROPERTY_COMPRESSION 17

typedef struct
{
  AcuityReader *in;
  int version;
  gboolean has_runs;
} Xcf;

static guint64
take_pointer (const Xcf *xcf)
{
  return acuity_take (xcf->in, xcf->version >= 11 ? 8 : 4);
}

/* Of a list that ends with 0. What it points to is stored in its order. */
static guint64
take_last_pointer (const Xcf *xcf)
{
  guint64 last = 0;

  for (guint64 pointer; (pointer = take_pointer (xcf));)
    last = pointer;
  return last;
}

static void
pass_properties (Xcf *xcf)
{
  for (guint64 type = 1; type != 0;)
    {
      guint64 size;

      type = acuity_take (xcf->in, 4);
      size = acuity_take (xcf->in, 4);
      if (type == PROPERTY_COMPRESSION)
        xcf->has_runs = ACUITY_HAS (xcf->in, xcf->in->at, "\1");
      acuity_skip (xcf->in, size);
    }
}

static void
pass_runs (AcuityReader *in, guint64 count)
{
  for (guint64 done = 0; done < count && !in->is_cut;)
    {
      const guint64 code = acuity_take (in, 1);
      guint64 length = code < 127 ? code + 1 : 256 - code;

      if (code == 127 || code == 128)
        length = acuity_take (in, 2);
      acuity_skip (in, code < 128 ? 1 : length);
      done += length;
    }
}

/* The tiles are followed by the headers of smaller levels, unless there is just one tile. */
static void
pass_pixels (const Xcf *xcf, guint64 hierarchy)
{
  AcuityReader *in = xcf->in;
  const guint64 width = acuity_take_at (in, hierarchy, 4);
  const guint64 height = acuity_take (in, 4);
  const guint64 pixel_size = acuity_take (in, 4);
  guint64 tile;

  acuity_seek (in, take_last_pointer (xcf) + 8);
  if (width > TILE || height > TILE)
    {
      acuity_skip (in, 4);
      return;
    }
  tile = take_pointer (xcf);
  acuity_seek (in, tile);
  if (tile && xcf->has_runs)
    pass_runs (in, width * height * pixel_size);
}

static void
pass_channel (Xcf *xcf, guint64 at)
{
  acuity_skip (xcf->in, acuity_take_at (xcf->in, at + 8, 4));
  pass_properties (xcf);
  pass_pixels (xcf, take_pointer (xcf));
}

static void
pass_layer (Xcf *xcf, guint64 at)
{
  AcuityReader *in = xcf->in;
  guint64 pixels;
  guint64 mask;
  guint64 effect;

  acuity_skip (in, acuity_take_at (in, at + 12, 4));
  pass_properties (xcf);
  pixels = take_pointer (xcf);
  mask = take_pointer (xcf);
  effect = xcf->version >= 20 ? take_last_pointer (xcf) : 0;
  acuity_seek (in, effect ? effect + 4 : 0);
  if (pixels)
    pass_pixels (xcf, pixels);
  if (mask)
    pass_channel (xcf, mask);
  if (effect)
    {
      /* Its name, its icon, its operation, and from version 22 on the operation's version. */
      acuity_seek (in, effect);
      for (int i = 0; i < (xcf->version >= 22 ? 4 : 3); i++)
        acuity_skip (in, acuity_take (in, 4));
      pass_properties (xcf);
      mask = take_pointer (xcf);
      if (mask)
        pass_channel (xcf, mask);
    }
}

gboolean
acuity_xcf_inspect (AcuityReader *in, AcuityTraits *traits)
{
  Xcf xcf = { in };
  guint64 layer;
  guint64 channel;

  if (!ACUITY_HAS (in, 0, "gimp xcf "))
    return FALSE;
  if (ACUITY_HAS (in, 9, "v") && ACUITY_HAS (in, 13, "\0"))
    xcf.version = (int)g_ascii_strtoll ((const char *)in->bytes + 10, NULL, 10);
  acuity_seek (in, xcf.version >= 4 ? 30 : 26);
  pass_properties (&xcf);
  layer = take_last_pointer (&xcf);
  channel = take_last_pointer (&xcf);
  if (layer)
    pass_layer (&xcf, layer);
  if (channel)
    pass_channel (&xcf, channel);
  return TRUE;
}
