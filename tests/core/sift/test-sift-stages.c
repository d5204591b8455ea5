/* Each stage against plain loops in double precision. */
#include "core/backend.h"
#include "core/lib/sift/stages.h"
#include "tests/core/sift/scenes.h"

static int
mirrored (int position, int first, int count)
{
  while (position < first || position >= first + count)
    position = position < first ? 2 * first - position : 2 * (first + count - 1) - position;
  return position;
}

static double
blurred (const Picture *picture, AcuityRect known, const AcuitySiftGaussian *gaussian, int x, int y)
{
  double sum = 0;

  for (int j = -gaussian->radius; j <= gaussian->radius; j++)
    {
      const float *row = picture_at (picture, 0, mirrored (y + j, known.y, known.height));

      for (int i = -gaussian->radius; i <= gaussian->radius; i++)
        sum += (double)gaussian->weights[ABS (i)] * gaussian->weights[ABS (j)]
               * row[(gsize)picture->channels * mirrored (x + i, known.x, known.width)];
    }
  return sum;
}

/* All around the known part is NaN. */
static void
check_blur (const AcuityBackend *backend, int radius, AcuityRect known, AcuityRect wanted)
{
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (backend);
  g_autoptr (Picture) picture
      = picture_new_random (known.x + known.width + 2, known.y + known.height + 1, 3, 0, 1);
  g_autoptr (Picture) result = NULL;
  AcuitySiftGaussian gaussian = { radius };
  AcuitySiftBlur blur = { .from = 0, .to = 1, .known = known, .wanted = wanted };

  for (int y = 0; y < picture->height; y++)
    for (int x = 0; x < picture->width; x++)
      if (!acuity_sift_is_inside (known, x, y))
        *picture_at (picture, x, y) = NAN;
  for (int i = 0; i <= radius; i++)
    gaussian.weights[i] = (float)g_random_double () / (radius + 1);
  blur.levels = picture_upload (lane, picture);
  acuity_sift_stages (backend)->blur (lane, &blur, &gaussian);
  result = picture_download (lane, &blur.levels);

  for (int i = 0; i < wanted.width * wanted.height; i += 1 + radius * radius / 8)
    {
      int x = wanted.x + i % wanted.width;
      int y = wanted.y + i / wanted.width;

      g_assert_cmpfloat_with_epsilon (picture_at (result, x, y)[1],
                                      blurred (picture, known, &gaussian, x, y), 3e-6);
    }
}

static void
test_blur (const AcuityBackend *backend)
{
  static const int radii[] = { 0, 1, 5, 6, 7, 10, 13, 16, 24, 25, ACUITY_SIFT_MAX_RADIUS };

  for (gsize i = 0; i < G_N_ELEMENTS (radii); i++)
    {
      check_blur (backend, radii[i], (AcuityRect){ 0, 0, 11, 12 }, (AcuityRect){ 0, 0, 11, 12 });
      check_blur (backend, radii[i], (AcuityRect){ 3, 2, 150, 45 }, (AcuityRect){ 7, 3, 146, 41 });
    }
  check_blur (backend, 4, (AcuityRect){ 0, 0, 1100, 11 }, (AcuityRect){ 1, 0, 1099, 11 });
  check_blur (backend, 26, (AcuityRect){ 0, 0, 1100, 11 }, (AcuityRect){ 1, 0, 1099, 11 });
}

static void
check_grey (const AcuityBackend *backend, int channels)
{
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (backend);
  g_autoptr (Picture) picture = picture_new_random (71, 5, channels, 0, 1);
  g_autoptr (Picture) result = NULL;
  AcuityImage grey = acuity_lane_image (lane, 71, 5, 1);
  AcuityImage input;
  guint32 hidden[5][4];

  *picture_at (picture, 70, 4) = NAN;
  *picture_at (picture, 31, 0) = -INFINITY;
  input = picture_upload (lane, picture);
  acuity_sift_stages (backend)->grey (lane, &input, &grey);
  acuity_sift_stages (backend)->mark_hidden (lane, &input, hidden[0], 4);
  result = picture_download (lane, &grey);
  for (int y = 0; y < 5; y++)
    for (int x = 0; x < 71; x++)
      {
        const float *pixel = picture_at (picture, x, y);
        double alpha = channels % 2 ? 1 : pixel[channels - 1];
        double luma
            = channels < 3 ? pixel[0] : 0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2];
        guint is_hidden = alpha < 0.25 || !isfinite (luma);

        g_assert_cmpuint (hidden[y][x / 32] >> x % 32 & 1, ==, is_hidden);
        g_assert_cmpfloat_with_epsilon (*picture_at (result, x, y),
                                        (is_hidden ? 0.5 : luma / alpha), 1e-6);
      }
}

static void
test_grey (const AcuityBackend *backend)
{
  for (int channels = 1; channels <= 4; channels++)
    check_grey (backend, channels);
}

static void
test_enlarge_and_halve (const AcuityBackend *backend)
{
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (backend);
  g_autoptr (Picture) picture = picture_new_random (70, 9, 1, 0, 1);
  g_autoptr (Picture) doubled = NULL;
  g_autoptr (Picture) back = NULL;
  AcuityImage small = picture_upload (lane, picture);
  AcuityImage large = acuity_lane_image (lane, 139, 17, 1);
  AcuityImage halved = acuity_lane_image (lane, 70, 9, 1);

  acuity_sift_stages (backend)->enlarge (lane, &small, &large);
  acuity_sift_stages (backend)->halve (lane, &large, &halved);
  doubled = picture_download (lane, &large);
  back = picture_download (lane, &halved);
  assert_pictures_match (back, picture, 0, 0);
  for (int y = 0; y < 17; y++)
    for (int x = 0; x < 139; x++)
      {
        double sum = 0;

        for (int i = 0; i < 4; i++)
          sum += *picture_at (picture, (x + i % 2) / 2, (y + i / 2) / 2);
        g_assert_cmpfloat_with_epsilon (*picture_at (doubled, x, y), sum / 4, 1e-6);
      }
}

/* ---- Points, in a pyramid of noise ---- */

typedef struct
{
  AcuityLane *lane;
  Picture *levels;
  AcuitySiftPyramid pyramid;
  AcuitySiftList extrema;
} Noise;

#define ROOM 1000

static AcuitySiftList
list_new (AcuityLane *lane, int count)
{
  return (AcuitySiftList){ acuity_lane_scratch (lane, count * sizeof (AcuitySiftSpot)), count };
}

static AcuitySiftSpot *
list_fetch (AcuityLane *lane, AcuitySiftList list)
{
  AcuitySiftSpot *spots = g_new (AcuitySiftSpot, list.count);

  acuity_sift_stages (lane->backend)->fetch (lane, list.spots, spots, list.count * sizeof *spots);
  g_assert_no_error (lane->error);
  return spots;
}

static void
noise_init (Noise *noise, const AcuityBackend *backend, double amplitude)
{
  noise->lane = acuity_lane_acquire (backend);
  noise->levels = picture_new_random (141, 31, 4, -amplitude, amplitude);
  noise->pyramid = (AcuitySiftPyramid){
    1,    1,
    1.1F, (float)amplitude / 10,
    10,   { { picture_upload (noise->lane, noise->levels), { 5, 5, 131, 21 }, { 5, 5, 131, 21 } } },
  };
  noise->extrema = list_new (noise->lane, ROOM);
  noise->extrema.count
      = acuity_sift_stages (backend)->detect (noise->lane, &noise->pyramid, noise->extrema);
  g_assert_cmpint (noise->extrema.count, >, 100);
  g_assert_cmpint (noise->extrema.count, <, ROOM);
}

static void
noise_clear (Noise *noise)
{
  acuity_lane_release (noise->lane);
  picture_free (noise->levels);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Noise, noise_clear)

/* The fast search passes over nothing that the full test of every sample finds, and a list that is
 * too short still gets the count. */
static void
test_detect (const AcuityBackend *backend)
{
  g_auto (Noise) noise;
  g_autoptr (AcuityLane) host = acuity_lane_acquire (acuity_cpu_backend ());
  g_autofree AcuitySiftSpot *spots = NULL;
  AcuitySiftPyramid plain;
  int balance = 0;
  int count = 0;

  noise_init (&noise, backend, 1);
  spots = list_fetch (noise.lane, noise.extrema);
  plain = noise.pyramid;
  plain.octaves[0].levels = picture_upload (host, noise.levels);
  for (int i = 0; i < 131 * 21; i++)
    {
      AcuitySiftSpot spot = { 5 + i % 131, 5 + i / 131, 0, 1 };

      if (acuity_sift_locate (&plain, &spot))
        {
          count++;
          balance += 1000 * spot.y + spot.x;
        }
    }
  g_assert_cmpint (noise.extrema.count, ==, count);
  for (int i = 0; i < count; i++)
    balance -= 1000 * spots[i].y + spots[i].x;
  g_assert_cmpint (balance, ==, 0);
  g_assert_cmpint (
      acuity_sift_stages (backend)->detect (noise.lane, &noise.pyramid, list_new (noise.lane, 7)),
      ==, count);
}

/* Its length, or 0 on the picture's edge. */
static double
gradient_at (const Picture *levels, int x, int y, double *angle)
{
  double across;
  double down;

  *angle = 0;
  if (x < 1 || y < 1 || x > levels->width - 2 || y > levels->height - 2)
    return 0;
  across = (double)picture_at (levels, x + 1, y)[1] - picture_at (levels, x - 1, y)[1];
  down = (double)picture_at (levels, x, y + 1)[1] - picture_at (levels, x, y - 1)[1];
  *angle = atan2 (down, across);
  return hypot (across, down);
}

static int
orient_plainly (const Picture *levels, const AcuitySiftSpot *spot, double *turns)
{
  int radius = (int)lround (4.5 * spot->sigma);
  double bins[3][36] = { 0 };
  double highest = 0;
  int count = 0;

  for (int y = -radius; y <= radius; y++)
    for (int x = -radius; x <= radius; x++)
      {
        double angle;
        double length = gradient_at (levels, spot->x + x, spot->y + y, &angle);

        bins[0][(lround (angle * 18 / G_PI) + 36) % 36]
            += length * exp (-(x * x + y * y) / (2 * pow (1.5 * spot->sigma, 2)));
      }
  for (int pass = 0; pass < 2; pass++)
    for (int i = 0; i < 36; i++)
      bins[pass + 1][i]
          = bins[pass][(i + 35) % 36] / 4 + bins[pass][i] / 2 + bins[pass][(i + 1) % 36] / 4;
  for (int i = 0; i < 36; i++)
    highest = MAX (highest, bins[2][i]);
  for (int i = 0; i < 36; i++)
    {
      double before = bins[2][(i + 35) % 36];
      double after = bins[2][(i + 1) % 36];

      if (bins[2][i] > MAX (before, after) && bins[2][i] >= 0.8 * highest)
        turns[count++] = (i + (before - after) / (2 * (before - 2 * bins[2][i] + after))) / 36;
    }
  return count;
}

/* A gradient on the line between two bins may fall either way, so a few spots may differ. */
static void
test_orient (const AcuityBackend *backend)
{
  g_auto (Noise) noise;
  g_autofree AcuitySiftSpot *extrema = NULL;
  g_autofree AcuitySiftSpot *spots = NULL;
  AcuitySiftList list;
  double turns[36];
  int expected = 0;
  int found = 0;

  noise_init (&noise, backend, 1);
  list = list_new (noise.lane, 4 * ROOM);
  list.count
      = acuity_sift_stages (backend)->orient (noise.lane, &noise.pyramid, noise.extrema, list);
  extrema = list_fetch (noise.lane, noise.extrema);
  spots = list_fetch (noise.lane, list);
  for (int i = 0; i < noise.extrema.count; i++)
    expected += orient_plainly (noise.levels, &extrema[i], turns);
  for (int i = 0; i < list.count; i++)
    for (int j = orient_plainly (noise.levels, &spots[i], turns) - 1; j >= 0; j--)
      found += fabs (remainder (turns[j] - spots[i].turns, 1)) < 1e-4;
  g_assert_cmpint (expected, >, noise.extrema.count);
  g_assert_cmpint (found, >=, 0.97 * MAX (expected, list.count));
  g_assert_cmpint (acuity_sift_stages (backend)->orient (noise.lane, &noise.pyramid, noise.extrema,
                                                         list_new (noise.lane, 7)),
                   ==, list.count);
}

static double
tent (double distance)
{
  return MAX (1 - fabs (distance), 0);
}

/* The share of a place, in sigmas along the point's axes, in one of the descriptor's cells. */
static double
cell_share (AcuityDescriptor kind, int cell, double u, double v)
{
  double ring = MAX ((2 * hypot (u, v) - 3.75) / 4.625, 0);
  int row = kind == ACUITY_DESCRIPTOR_GLOH ? (cell + 7) / 8 : cell / 4;

  if (kind != ACUITY_DESCRIPTOR_GLOH)
    return tent (u / 3 + 1.5 - cell % 4) * tent (v / 3 + 1.5 - row);
  return tent (ring - row)
         * (row == 0 ? 1 : tent (remainder (atan2 (v, u) * 4 / G_PI - (cell - 1), 8)));
}

static void
gather_plainly (const Picture *levels, const AcuitySiftSpot *spot, AcuityDescriptor kind,
                double *values)
{
  int bins = kind == ACUITY_DESCRIPTOR_GLOH ? 16 : 8;
  int radius = (int)(11 * spot->sigma) + 1;
  double turn = spot->turns * 2 * G_PI;

  for (int y = -radius; y <= radius; y++)
    for (int x = -radius; x <= radius; x++)
      {
        double u = ((x - spot->dx) * cos (turn) + (y - spot->dy) * sin (turn)) / spot->sigma;
        double v = ((y - spot->dy) * cos (turn) - (x - spot->dx) * sin (turn)) / spot->sigma;
        double angle;
        double weight = gradient_at (levels, spot->x + x, spot->y + y, &angle)
                        * exp (-(u * u + v * v) / (2 * 6 * 6));

        for (int cell = 0; weight > 0 && cell < acuity_descriptor_size (kind) / bins; cell++)
          {
            double share = weight * cell_share (kind, cell, u, v);

            for (int bin = 0; share > 0 && bin < bins; bin++)
              values[cell * bins + bin]
                  += share * tent (remainder ((turn - angle) * bins / (2 * G_PI) - bin, bins));
          }
      }
}

static void
scale_to_unit (double *values, int size, double power)
{
  double sum = 0;

  for (int i = 0; i < size; i++)
    sum += pow (values[i], power);
  for (int i = 0; i < size; i++)
    values[i] /= pow (sum, 1 / power);
}

static void
check_descriptors (const AcuityBackend *backend, AcuityDescriptor kind, double amplitude)
{
  enum
  {
    COUNT = 13
  };
  int size = acuity_descriptor_size (kind);
  guint8 descriptors[COUNT * ACUITY_GLOH_VALUES];
  g_autofree AcuitySiftSpot *spots = NULL;
  g_auto (Noise) noise;
  AcuitySiftList list;
  guint8 *on_device;

  noise_init (&noise, backend, amplitude);
  list = list_new (noise.lane, 4 * ROOM);
  acuity_sift_stages (backend)->orient (noise.lane, &noise.pyramid, noise.extrema, list);
  list.count = COUNT;
  spots = list_fetch (noise.lane, list);
  on_device = acuity_lane_scratch (noise.lane, (gsize)COUNT * size);
  acuity_sift_stages (backend)->describe (noise.lane, &noise.pyramid, list, kind, on_device);
  acuity_sift_stages (backend)->fetch (noise.lane, on_device, descriptors, (gsize)COUNT * size);
  for (int i = 0; i < COUNT; i++)
    {
      double values[ACUITY_GLOH_VALUES] = { 0 };
      gboolean is_root = kind == ACUITY_DESCRIPTOR_ROOTSIFT;

      gather_plainly (noise.levels, &spots[i], kind, values);
      scale_to_unit (values, size, 2);
      for (int j = 0; j < size; j++)
        values[j] = MIN (values[j], 0.2);
      scale_to_unit (values, size, is_root ? 1 : 2);
      for (int j = 0; j < size; j++)
        g_assert_cmpfloat_with_epsilon (descriptors[i * size + j],
                                        MIN (512 * (is_root ? sqrt (values[j]) : values[j]), 255),
                                        0.75);
    }
}

/* Neither faint nor very bright pictures may run out of range. */
static void
test_describe (const AcuityBackend *backend)
{
  check_descriptors (backend, ACUITY_DESCRIPTOR_SIFT, 65536);
  check_descriptors (backend, ACUITY_DESCRIPTOR_ROOTSIFT, 1e-4);
  check_descriptors (backend, ACUITY_DESCRIPTOR_GLOH, 1);
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  tests_add_for_backends ("grey", test_grey);
  tests_add_for_backends ("enlarge-and-halve", test_enlarge_and_halve);
  tests_add_for_backends ("blur", test_blur);
  tests_add_for_backends ("detect", test_detect);
  tests_add_for_backends ("orient", test_orient);
  tests_add_for_backends ("describe", test_describe);
  return g_test_run ();
}
