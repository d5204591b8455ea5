/* The render denoiser as a whole, on scenes whose true picture is known. */
#include "core/backend.h"
#include "core/tiler-private.h"
#include "tests/core/render-scene.h"

#define WIDTH 90
#define HEIGHT 61

static double
gain_of (const Scene *scene, const AcuityBackend *backend)
{
  g_autoptr (Picture) result = scene_denoise (scene, backend);
  double gain = picture_psnr (result, scene->truth) - picture_psnr (scene->noisy, scene->truth);

  g_test_message ("%.2f dB better", gain);
  return gain;
}

static void
test_methods (const AcuityBackend *backend)
{
  g_autoptr (Scene) scene = scene_new (WIDTH, HEIGHT, 3, 0.4);

  for (scene->settings.method = 0; scene->settings.method < 3; scene->settings.method++)
    {
      g_autoptr (Picture) result = scene_denoise (scene, backend);
      g_autoptr (Picture) on_cpu = scene_denoise (scene, acuity_cpu_backend ());

      g_assert_cmpfloat (picture_psnr (result, scene->truth), >,
                         picture_psnr (scene->noisy, scene->truth) + 13);
      g_assert_cmpfloat_with_epsilon (picture_mean (result) / picture_mean (scene->noisy), 1, 0.01);
      g_assert_cmpfloat (picture_psnr (result, on_cpu), >, 60);
    }
}

/* Leaves NaN wherever the next run will take its memory, so that a step which reads past what was
 * computed for it shows. */
static void
spoil_scratch (const AcuityBackend *backend)
{
  g_autoptr (AcuityLane) lane = NULL;
  g_autoptr (Picture) spoilt = picture_new (1024, backend->is_gpu ? 1 : 20000, 1);

  acuity_memory_give_back ();
  lane = acuity_lane_acquire (backend);
  picture_scale (spoilt, NAN, 0);
  for (int i = 0; i < 6; i++)
    picture_upload (lane, spoilt);
}

static void
assert_tiles_do_not_show (Scene *scene, const AcuityBackend *backend)
{
  g_autoptr (Picture) whole = NULL;
  g_autoptr (Picture) part = NULL;

  scene->area = (AcuityRect){ 0, 0, scene->noisy->width, scene->noisy->height };
  scene->tile_size = 0;
  scene->threads = 3;
  whole = scene_denoise (scene, backend);
  scene->area = (AcuityRect){ 7, 5, 71, 30 };
  scene->tile_size = 37;
  scene->threads = 1;
  spoil_scratch (backend);
  part = scene_denoise (scene, backend);
  for (int y = scene->area.y; y < scene->area.y + scene->area.height; y++)
    g_assert_cmpmem (picture_at (part, scene->area.x, y), sizeof (float[4]) * scene->area.width,
                     picture_at (whole, scene->area.x, y), sizeof (float[4]) * scene->area.width);
}

static void
test_seams (const AcuityBackend *backend)
{
  g_autoptr (Scene) scene = scene_new (WIDTH, HEIGHT, 4, 0.5);

  /* Fireflies, lamps and grainy alpha, so that every step has work. */
  for (int i = 0; i < 150; i++)
    {
      AcuityRect spot
          = { g_random_int_range (0, WIDTH), g_random_int_range (0, HEIGHT), 1 + i % 2, 1 };

      picture_fill_channel (scene->noisy, i % 4, spot, i % 4 == 3 ? 0.3F : 9);
      picture_fill_channel (scene->guides[ACUITY_ROLE_ALBEDO], 0, spot, i % 3 ? 0.5F : 9);
    }
  scene->settings.method = ACUITY_RENDER_LEARNED;
  assert_tiles_do_not_show (scene, backend);
  scene->settings.method = ACUITY_RENDER_COLLABORATIVE;
  assert_tiles_do_not_show (scene, backend);
  scene->settings.radius = 3;
  assert_tiles_do_not_show (scene, backend);
  g_clear_pointer (&scene->guides[ACUITY_ROLE_ALBEDO], picture_free);
  assert_tiles_do_not_show (scene, backend);
  scene->settings.method = ACUITY_RENDER_ADAPTIVE;
  assert_tiles_do_not_show (scene, backend);
}

static void
test_sizes (const AcuityBackend *backend)
{
  /* The third is as wide as two tiles can be, at the largest radius. The last two are learned. */
  static const int cases[][5] = { { 1, 1, 1, 8 },
                                  { 2, 40, 2, 2 },
                                  { 948, 3, 4, 16 },
                                  { 3, 20, 3, 8, ACUITY_RENDER_LEARNED },
                                  { 9, 8, 2, 16, ACUITY_RENDER_LEARNED } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (Scene) scene = scene_new (cases[i][0], cases[i][1], cases[i][2], 0);
      g_autoptr (Picture) result = NULL;

      scene->settings.radius = cases[i][3];
      scene->settings.method = cases[i][4];
      result = scene_denoise (scene, backend);
      g_assert_cmpfloat (picture_psnr (result, scene->truth), >, 40);
    }
}

static void
test_not_finite (const AcuityBackend *backend)
{
  g_autoptr (Scene) scene = scene_new (WIDTH, HEIGHT, 4, 0.2);
  g_autoptr (Picture) usual = NULL;
  g_autoptr (Picture) result = NULL;
  g_autoptr (Picture) learned = NULL;

  scene->settings.method = ACUITY_RENDER_COLLABORATIVE;
  scene->guides[ACUITY_ROLE_VARIANCE] = picture_new_random (WIDTH, HEIGHT, 1, 0.9, 1);
  scene->guides[ACUITY_ROLE_PILOT] = scene_denoise (scene, acuity_cpu_backend ());
  usual = scene_denoise (scene, backend);
  for (int i = 0; i <= ACUITY_N_GUIDES; i++)
    {
      Picture *layer = i == ACUITY_N_GUIDES ? scene->noisy : scene->guides[i];

      picture_at (layer, 2 + 15 * i, 2)[0] = NAN;
      picture_at (layer, 2 + 15 * i, 57)[layer->channels - 1] = i % 2 ? INFINITY : -INFINITY;
    }
  result = scene_denoise (scene, backend);
  assert_pictures_match (result, usual, 0.015, 0);
  scene->settings.method = ACUITY_RENDER_LEARNED;
  learned = scene_denoise (scene, backend);
  g_assert_cmpfloat (picture_psnr (learned, usual), >, 40);
}

/* With only one, the card would stand idle during every copy. */
static void
test_two_tiles_fit (const AcuityBackend *backend)
{
  static const int channels[] = { 4, 3, 3, 1, 4, 4 };
  g_autoptr (GPtrArray) pictures = g_ptr_array_new_with_free_func ((GDestroyNotify)picture_free);
  AcuitySurface surfaces[G_N_ELEMENTS (channels)];
  AcuityLayer inputs[G_N_ELEMENTS (channels)] = { 0 };
  AcuityRenderSettings settings;

  if (!backend->is_gpu)
    {
      g_test_skip ("Only a card has copies to hide");
      return;
    }
  acuity_params_init (acuity_render_params, &settings);
  for (gsize i = 0; i < G_N_ELEMENTS (channels); i++)
    {
      Picture *picture = picture_new (1920, 1080, channels[i]);
      g_autoptr (GArray) tiles = g_array_new (FALSE, FALSE, sizeof (AcuityRect));
      g_auto (AcuityJob) job = ACUITY_JOB_INIT (8);
      g_auto (AcuityTask) task = { &acuity_render_filter, &settings, inputs, G_N_ELEMENTS (inputs),
                                   .area = { 0, 0, 1920, 1080 } };
      g_autoptr (AcuityWork) work = NULL;

      g_ptr_array_add (pictures, picture);
      surfaces[i] = picture_surface (picture);
      inputs[i] = (AcuityLayer){ &surfaces[i], picture_format (picture) };
      task.sink = inputs[0];
      job.backend = backend;
      work = acuity_work_new (&task, &job, NULL);
      g_assert_cmpint (acuity_budget_cut (&work->plan, &job, &task.area, 1, tiles).lanes, >=, 2);
      /* The usual three guides need no smaller tiles. */
      g_assert_true (tiles->len <= 8 || i > 3);
    }
}

/* ---- The rest is about the formulas, which all back ends share ---- */

static Scene *
scene_for (const AcuityRenderMethod *method, double noise)
{
  Scene *scene = scene_new (WIDTH, HEIGHT, 3, noise);

  scene->settings.method = (int)*method;
  return scene;
}

static void
test_guide_subsets (gconstpointer method)
{
  for (int missing = 1; missing < 8; missing++)
    {
      g_autoptr (Scene) scene = scene_for (method, missing % 4 == 3 ? 0.03 : 0.25);

      for (int role = 0; role < 3; role++)
        if (missing & 1 << role)
          g_clear_pointer (&scene->guides[role], picture_free);
      g_assert_cmpfloat (gain_of (scene, acuity_cpu_backend ()), >, missing & 1 ? 2 : 10);
    }
}

static void
test_exposure (gconstpointer method)
{
  g_autoptr (Scene) scene = scene_for (method, 0.5);
  g_autoptr (Picture) usual = scene_denoise (scene, acuity_cpu_backend ());

  for (int stops = -12; stops <= 12; stops += 24)
    {
      g_autoptr (Picture) result = NULL;

      picture_scale (scene->noisy, ldexpf (1, stops), 0);
      result = scene_denoise (scene, acuity_cpu_backend ());
      picture_scale (scene->noisy, ldexpf (1, -stops), 0);
      picture_scale (result, ldexpf (1, -stops), 0);
      assert_pictures_match (result, usual, 1e-4, 0);
    }
}

static void
test_unsigned_normals (gconstpointer method)
{
  g_autoptr (Scene) scene = scene_for (method, 0.5);
  g_autoptr (Picture) usual = scene_denoise (scene, acuity_cpu_backend ());
  g_autoptr (Picture) result = NULL;

  picture_scale (scene->guides[ACUITY_ROLE_NORMAL], 0.5F, 0.5F);
  result = scene_denoise (scene, acuity_cpu_backend ());
  assert_pictures_match (result, usual, 1e-3, 0);
}

static void
test_fireflies (gconstpointer method)
{
  g_autoptr (Scene) scene = scene_for (method, 0.1);
  g_autoptr (Picture) result = NULL;

  /* A tenth of the light comes in one pixel of two hundred. */
  picture_scale (scene->noisy, 0.9F, 0);
  for (gsize i = 0; i < picture_count (scene->noisy); i += 3)
    if (g_random_int_range (0, 200) == 0)
      for (gsize c = i; c < i + 3; c++)
        scene->noisy->values[c] += 20 * scene->truth->values[c];
  result = scene_denoise (scene, acuity_cpu_backend ());
  g_assert_cmpfloat_with_epsilon (picture_mean (result) / picture_mean (scene->noisy), 1, 0.01);
  /* No pixel keeps a tenth of a firefly, even where several fell together. */
  assert_pictures_match (result, scene->truth, 0, 2);
  g_assert_cmpfloat (picture_psnr (result, scene->truth), >,
                     picture_psnr (scene->noisy, scene->truth) + 22);
}

static void
test_lone_fireflies (void)
{
  for (int method = 0; method < 3; method++)
    {
      g_autoptr (Scene) scene = scene_new (WIDTH, HEIGHT, 3, 0.3);
      g_autoptr (Picture) usual = NULL;
      g_autoptr (Picture) result = NULL;

      scene->settings.method = method;
      usual = scene_denoise (scene, acuity_cpu_backend ());
      for (int i = 0; i < 9; i++)
        picture_at (scene->noisy, 10 + 34 * (i / 3), 12 + 35 * (i / 3 % 2))[i % 3]
            = powf (20, 1 + (float)(i - i % 3) / 3);
      result = scene_denoise (scene, acuity_cpu_backend ());
      g_assert_cmpfloat (picture_psnr (result, scene->truth), >,
                         picture_psnr (usual, scene->truth) - 2);
    }
}

static void
test_firefly_at_a_rim (gconstpointer method)
{
  g_autoptr (Scene) scene = scene_new (WIDTH, HEIGHT, 4, 0.3);
  g_autoptr (Picture) usual = NULL;
  g_autoptr (Picture) result = NULL;

  scene->settings.method = (int)*(const AcuityRenderMethod *)method;
  for (int i = 0; i < 2; i++)
    {
      Picture *layer = i ? scene->noisy : scene->truth;

      picture_fill_channel (layer, 3, (AcuityRect){ 70, 0, WIDTH - 70, HEIGHT }, 0);
      picture_fill_channel (layer, 3, (AcuityRect){ 70, 0, 1, HEIGHT }, 0.06F);
    }
  usual = scene_denoise (scene, acuity_cpu_backend ());
  picture_at (scene->noisy, 69, 30)[1] = 5000;
  result = scene_denoise (scene, acuity_cpu_backend ());
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    g_assert_cmpfloat (picture_at (result, i % WIDTH, i / WIDTH)[1], <, 1);
  g_assert_cmpfloat (picture_psnr (result, scene->truth), >,
                     picture_psnr (usual, scene->truth) - 2);
}

static void
assert_lamp_is_even_and_sky_is_kept (const Scene *scene)
{
  g_autoptr (Picture) result = scene_denoise (scene, acuity_cpu_backend ());

  g_assert_cmpfloat_with_epsilon (picture_mean (result) / picture_mean (scene->noisy), 1, 0.02);
  for (int i = 0; i < 81; i++)
    {
      g_assert_cmpfloat_with_epsilon (*picture_at (result, 70 + i % 9, 26 + i / 9), 4, 2.5);
      g_assert_cmpfloat_with_epsilon (*picture_at (result, i % 9, i / 9),
                                      *picture_at (scene->noisy, i % 9, i / 9), 0.4);
    }
}

/* Blender's albedo is the emission where a ray met a lamp or the sky. */
static void
test_emitters (void)
{
  g_autoptr (Scene) scene = scene_new (WIDTH, HEIGHT, 3, 0);

  scene->settings.method = ACUITY_RENDER_COLLABORATIVE;
  /* Leaves against the sky on the left; on the right a lamp that half of the pixels missed. */
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    {
      int x = i % WIDTH;
      int y = i / WIDTH;
      gboolean is_sky = x < 12;
      float value = g_random_boolean () ? 8 : 0.3F;

      for (int c = 0; c < 3 && (is_sky || (hypot (x - 74, y - 30) < 9 && value > 1)); c++)
        {
          picture_at (scene->noisy, x, y)[c]
              = picture_at (scene->guides[ACUITY_ROLE_ALBEDO], x, y)[c] = value;
          picture_at (scene->guides[ACUITY_ROLE_NORMAL], x, y)[c] *= (float)!is_sky;
          *picture_at (scene->guides[ACUITY_ROLE_DEPTH], x, y) *= (float)!is_sky;
        }
    }
  assert_lamp_is_even_and_sky_is_kept (scene);
}

/* As a renderer writes them: the leaves are wider than the pixel filter, and the lamp has normals.
 * A sky of single random pixels is noise to a network. */
static void
test_rendered_emitters (gconstpointer method)
{
  g_autoptr (Scene) scene = scene_for (method, 0.3);

  for (int i = 0; i < WIDTH * HEIGHT; i++)
    {
      const int x = i % WIDTH;
      const int y = i / WIDTH;
      const gboolean is_sky = x < 12;
      const double leaves = sin (1.1 * x + 2 * sin (0.5 * y)) + sin (0.9 * y + 0.3 * x);
      const float value = is_sky ? (float)(4.15 + 3.85 * tanh (2 * leaves)) : 8;
      const double turn = g_random_double_range (0, 2 * G_PI);
      const double lean = sqrt (g_random_double ());
      const double normal[] = { lean * cos (turn), lean * sin (turn), sqrt (1 - lean * lean) };
      const gboolean is_lamp = hypot (x - 74, y - 30) < 9 && g_random_boolean ();

      for (int c = 0; c < 3 && (is_sky || is_lamp); c++)
        {
          picture_at (scene->noisy, x, y)[c]
              = picture_at (scene->guides[ACUITY_ROLE_ALBEDO], x, y)[c] = value;
          picture_at (scene->guides[ACUITY_ROLE_NORMAL], x, y)[c] = is_sky ? 0 : (float)normal[c];
          *picture_at (scene->guides[ACUITY_ROLE_DEPTH], x, y) = is_sky ? 0 : 2;
        }
    }
  assert_lamp_is_even_and_sky_is_kept (scene);
}

static void
test_alpha (gconstpointer method)
{
  static const float paint[] = { 0.8F, 0.4F, 0.1F };
  g_autoptr (Scene) scene = scene_new (WIDTH, HEIGHT, 4, 0);
  g_autoptr (Picture) result = NULL;

  scene->settings.method = (int)*(const AcuityRenderMethod *)method;
  /* One colour that fades out to the right, as eight samples find it; green where it is hidden. */
  g_clear_pointer (&scene->guides[ACUITY_ROLE_NORMAL], picture_free);
  g_clear_pointer (&scene->guides[ACUITY_ROLE_DEPTH], picture_free);
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    {
      float *truth = picture_at (scene->truth, i % WIDTH, i / WIDTH);
      float *noisy = picture_at (scene->noisy, i % WIDTH, i / WIDTH);

      truth[3] = CLAMP ((float)(65 - i % WIDTH) / 40, 0, 1);
      noisy[3] = 0;
      for (int sample = 0; sample < 8; sample++)
        noisy[3] += (float)(g_random_double () < truth[3]) / 8;
      for (int c = 0; c < 3; c++)
        {
          truth[c] = paint[c];
          noisy[c] = noisy[3] > 0 ? paint[c] : (float)(c == 1);
          picture_at (scene->guides[ACUITY_ROLE_ALBEDO], i % WIDTH, i / WIDTH)[c]
              = paint[c] * noisy[3];
        }
    }
  g_assert_cmpfloat (gain_of (scene, acuity_cpu_backend ()), >, 8);
  result = scene_denoise (scene, acuity_cpu_backend ());
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    {
      const float *pixel = picture_at (result, i % WIDTH, i / WIDTH);

      for (int c = 0; c < 3 && pixel[3] > 0; c++)
        g_assert_cmpfloat_with_epsilon (pixel[c], paint[c], 0.03);
      if (i % WIDTH < 18 || i % WIDTH > 72)
        g_assert_cmpfloat (pixel[3], ==, i % WIDTH < 18);
    }
}

static void
test_even_alpha (void)
{
  g_autoptr (Scene) scene = scene_new (WIDTH, HEIGHT, 4, 0.5);

  picture_fill_channel (scene->noisy, 3, scene->area, 0.4F);
  for (scene->settings.method = 0; scene->settings.method < 3; scene->settings.method++)
    {
      g_autoptr (Picture) result = scene_denoise (scene, acuity_cpu_backend ());

      for (int i = 0; i < WIDTH * HEIGHT; i++)
        g_assert_cmpfloat_with_epsilon (picture_at (result, i % WIDTH, i / WIDTH)[3], 0.4, 1e-4);
    }
}

static void
test_variance (gconstpointer method)
{
  g_autoptr (Scene) scene = scene_for (method, 0.1);
  Picture *variance = picture_new (WIDTH, HEIGHT, 3);
  double without;

  /* Glitter that no guide shows, in a corner where the render has converged. The variance is that
   * of one sample in 64, as pbrt writes it. */
  for (gsize i = 0; i < picture_count (variance); i++)
    {
      gboolean converged = i / 3 % WIDTH >= 60 && i / 3 / WIDTH < 25;

      variance->values[i] = converged ? 0 : 64 * powf (0.1F * scene->truth->values[i], 2);
      if (converged)
        scene->noisy->values[i] = scene->truth->values[i]
            *= (float)g_random_double_range (0.6, 1.4);
    }
  without = gain_of (scene, acuity_cpu_backend ());
  scene->guides[ACUITY_ROLE_VARIANCE] = variance;
  g_assert_cmpfloat (gain_of (scene, acuity_cpu_backend ()), >, without + 3);
}

static void
test_strength (gconstpointer method)
{
  g_autoptr (Scene) scene = scene_for (method, 0.4);
  g_autoptr (Picture) full = scene_denoise (scene, acuity_cpu_backend ());
  g_autoptr (Picture) strong = NULL;
  g_autoptr (Picture) fitted = NULL;
  g_autoptr (Picture) strongly_fitted = NULL;
  g_autoptr (Picture) part = NULL;

  /* At 2 the network has no say, and the regression smooths more than at 1. */
  scene->settings.strength = 2;
  strong = scene_denoise (scene, acuity_cpu_backend ());
  scene->settings.method = ACUITY_RENDER_COLLABORATIVE;
  strongly_fitted = scene_denoise (scene, acuity_cpu_backend ());
  scene->settings.strength = 1;
  fitted = scene_denoise (scene, acuity_cpu_backend ());
  assert_pictures_match (strong, strongly_fitted, 0, 0);
  g_assert_cmpfloat (picture_psnr (strong, scene->noisy), <, picture_psnr (fitted, scene->noisy));
  scene->settings.method = (int)*(const AcuityRenderMethod *)method;
  scene->settings.strength = 0.25;
  part = scene_denoise (scene, acuity_cpu_backend ());
  for (gsize i = 0; i < picture_count (full); i++)
    full->values[i] = 0.25F * full->values[i] + 0.75F * scene->noisy->values[i];
  assert_pictures_match (part, full, 1e-6, 0);
}

static void
add_for_methods (const char *name, GTestDataFunc test)
{
  static const AcuityRenderMethod methods[]
      = { ACUITY_RENDER_COLLABORATIVE, ACUITY_RENDER_LEARNED };

  for (int i = 0; i < 2; i++)
    {
      g_autofree char *path = g_strconcat (i ? "/learned/" : "/formulas/", name, NULL);

      g_test_add_data_func (path, &methods[i], test);
    }
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  tests_add_for_backends ("methods", test_methods);
  tests_add_for_backends ("seams", test_seams);
  tests_add_for_backends ("sizes", test_sizes);
  tests_add_for_backends ("not-finite", test_not_finite);
  tests_add_for_backends ("two-tiles-fit", test_two_tiles_fit);
  g_test_add_func ("/formulas/lone-fireflies", test_lone_fireflies);
  g_test_add_func ("/formulas/emitters", test_emitters);
  g_test_add_func ("/formulas/even-alpha", test_even_alpha);
  add_for_methods ("guide-subsets", test_guide_subsets);
  add_for_methods ("unsigned-normals", test_unsigned_normals);
  add_for_methods ("fireflies", test_fireflies);
  add_for_methods ("firefly-at-a-rim", test_firefly_at_a_rim);
  add_for_methods ("rendered-emitters", test_rendered_emitters);
  add_for_methods ("alpha", test_alpha);
  add_for_methods ("exposure", test_exposure);
  add_for_methods ("variance", test_variance);
  add_for_methods ("strength", test_strength);
  return g_test_run ();
}
