#include "plugin/batch/formats/inspect.h"

#define PAGES (ACUITY_HOLDS_PAGES | ACUITY_LAYERS_ARE_PAGES)
#define PROFILE ACUITY_HOLDS_PROFILE
#define CMYK (ACUITY_HOLDS_CMYK | PROFILE)
#define ANY_DEPTH (8 + 16 + 32)

/* The first rows are those that files of other names are often found to be. */
enum
{
  N_COMMON = 6
};

static const AcuityFileFormat formats[] = {
  { "jpg jpeg jpe jfif jif pjpeg pjp", "file-jpeg-export", 8, CMYK, acuity_jpeg_inspect,
    acuity_jpeg_finish },
  { "png apng", "file-png-export", 8 + 16, PROFILE | ACUITY_IS_UNPLACED, acuity_png_inspect,
    acuity_png_finish },
  { "webp", "file-webp-export", 8, PAGES | PROFILE, acuity_webp_inspect, acuity_webp_finish },
  { "gif", "file-gif-export", 8, PAGES, acuity_gif_inspect },
  { "bmp dib", "file-bmp-export", 8, 0, acuity_bmp_inspect },
  { "tif tiff", "file-tiff-export", ANY_DEPTH, PAGES | CMYK | ACUITY_IS_UNPLACED,
    acuity_tiff_inspect, acuity_tiff_finish },

  { "exr", NULL, 16 + 32, PROFILE },
  { "xcf", NULL, ANY_DEPTH, PROFILE, acuity_xcf_inspect },
  { "psd", "file-psd-export", ANY_DEPTH, CMYK, acuity_psd_inspect },
  { "jxl", "file-jpegxl-export", 8 + 16, PROFILE, acuity_jxl_inspect },
  { "avif", "file-heif-av1-export", 8 + 16, PROFILE, acuity_heif_inspect },
  { "heic heif", "file-heif-export", 8 + 16, PROFILE, acuity_heif_inspect },
  { "jp2", "file-jp2-export", 8 + 16 },
  { "tga", "file-tga-export", 8, 0, acuity_tga_inspect },
  { "pbm", "file-pbm-export", 8, 0, acuity_pnm_inspect },
  { "pgm", "file-pgm-export", 8 + 16, 0, acuity_pnm_inspect },
  { "ppm", "file-ppm-export", 8 + 16, 0, acuity_pnm_inspect },
  { "pnm", "file-pnm-export", 8 + 16, 0, acuity_pnm_inspect },
  { "pam", NULL, 8 + 16, 0, acuity_pnm_inspect },
  { "pfm", NULL, 32, 0, acuity_pnm_inspect },
  { "hdr", NULL, 32, 0, acuity_hdr_inspect, acuity_hdr_finish },
  { "fits fit", NULL, ANY_DEPTH, ACUITY_LAYERS_ARE_PAGES, acuity_fits_inspect },
  { "ff", NULL, 16 },
  { "qoi", NULL, 8, 0, acuity_qoi_inspect },
  { "sgi rgb rgba bw", "file-sgi-export", 8, 0, acuity_sgi_inspect },
  { "ras sun", "file-sunras-export", 8, 0, acuity_sun_inspect },
  { "pcx", NULL, 8, 0, acuity_pcx_inspect, .loader = "file-pcx-load" },
  { "dds", "file-dds-export", 8, ACUITY_LAYERS_ARE_PAGES, acuity_dds_inspect,
    .loader = "file-dds-load" },
  { "ico", NULL, 8, PAGES, acuity_ico_inspect },
  { "xbm", NULL, 8, 0, acuity_xbm_inspect },
  { "wbmp", NULL, 8, 0, acuity_wbmp_inspect },
  { "xpm xwd", NULL, 8 },
  { "psp", NULL, 8, .loader = "file-psp-load" },
  { "svg", "file-svg-export", 8, .loader = "file-svg-load" },
  { "ani cur dcx flc fli gih icns pdf xmc", NULL, 8, ACUITY_LAYERS_ARE_PAGES },
  { NULL, NULL, ANY_DEPTH, PROFILE },
};

gboolean
acuity_file_format_is (const AcuityFileFormat *format, const char *extension)
{
  g_auto (GStrv) own = g_strsplit (format->extensions ? format->extensions : "", " ", -1);

  return g_strv_contains ((const char *const *)own, extension);
}

const AcuityFileFormat *
acuity_file_format_find (const char *extension)
{
  const AcuityFileFormat *format = formats;

  while (format->extensions && !acuity_file_format_is (format, extension))
    format++;
  return format;
}

gboolean
acuity_file_format_check_bits (const char *extension, int bits, GError **error)
{
  return bits == 0 || acuity_file_format_find (extension)->depths & bits
         || acuity_refuse (error,
                           _ ("A .%s file cannot have %d bits. Give another --bits or format."),
                           extension, bits);
}

/* ---- Traits ---- */

static void
keep (AcuityTraits *traits, AcuitySetting setting)
{
  for (gsize i = 0; i < G_N_ELEMENTS (traits->settings); i++)
    if (!traits->settings[i].name || g_str_equal (traits->settings[i].name, setting.name))
      {
        traits->settings[i] = setting;
        return;
      }
  g_return_if_reached ();
}

void
acuity_keep_choice (AcuityTraits *traits, const char *name, const char *choice)
{
  keep (traits, (AcuitySetting){ name, choice });
}

void
acuity_keep_flag (AcuityTraits *traits, const char *name, gboolean flag)
{
  keep (traits, (AcuitySetting){ name, NULL, flag });
}

void
acuity_keep_text (AcuityTraits *traits, const AcuityReader *in, guint64 start)
{
  if (in->at - start <= G_MAXINT - traits->texts->len)
    g_byte_array_append (traits->texts, in->bytes + start, in->at - start);
}

static gboolean
try_format (const AcuityFileFormat *format, AcuityReader *in, AcuityTraits *traits)
{
  *in = (AcuityReader){ in->bytes, in->size };
  if (!format->inspect || !format->inspect (in, traits))
    return FALSE;
  traits->format = format;
  return TRUE;
}

gboolean
acuity_traits_read (AcuityTraits *traits, GMappedFile *file, const char *extension, GError **error)
{
  const AcuityFileFormat *named = acuity_file_format_find (extension);
  AcuityReader in
      = { (const guint8 *)g_mapped_file_get_contents (file), g_mapped_file_get_length (file) };
  /* Cameras' raw files start as TIFF does. */
  const int n_others = named->extensions ? N_COMMON : N_COMMON - 1;
  gboolean is_known;

  traits->format = named;
  traits->texts = g_byte_array_new ();
  traits->timings = g_array_new (FALSE, FALSE, sizeof (AcuityTiming));
  if (in.size == 0)
    return acuity_refuse (error, _ ("The file is empty."));
  is_known = try_format (named, &in, traits);
  for (int i = 0; i < n_others && !is_known; i++)
    is_known = try_format (&formats[i], &in, traits);
  return !is_known || !in.is_cut || acuity_refuse (error, _ ("The file is cut short."));
}

void
acuity_traits_clear (AcuityTraits *traits)
{
  g_clear_pointer (&traits->texts, g_byte_array_unref);
  g_clear_pointer (&traits->timings, g_array_unref);
}
