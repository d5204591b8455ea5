#include "tests/core/support.h"

#include "core/backend.h"

Picture *
picture_new (int width, int height, int channels)
{
  Picture *picture = g_new (Picture, 1);

  *picture = (Picture){ width, height, channels, g_new (float, (gsize)width *height *channels) };
  for (gsize i = 0; i < picture_count (picture); i++)
    picture->values[i] = -12345.0F; /* Shows a pixel that was never written. */
  return picture;
}

Picture *
picture_new_random (int width, int height, int channels, double low, double high)
{
  Picture *picture = picture_new (width, height, channels);

  for (gsize i = 0; i < picture_count (picture); i++)
    picture->values[i] = (float)g_random_double_range (low, high);
  return picture;
}

void
picture_free (Picture *picture)
{
  g_free (picture->values);
  g_free (picture);
}

void
picture_fill_channel (Picture *picture, int channel, AcuityRect rect, float value)
{
  rect = acuity_rect_intersect (rect, (AcuityRect){ 0, 0, picture->width, picture->height });
  for (int y = rect.y; y < rect.y + rect.height; y++)
    for (int x = rect.x; x < rect.x + rect.width; x++)
      picture_at (picture, x, y)[channel] = value;
}

const Babl *
picture_format (const Picture *picture)
{
  static const char *const names[] = { "Y float", "YA float", "RGB float", "RGBA float" };

  return babl_format (names[picture->channels - 1]);
}

AcuityImage
picture_upload (AcuityLane *lane, const Picture *picture)
{
  g_autoptr (AcuityFormat) grey = acuity_format_new (babl_format ("Y float"), ACUITY_SPACE_LINEAR);
  g_autoptr (Picture) one = picture_new (picture->width, picture->height, 1);
  AcuityImage image = acuity_lane_image (lane, picture->width, picture->height, picture->channels);

  for (int c = 0; c < picture->channels; c++)
    {
      AcuityImage plane = { acuity_row (&image, c, 0), image.width, image.height, 1, image.pitch };

      for (gsize i = 0; i < picture_count (one); i++)
        one->values[i] = picture->values[i * picture->channels + c];
      lane->backend->unpack (
          lane, (AcuityPixels){ (guint8 *)one->values, one->width * sizeof (float) }, grey, &plane);
    }
  return image;
}

Picture *
picture_download (AcuityLane *lane, const AcuityImage *image)
{
  Picture *picture = picture_new (image->width, image->height, image->planes);
  g_autoptr (AcuityFormat) format
      = acuity_format_new (picture_format (picture), ACUITY_SPACE_LINEAR);

  lane->backend->pack (
      lane, image, format,
      (AcuityPixels){ (guint8 *)picture->values, (gsize)picture->width * format->pixel_bytes });
  g_assert_no_error (lane->error);
  return picture;
}

void
assert_pictures_match (const Picture *actual, const Picture *expected, double absolute,
                       double relative)
{
  g_assert_cmpuint (picture_count (actual), ==, picture_count (expected));
  for (gsize i = 0; i < picture_count (actual); i++)
    {
      double is = actual->values[i];
      double should = expected->values[i];
      int pixel = (int)(i / actual->channels);
      gboolean is_same = isnan (should) ? isnan (is) : is == should;

      if (!is_same
          && !(isfinite (should) && fabs (is - should) <= absolute + relative * fabs (should)))
        g_error ("At (%d, %d), channel %d of %d: %.9g, expected %.9g", pixel % actual->width,
                 pixel / actual->width, (int)(i % actual->channels), actual->channels, is, should);
    }
}

double
srgb_decode (double tone)
{
  return tone <= 0.04045 ? tone / 12.92 : pow ((tone + 0.055) / 1.055, 2.4);
}

double
srgb_encode (double light)
{
  return light <= 0.0031308 ? light * 12.92 : 1.055 * pow (light, 1 / 2.4) - 0.055;
}

gboolean
run_task (AcuityTask task, const AcuityBackend *backend, AcuityJob *job, GError **error)
{
  gboolean ok;

  job->backend = backend;
  ok = acuity_run (&task, job, error);
  g_assert_true (!ok || !backend || job->used == backend);
  acuity_task_clear (&task);
  return ok;
}

void
tests_init (int *argc, char ***argv)
{
  g_test_init (argc, argv, NULL);
  g_random_set_seed (1);
  babl_init ();
}

typedef struct
{
  const AcuityBackend *backend;
  void (*test) (const AcuityBackend *backend);
} BackendTest;

static void
run_on_backend (gconstpointer data)
{
  const BackendTest *entry = data;
  g_autoptr (GError) error = NULL;
  g_autofree char *description = entry->backend->describe (&error);

  if (!description && !g_getenv ("ACUITY_REQUIRE_GPU"))
    {
      g_test_skip (error->message);
      return;
    }
  g_assert_no_error (error);
  g_random_set_seed (1);
  entry->test (entry->backend);
  acuity_memory_give_back ();
}

static void
add_for_backend (const char *name, BackendTest entry)
{
  g_autofree char *path = g_strdup_printf ("/%s/%s", entry.backend->name, name);

  g_test_add_data_func_full (path, g_memdup2 (&entry, sizeof entry), run_on_backend, g_free);
}

void
tests_add_for_backends (const char *name, void (*test) (const AcuityBackend *backend))
{
  for (const AcuityBackend *const *cpu = acuity_cpu_backends (); *cpu; cpu++)
    add_for_backend (name, (BackendTest){ *cpu, test });
  add_for_backend (name, (BackendTest){ acuity_cuda_backend (), test });
}
