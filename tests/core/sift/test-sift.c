/* The whole detector, on pictures whose points are known or must agree. */
#include "core/backend.h"
#include "core/error.h"
#include "tests/core/sift/meter.h"
#include "tests/core/sift/scenes.h"

/* The difference of Gaussians of sigma and k sigma peaks at a blob of sigma sqrt(k), less the blur
 * that the picture is taken to have. Some of these lie exactly between samples. */
static void
test_blobs (const AcuityBackend *backend)
{
  static const double blobs[][4] = { { 20.5, 20.5, 3, 0.4 },
                                     { 50, 20, 3, -0.4 },
                                     { 25.3, 70.8, 4.5, -0.3 },
                                     { 110.75, 50.25, 9, 0.3 } };
  g_autoptr (Picture) picture = scene_new_flat (160, 100, 1, 0.5F);
  AcuitySiftSettings settings = acuity_sift_default_settings ();

  for (gsize i = 0; i < G_N_ELEMENTS (blobs); i++)
    scene_add_blob (picture, blobs[i][0], blobs[i][1], blobs[i][2], blobs[i][3]);
  for (settings.upscale = 0; settings.upscale < 2; settings.upscale++)
    {
      g_autoptr (AcuityKeypoints) found = scene_find (backend, picture, &settings);
      int seen = 0;

      for (const AcuityKeypoint *point = found->points; point < found->points + found->count;
           point++)
        {
          int i = point->x > 80 ? 3 : point->y > 50 ? 2 : point->x > 35;
          double k = cbrt (2);

          seen |= 1 << i;
          g_assert_cmpfloat (hypot (point->x - blobs[i][0], point->y - blobs[i][1]), <,
                             0.03 * blobs[i][2]);
          g_assert_cmpfloat_with_epsilon (point->scale / (blobs[i][2] / sqrt (k)), 1, 0.03);
          g_assert_cmpfloat_with_epsilon (point->response / fabs (blobs[i][3]), (k - 1) / (k + 1),
                                          0.006);
        }
      g_assert_cmpint (seen, ==, 15);
    }
}

/* A slope across a blob is its orientation. */
static void
test_angle (const AcuityBackend *backend)
{
  AcuitySiftSettings settings = acuity_sift_default_settings ();

  for (int step = 0; step < 5; step++)
    {
      double angle = 0.35 + 1.3 * step;
      g_autoptr (Picture) picture = picture_new (41, 41, 1);
      g_autoptr (AcuityKeypoints) found = NULL;

      for (int y = 0; y < 41; y++)
        for (int x = 0; x < 41; x++)
          *picture_at (picture, x, y) = (float)(0.05 * (x * cos (angle) + y * sin (angle)));
      scene_add_blob (picture, 20.5, 20.5, 2.5, 0.3);
      found = scene_find (backend, picture, &settings);
      g_assert_cmpint (found->count, ==, 1);
      g_assert_cmpfloat_with_epsilon (found->points[0].angle, angle, 0.05);
    }
}

/* Bright and dark spots, six pixels apart. */
static Picture *
lattice_new (int width, int height, AcuitySiftSettings *settings)
{
  Picture *picture = picture_new (width, height, 1);

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      *picture_at (picture, x, y) = (float)(0.5 + 0.4 * cos (x * G_PI / 6) * cos (y * G_PI / 6));
  *settings = acuity_sift_default_settings ();
  settings->upscale = FALSE;
  settings->sigma = 1.35;
  return picture;
}

static void
check_tiles (const AcuityBackend *backend, const Picture *picture,
             const AcuitySiftSettings *settings, const AcuityJob *job)
{
  g_autoptr (AcuityKeypoints) whole = scene_find (backend, picture, settings);
  AcuitySurface source;
  AcuitySiftTarget target = scene_target (picture, &source);
  g_autoptr (AcuityKeypoints) tiled = acuity_sift_find (backend, &target, settings, job, NULL);

  g_assert_cmpint (whole->count, >, 5);
  assert_keypoints_equal (tiled, whole);
  for (const AcuityKeypoint *a = whole->points, *b = a + 1; b < whole->points + whole->count;
       a = b++)
    g_assert_true (
        a->y < b->y
        || (a->y == b->y
            && (a->x < b->x || (a->x == b->x && (a->scale < b->scale || a->angle < b->angle)))));
}

/* The pictures are longer than their tiles' margins, across or down. A small cap makes the
 * processor take two octaves at once, as the card does. */
static void
test_tiles (const AcuityBackend *backend)
{
  g_autoptr (Picture) wide = scene_new (331, 50, 4);
  g_autoptr (Picture) tall = scene_new (70, 420, 1);
  AcuitySiftSettings settings = acuity_sift_default_settings ();
  AcuityJob job = ACUITY_JOB_INIT (3);

  job.tile_width = 96;
  job.tile_height = 128;
  picture_fill_channel (wide, 3, (AcuityRect){ 90, 10, 9, 9 }, 0);
  check_tiles (backend, wide, &settings, &job);
  settings.upscale = FALSE;
  settings.descriptor = ACUITY_DESCRIPTOR_GLOH;
  check_tiles (backend, tall, &settings, &job);

  job.host_cap = 1;
  job.tile_width = job.tile_height = 32;
  settings = (AcuitySiftSettings){ 5, 0.02, 20, 0.9, FALSE };
  check_tiles (backend, wide, &settings, &job);
  job.tile_width = job.tile_height = 160;
  settings = (AcuitySiftSettings){ 1, 0.01, 10, 2.5, TRUE };
  check_tiles (backend, tall, &settings, &job);
}

static void
test_like_the_baseline (const AcuityBackend *backend)
{
  /* The limits of every setting. */
  static const AcuitySiftSettings cases[] = {
    { 3, 0.04, 10, 1.6, TRUE },
    { ACUITY_SIFT_MAX_LAYERS, 0.04, 10000, 0.5, FALSE, .descriptor = ACUITY_DESCRIPTOR_SIFT },
    { 1, 0, 10, 8, TRUE, .descriptor = ACUITY_DESCRIPTOR_GLOH },
  };
  g_autoptr (Picture) picture = scene_new (170, 130, 3);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (AcuityKeypoints) plain
          = scene_find (acuity_cpu_backends ()[0], picture, &cases[i]);
      g_autoptr (AcuityKeypoints) found = scene_find (backend, picture, &cases[i]);
      int size = acuity_descriptor_size (found->kind);
      int shared = 0;

      for (int j = 0; j < plain->count; j++)
        {
          int k = keypoints_look_up (found, plain->points[j], 0.01);
          int difference = 0;

          for (int value = 0; k >= 0 && value < size; value++)
            difference += ABS (plain->descriptors[j * size + value]
                               - found->descriptors[k * size + value]);
          shared += k >= 0 && difference < size / 2;
        }
      g_assert_cmpint (shared, >, 0);
      g_assert_cmpfloat (shared, >=, 0.99 * MAX (plain->count, found->count));
    }
}

/* With one sample more than a power of two, every octave's grid is symmetrical. */
static void
test_mirror_and_turn (const AcuityBackend *backend)
{
  g_autoptr (Picture) picture = scene_new (129, 129, 1);
  g_autoptr (Picture) other = picture_new (129, 129, 1);
  AcuitySiftSettings settings = acuity_sift_default_settings ();
  g_autoptr (AcuityKeypoints) plain = scene_find (backend, picture, &settings);

  for (int turn = 0; turn < 2; turn++)
    {
      g_autoptr (AcuityKeypoints) found = NULL;
      int shared = 0;

      for (int y = 0; y < 129; y++)
        for (int x = 0; x < 129; x++)
          *picture_at (other, 128 - (turn ? y : x), turn ? x : y) = *picture_at (picture, x, y);
      found = scene_find (backend, other, &settings);
      for (const AcuityKeypoint *p = plain->points; p < plain->points + plain->count; p++)
        shared += keypoints_look_up (
                      found,
                      turn ? (AcuityKeypoint){ 129 - p->y, p->x, p->scale, p->angle + G_PI_2 }
                           : (AcuityKeypoint){ 129 - p->x, p->y, p->scale, G_PI - p->angle },
                      0.01)
                  >= 0;
      g_assert_cmpint (plain->count, >, 100);
      g_assert_cmpfloat (shared, >=, 0.98 * MAX (plain->count, found->count));
    }
}

/* Far more than the lists have room for at first. */
static void
test_crowd (const AcuityBackend *backend)
{
  AcuitySiftSettings settings;
  g_autoptr (Picture) picture = lattice_new (121, 121, &settings);
  g_autoptr (AcuityKeypoints) found = NULL;
  int seen[121][121] = { 0 };

  found = scene_find (backend, picture, &settings);
  for (int i = 0; i < found->count; i++)
    seen[(int)found->points[i].y][(int)found->points[i].x]++;
  for (int y = 6; y < 120; y += 6)
    for (int x = 6; x < 120; x += 6)
      g_assert_cmpint (seen[y][x], >=, 4);
}

static void
test_hidden (const AcuityBackend *backend)
{
  g_autoptr (Picture) shapes = scene_new_flat (120, 80, 4, 1);
  g_autoptr (Picture) picture = scene_new (150, 80, 2);
  g_autoptr (AcuityKeypoints) none = NULL;
  g_autoptr (AcuityKeypoints) some = NULL;
  g_autoptr (AcuityKeypoints) same = NULL;
  AcuitySiftSettings settings = acuity_sift_default_settings ();

  /* Holes, faint patches and NaN in a plain white. */
  for (int i = 0; i < 12; i++)
    picture_fill_channel (shapes, 3, (AcuityRect){ 8 + i % 4 * 27, 8 + i / 4 * 24, 2 + i, 3 + i },
                          i % 3 * 0.2F);
  *picture_at (shapes, 112, 40) = NAN;
  none = scene_find (backend, shapes, &settings);
  g_assert_cmpint (none->count, ==, 0);

  picture_fill_channel (picture, 1, (AcuityRect){ 0, 0, 150, 80 }, 0.5F);
  picture_fill_channel (picture, 1, (AcuityRect){ 0, 0, 70, 80 }, 0);
  some = scene_find (backend, picture, &settings);
  g_assert_cmpint (some->count, >, 20);
  for (int i = 0; i < some->count; i++)
    g_assert_cmpfloat (some->points[i].x - 4 * some->points[i].scale, >=, 70);
  picture_fill_channel (picture, 0, (AcuityRect){ 0, 0, 70, 80 }, INFINITY);
  same = scene_find (backend, picture, &settings);
  assert_keypoints_equal (same, some);
}

static void
test_nothing_to_find (const AcuityBackend *backend)
{
  static const int sizes[][2]
      = { { 1, 1 }, { 5, 300 }, { 300, 2 }, { 6, 6 }, { 11, 11 }, { 90, 70 } };
  AcuitySiftSettings settings = acuity_sift_default_settings ();

  settings.contrast = 0;
  for (gsize i = 0; i < 2 * G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (Picture) picture = scene_new_flat (sizes[i / 2][0], sizes[i / 2][1], 4, 0.7F);
      g_autoptr (AcuityKeypoints) found = NULL;

      settings.upscale = (gboolean)(i % 2);
      found = scene_find (backend, picture, &settings);
      g_assert_cmpint (found->count, ==, 0);
    }
}

static void
read_stripes (AcuityRect rect, AcuityPixels pixels, gpointer data)
{
  for (int y = 0; y < rect.height; y++)
    memset (pixels.data + y * pixels.stride, (rect.y + y) & 128, (gsize)rect.width * 4);
}

/* With -m slow, on 240 megapixels. A card's context takes up to 550 MB of the gigabyte. */
static void
test_memory_cap (const AcuityBackend *backend)
{
  AcuitySurface source = { 19000, 12700, 4, read_stripes };
  AcuitySiftSettings settings = acuity_sift_default_settings ();
  AcuityJob job = ACUITY_JOB_INIT (64);
  g_autoptr (AcuityKeypoints) found = NULL;

  if (!g_test_slow ())
    {
      source = (AcuitySurface){ 900, 500, 4, read_stripes };
      job.host_cap = job.card_cap = (gsize)48 << 20;
    }
  found = acuity_sift_find (meter_wrap (backend),
                            &(AcuitySiftTarget){ &source,
                                                 babl_format ("R'G'B'A u8"),
                                                 { 0, 0, source.width, source.height } },
                            &settings, &job, NULL);
  g_assert_nonnull (found);
  g_test_message ("Peak: %d MiB", (int)(meter_peak () >> 20));
  g_assert_cmpuint (meter_peak (), <=, backend->is_gpu ? job.card_cap : job.host_cap);
}

/* ---- What no back end changes ---- */

static void
test_selection (void)
{
  g_autoptr (Picture) picture = scene_new (900, 100, 1);
  g_autofree guint8 *coverage = g_malloc ((gsize)900 * 100);
  AcuitySurface selection = acuity_surface_for_memory (coverage, 900, 100, 1);
  AcuitySiftSettings settings = acuity_sift_default_settings ();
  g_autoptr (AcuityKeypoints) all = scene_find (acuity_cpu_backend (), picture, &settings);
  g_autoptr (AcuityKeypoints) part = NULL;
  AcuitySurface source;
  AcuitySiftTarget target = scene_target (picture, &source);
  int count = 0;

  for (int i = 0; i < 900 * 100; i++)
    coverage[i] = i / 900 / 7 % 2 ? 128 : 127;
  target.area = (AcuityRect){ 531, 11, 100, 80 };
  target.selection = &selection;
  part = acuity_sift_find (acuity_cpu_backend (), &target, &settings,
                           &(AcuityJob)ACUITY_JOB_INIT (2), NULL);
  for (const AcuityKeypoint *p = all->points; p < all->points + all->count; p++)
    if (p->x >= 531 && p->x < 631 && p->y >= 11 && p->y < 91 && (int)p->y / 7 % 2)
      {
        g_assert_cmpint (keypoints_look_up (part, *p, 1e-4), ==, count);
        count++;
      }
  g_assert_cmpint (count, >, 20);
  g_assert_cmpint (part->count, ==, count);
}

static double
isolation (const AcuityKeypoints *all, const AcuityKeypoint *point)
{
  double least = INFINITY;

  for (const AcuityKeypoint *other = all->points; other < all->points + all->count; other++)
    if (other->response > point->response)
      least = MIN (least, hypotf (other->x - point->x, other->y - point->y));
  return least;
}

/* No point that is dropped lies further from a stronger one than a point that is kept. */
static void
test_max_keypoints (void)
{
  g_autoptr (Picture) picture = scene_new (400, 250, 1);
  AcuitySiftSettings settings = acuity_sift_default_settings ();
  g_autoptr (AcuityKeypoints) all = scene_find (acuity_cpu_backend (), picture, &settings);
  const int limits[] = { 1, 77, all->count - 1, all->count + 1 };

  for (gsize i = 0; i < G_N_ELEMENTS (limits); i++)
    {
      g_autoptr (AcuityKeypoints) kept = NULL;
      double least_kept = INFINITY;
      double most_dropped = 0;
      gsize next = 0;

      settings.max_keypoints = limits[i];
      kept = scene_find (acuity_cpu_backend (), picture, &settings);
      g_assert_cmpint (kept->count, ==, MIN (limits[i], all->count));
      for (gsize j = 0; j < (gsize)all->count; j++)
        if (keypoints_look_up (kept, all->points[j], 0) >= 0)
          {
            g_assert_cmpmem (kept->descriptors + 128 * next, 128, all->descriptors + 128 * j, 128);
            least_kept = fmin (least_kept, isolation (all, &all->points[j]));
            next++;
          }
        else
          most_dropped = fmax (most_dropped, isolation (all, &all->points[j]));
      g_assert_cmpuint (next, ==, kept->count);
      g_assert_cmpfloat (most_dropped, <=, least_kept + 1e-4);
    }
}

/* Enough points for several threads to sort, in rows that share their y. */
static void
test_many_points (void)
{
  AcuitySiftSettings settings;
  g_autoptr (Picture) picture = lattice_new (900, 700, &settings);
  AcuityJob job = ACUITY_JOB_INIT (7);

  job.tile_width = job.tile_height = 256;
  check_tiles (acuity_cpu_backend (), picture, &settings, &job);
}

static void
cancel_at_once (double fraction, gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
}

static void
test_refusals (void)
{
  AcuitySurface source = { 50000, 50000, 4, read_stripes };
  AcuitySiftTarget target = { &source, babl_format ("R'G'B'A u8"), { 0, 0, 50000, 50000 } };
  AcuitySiftSettings settings = acuity_sift_default_settings ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) too_large = NULL;
  g_autoptr (GError) cancelled = NULL;
  AcuityJob job = ACUITY_JOB_INIT (2);

  job.cancellable = job.progress_data = cancellable;
  job.progress = cancel_at_once;
  g_assert_null (acuity_sift_find (acuity_cpu_backend (), &target, &settings, &job, &too_large));
  g_assert_error (too_large, ACUITY_ERROR, ACUITY_ERROR_INPUT);
  target.area = (AcuityRect){ 30000, 30000, 3000, 3000 };
  g_assert_null (acuity_sift_find (acuity_cpu_backend (), &target, &settings, &job, &cancelled));
  g_assert_error (cancelled, ACUITY_ERROR, ACUITY_ERROR_CANCELLED);
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  tests_add_for_backends ("blobs", test_blobs);
  tests_add_for_backends ("angle", test_angle);
  tests_add_for_backends ("tiles", test_tiles);
  tests_add_for_backends ("like-the-baseline", test_like_the_baseline);
  tests_add_for_backends ("mirror-and-turn", test_mirror_and_turn);
  tests_add_for_backends ("crowd", test_crowd);
  tests_add_for_backends ("hidden", test_hidden);
  tests_add_for_backends ("nothing-to-find", test_nothing_to_find);
  tests_add_for_backends ("memory-cap", test_memory_cap);
  g_test_add_func ("/selection", test_selection);
  g_test_add_func ("/max-keypoints", test_max_keypoints);
  g_test_add_func ("/many-points", test_many_points);
  g_test_add_func ("/refusals", test_refusals);
  return g_test_run ();
}
