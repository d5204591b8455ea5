#include "plugin/batch/save.h"

#include "core/error.h"
#include "plugin/batch/canvas.h"
#include "plugin/batch/export.h"
#include "plugin/batch/inputs.h"
#include "plugin/render/passes.h"

gboolean
acuity_picture_check (const AcuityPicture *picture, const char *path, GError **error)
{
  g_autofree char *extension = acuity_extension (path);
  g_autofree char *shown = g_utf8_make_valid (extension, -1);
  const AcuityFileFormat *format = acuity_file_format_find (extension);

  if (format->exporter && !gimp_pdb_procedure_exists (gimp_get_pdb (), format->exporter))
    return acuity_refuse (error, _ ("This GIMP cannot write .%s files. Choose another format."),
                          shown);
  if (picture->pages > 1 && !(format->flags & ACUITY_HOLDS_PAGES))
    return acuity_refuse (error,
                          _ ("It has %d pages or frames, and a .%s result would have one. Give "
                             "--format tif."),
                          picture->pages, shown);
  if (picture->traits.loss && format == picture->traits.format)
    return acuity_refuse (error, _ ("%s To filter it all the same, choose another format."),
                          picture->traits.loss);
  return picture->bits == picture->traits.bits
         || acuity_file_format_check_bits (extension, picture->bits, error);
}

static void
tell_what_changed (const AcuityPicture *picture, const AcuityFileFormat *format)
{
  const AcuityTraits *traits = &picture->traits;

  if (traits->loss)
    acuity_note (picture, traits->loss);
  if (traits->note && format == traits->format)
    acuity_note (picture, traits->note);
  if (traits->is_cmyk)
    acuity_note (picture, format->flags & ACUITY_HOLDS_CMYK
                              ? _ ("It was filtered as RGB, and separated into CMYK anew.")
                              : _ ("It was converted from CMYK to RGB."));
}

static void
suit_layers (const AcuityPicture *picture)
{
  if (picture->pages > 1)
    return;
  acuity_keep_only (picture->image, picture->layer);
  gimp_item_set_visible (GIMP_ITEM (picture->layer), TRUE);
  gimp_layer_resize_to_image_size (picture->layer);
  if (!picture->had_alpha)
    acuity_drop_idle_alpha (picture->layer);
}

static void
suit_colors (const AcuityPicture *picture, const AcuityFileFormat *format)
{
  GimpImage *image = picture->image;
  const GimpPrecision precision = gimp_image_get_precision (image);
  const gboolean holds_floats = (format->depths & 32) != 0;
  g_autoptr (GimpColorProfile) own = NULL;
  g_autoptr (GimpColorProfile) usual = gimp_image_get_base_type (image) == GIMP_GRAY
                                           ? gimp_color_profile_new_d65_gray_srgb_trc ()
                                           : gimp_color_profile_new_rgb_srgb ();

  /* Most programs would show linear light in these too dark. */
  if (precision % 100 == 0 && !holds_floats
      && (precision >= GIMP_PRECISION_HALF_LINEAR || format != picture->traits.format))
    gimp_image_convert_precision (image, GIMP_PRECISION_U16_NON_LINEAR);
  own = gimp_image_get_color_profile (image);
  if (own && !holds_floats && !(format->flags & ACUITY_HOLDS_PROFILE))
    gimp_image_convert_color_profile (image, usual,
                                      GIMP_COLOR_RENDERING_INTENT_RELATIVE_COLORIMETRIC, TRUE);
  if (picture->bits)
    acuity_image_set_bits (image, picture->bits);
}

gboolean
acuity_picture_save (const AcuityPicture *picture, const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autofree char *extension = acuity_extension (path);
  g_autofree char *shown = g_filename_display_name (path);
  const AcuityFileFormat *format = acuity_file_format_find (extension);
  g_auto (AcuityDraft) draft = { NULL };
  gboolean ok;

  if (!acuity_draft_open (&draft, file, error))
    return FALSE;
  if (acuity_file_format_is (format, "exr"))
    ok = acuity_passes_save (picture->layer, picture->is_exr ? &picture->primaries : NULL,
                             picture->bits == 16 ? 16 : 32, draft.stream, error);
  else
    {
      suit_layers (picture);
      suit_colors (picture, format);
      ok = acuity_export_picture (picture, extension, &draft, error);
    }
  if (!ok && !ferror (draft.stream)) /* The draft's own errors name the file. */
    g_prefix_error (error, _ ("Cannot write \"%s\": "), shown);
  if (!ok || !acuity_draft_close (&draft, error) || !acuity_draft_publish (&draft, error))
    return FALSE;
  tell_what_changed (picture, format);
  return TRUE;
}
