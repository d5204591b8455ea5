/* All work is done on a duplicate of the image, which shares its pixels until they change. */
#include "plugin/render/export.h"

#include "core/error.h"
#include "core/filters/render/roles.h"
#include "plugin/layers.h"
#include "plugin/progress.h"
#include "plugin/render/light.h"
#include "plugin/render/passes.h"

/* The layers that make one pass of the file: the pass's own, and what filters made of it. */
typedef struct
{
  int pass;           /* In the file that was opened, or -1. */
  char *name;         /* Of the pass. */
  GPtrArray *layers;  /* From the top down. */
  GPtrArray *visible; /* Those of them that show. */
  GimpLayer *merged;
  AcuityLight light;
} Family;

static void
family_free (gpointer data)
{
  Family *family = data;

  acuity_light_clear (&family->light);
  g_ptr_array_unref (family->layers);
  g_ptr_array_unref (family->visible);
  g_free (family->name);
  g_free (family);
}

static Family *
add_family (GPtrArray *families, int pass, const char *name)
{
  Family *family = g_new0 (Family, 1);

  *family = (Family){ pass, g_strdup (name), g_ptr_array_new (), g_ptr_array_new () };
  g_ptr_array_add (families, family);
  return family;
}

/* ---- Which layer is which pass ---- */

/* A filter calls its result "SOURCE (FILTER)". The result of a noisy pass is meant to be seen. */
static int
pass_of (const char *const *passes, const char *name)
{
  int best = -1;

  for (int i = 0; passes[i]; i++)
    if (g_str_equal (name, passes[i]))
      return i;
    else if (g_str_has_prefix (name, passes[i])
             && g_str_has_prefix (name + strlen (passes[i]), " (")
             && (best < 0 || strlen (passes[i]) > strlen (passes[best])))
      best = i;
  return best < 0 ? -1 : acuity_find_shown (passes, best);
}

static gboolean
shows (GimpItem *item)
{
  while (item && gimp_item_get_visible (item))
    item = gimp_item_get_parent (item);
  return item == NULL;
}

static GPtrArray *
list_families (GimpImage *image, const AcuityExr *like)
{
  GPtrArray *families = g_ptr_array_new_with_free_func (family_free);
  g_autoptr (GPtrArray) layers = acuity_list_layers (image);
  g_autofree const char **passes = like ? acuity_exr_list_names (like) : g_new0 (const char *, 1);
  g_autofree Family **by_pass = g_new0 (Family *, like ? like->passes->len : 1);

  for (guint i = 0; i < layers->len; i++)
    {
      g_autofree char *name = gimp_item_get_name (layers->pdata[i]);
      int pass = pass_of (passes, name);
      Family *family = pass < 0 ? NULL : by_pass[pass];

      if (!family)
        family = add_family (families, pass, pass < 0 ? name : passes[pass]);
      if (pass >= 0)
        by_pass[pass] = family;
      g_ptr_array_add (family->layers, layers->pdata[i]);
      if (shows (layers->pdata[i]))
        g_ptr_array_add (family->visible, layers->pdata[i]);
    }
  return families;
}

/* ---- One layer for each pass ---- */

static gboolean
is_plain (GimpLayer *layer)
{
  return !gimp_layer_get_mask (layer) && gimp_layer_get_opacity (layer) == 100;
}

static gboolean
is_normal (GimpLayer *layer)
{
  GimpLayerMode mode = gimp_layer_get_mode (layer);

  return mode == GIMP_LAYER_MODE_NORMAL || mode == GIMP_LAYER_MODE_NORMAL_LEGACY;
}

/* Hides all, and lifts the locks that would keep layers from being moved and merged. Takes
 * `items`. */
static void
loosen (GimpItem **items)
{
  for (GimpItem **item = items; *item; item++)
    {
      gimp_item_set_lock_visibility (*item, FALSE);
      gimp_item_set_lock_content (*item, FALSE);
      gimp_item_set_visible (*item, FALSE);
      if (gimp_item_is_group (*item))
        loosen (gimp_item_get_children (*item));
    }
  g_free ((gpointer)items);
}

/* A plain result stands for the pass alone, since alpha would build up over its source. It is not
 * merged either, so that it keeps every bit. All layers must be hidden. */
static GimpLayer *
merge (GimpImage *image, const Family *family)
{
  const GPtrArray *members = family->visible->len > 0 ? family->visible : family->layers;
  GimpLayer *top = members->pdata[0];
  guint count = MAX (family->visible->len, 1);
  GimpLayer *merged;

  gimp_drawable_merge_filters (GIMP_DRAWABLE (top));
  if (is_plain (top) && (count == 1 || is_normal (top)))
    return top;
  for (guint i = count; i-- > 0;)
    {
      gimp_image_reorder_item (image, members->pdata[i], NULL, 0);
      gimp_item_set_visible (members->pdata[i], TRUE);
    }
  gimp_image_set_selected_layers (image, (const GimpLayer *[]){ top, NULL });
  merged = gimp_image_merge_visible_layers (image, GIMP_EXPAND_AS_NECESSARY);
  gimp_item_set_visible (GIMP_ITEM (merged), FALSE);
  return merged;
}

/* Viewers show the channels that have no pass's name, so an image that never was a render gets its
 * picture there. A lone layer is that picture. */
static void
add_picture (GimpImage *image, GPtrArray *families)
{
  Family *family = families->pdata[0];
  GimpLayer *picture;

  if (families->len == 1 && !gimp_item_get_parent (family->layers->pdata[0]))
    {
      *family->name = '\0';
      return;
    }
  picture = gimp_layer_new_from_visible (image, image, "");
  gimp_image_insert_layer (image, picture, NULL, 0);
  g_ptr_array_add (add_family (families, -1, "")->layers, picture);
}

/* ---- Writing ---- */

/* Colours go into the file's primaries, whatever profile the image has now. Numbers stay as they
 * are: linear where they came from the file, and otherwise as the layer stores them. */
static const Babl *
format_for (const Family *family, const AcuityExr *like, const Babl *colors)
{
  if (!acuity_holds_numbers (family->name))
    return colors;
  return like ? NULL : gimp_drawable_get_format (GIMP_DRAWABLE (family->merged));
}

static const Babl *
color_format (const AcuityExr *like, GError **error)
{
  g_autoptr (GimpColorProfile) profile = NULL;

  if (!like || like->is_rec_709)
    return babl_format ("RGBA float");
  profile = acuity_passes_profile_new (like, error);
  return profile ? gimp_color_profile_get_format (profile, babl_format ("RGBA float"),
                                                  GIMP_COLOR_RENDERING_INTENT_RELATIVE_COLORIMETRIC,
                                                  error)
                 : NULL;
}

static gboolean
is_half (GimpImage *image)
{
  GimpPrecision precision = gimp_image_get_precision (image);

  return precision == GIMP_PRECISION_HALF_LINEAR || precision == GIMP_PRECISION_HALF_NON_LINEAR
         || precision == GIMP_PRECISION_HALF_PERCEPTUAL;
}

static gboolean
write_families (GimpImage *image, const GPtrArray *families, const AcuityExr *like, FILE *stream,
                GError **error)
{
  g_autofree AcuityExrLayer *layers = g_new (AcuityExrLayer, families->len);
  const Babl *colors = color_format (like, error);
  AcuityJob job = ACUITY_JOB_INIT (acuity_thread_count ());
  gboolean ok;

  if (!colors)
    return FALSE;
  for (guint i = 0; i < families->len; i++)
    {
      Family *family = families->pdata[i];

      family->merged = merge (image, family);
      acuity_light_open (&family->light, family->merged, format_for (family, like, colors));
      acuity_limit_tile_cache (&family->light.surface);
      layers[i]
          = (AcuityExrLayer){ &family->light.surface,
                              acuity_drawable_place (GIMP_DRAWABLE (family->merged)), family->pass,
                              family->name, gimp_image_get_base_type (image) == GIMP_GRAY };
    }
  acuity_progress_start (&job, _ ("Writing the passes"));
  ok = acuity_exr_write (
      stream,
      &(AcuityExrPicture){ like, layers, (int)families->len, gimp_image_get_width (image),
                           gimp_image_get_height (image), !like && is_half (image) ? 16 : 0 },
      &job, error);
  acuity_progress_end (&job);
  return ok;
}

static gboolean
export_duplicate (GimpImage *image, const AcuityExr *like, FILE *stream, GError **error)
{
  GimpLayer *floating = gimp_image_get_floating_sel (image);
  g_autoptr (GPtrArray) families = NULL;

  if (floating)
    gimp_floating_sel_anchor (floating);
  gimp_selection_none (image);
  families = list_families (image, like);
  if (families->len == 0)
    return acuity_refuse (error, _ ("The image has no layers."));
  if (!like)
    add_picture (image, families);
  loosen ((GimpItem **)gimp_image_get_layers (image));
  return write_families (image, families, like, stream, error);
}

gboolean
acuity_passes_export (GimpImage *image, FILE *stream, GError **error)
{
  g_autoptr (GBytes) header = acuity_passes_get_header (image);
  g_autoptr (AcuityExr) like = header ? acuity_exr_recall (header, error) : NULL;
  GimpImage *duplicate;
  gboolean ok;

  if (header && !like)
    return FALSE;
  duplicate = gimp_image_duplicate (image);
  gimp_image_undo_disable (duplicate);
  ok = export_duplicate (duplicate, like, stream, error);
  gimp_image_delete (duplicate);
  if (ok && like && like->deep_parts > 0)
    acuity_tell (_ ("The deep data of the file that was opened is not in the image, and so was not "
                    "written."));
  return ok;
}
