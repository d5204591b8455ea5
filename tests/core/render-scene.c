#include "tests/core/render-scene.h"

static int
colors_of (const Picture *picture)
{
  return picture->channels < 3 ? 1 : 3;
}

static void
shade (Scene *scene, int x, int y, double noise)
{
  double u = (x - 0.4 * scene->truth->width) / 22;
  double v = (y - 0.5 * scene->truth->height) / 22;
  gboolean on_ball = u * u + v * v < 1;
  float *albedo = picture_at (scene->guides[ACUITY_ROLE_ALBEDO], x, y);
  float *normal = picture_at (scene->guides[ACUITY_ROLE_NORMAL], x, y);
  double shadow = on_ball ? 1 : 0.65 + 0.35 * tanh (2 * (hypot (u - 1, v - 0.4) - 1));
  double luck = 1 + noise * sqrt (3) * g_random_double_range (-1, 1);

  normal[0] = on_ball ? (float)u : 0;
  normal[1] = on_ball ? (float)v : 0;
  normal[2] = on_ball ? (float)sqrt (1 - u * u - v * v) : 1;
  *picture_at (scene->guides[ACUITY_ROLE_DEPTH], x, y) = on_ball ? 4 - normal[2] : 7;
  for (int c = 0; c < 3; c++)
    albedo[c] = on_ball               ? 0.8F - 0.3F * (float)c
                : (x / 5 + y / 5) % 2 ? 0.7F
                                      : 0.15F + 0.1F * (float)c;
  for (int c = 0; c < scene->truth->channels; c++)
    {
      gboolean is_alpha = c >= colors_of (scene->truth);
      double color = albedo[MIN (c, 2)] * shadow * (0.6 - 0.3 * normal[0] + 0.2 * normal[2]);

      picture_at (scene->truth, x, y)[c] = is_alpha ? 1 : (float)color;
      picture_at (scene->noisy, x, y)[c] = is_alpha ? 1 : (float)(color * luck);
    }
}

Scene *
scene_new (int width, int height, int channels, double noise)
{
  Scene *scene = g_new (Scene, 1);

  *scene = (Scene){
    picture_new (width, height, channels),
    picture_new (width, height, channels),
    { picture_new (width, height, 3), picture_new (width, height, 3),
      picture_new (width, height, 1) },
    .threads = 2,
    .area = { 0, 0, width, height },
  };
  acuity_params_init (acuity_render_params, &scene->settings);
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      shade (scene, x, y, noise);
  return scene;
}

void
scene_free (Scene *scene)
{
  picture_free (scene->truth);
  picture_free (scene->noisy);
  for (int role = 0; role < ACUITY_N_GUIDES; role++)
    g_clear_pointer (&scene->guides[role], picture_free);
  g_free (scene);
}

Picture *
scene_denoise (const Scene *scene, const AcuityBackend *backend)
{
  Picture *result = picture_new (scene->noisy->width, scene->noisy->height, scene->noisy->channels);
  AcuitySurface source = picture_surface (scene->noisy);
  AcuitySurface sink = picture_surface (result);
  AcuitySurface guides[ACUITY_N_GUIDES];
  AcuityLayer inputs[1 + ACUITY_N_GUIDES] = { { &source, picture_format (result) } };
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (scene->threads);
  GError *error = NULL;

  job.tile_width = job.tile_height = scene->tile_size;
  for (int role = 0; role < ACUITY_N_GUIDES; role++)
    if (scene->guides[role])
      {
        guides[role] = picture_surface (scene->guides[role]);
        inputs[1 + role] = (AcuityLayer){ &guides[role], picture_format (scene->guides[role]) };
      }
  run_task ((AcuityTask){ &acuity_render_filter,
                          &scene->settings,
                          inputs,
                          G_N_ELEMENTS (inputs),
                          { &sink, picture_format (result) },
                          scene->area },
            backend, &job, &error);
  g_assert_no_error (error);
  return result;
}

static double
premultiplied (const Picture *picture, gsize index)
{
  gsize alpha = index - index % picture->channels + colors_of (picture);

  return picture->values[index]
         * (picture->channels % 2 == 0 && index != alpha ? picture->values[alpha] : 1.0);
}

double
picture_psnr (const Picture *picture, const Picture *truth)
{
  double sum = 0;

  for (gsize i = 0; i < picture_count (picture); i++)
    sum += pow (premultiplied (picture, i) - premultiplied (truth, i), 2);
  return -10 * log10 (sum / (double)picture_count (picture));
}

double
picture_mean (const Picture *picture)
{
  double sum = 0;

  for (gsize i = 0; i < picture_count (picture); i++)
    sum += picture->values[i];
  return sum / (double)picture_count (picture);
}

void
picture_scale (Picture *picture, float gain, float offset)
{
  for (gsize i = 0; i < picture_count (picture); i++)
    picture->values[i] = picture->values[i] * gain + offset;
}
