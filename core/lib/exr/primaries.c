/* Which colours a file's red, green and blue are. */
#include "core/lib/exr/exr-private.h"

#define D65 { 0.3127, 0.329 }
#define ACES_WHITE { 0.32168, 0.33767 }

/* By the names of `colorInteropID`, which Blender 5 writes in place of chromaticities. */
static const struct
{
  const char *name;
  double xy[4][2];
} spaces[] = {
  { "lin_rec709_", { { 0.64, 0.33 }, { 0.3, 0.6 }, { 0.15, 0.06 }, D65 } },
  { "lin_ap1_", { { 0.713, 0.293 }, { 0.165, 0.83 }, { 0.128, 0.044 }, ACES_WHITE } },
  { "lin_ap0_", { { 0.7347, 0.2653 }, { 0, 1 }, { 0.0001, -0.077 }, ACES_WHITE } },
  { "lin_rec2020_", { { 0.708, 0.292 }, { 0.17, 0.797 }, { 0.131, 0.046 }, D65 } },
  { "lin_p3d65_", { { 0.68, 0.32 }, { 0.265, 0.69 }, { 0.15, 0.06 }, D65 } },
  { "lin_adobergb_", { { 0.64, 0.33 }, { 0.21, 0.71 }, { 0.15, 0.06 }, D65 } },
};

static gboolean
read_stated (exr_const_context_t context, int part, AcuityExrPrimaries *primaries)
{
  const char *name = NULL;
  exr_attr_chromaticities_t own;

  if (exr_attr_get_chromaticities (context, part, "chromaticities", &own) == EXR_ERR_SUCCESS)
    {
      memcpy (primaries->xy,
              (double[4][2]){ { own.red_x, own.red_y },
                              { own.green_x, own.green_y },
                              { own.blue_x, own.blue_y },
                              { own.white_x, own.white_y } },
              sizeof primaries->xy);
      return TRUE;
    }
  exr_attr_get_string (context, part, "colorInteropID", NULL, &name);
  for (gsize i = 0; name && i < G_N_ELEMENTS (spaces); i++)
    if (g_str_has_prefix (name, spaces[i].name))
      {
        memcpy (primaries->xy, spaces[i].xy, sizeof primaries->xy);
        return TRUE;
      }
  return FALSE;
}

gboolean
acuity_exr_read_primaries (exr_const_context_t context, int part, AcuityExrPrimaries *primaries)
{
  gboolean is_rec_709 = TRUE;

  memcpy (primaries->xy, spaces[0].xy, sizeof primaries->xy);
  primaries->are_stated
      = read_stated (context, part, primaries) || read_stated (context, 0, primaries);
  for (int i = 0; i < 8; i++)
    is_rec_709 &= fabs (primaries->xy[i / 2][i % 2] - spaces[0].xy[i / 2][i % 2]) < 1e-3;
  return is_rec_709;
}

/* The white point in barycentric coordinates, times the primary's y. */
void
acuity_exr_luminance_weights (const AcuityExrPrimaries *primaries, float weights[3])
{
  const double (*xy)[2] = primaries ? primaries->xy : spaces[0].xy;
  double shares[3];
  double sum = 0;

  for (int c = 0; c < 3; c++)
    {
      const double *a = xy[(c + 1) % 3];
      const double *b = xy[(c + 2) % 3];

      shares[c] = xy[c][1]
                  * ((a[0] - xy[3][0]) * (b[1] - xy[3][1]) - (a[1] - xy[3][1]) * (b[0] - xy[3][0]));
      sum += shares[c];
    }
  for (int c = 0; c < 3; c++)
    weights[c] = (float)(shares[c] / sum);
}
