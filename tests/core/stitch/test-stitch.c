/* The parts of Stitch Panorama against plain references, and its pixels on every back end. What its
 * panoramas are worth is tested in GIMP. */
#include "core/error.h"
#include "core/filters/stitch/mincut.h"
#include "core/filters/stitch/sparse.h"
#include "core/filters/stitch/stitch.h"
#include "core/filters/stitch/ties.h"
#include "core/filters/stitch/tone.h"
#include "tests/core/sift/scenes.h"

/* ---- Cuts ---- */

enum
{
  INNER = 4,
  SIDE = INNER + 2,
};

/* `sources` has a bit for each inner node. */
static int
cut_cost (const AcuityNode *nodes, guint sources)
{
  static const int steps[] = { 1, INNER, -1, -INNER };
  int cost = 0;

  for (int i = 0; i < INNER * INNER; i++)
    {
      const AcuityNode *node = &nodes[(i / INNER + 1) * SIDE + i % INNER + 1];
      const gboolean is_source = sources >> i & 1;

      cost += MAX (is_source ? -node->supply : node->supply, 0);
      for (int way = 0; way < 4 && is_source; way++)
        if (node->room[way] > 0 && !(sources >> MAX (i + steps[way], 0) & 1))
          cost += node->room[way];
    }
  return cost;
}

static void
test_mincut (void)
{
  for (int turn = 0; turn < 25; turn++)
    {
      AcuityNode nodes[SIDE * SIDE] = { { { 0 } } };
      AcuityNode given[SIDE * SIDE];
      int least = G_MAXINT;
      guint found = 0;

      for (int i = 0; i < INNER * INNER; i++)
        {
          const int x = i % INNER;
          const int y = i / INNER;
          const gboolean has_edge[] = { x < INNER - 1, y < INNER - 1, x > 0, y > 0 };
          AcuityNode *node = &nodes[(y + 1) * SIDE + x + 1];

          node->supply = g_test_rand_bit () ? g_test_rand_int_range (-40, 41) : 0;
          for (int way = 0; way < 4; way++)
            node->room[way] = (gint16)(has_edge[way] ? g_test_rand_int_range (0, 12) : 0);
        }
      memcpy (given, nodes, sizeof given);
      acuity_mincut (nodes, SIDE, SIDE);
      for (int i = 0; i < INNER * INNER; i++)
        found |= (guint)(nodes[(i / INNER + 1) * SIDE + i % INNER + 1].side == ACUITY_SIDE_SOURCE)
                 << i;
      for (guint sources = 0; sources < 1U << INNER * INNER; sources++)
        {
          const int cost = cut_cost (given, sources);

          least = MIN (least, cost);
        }
      g_assert_cmpint (cut_cost (given, found), ==, least);
    }
}

/* ---- Equations ---- */

/* A ring with chords, and one frame that is in no tie. */
static void
test_sparse (void)
{
  enum
  {
    FRAMES = 12,
  };
  g_autoptr (GArray) ties = acuity_ties_new ();
  const AcuityStitchScene scene = { FRAMES + 1, .ties = ties };
  g_auto (AcuitySparse) sparse = { 0 };
  double truth[2 * (FRAMES + 1) + 1];

  for (int i = 0; i < FRAMES + 3; i++)
    g_array_append_val (ties,
                        ((AcuityTie){ i * 5 % FRAMES, (i * 5 + (i < FRAMES ? 5 : 2)) % FRAMES }));
  g_assert_true (acuity_sparse_init (&sparse, &scene, 2, 1, NULL));
  for (int i = 0; i < sparse.size; i++)
    truth[i] = g_test_rand_double_range (-1, 1);
  truth[acuity_sparse_own (&sparse, FRAMES, 0)] = truth[acuity_sparse_own (&sparse, FRAMES, 1)] = 0;
  for (guint i = 0; i < ties->len; i++)
    {
      const int from = acuity_sparse_own (&sparse, acuity_scene_tie (&scene, i)->from, 0);
      const int to = acuity_sparse_own (&sparse, acuity_scene_tie (&scene, i)->to, 0);
      AcuityBlock block
          = { { 5 },
              .unknowns = { from, from + 1, to, to + 1, acuity_sparse_shared (&sparse, 0) } };

      for (int equation = 0; equation < 4; equation++)
        {
          double slopes[ACUITY_MOST_UNKNOWNS] = { 0 };
          double wanted = 0;

          for (int k = 0; k < 5; k++)
            wanted += (slopes[k] = g_test_rand_double_range (-1, 1)) * truth[block.unknowns[k]];
          acuity_block_observe (&block, slopes, wanted, 1 + equation);
        }
      acuity_sparse_add (&sparse, &block);
    }
  acuity_sparse_solve (&sparse, 0);
  for (int i = 0; i < sparse.size; i++)
    g_assert_cmpfloat_with_epsilon (sparse.solution[i], truth[i], 1e-9);
}

/* ---- Geometry and tones ---- */

static AcuityCamera
camera_new (AcuityRect rect, double focal, double yaw, double barrel)
{
  const AcuityMatrix lens = { { { 1 / focal, 0, 0 }, { 0, 1 / focal, 0 }, { 0, 0, 1 } } };

  return acuity_camera_new (rect, acuity_matrix_multiply (acuity_rotation_about (1, yaw), lens),
                            (double[]){ barrel, 0.01 });
}

/* However strong the distortion, no ray from beside the frame is found in it. */
static void
test_camera (void)
{
  for (int strength = -4; strength <= 3; strength++)
    {
      const AcuityCamera camera
          = camera_new ((AcuityRect){ 0, 0, 600, 400 }, 300, 0, 0.05 * strength);
      double last = 0;

      for (int i = 0; i < 50; i++)
        {
          const AcuityPoint at
              = { g_test_rand_double_range (0, 600), g_test_rand_double_range (0, 400) };

          g_assert_cmpfloat (
              acuity_squared_distance (
                  acuity_camera_project (&camera, acuity_camera_ray (&camera, at)), at),
              <, 1e-6);
        }
      for (int degrees = 0; degrees < 180; degrees++)
        {
          const double angle = degrees * G_PI / 180;
          const double x
              = acuity_camera_project (&camera, (AcuityRay){ sin (angle), 0, cos (angle) }).x;

          g_assert_true (x > last || (isnan (x) && degrees > 80));
          last = x;
        }
    }
}

static void
test_limits (void)
{
  const AcuityRect rect = { 0, 0, 6000, 4000 };
  AcuityShot shots[] = { { rect, .camera = camera_new (rect, 8000, -1.19, 0) },
                         { rect, .camera = camera_new (rect, 8000, 1.19, 0) } };
  const AcuityStitchScene scene = { 2, shots };
  g_autoptr (GError) error = NULL;
  AcuityChart chart;

  g_assert_false (
      acuity_chart_init (&chart, &scene, (AcuityOutlook){ ACUITY_PROJECTION_PLANE }, 1, &error));
  g_assert_nonnull (strstr (error->message, "2000 megapixels"));
  g_assert_true (acuity_chart_init (&chart, &scene, (AcuityOutlook){ 0 }, 1, NULL));
  g_assert_cmpint (chart.projection, ==, ACUITY_PROJECTION_CYLINDER);
  g_assert_cmpfloat_with_epsilon (chart.width, 2 * 8000 * (1.19 + atan (3.0 / 8)), 40);
  g_assert_false (acuity_chart_init (
      &chart, &scene, (AcuityOutlook){ ACUITY_PROJECTION_CYLINDER, .roll = 90 }, 1, NULL));
}

/* Without a shoulder, a factor is a gain in light under the sRGB curve. */
static void
test_tone (void)
{
  for (int code = 20; code < 256; code += 5)
    for (int stops = -1; stops <= 2; stops++)
      {
        const double light = pow ((code / 255.0 + 0.055) / 1.055, 2.4) * exp2 (stops);
        const float factor = exp2f ((float)stops / 2.4F);
        const float value = (float)code / 255;
        const float bent = acuity_tone_apply (value, factor, 0.6F);

        g_assert_cmpfloat_with_epsilon (acuity_tone_apply (value, factor, 0),
                                        1.055 * pow (light, 1 / 2.4) - 0.055, 1e-5);
        if (bent < 1)
          g_assert_cmpfloat_with_epsilon (acuity_tone_light (bent, 0.6F),
                                          acuity_tone_light (value, 0.6F) + logf (factor), 1e-5);
      }
  g_assert_cmpfloat (acuity_tone_apply (0, 2, 0.5F), ==, 0);
}

/* ---- Pixels ---- */

enum
{
  WIDTH = 600,
  HEIGHT = 100,
  PIECES = 3,
  PIECE_WIDTH = 260,
  PIECE_STEP = 170,
};

/* A picture, and pieces of it that differ in exposure. The middle one is upside down. */
typedef struct
{
  Picture *whole, *pieces[PIECES];
  AcuitySurface surfaces[PIECES];
  AcuityLayer layers[PIECES];
  GBytes *facts;
} Scan;

static const Babl *
encoded_format (int channels)
{
  static const char *const names[] = { "Y' float", "Y'A float", "R'G'B' float", "R'G'B'A float" };

  return babl_format (names[channels - 1]);
}

static void
scan_init (Scan *scan, int colors)
{
  static const float factors[PIECES] = { 1.1F, 1 / 1.21F, 1.1F };
  const AcuityStitchSettings settings = { { 0 } };
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (2);
  g_auto (AcuityTask) task = { &acuity_stitch_filter, &settings, scan->layers, PIECES };

  scan->whole = scene_new_flat (WIDTH, HEIGHT, colors, 0);
  for (int i = 0; i < 2500; i++)
    scene_add_blob (scan->whole, g_test_rand_double_range (0, WIDTH),
                    g_test_rand_double_range (0, HEIGHT), g_test_rand_double_range (1.5, 3),
                    g_test_rand_double_range (-1, 1));
  for (gsize i = 0; i < picture_count (scan->whole); i++)
    scan->whole->values[i] = 0.45F + 0.3F * tanhf (scan->whole->values[i] / 2);
  for (int k = 0; k < PIECES; k++)
    {
      Picture *piece = scan->pieces[k] = picture_new (PIECE_WIDTH, HEIGHT, colors);

      for (int i = 0; i < PIECE_WIDTH * HEIGHT * colors; i++)
        {
          const int pixel = k == 1 ? PIECE_WIDTH * HEIGHT - 1 - i / colors : i / colors;
          const float *from
              = picture_at (scan->whole, k * PIECE_STEP + pixel % PIECE_WIDTH, pixel / PIECE_WIDTH);

          piece->values[i] = (from[i % colors] + 0.055F) * factors[k] - 0.055F;
        }
      scan->surfaces[k] = picture_surface (piece);
      scan->layers[k] = (AcuityLayer){ &scan->surfaces[k], encoded_format (colors) };
    }
  job.backend = acuity_cpu_backend ();
  g_assert_true (acuity_run (&task, &job, NULL));
  g_assert_true (acuity_panorama_of (task.reports)->is_flat);
  g_assert_cmpint (acuity_panorama_of (task.reports)->canvas.width, ==, WIDTH);
  g_assert_cmpint (acuity_panorama_of (task.reports)->canvas.height, ==, HEIGHT);
  scan->facts = g_bytes_ref (task.facts);
}

static void
scan_clear (Scan *scan)
{
  picture_free (scan->whole);
  for (int k = 0; k < PIECES; k++)
    picture_free (scan->pieces[k]);
  g_bytes_unref (scan->facts);
}

/* In grey and in colour. All back ends paint from the same facts. */
static Scan scans[2];

static const Scan *
scan_get (int colors)
{
  if (!scans[colors / 2].facts)
    scan_init (&scans[colors / 2], colors);
  return &scans[colors / 2];
}

/* Without the outermost pixels, which are not quite opaque. */
static Picture *
paint (const Scan *scan, AcuityStitchSettings settings, const AcuityBackend *backend, int threads)
{
  const int own = settings.own_frame;
  Picture *result
      = picture_new (WIDTH - 2, HEIGHT - 2, settings.is_mask ? 1 : scan->whole->channels + 1);
  const AcuitySurface sink = picture_surface (result);
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (threads);

  g_assert_true (run_task ((AcuityTask){ &acuity_stitch_filter,
                                         &settings,
                                         scan->layers + MAX (own - 1, 0),
                                         own ? 1 : PIECES,
                                         { &sink, encoded_format (result->channels), 1, 1 },
                                         .facts = g_bytes_ref (scan->facts) },
                           backend, &job, NULL));
  return result;
}

static void
assert_shows (const Scan *scan, const Picture *result, int x, int y)
{
  const int colors = scan->whole->channels;

  for (int c = 0; c < colors; c++)
    g_assert_cmpfloat_with_epsilon (picture_at (result, x, y)[c],
                                    picture_at (scan->whole, x + 1, y + 1)[c], 0.01);
  g_assert_cmpfloat (picture_at (result, x, y)[colors], ==, 1);
}

static void
test_pixels (const AcuityBackend *backend)
{
  for (int colors = 1; colors <= 3; colors += 2)
    {
      const AcuityStitchSettings settings = { { 0 } };
      const Scan *scan = scan_get (colors);
      g_autoptr (Picture) result = NULL;
      g_autoptr (Picture) shared = NULL;
      g_autoptr (Picture) plain = NULL;

      result = paint (scan, settings, backend, 1);
      shared = paint (scan, settings, backend, 3);
      plain = paint (scan, settings, acuity_cpu_backends ()[0], 1);
      assert_pictures_match (shared, result, 0, 0);
      assert_pictures_match (result, plain, 3e-4, 0);
      for (int y = 0; y < result->height; y++)
        for (int x = 0; x < result->width; x++)
          assert_shows (scan, result, x, y);
    }
}

static void
test_parts (const AcuityBackend *backend)
{
  const Scan *scan = scan_get (3);
  g_autoptr (Picture) part = NULL;
  g_autoptr (Picture) mask = NULL;

  part = paint (scan, (AcuityStitchSettings){ .own_frame = 2 }, backend, 1);
  mask = paint (scan, (AcuityStitchSettings){ .own_frame = 2, .is_mask = TRUE }, backend, 1);
  for (int y = 0; y < part->height; y++)
    for (int x = 0; x < part->width; x++)
      if (x > PIECE_STEP && x < PIECE_STEP + PIECE_WIDTH - 3)
        assert_shows (scan, part, x, y);
      else if (abs (x - WIDTH / 2) > PIECE_WIDTH / 2 + 3)
        g_assert_cmpfloat (picture_at (part, x, y)[3] + *picture_at (mask, x, y), ==, 0);
  g_assert_cmpfloat (*picture_at (mask, WIDTH / 2, HEIGHT / 2), ==, 1);
}

int
main (int argc, char **argv)
{
  int status;

  tests_init (&argc, &argv);
  g_test_add_func ("/mincut", test_mincut);
  g_test_add_func ("/sparse", test_sparse);
  g_test_add_func ("/camera", test_camera);
  g_test_add_func ("/limits", test_limits);
  g_test_add_func ("/tone", test_tone);
  tests_add_for_backends ("pixels", test_pixels);
  tests_add_for_backends ("parts", test_parts);
  status = g_test_run ();
  for (gsize i = 0; i < G_N_ELEMENTS (scans); i++)
    if (scans[i].facts)
      scan_clear (&scans[i]);
  return status;
}
