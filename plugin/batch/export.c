#include "plugin/batch/export.h"

#include "core/error.h"
#include "plugin/batch/call.h"
#include "plugin/batch/canvas.h"
#include "plugin/batch/formats/gif.h"
#include "plugin/batch/scratch.h"
#include "plugin/batch/tags.h"
#include "plugin/progress.h"

#define QUALITY 95
#define COMMENT "gimp-comment"

typedef struct
{
  const AcuityPicture *picture;
  const AcuityFileFormat *format;
  gboolean is_same_format;
  GimpProcedureConfig *config;
} Export;

void
acuity_note (const AcuityPicture *picture, const char *text)
{
  g_autofree char *name = g_filename_display_name (picture->path);
  g_autofree char *line = g_strdup_printf (_ ("Note on \"%s\": %s"), name, text);

  acuity_tell (line);
}

static GBytes *
read_parasite (GimpImage *image, const char *name)
{
  GimpParasite *parasite = gimp_image_get_parasite (image, name);
  guint32 size = 0;
  gconstpointer data = parasite ? gimp_parasite_get_data (parasite, &size) : NULL;
  GBytes *bytes = g_bytes_new (data, size);

  g_clear_pointer (&parasite, gimp_parasite_free);
  return bytes;
}

/* NULL if there is none to export. */
static char *
read_comment (GimpImage *image)
{
  g_autoptr (GBytes) text = read_parasite (image, COMMENT);
  const gsize size = g_bytes_get_size (text);

  return size > 1 && gimp_export_comment () ? g_strndup (g_bytes_get_data (text, NULL), size)
                                            : NULL;
}

static const AcuityTiming *
timing_of (const AcuityPicture *picture, guint page)
{
  static const AcuityTiming usual = { 100 };
  const GArray *timings = picture->traits.timings;

  return page < timings->len ? &g_array_index (timings, AcuityTiming, page) : &usual;
}

/* ---- Each format's settings ---- */

static void
set_up_bmp (const Export *export)
{
  if (gimp_drawable_has_alpha (GIMP_DRAWABLE (export->picture->layer)))
    g_object_set (export->config, "rgb-format", "rgba-8888", NULL);
}

static void
set_up_jpeg (const Export *export)
{
  g_autoptr (GBytes) found = read_parasite (export->picture->image, "jpeg-settings");
  const guint8 *settings = g_bytes_get_data (found, NULL);
  const int own = g_bytes_get_size (found) > 1 ? settings[1] : 0;

  g_object_set (export->config, "quality", CLAMP (own, QUALITY, 100) / 100.0, NULL);
}

static void
set_up_png (const Export *export)
{
  /* GIMP's level 9 takes longer than any filter. */
  g_object_set (export->config, "compression", 4, "save-transparent", TRUE, "bkgd", FALSE, "time",
                FALSE, NULL);
}

static void
set_up_webp (const Export *export)
{
  const AcuityPicture *picture = export->picture;
  g_autofree GimpLayer **pages = acuity_picture_list_pages (picture);

  g_object_set (export->config, "lossless", !picture->traits.is_lossy, "quality",
                picture->traits.is_lossy ? (double)QUALITY : 50.0, /* Or the effort. */
                "animation", picture->pages > 1, NULL);
  for (int i = 0; pages[i]; i++)
    {
      g_autofree char *name
          = g_strdup_printf ("%d (%dms) (replace)", i, timing_of (picture, i)->delay);

      gimp_item_set_name (GIMP_ITEM (pages[i]), name);
    }
}

static void
set_up_heif (const Export *export)
{
  const gboolean is_lossy = export->picture->traits.is_lossy;
  int depth = 8;

  if (acuity_image_get_bits (export->picture->image) > 8)
    depth = is_lossy ? 10 : 12;
  g_object_set (export->config, "lossless", !is_lossy, "quality", QUALITY, "save-bit-depth", depth,
                "pixel-format", is_lossy ? "yuv420" : "rgb", NULL);
}

static void
set_up_jp2 (const Export *export)
{
  g_object_set (export->config, "quality", 100.0, NULL); /* Lossless. */
}

static void
set_up_jxl (const Export *export)
{
  GimpImage *image = export->picture->image;

  g_object_set (export->config, "lossless", !export->picture->traits.is_lossy, "save-bit-depth",
                MIN (acuity_image_get_bits (image), 16), NULL);
}

/* Whether it could pass the 4 GiB of a plain TIFF. LZW makes noise up to half as large again. */
static gboolean
needs_big_tiff (const Export *export)
{
  g_autofree GimpLayer **pages = acuity_picture_list_pages (export->picture);
  g_autofree char *compression = NULL;
  double size = 0;

  for (GimpLayer **page = pages; *page; page++)
    size += (double)gimp_drawable_get_width (GIMP_DRAWABLE (*page))
            * gimp_drawable_get_height (GIMP_DRAWABLE (*page))
            * gimp_drawable_get_bpp (GIMP_DRAWABLE (*page));
  g_object_get (export->config, "compression", &compression, NULL);
  size *= g_str_equal (compression, "lzw") ? 1.5 : 1.02;
  return size * (export->picture->traits.is_cmyk ? 4.0 / 3 : 1) > G_MAXUINT32;
}

static void
set_up_tiff (const Export *export)
{
  g_autofree char *compression = NULL;

  /* JPEG holds 8 bits, and a stack or --bits may have made more. */
  g_object_get (export->config, "compression", &compression, NULL);
  if (g_str_equal (compression, "jpeg") && acuity_image_get_bits (export->picture->image) > 8)
    g_object_set (export->config, "compression", "adobe_deflate", NULL);
  if (needs_big_tiff (export))
    g_object_set (export->config, "bigtiff", TRUE, NULL);
}

/* ---- Settings that formats share ---- */

static void
set_up_colors (const Export *export)
{
  const AcuityPicture *picture = export->picture;
  g_autoptr (GimpColorProfile) profile = gimp_image_get_color_profile (picture->image);
  const gboolean is_linear = gimp_image_get_precision (picture->image) % 100 == 0;

  acuity_offer (export->config, "include-color-profile",
                profile || is_linear || picture->traits.has_profile, NULL);
  if (export->format->flags & ACUITY_HOLDS_CMYK)
    g_object_set (export->config, "cmyk", picture->traits.is_cmyk, NULL);
}

static void
set_up_tags (const Export *export)
{
  const AcuityPicture *picture = export->picture;
  const gboolean is_jpeg = acuity_file_format_is (export->format, "jpg");
  const gboolean is_png = acuity_file_format_is (export->format, "png");
  g_autofree char *comment = read_comment (picture->image);
  GimpMetadataSaveFlags kinds = 0;
  gboolean is_big = FALSE;

  if (acuity_file_format_is (export->format, "tif"))
    g_object_get (export->config, "bigtiff", &is_big, NULL);
  /* What `finish` takes from the file itself must not be written twice. */
  if (!is_jpeg || !export->is_same_format)
    kinds = acuity_tags_get_kinds (picture->image);
  if (picture->traits.has_hidden_tags || (is_big && kinds))
    acuity_note (picture, _ ("GIMP neither reads nor writes Exif and XMP data in BigTIFF."));
  if (is_big)
    kinds = 0;
  if (comment
      && (((is_jpeg || is_png) && export->is_same_format)
          || (kinds & GIMP_METADATA_SAVE_EXIF && acuity_tags_describe (picture->image))))
    {
      gimp_image_detach_parasite (picture->image, COMMENT);
      g_clear_pointer (&comment, g_free);
    }
  acuity_offer (export->config, "include-comment", comment != NULL, NULL);
  acuity_offer (export->config, "include-thumbnail", FALSE, NULL);
  acuity_offer (export->config, "include-exif", (kinds & GIMP_METADATA_SAVE_EXIF) != 0, NULL);
  acuity_offer (export->config, "include-xmp", (kinds & GIMP_METADATA_SAVE_XMP) != 0, NULL);
  acuity_offer (export->config, "include-iptc", (kinds & GIMP_METADATA_SAVE_IPTC) != 0, NULL);
}

static void
set_up (const Export *export)
{
  static const struct
  {
    const char *extension;
    void (*set_up) (const Export *export);
  } particulars[] = {
    { "jpg", set_up_jpeg },  { "png", set_up_png },   { "webp", set_up_webp },
    { "heic", set_up_heif }, { "avif", set_up_heif }, { "jxl", set_up_jxl },
    { "tif", set_up_tiff },  { "bmp", set_up_bmp },   { "jp2", set_up_jp2 },
  };
  const AcuityTraits *traits = &export->picture->traits;

  for (gsize i = 0; export->is_same_format && i < G_N_ELEMENTS (traits->settings); i++)
    if (traits->settings[i].choice)
      acuity_offer (export->config, traits->settings[i].name, traits->settings[i].choice, NULL);
    else if (traits->settings[i].name)
      acuity_offer (export->config, traits->settings[i].name, traits->settings[i].flag, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (particulars); i++)
    if (acuity_file_format_is (export->format, particulars[i].extension))
      particulars[i].set_up (export);
  set_up_colors (export);
  set_up_tags (export);
}

/* ---- Exporting ---- */

/* Returns the bytes of a whole file. */
static GMappedFile *
run_exporter (GimpProcedureConfig *config, GimpImage *image, const char *extension, GError **error)
{
  g_auto (AcuityScratch) scratch = { NULL };
  g_auto (AcuityTraits) traits = { NULL };
  g_autoptr (GimpValueArray) results = NULL;
  g_autoptr (GMappedFile) bytes = NULL;

  if (!acuity_scratch_open (&scratch, extension, error))
    return NULL;
  g_object_set (config, "image", image, "file", scratch.file, NULL);
  results = acuity_run_quietly (gimp_procedure_config_get_procedure (config), config, error);
  bytes = results ? acuity_scratch_map (&scratch, error) : NULL;
  if (!bytes)
    return NULL;
  if (acuity_traits_read (&traits, bytes, extension, NULL) && !traits.refusal)
    return g_steal_pointer (&bytes);
  acuity_refuse (error, _ ("GIMP cannot write a picture of this size or kind in this format."));
  return NULL;
}

static GMappedFile *
export_gif_frame (const Export *export, GimpLayer *page, GError **error)
{
  GimpImage *image = acuity_image_new_like (export->picture->image);
  GimpLayer *frame = acuity_copy_to_top (page, image);
  GMappedFile *bytes;

  gimp_layer_resize_to_image_size (frame);
  acuity_drop_idle_alpha (frame);
  acuity_image_set_bits (image, 8);
  /* The exporter would always keep an entry free for transparency. */
  gimp_image_convert_indexed (image, GIMP_CONVERT_DITHER_NONE, GIMP_CONVERT_PALETTE_GENERATE,
                              256 - gimp_drawable_has_alpha (GIMP_DRAWABLE (frame)), FALSE, FALSE,
                              "");
  bytes = run_exporter (export->config, image, "gif", error);
  gimp_image_delete (image);
  return bytes;
}

static gboolean
export_gif (const Export *export, AcuityDraft *draft, GError **error)
{
  const AcuityPicture *picture = export->picture;
  g_autofree GimpLayer **pages = acuity_picture_list_pages (picture);
  g_autofree char *comment = read_comment (picture->image);
  g_autoptr (GByteArray) gif = g_byte_array_new ();

  acuity_gif_begin (gif, &picture->traits, gimp_image_get_width (picture->image),
                    gimp_image_get_height (picture->image), comment);
  for (int i = 0; pages[i]; i++)
    {
      g_autoptr (GMappedFile) frame = export_gif_frame (export, pages[i], error);

      if (!frame)
        return FALSE;
      acuity_gif_add (gif, frame, picture->pages > 1 ? timing_of (picture, i) : NULL);
    }
  acuity_gif_end (gif);
  return acuity_draft_write (draft, gif->data, gif->len, error);
}

static gboolean
export_file (const Export *export, const char *extension, AcuityDraft *draft, GError **error)
{
  GimpImage *image = export->picture->image;
  g_autoptr (GMappedFile) bytes = NULL;
  AcuityExported exported;

  if (export->format->exporter)
    set_up (export);
  bytes = run_exporter (export->config, image, extension, error);
  if (!bytes)
    return FALSE;
  exported = (AcuityExported){ (guint8 *)g_mapped_file_get_contents (bytes),
                               g_mapped_file_get_length (bytes), &export->picture->traits,
                               gimp_image_get_width (image), gimp_image_get_height (image) };
  return export->format->finish ? export->format->finish (&exported, draft, error)
                                : acuity_draft_write (draft, exported.bytes, exported.size, error);
}

gboolean
acuity_export_picture (const AcuityPicture *picture, const char *extension, AcuityDraft *draft,
                       GError **error)
{
  const AcuityFileFormat *format = acuity_file_format_find (extension);
  g_autoptr (GimpProcedureConfig) config = gimp_procedure_create_config (gimp_pdb_lookup_procedure (
      gimp_get_pdb (), format->exporter ? format->exporter : "gimp-file-save"));
  const Export export = { picture, format, format == picture->traits.format, config };

  return acuity_file_format_is (format, "gif") ? export_gif (&export, draft, error)
                                               : export_file (&export, extension, draft, error);
}
