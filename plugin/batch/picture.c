#include "plugin/batch/picture.h"

#include "core/error.h"
#include "plugin/batch/call.h"
#include "plugin/batch/canvas.h"
#include "plugin/batch/formats/hdr.h"
#include "plugin/batch/inputs.h"
#include "plugin/batch/tags.h"
#include "plugin/layers.h"
#include "plugin/render/guides.h"
#include "plugin/render/passes.h"

/* ---- Depth: GIMP numbers precisions in hundreds by type, and adds 0 for linear light ---- */

int
acuity_image_get_bits (GimpImage *image)
{
  static const int bits[] = { 0, 8, 16, 32, 0, 16, 32, 64 };

  return bits[gimp_image_get_precision (image) / 100];
}

void
acuity_image_set_bits (GimpImage *image, int bits)
{
  const GimpPrecision old = gimp_image_get_precision (image);
  GimpPrecision new = GIMP_PRECISION_U8_NON_LINEAR;

  if (bits == 32)
    new = GIMP_PRECISION_FLOAT_LINEAR + old % 100;
  else if (bits == 16 && old < GIMP_PRECISION_HALF_LINEAR)
    new = GIMP_PRECISION_U16_LINEAR + old % 100;
  else if (bits == 16)
    new = GIMP_PRECISION_U16_NON_LINEAR;
  if (bits != acuity_image_get_bits (image))
    gimp_image_convert_precision (image, new);
}

/* ---- The file ---- */

gboolean
acuity_check_file (const char *path, GError **error)
{
  /* A pipe would keep the batch waiting. */
  return g_file_test (path, G_FILE_TEST_IS_REGULAR)
         || acuity_refuse (error, _ ("There is no such file."));
}

static GimpImage *
load_with_gimp (const AcuityFileFormat *format, GFile *file, GError **error)
{
  const gboolean has_own
      = format->loader && gimp_pdb_procedure_exists (gimp_get_pdb (), format->loader);
  GimpProcedure *loader
      = gimp_pdb_lookup_procedure (gimp_get_pdb (), has_own ? format->loader : "gimp-file-load");
  g_autoptr (GimpProcedureConfig) config = gimp_procedure_create_config (loader);
  g_autoptr (GimpValueArray) results = NULL;

  g_object_set (config, "file", file, NULL);
  acuity_offer (config, "load-mipmaps", FALSE, NULL);
  results = acuity_run_quietly (loader, config, error);
  return results ? GIMP_VALUES_GET_IMAGE (results, 1) : NULL;
}

static GimpImage *
load_image (AcuityPicture *picture, GError **error)
{
  AcuityTraits *traits = &picture->traits;
  g_autoptr (GFile) file = g_file_new_for_path (picture->path);
  g_autofree char *extension = acuity_extension (picture->path);
  g_autoptr (GMappedFile) bytes = acuity_check_file (picture->path, error)
                                      ? g_mapped_file_new (picture->path, FALSE, error)
                                      : NULL;

  if (!bytes || !acuity_traits_read (traits, bytes, extension, error)
      || (traits->refusal && !acuity_refuse (error, "%s", traits->refusal)))
    return NULL;
  picture->is_exr = acuity_file_format_is (traits->format, "exr");
  if (picture->is_exr)
    return acuity_passes_open (file, &picture->primaries, error);
  if (acuity_file_format_is (traits->format, "hdr") && traits->texts->len > 0)
    return acuity_hdr_load (bytes);
  return load_with_gimp (traits->format, file, error);
}

/* ---- Its layers ---- */

static gboolean
has_gray_palette (GimpImage *image)
{
  int count = 0;
  g_autofree guint8 *colors = gimp_palette_get_colormap (gimp_image_get_palette (image),
                                                         babl_format ("R'G'B' u8"), &count, NULL);

  for (const guint8 *color = colors; count > 0; count--, color += 3)
    if (color[0] != color[1] || color[0] != color[2])
      return FALSE;
  return TRUE;
}

/* A filter makes colors that no palette has. */
static void
leave_palette (const AcuityPicture *picture)
{
  if (gimp_image_get_base_type (picture->image) != GIMP_INDEXED)
    return;
  if (picture->traits.timings->len == 0 && !picture->traits.has_profile
      && has_gray_palette (picture->image))
    gimp_image_convert_grayscale (picture->image);
  else
    gimp_image_convert_rgb (picture->image);
}

static gboolean
has_guides (GimpLayer *layer)
{
  GimpLayer *guides[ACUITY_N_GUIDES];
  gboolean found = FALSE;

  acuity_guides_find (GIMP_DRAWABLE (layer), guides);
  for (int role = 0; role < ACUITY_N_GUIDES; role++)
    found |= guides[role] != NULL;
  return found;
}

static gboolean
take_pages (AcuityPicture *picture, GError **error)
{
  const AcuityTraits *traits = &picture->traits;
  g_autoptr (GPtrArray) layers = acuity_list_layers (picture->image);
  g_autofree GimpLayer **pages = NULL;
  int count = (int)layers->len;

  picture->pages = traits->pages > 0 ? traits->pages : count;
  if (count < picture->pages)
    return acuity_refuse (error, _ ("GIMP reads only %d of its %d pages or frames."), count,
                          picture->pages);
  /* Previews come on top of the pages. */
  for (int i = 0; i < count - picture->pages; i++)
    gimp_image_remove_layer (picture->image, layers->pdata[i]);
  if (acuity_file_format_is (traits->format, "gif"))
    acuity_complete_frames (picture->image, traits->timings);
  pages = gimp_image_get_layers (picture->image);
  picture->layer = pages[0];
  return TRUE;
}

static gboolean
take_layers (AcuityPicture *picture, AcuityLoadFlags flags, GError **error)
{
  const AcuityFileFlags kind = picture->traits.format->flags;
  g_autoptr (GPtrArray) layers = acuity_list_layers (picture->image);
  const gboolean is_paged = kind & ACUITY_LAYERS_ARE_PAGES && !picture->traits.has_layers;

  if (layers->len == 0)
    return acuity_refuse (error, _ ("The file is damaged, or of a kind that GIMP does not read."));
  if (picture->is_exr)
    picture->layer = layers->pdata[0];
  else if (flags & ACUITY_LOAD_GUIDES && layers->len > 1
           && (!is_paged || has_guides (layers->pdata[0])))
    picture->layer = acuity_settle_layer (picture->image, layers->pdata[0]);
  else if (!is_paged && picture->traits.pages > 1)
    return acuity_refuse (error,
                          _ ("It has both pages and layers, which GIMP does not tell apart."));
  else if (is_paged && !take_pages (picture, error))
    return FALSE;
  else if (picture->pages == 1)
    {
      if (kind & ACUITY_IS_UNPLACED && !picture->traits.has_layers)
        gimp_image_resize_to_layers (picture->image);
      picture->layer = acuity_merge_as_shown (picture->image);
    }
  if (picture->pages > 1 && !(flags & ACUITY_LOAD_PAGES))
    return acuity_refuse (error, _ ("It has %d pages or frames, where one picture is needed."),
                          picture->pages);
  return picture->layer || acuity_refuse (error, _ ("It has no visible layer."));
}

/* GIMP's own way of turning it does what a preference says. */
static void
orient (const AcuityPicture *picture, gboolean upright)
{
  const int orientation = acuity_tags_take_orientation (picture->image);

  if (upright)
    acuity_turn_upright (picture->image,
                         picture->traits.orientation ? picture->traits.orientation : orientation);
}

/* ---- Pictures ---- */

gboolean
acuity_picture_load (AcuityPicture *picture, const char *path, AcuityLoadFlags flags, int bits,
                     GError **error)
{
  picture->path = g_strdup (path);
  picture->pages = 1;
  picture->image = load_image (picture, error);
  if (!picture->image)
    return FALSE;

  gimp_image_undo_disable (picture->image);
  gimp_selection_none (picture->image);
  leave_palette (picture);
  if (!take_layers (picture, flags, error))
    return FALSE;
  orient (picture, (flags & ACUITY_LOAD_UPRIGHT) != 0);
  picture->had_alpha = gimp_drawable_has_alpha (GIMP_DRAWABLE (picture->layer));
  picture->bits = bits ? bits : picture->traits.bits;
  if (bits > acuity_image_get_bits (picture->image))
    acuity_image_set_bits (picture->image, bits);
  return TRUE;
}

void
acuity_picture_clear (AcuityPicture *picture)
{
  g_clear_pointer (&picture->image, gimp_image_delete);
  g_clear_pointer (&picture->path, g_free);
  acuity_traits_clear (&picture->traits);
}

GimpLayer **
acuity_picture_list_pages (const AcuityPicture *picture)
{
  g_autofree GimpLayer **layers = gimp_image_get_layers (picture->image);
  GimpLayer **pages = g_new0 (GimpLayer *, picture->pages + 1);

  for (int i = 0; i < picture->pages; i++)
    pages[i] = picture->pages > 1 ? layers[picture->pages - 1 - i] : picture->layer;
  return pages;
}
