#include "plugin/stack/ask.h"

#include "core/error.h"
#include "plugin/stack/raise.h"
#include "ui/preview/blocks.h"
#include "ui/stack/dialog.h"

/* Layers with more pixels than this in all get small copies that have no more. */
#define SKETCH_PIXELS 12e6
#define MOST_THUMBNAIL_SIDE 1024

typedef struct
{
  const AcuityStackChoice *choice;
  GArray *layers; /* AcuityLayer: the filter's inputs, with those of the unaligned layers last. */
} Inputs;

/* ---- Small copies ---- */

typedef struct
{
  AcuitySurface surface;
  GBytes *pixels;
} Thumbnail;

static void
thumbnail_clear (gpointer layer)
{
  Thumbnail *thumbnail = (Thumbnail *)((AcuityLayer *)layer)->surface;

  if (thumbnail)
    g_bytes_unref (thumbnail->pixels);
  g_free (thumbnail);
}

/* A part of the area, halved about the area's corner. */
static AcuityRect
reduce (AcuityRect part, AcuityRect area, int level)
{
  part = acuity_rect_at_level (
      (AcuityRect){ part.x - area.x, part.y - area.y, part.width, part.height }, level);
  return (AcuityRect){ area.x + part.x, area.y + part.y, part.width, part.height };
}

/* GIMP makes it in the drawable's own format. If it does not, the picture is empty. */
static AcuityLayer
shrink (GimpDrawable *drawable, AcuityRect area, int level)
{
  const AcuityRect place = acuity_drawable_place (drawable);
  const AcuityRect part = acuity_rect_intersect (place, area);
  const Babl *format = gimp_drawable_get_format (drawable);
  Thumbnail *thumbnail = g_new (Thumbnail, 1);
  AcuityRect small = reduce (part, area, level);
  int bytes = 0;

  thumbnail->pixels = gimp_drawable_get_sub_thumbnail_data (
      drawable, part.x - place.x, part.y - place.y, part.width, part.height, small.width,
      small.height, &small.width, &small.height, &bytes);
  thumbnail->surface
      = acuity_surface_for_memory (NULL, 0, 0, babl_format_get_bytes_per_pixel (format));
  if (thumbnail->pixels && bytes == thumbnail->surface.pixel_bytes)
    thumbnail->surface = acuity_surface_for_memory (
        (gpointer)g_bytes_get_data (thumbnail->pixels, NULL), small.width, small.height, bytes);
  return (AcuityLayer){ &thumbnail->surface, format, small.x, small.y };
}

static GArray *
shrink_all (const GPtrArray *drawables, AcuityRect area, int level)
{
  GArray *layers = g_array_new (FALSE, TRUE, sizeof (AcuityLayer));

  g_array_set_clear_func (g_array_set_size (layers, drawables->len), thumbnail_clear);
  for (guint i = 0; i < drawables->len; i++)
    if (drawables->pdata[i])
      g_array_index (layers, AcuityLayer, i) = shrink (drawables->pdata[i], area, level);
  return layers;
}

/* 0 where small copies are of no use, or cannot be had. */
static int
sketch_level (const AcuityStackChoice *choice)
{
  g_autofree char *has_thumbnails = gimp_gimprc_query ("layer-previews");

  for (int level = 0; g_strcmp0 (has_thumbnails, "yes") == 0 && level <= ACUITY_BLOCK_LEVELS;
       level++)
    {
      const AcuityRect small = reduce (choice->area, choice->area, level);

      if ((double)small.width * small.height * choice->layers->len <= SKETCH_PIXELS
          && (level == 0 || MAX (small.width, small.height) <= MOST_THUMBNAIL_SIDE))
        return level;
    }
  return 0;
}

/* ---- The view ---- */

static guint
count_inputs (const AcuityView *view)
{
  const Inputs *inputs = view->data;
  gboolean includes_unaligned;

  g_object_get (view->config, "include-unaligned", &includes_unaligned, NULL);
  return inputs->layers->len - (includes_unaligned ? 0 : 2 * inputs->choice->unaligned->len);
}

static GArray *
open_inputs (const AcuityView *view, GError **error)
{
  const Inputs *inputs = view->data;

  if (count_inputs (view) < 2 * 2)
    {
      acuity_refuse (error, _ ("Fewer than two layers remain to be stacked. %s"), "");
      return NULL;
    }
  return g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (AcuityLayer)),
                              inputs->layers->data, count_inputs (view));
}

/* The lowest layer stands for the picture before. The selection does not count. */
static AcuityScene
open_scene (const AcuityView *view)
{
  const Inputs *inputs = view->data;
  const AcuityRect area = inputs->choice->area;
  GArray *layers = g_array_new (FALSE, TRUE, sizeof (AcuityLayer));

  g_array_set_size (g_array_append_vals (layers, inputs->layers->data, 1), 2);
  return (AcuityScene){ layers, area, { 0, 0, area.width, area.height } };
}

static AcuityMerge
describe_merge (const AcuityView *view, gpointer data)
{
  const Inputs *inputs = view->data;
  const AcuityStackChoice *choice = inputs->choice;
  const AcuityLayer *layers = (gconstpointer)inputs->layers->data;
  const Babl *model = layers->format;
  const AcuityRect area = reduce (choice->area, choice->area, view->level);
  g_autoptr (GString) encoding = g_string_new (babl_format_get_encoding (model));
  AcuityStackSettings *settings = data;
  AcuityRect place = area;

  for (guint i = 0, count = count_inputs (view); i < count; i += 2)
    {
      AcuityRect part = acuity_rect_intersect (
          area, acuity_surface_rect (layers[i].surface, layers[i].x, layers[i].y));

      place = i > 0 ? acuity_rect_unite (place, part) : part;
    }
  settings->whole = place;
  settings->reference = acuity_stack_find_reference (choice, count_inputs (view) / 2);
  if (!babl_format_has_alpha (model))
    g_string_replace (encoding, " ", "A ", 1);
  if (settings->raise_precision && acuity_can_raise (choice->call->image)
      && acuity_stack_gains_from_16_bits (settings))
    g_string_replace (encoding, " u8", " u16", 1);
  return (AcuityMerge){ place, babl_format_with_space (encoding->str, model),
                        acuity_stack_mode_blends (settings->mode) };
}

gboolean
acuity_stack_ask (const AcuityStackChoice *choice, GError **error)
{
  const int level = sketch_level (choice);
  g_autoptr (GPtrArray) drawables = acuity_stack_inputs (choice);
  g_autoptr (GArray) layers = acuity_layers_open (drawables);
  g_autoptr (GArray) small = level > 0 ? shrink_all (drawables, choice->area, level) : NULL;
  const Inputs inputs[] = { { choice, layers }, { choice, small } };
  AcuityView view = { &acuity_stack_filter,
                      choice->call->config,
                      choice->layers->pdata[0],
                      acuity_thread_count (),
                      open_inputs,
                      open_scene,
                      &inputs[0],
                      .describe_merge = describe_merge };
  AcuityView sketch = view;

  sketch.data = &inputs[1];
  sketch.level = level;
  view.sketch = small ? &sketch : NULL;
  return acuity_stack_dialog_run (&(AcuityStackDialog){
             &view, (GimpLayer **)choice->originals->pdata, (int)choice->layers->len,
             (int)choice->unaligned->len, acuity_can_raise (choice->call->image) })
         || acuity_cancel (error);
}
