/* Finding a render's guides by name. */
#include "core/filters/render/roles.h"

/* The source, its guides in the order of the roles, and other layers. "-" is a guide not found. */
static const char *const images[] = {
  "VL.Combined|VL.Denoising Albedo|VL.Denoising Normal|VL.Denoising "
  "Depth|-|-|VL.DiffCol|VL.Normal|VL.Depth|VL.Mist.Z|VL.Combined (Denoise Render)",
  "VL.Noisy Image|VL.Denoising Albedo|VL.Denoising Normal|-|VL.Denoising "
  "Variance|VL.Combined|VL.Denoising Albedo Variance|Composite.Combined",
  "VL.Noisy Image|-|-|-|-|-|VL.Combined_key",
  "right.VL.Combined|right.VL.Albedo|-|-|-|-|left.VL.Combined|left.VL.Albedo|left.VL.Normal",
  "FG.Combined|FG.DiffCol|-|FG.Depth|-|-|BG.Combined|BG.Denoising Albedo|BG.Denoising Normal",
  "Depth.001.Combined|Depth.001.Denoising Albedo|-|-|-|-|Depth.Combined|Depth.Denoising "
  "Albedo|Depth.001.AO",
  "my render|VL.Denoising Albedo|VL.Denoising Normal|-|-|-|VL.Combined",
  "RGB|Albedo|Ns|P|Variance|-|N|RelativeVariance|UV|dzdx",
  "RGBA|denoise_albedo|N|Z|-|-|diffuse_albedo|specular_albedo|P|crypto_object00",
  "RGBA|diffuse_albedo|-|-|-|-|coat_albedo|diffuse",
  "RGBA|VRayDiffuseFilter|VRayNormals|VRayZDepth|-|-|VRayReflection",
  "RGB|ALBEDO|AVG_SHADING_NORMAL|DEPTH|-|-|GEOMETRY_NORMAL",
  "C|albedo|normal|-|-|-",
  "VL.DiffDir|VL.Denoising Albedo|-|-|-|-|VL.Combined|VL.Denoising Variance|VL.denoised",
  "RGB|albedo|nn|dd.y.T|-|-",
  "shot_0002.exr|shot_albedo_0002.PNG|Shot-Normal.0002.tif #1|depth "
  "copy|-|shot_oidn.exr|shot_albedo_0001.PNG",
  "normal day.png|normal day albedo.png|-|-|-|-|Background|N64 logo|Zoom|pilot's cabin",
};

static void
test_guides (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (images); i++)
    {
      g_auto (GStrv) names = g_strsplit (images[i], "|", -1);
      guint count = g_strv_length (names);
      g_autofree const char **backward = g_new0 (const char *, count + 1);

      for (guint k = 0; k < count; k++)
        backward[k] = names[count - 1 - k];
      for (int role = 0; role < ACUITY_N_GUIDES; role++)
        {
          int found = acuity_find_guide ((const char *const *)names, names[0], role);
          int found_backward = acuity_find_guide (backward, names[0], role);

          g_assert_cmpstr (found < 0 ? "-" : names[found], ==, names[1 + role]);
          g_assert_cmpstr (found_backward < 0 ? "-" : backward[found_backward], ==,
                           names[1 + role]);
        }
    }
}

/* In each pair, the first is more like the picture. */
static void
test_ranks (void)
{
  static const char *const pairs[][2] = {
    { "VL.Combined", "VL.CarColor" },        { "VL.Combined", "VL.Color" },
    { "VL.Combined", "VL.Beauty" },          { "VL.Combined", "A.Combined_key" },
    { "VL.Combined", "VL.Glossy Color" },    { "VL.Combined", "Composite.Combined" },
    { "VL.Noisy Image", "VL.Combined" },     { "RGBA", "color" },
    { "left.RGBA", "left.CarColor" },        { "Y", "CarColor" },
    { "shot_beauty.png", "shot_color.png" }, { "CarColor", "Fog" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++)
    g_assert_cmpint (acuity_color_rank (pairs[i][0]), <, acuity_color_rank (pairs[i][1]));
}

static void
test_colors (void)
{
  /* The passes, those to denoise, and those for any other filter. */
  static const char *const files[][3] = {
    { "BG.Combined|FG.CarColor|FG.Combined|FG.Combined_key|X.color|Composite.Combined",
      "BG.Combined|FG.Combined", "BG.Combined|FG.Combined|Composite.Combined" },
    { "A.Noisy Image|A.Combined|B.Combined|B.Noisy Image", "A.Noisy Image|B.Noisy Image",
      "A.Combined|B.Combined" },
    { "left.final|left.Z|right.final", "left.final|right.final", "left.final|right.final" },
    { "RGBA|color|diffuse", "RGBA", "RGBA" },
    { "Composite.Combined|VL.Depth", "Composite.Combined", "Composite.Combined" },
  };

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (files); i++)
    {
      g_auto (GStrv) names = g_strsplit (files[i / 2][0], "|", -1);
      g_autoptr (GArray) colors = acuity_list_colors ((const char *const *)names, i % 2 == 0);
      g_autoptr (GString) found = g_string_new (NULL);

      for (guint k = 0; k < colors->len; k++)
        g_string_append_printf (found, "%s%s", k ? "|" : "", names[g_array_index (colors, int, k)]);
      g_assert_cmpstr (found->str, ==, files[i / 2][1 + i % 2]);
    }
}

static void
test_light_passes (void)
{
  g_auto (GStrv) lights
      = g_strsplit ("VL.DiffDir|VL.GlossInd|VL.TransDir|VL.Volume Direct|VL.Glossy "
                    "Indirect|VL.Combined_key|VL.AO|diffuse_indirect|specular|sss|RGBA_rim|VRayGI|"
                    "VRayReflection|direct",
                    "|", -1);
  g_auto (GStrv) others = g_strsplit ("VL.Combined|VL.DiffCol|VL.Glossy "
                                      "Color|VL.Emit|VL.Env|Diffuse.Combined|diffuse_albedo|"
                                      "VRayDiffuseFilter|RGBA|VL.Vector|VL.Noisy Image|logi",
                                      "|", -1);

  for (char **name = lights; *name; name++)
    g_assert_true (acuity_is_light_pass (*name));
  for (char **name = others; *name; name++)
    g_assert_false (acuity_is_light_pass (*name));
}

static void
test_vectors (void)
{
  static const char *const names[]
      = { "A.Combined", "B.Combined", "A.Vector.W", "B.Vector", "A.Vector", "A.Vectors.W", NULL };
  int passes[2];

  g_assert_true (acuity_find_vectors (names, "A.DiffDir", passes));
  g_assert_cmpint (passes[0], ==, 4);
  g_assert_cmpint (passes[1], ==, 2);
  g_assert_false (acuity_find_vectors (names, "B.Combined", passes));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/roles/guides", test_guides);
  g_test_add_func ("/roles/ranks", test_ranks);
  g_test_add_func ("/roles/colors", test_colors);
  g_test_add_func ("/roles/light-passes", test_light_passes);
  g_test_add_func ("/roles/vectors", test_vectors);
  return g_test_run ();
}
