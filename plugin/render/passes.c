#include "plugin/render/passes.h"

#include "core/error.h"
#include "plugin/layers.h"
#include "plugin/progress.h"
#include "plugin/render/light.h"

#include <lcms2.h>

#define HEADER_PARASITE "acuity-exr-header"

GimpColorProfile *
acuity_passes_profile_new (const AcuityExr *exr, GError **error)
{
  const double (*xy)[2] = exr->primaries.xy;
  cmsCIExyYTRIPLE primaries
      = { { xy[0][0], xy[0][1], 1 }, { xy[1][0], xy[1][1], 1 }, { xy[2][0], xy[2][1], 1 } };
  cmsToneCurve *line = cmsBuildGamma (NULL, 1);
  cmsHPROFILE made = cmsCreateRGBProfile (&(cmsCIExyY){ xy[3][0], xy[3][1], 1 }, &primaries,
                                          (cmsToneCurve *[]){ line, line, line });
  cmsMLU *title = cmsMLUalloc (NULL, 1);
  GimpColorProfile *profile = NULL;

  if (made)
    {
      cmsMLUsetASCII (title, "en", "US", "Linear, with the OpenEXR file's primaries");
      cmsWriteTag (made, cmsSigProfileDescriptionTag, title);
      profile = gimp_color_profile_new_from_lcms_profile (made, error);
      cmsCloseProfile (made);
    }
  else
    acuity_refuse (error, _ ("Its primaries make no color space."));
  cmsMLUfree (title);
  cmsFreeToneCurve (line);
  return profile;
}

static GimpLayer *
add_layer (GimpImage *image, const AcuityExr *exr, int index)
{
  const AcuityExrPass *pass = &g_array_index (exr->passes, AcuityExrPass, index);
  GimpLayer *layer
      = gimp_layer_new (image, pass->name, exr->window.width, exr->window.height,
                        acuity_exr_pass_has_alpha (pass) ? GIMP_RGBA_IMAGE : GIMP_RGB_IMAGE, 100,
                        gimp_image_get_default_new_layer_mode (image));

  gimp_layer_set_offsets (layer, exr->window.x, exr->window.y);
  gimp_item_set_visible (GIMP_ITEM (layer), index == 0);
  gimp_image_insert_layer (image, layer, NULL, index);
  return layer;
}

static gboolean
fill_image (GimpImage *image, const AcuityExr *exr, const gboolean *wanted, GimpLayer **layers,
            GError **error)
{
  int count = (int)exr->passes->len;
  g_autofree AcuityLight *lights = g_new0 (AcuityLight, count);
  g_autofree const AcuitySurface **sinks = g_new0 (const AcuitySurface *, count);
  AcuityJob job = ACUITY_JOB_INIT (acuity_thread_count ());
  gboolean ok;

  for (int i = 0; i < count; i++)
    if (!wanted || wanted[i])
      {
        layers[i] = add_layer (image, exr, i);
        acuity_light_open (&lights[i], layers[i], NULL);
        sinks[i] = &lights[i].surface;
        acuity_limit_tile_cache (sinks[i]);
      }
  acuity_progress_start (&job, _ ("Reading the passes"));
  ok = acuity_exr_read (exr, sinks, &job, error);
  acuity_progress_end (&job);
  for (int i = 0; i < count; i++)
    acuity_light_clear (&lights[i]);
  return ok;
}

GimpImage *
acuity_passes_load (const AcuityExr *exr, const gboolean *wanted, GimpLayer **layers,
                    GError **error)
{
  g_autoptr (GimpColorProfile) profile
      = exr->is_rec_709 ? NULL : acuity_passes_profile_new (exr, error);
  GimpImage *image;

  if (!exr->is_rec_709 && !profile)
    return NULL;
  image = gimp_image_new_with_precision (exr->width, exr->height, GIMP_RGB,
                                         GIMP_PRECISION_FLOAT_LINEAR);
  gimp_image_undo_disable (image);
  if (profile)
    gimp_image_set_color_profile (image, profile);
  if (!fill_image (image, exr, wanted, layers, error))
    g_clear_pointer (&image, gimp_image_delete);
  return image;
}

/* GIMP knows the shape of a pixel as two resolutions. */
static void
set_pixel_aspect (GimpImage *image, double aspect)
{
  double across = 1;
  double down = 1;

  gimp_image_get_resolution (image, &across, &down);
  gimp_image_set_resolution (image, CLAMP (down / aspect, GIMP_MIN_RESOLUTION, GIMP_MAX_RESOLUTION),
                             down);
}

static void
remember (GimpImage *image, GBytes *header)
{
  GimpParasite *parasite
      = gimp_parasite_new (HEADER_PARASITE, GIMP_PARASITE_PERSISTENT, g_bytes_get_size (header),
                           g_bytes_get_data (header, NULL));

  gimp_image_attach_parasite (image, parasite);
  gimp_parasite_free (parasite);
}

GBytes *
acuity_passes_get_header (GimpImage *image)
{
  GimpParasite *parasite = gimp_image_get_parasite (image, HEADER_PARASITE);
  guint32 size = 0;
  gconstpointer bytes = parasite ? gimp_parasite_get_data (parasite, &size) : NULL;
  GBytes *header = bytes ? g_bytes_new (bytes, size) : NULL;

  g_clear_pointer (&parasite, gimp_parasite_free);
  return header;
}

static void
tell_of_deep_data (GFile *file)
{
  g_autofree char *text = g_strdup_printf (_ ("\"%s\" also holds deep data, which was left out."),
                                           gimp_file_get_utf8_name (file));

  acuity_tell (text);
}

GimpImage *
acuity_passes_open (GFile *file, AcuityExrPrimaries *primaries, GError **error)
{
  const char *path = g_file_peek_path (file);
  g_autoptr (AcuityExr) exr = path ? acuity_exr_open (path, error) : NULL;
  g_autofree GimpLayer **layers = exr ? g_new0 (GimpLayer *, exr->passes->len) : NULL;
  GimpImage *image = exr ? acuity_passes_load (exr, NULL, layers, error) : NULL;

  if (!path)
    acuity_refuse (error, _ ("It is not a local file."));
  if (!image)
    return NULL;
  set_pixel_aspect (image, exr->pixel_aspect);
  remember (image, exr->header);
  gimp_image_set_selected_layers (image, (const GimpLayer *[]){ layers[0], NULL });
  gimp_image_undo_enable (image);
  gimp_image_clean_all (image);
  if (exr->deep_parts > 0)
    tell_of_deep_data (file);
  if (primaries)
    *primaries = exr->primaries;
  return image;
}

gboolean
acuity_passes_save (GimpLayer *layer, const AcuityExrPrimaries *primaries, int bits, FILE *stream,
                    GError **error)
{
  GimpImage *image = gimp_item_get_image (GIMP_ITEM (layer));
  AcuityJob job = ACUITY_JOB_INIT (acuity_thread_count ());
  g_auto (AcuityLight) light = { 0 };
  AcuityExrLayer only = { &light.surface, acuity_drawable_place (GIMP_DRAWABLE (layer)), -1, "" };

  acuity_light_open (&light, layer, primaries ? NULL : babl_format ("RGBA float"));
  return acuity_exr_write (stream,
                           &(AcuityExrPicture){ NULL, &only, 1, gimp_image_get_width (image),
                                                gimp_image_get_height (image), bits, primaries },
                           &job, error);
}
