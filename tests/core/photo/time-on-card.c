/* time-on-card best|fast
 * Prints the milliseconds that `learned` takes for 24 MP of floats that are on the card already, in
 * the filter's own tiles and on as many lanes as its memory allows. */
#include "core/filters/photo/method.h"
#include "core/parallel.h"
#include "tests/core/support.h"

#define WIDTH 6000
#define HEIGHT 4000
#define RUNS 9

typedef struct
{
  AcuityPhotoSetup setup;
  AcuityImage picture;
  GArray *tiles;
  int next;
} Work;

static void
run_lane (int start, int end, gpointer data)
{
  Work *work = data;
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (work->setup.backend);

  for (guint i; (i = g_atomic_int_add (&work->next, 1)) < work->tiles->len;)
    {
      acuity_lane_rewind (lane, 0);
      acuity_photo_learned.denoise (&work->setup, lane, &work->picture,
                                    (AcuityRect){ 0, 0, WIDTH, HEIGHT },
                                    g_array_index (work->tiles, AcuityRect, i));
    }
  lane->backend->wait (lane);
  g_assert_no_error (lane->error);
}

int
main (int argc, char **argv)
{
  if (argc != 2)
    g_error ("Usage: time-on-card best|fast");
  babl_init ();

  const AcuityPhotoQuality quality
      = g_str_equal (argv[1], "fast") ? ACUITY_PHOTO_FAST : ACUITY_PHOTO_BEST;
  const int side = acuity_photo_learned.tile_sides[quality];
  const AcuityRect tile = { 0, 0, acuity_even_part (WIDTH, side), acuity_even_part (HEIGHT, side) };
  const AcuityJob job = ACUITY_JOB_INIT (1);
  g_autoptr (AcuityLane) owner = acuity_lane_acquire (acuity_cuda_backend ());
  g_autoptr (Picture) picture = picture_new_random (WIDTH, HEIGHT, 3, 0.3, 0.6);
  g_autoptr (GArray) tiles = g_array_new (FALSE, FALSE, sizeof (AcuityRect));
  Work work = { { quality, owner->backend, 1, FALSE, WIDTH, HEIGHT, 1 }, .tiles = tiles };
  gint64 least = G_MAXINT64;
  int lanes;

  g_assert_no_error (owner->error);
  work.setup.shares[0] = work.setup.shares[1] = 1;
  work.picture = picture_upload (owner, picture);
  owner->backend->wait (owner);
  /* A run holds only its tiles of the picture, so the whole one is not counted. */
  acuity_memory_return (ACUITY_POOL_CARD, acuity_memory_used (ACUITY_POOL_CARD));
  for (int i = 0; i < PHOTO_TONES * PHOTO_HINTS; i++)
    work.setup.hints.tones[i / PHOTO_HINTS][i % PHOTO_HINTS] = 0.08F;
  acuity_rect_cut ((AcuityRect){ 0, 0, WIDTH, HEIGHT }, tile, tiles);
  lanes = (int)(job.card_cap
                / (acuity_photo_learned.scratch_bytes (&work.setup, tile.width, tile.height)
                   + 2 * acuity_image_bytes (tile.width, tile.height, 4)));
  for (int run = 0; run < RUNS; run++)
    {
      const gint64 start = g_get_monotonic_time ();

      work.next = 0;
      acuity_parallel (lanes, lanes, run_lane, &work);
      least = MIN (least, g_get_monotonic_time () - start);
    }
  g_print ("%.2f ms on %d lanes\n", 1e-3 * (double)least, lanes);
  return 0;
}
