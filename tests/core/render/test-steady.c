/* Steadying, on a film whose true frames are known: a square crosses a drifting background. */
#include "core/filters/render/steady.h"
#include "core/memory.h"
#include "tests/core/support.h"

#define WIDTH 96
#define HEIGHT 64
#define FRAMES (2 * ACUITY_STEADY_REACH + 1)
#define ERROR 0.03 /* Of the denoised frames, relative to the light. */

typedef struct
{
  Picture *truths[FRAMES], *colors[FRAMES], *noises[FRAMES], *motions[FRAMES];
  AcuityMoment moments[FRAMES];
  float drift;  /* Of the background. */
  double noise; /* Before denoising, in errors. */
} Film;

static gboolean
is_on_square (int x, int y, int frame)
{
  return abs (x - 30 - 7 * frame) < 10 && abs (y - 40 + 3 * frame) < 10;
}

/* A shadow, which no vector follows, passes along the top. */
static void
shade (Film *film, int frame, int x, int y, Picture *noisy)
{
  const gboolean on_square = is_on_square (x, y, frame);
  const float across = on_square ? 7 : -1.3F * film->drift;
  const float down = on_square ? -3 : 0.6F * film->drift;
  const double u = x - (double)across * frame;
  const double v = y - (double)down * frame;
  const double shadow = y < 10 && abs (x - 20 - 12 * frame) < 8 ? 0.4 : 1;

  memcpy (picture_at (film->motions[frame], x, y), (float[]){ -across, down, -across, down },
          sizeof (float[4]));
  for (int c = 0; c < 3; c++)
    {
      const double light = shadow * (on_square && c == 0 ? 0.9 : 0.3)
                           * (1 + 0.4 * sin (0.6 * u + c) * cos (0.5 * v));

      picture_at (film->truths[frame], x, y)[c] = (float)light;
      picture_at (film->colors[frame], x, y)[c]
          = (float)(light * (1 + ERROR * sqrt (3) * g_random_double_range (-1, 1)));
      picture_at (noisy, x, y)[c]
          = (float)(light * (1 + film->noise * ERROR * sqrt (3) * g_random_double_range (-1, 1)));
    }
}

static Film *
film_new (float drift, double noise)
{
  Film *film = g_new (Film, 1);
  g_autoptr (Picture) noisy = picture_new (WIDTH, HEIGHT, 3);

  film->drift = drift;
  film->noise = noise;
  for (int frame = 0; frame < FRAMES; frame++)
    {
      film->truths[frame] = picture_new (WIDTH, HEIGHT, 3);
      film->colors[frame] = picture_new (WIDTH, HEIGHT, 3);
      film->noises[frame] = picture_new (WIDTH, HEIGHT, 1);
      film->motions[frame] = picture_new (WIDTH, HEIGHT, 4);
      for (int i = 0; i < WIDTH * HEIGHT; i++)
        shade (film, frame, i % WIDTH, i / WIDTH, noisy);
      film->moments[frame] = (AcuityMoment){ WIDTH,
                                             HEIGHT,
                                             3,
                                             film->colors[frame]->values,
                                             film->noises[frame]->values,
                                             film->motions[frame]->values };
      g_assert_true (acuity_moment_measure (&film->moments[frame], noisy->values, 2, NULL));
    }
  return film;
}

static void
film_free (Film *film)
{
  for (int frame = 0; frame < FRAMES; frame++)
    {
      picture_free (film->truths[frame]);
      picture_free (film->colors[frame]);
      picture_free (film->noises[frame]);
      picture_free (film->motions[frame]);
    }
  g_free (film);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Film, film_free)

/* The middle frame, with those from `first` to `last`. */
static Picture *
steady (const Film *film, int first, int last, int threads)
{
  const AcuityMoment *moments[FRAMES] = { NULL };
  Picture *result = picture_new (WIDTH, HEIGHT, 3);
  acuity_autorelease float *values = NULL;

  for (int frame = first; frame <= last; frame++)
    moments[frame] = &film->moments[frame];
  values = acuity_steady (moments, threads, NULL);
  g_assert_nonnull (values);
  for (gsize i = 0; values && i < picture_count (result); i++)
    result->values[i] = values[i];
  return result;
}

static double
relative_error (const Picture *picture, const Picture *truth)
{
  double sum = 0;

  for (gsize i = 0; i < picture_count (truth); i++)
    sum += pow (picture->values[i] / truth->values[i] - 1, 2);
  return sqrt (sum / (double)picture_count (truth));
}

static void
test_gain (void)
{
  g_autoptr (Film) film = film_new (1, 10);
  g_autoptr (Picture) result = steady (film, 0, FRAMES - 1, 1);
  g_autoptr (Picture) on_threads = steady (film, 0, FRAMES - 1, 3);
  g_autoptr (Picture) at_the_end = steady (film, 0, ACUITY_STEADY_REACH, 2);
  const Picture *truth = film->truths[ACUITY_STEADY_REACH];

  g_assert_cmpfloat (relative_error (result, truth), <, 0.55 * ERROR);
  g_assert_cmpfloat (relative_error (at_the_end, truth), <, 0.7 * ERROR);
  assert_pictures_match (on_threads, result, 0, 0);
}

/* At edges and in fine detail, a denoiser leaves much of the noise. */
static void
test_gain_where_little_was_removed (void)
{
  g_autoptr (Film) film = film_new (0, 1.6);
  g_autoptr (Picture) result = steady (film, 0, FRAMES - 1, 2);
  const Picture *truth = film->truths[ACUITY_STEADY_REACH];

  g_assert_cmpfloat (relative_error (result, truth), <, 0.6 * ERROR);
  assert_pictures_match (result, truth, 0, 2 * ERROR);
}

/* No pixel is much further off than the frame's own could be, also where the vectors are all 0, as
 * Blender's are under motion blur. */
static void
check_no_ghosts (void)
{
  g_autoptr (Film) film = film_new (1, 10);
  const double alone
      = relative_error (film->colors[ACUITY_STEADY_REACH], film->truths[ACUITY_STEADY_REACH]);

  for (int turn = 0; turn < 2; turn++)
    {
      g_autoptr (Picture) result = steady (film, 0, FRAMES - 1, 2);

      assert_pictures_match (result, film->truths[ACUITY_STEADY_REACH], 0, (3 + turn) * ERROR);
      g_assert_cmpfloat (relative_error (result, film->truths[ACUITY_STEADY_REACH]), <, alone);
      for (int frame = 0; frame < FRAMES; frame++)
        memset (film->motions[frame]->values, 0, sizeof (float[WIDTH * HEIGHT * 4]));
    }
}

static void
test_no_ghosts (void)
{
  for (int film = 0; film < 8; film++)
    check_no_ghosts ();
}

static void
test_nothing_to_follow (void)
{
  static const float lost[] = { NAN, INFINITY, -1e30F, 500 };
  g_autoptr (Film) film = film_new (1, 10);
  g_autoptr (Picture) alone = steady (film, ACUITY_STEADY_REACH, ACUITY_STEADY_REACH, 2);
  g_autoptr (Picture) result = NULL;

  assert_pictures_match (alone, film->colors[ACUITY_STEADY_REACH], 0, 0);
  for (int i = 0; i < WIDTH * HEIGHT * 4; i++)
    film->motions[ACUITY_STEADY_REACH]->values[i] = lost[i / 4 % 4];
  result = steady (film, 0, FRAMES - 1, 2);
  assert_pictures_match (result, alone, 0, 0);
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  g_test_add_func ("/steady/gain", test_gain);
  g_test_add_func ("/steady/little-removed", test_gain_where_little_was_removed);
  g_test_add_func ("/steady/no-ghosts", test_no_ghosts);
  g_test_add_func ("/steady/nothing-to-follow", test_nothing_to_follow);
  return g_test_run ();
}
