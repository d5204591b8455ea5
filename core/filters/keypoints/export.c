#include "core/filters/keypoints/export.h"

#include "core/error.h"
#include "core/filters/keypoints/settings.h"

#include <glib/gprintf.h>

#define N_FIELDS 5

/* What stands around a point's numbers. A field with no text before it is left out. */
typedef struct
{
  const char *before_field[N_FIELDS];
  const char *before_descriptor;
  char between_values;
  const char *after, *after_last;
} Syntax;

static const Syntax syntaxes[] = {
  [ACUITY_EXPORT_COLMAP] = { { "", " ", " ", " " }, " ", ' ', "\n", "\n" },
  [ACUITY_EXPORT_CSV] = { { "", ",", ",", ",", "," }, ",", ',', "\n", "\n" },
  [ACUITY_EXPORT_JSON]
  = { { "    {\"x\": ", ", \"y\": ", ", \"scale\": ", ", \"angle\": ", ", \"response\": " },
      ", \"descriptor\": [",
      ',',
      "]},\n",
      "]}\n" },
};

gboolean
acuity_export_check (AcuityExportFormat format, AcuityDescriptor kind, GError **error)
{
  if (format == ACUITY_EXPORT_COLMAP && acuity_descriptor_size (kind) != ACUITY_SIFT_VALUES)
    return acuity_refuse (error,
                          _ ("COLMAP takes descriptors of 128 values only, and GLOH has 272. "
                             "Export as CSV or JSON, or choose SIFT or RootSIFT."));
  return TRUE;
}

static void
write_header (FILE *file, AcuityExportFormat format, const AcuityKeypoints *keypoints, int width,
              int height)
{
  int size = acuity_descriptor_size (keypoints->kind);

  switch (format)
    {
    case ACUITY_EXPORT_COLMAP:
      g_fprintf (file, "%d %d\n", keypoints->count, size);
      break;
    case ACUITY_EXPORT_CSV:
      fputs ("x,y,scale,angle,response", file);
      for (int i = 0; i < size; i++)
        g_fprintf (file, ",d%d", i);
      fputs ("\n", file);
      break;
    case ACUITY_EXPORT_JSON:
      g_fprintf (
          file,
          "{\n  \"format\": \"acuity-keypoints\",\n  \"version\": 1,\n"
          "  \"width\": %d,\n  \"height\": %d,\n  \"descriptor\": \"%s\",\n"
          "  \"count\": %d,\n  \"keypoints\": [\n",
          width, height,
          acuity_params_find (acuity_keypoint_params, "descriptor")->choices[keypoints->kind].nick,
          keypoints->count);
      break;
    }
}

/* Nearly all of a file is these, and printf() would take ten times as long. */
static void
write_values (FILE *file, const guint8 *values, int count, char separator)
{
  char text[4 * ACUITY_GLOH_VALUES];
  char *end = text;

  for (int i = 0; i < count; i++)
    {
      *end = (char)('0' + values[i] / 100);
      end += values[i] >= 100;
      *end = (char)('0' + values[i] / 10 % 10);
      end += values[i] >= 10;
      *end++ = (char)('0' + values[i] % 10);
      *end++ = separator;
    }
  fwrite (text, 1, end - text - 1, file);
}

void
acuity_export_keypoints (FILE *file, AcuityExportFormat format, const AcuityKeypoints *keypoints,
                         AcuityRect layer, int width, int height)
{
  const Syntax *syntax = &syntaxes[format];
  gsize size = acuity_descriptor_size (keypoints->kind);

  write_header (file, format, keypoints, width, height);
  for (int i = 0; i < keypoints->count && !ferror (file); i++)
    {
      const AcuityKeypoint *point = &keypoints->points[i];
      const double fields[N_FIELDS] = { (double)point->x + layer.x, (double)point->y + layer.y,
                                        point->scale, point->angle, point->response };
      char number[G_ASCII_DTOSTR_BUF_SIZE];

      for (int field = 0; field < N_FIELDS && syntax->before_field[field]; field++)
        {
          fputs (syntax->before_field[field], file);
          /* Nine digits bring any float back. */
          fputs (g_ascii_formatd (number, sizeof number, "%.9g", fields[field]), file);
        }
      fputs (syntax->before_descriptor, file);
      write_values (file, keypoints->descriptors + i * size, (int)size, syntax->between_values);
      fputs (i + 1 < keypoints->count ? syntax->after : syntax->after_last, file);
    }
  if (format == ACUITY_EXPORT_JSON)
    fputs ("  ]\n}\n", file);
}

void
acuity_export_patches (FILE *file, const AcuityPatch *patches, int count)
{
  /* The magic, the version, and the length of the text, which brings the header to 128 bytes. */
  static const char start[] = { '\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, 118, 0 };
  g_autofree char *text
      = g_strdup_printf ("{'descr': '|i1', 'fortran_order': False, 'shape': (%d, %d, %d), }", count,
                         ACUITY_PATCH_SIZE, ACUITY_PATCH_SIZE);

  fwrite (start, 1, sizeof start, file);
  g_fprintf (file, "%-117s\n", text);
  fwrite (patches, sizeof *patches, count, file);
}
