/* Matching and collaborative filtering, against their definitions in double precision. */
#include "core/filters/photo/stages.h"
#include "cuda/stream.h"
#include "tests/core/support.h"

#define SIDE 72
#define AREA PHOTO_BLOCK_AREA

typedef struct
{
  AcuityPhotoGroups on_device;
  guint16 places[SIDE * SIDE];
  guint8 shades[SIDE * SIDE];
} Groups;

static const AcuityPhotoSearch searches[]
    = { { 4, 16, 32 }, { 5, 16, 16 }, { 6, 8, 8 }, { 3, 4, 8 } };

static void
fetch (AcuityLane *lane, const void *from, void *to, gsize bytes)
{
  if (lane->backend->is_gpu)
    acuity_cuda_download (lane, from, to, bytes);
  else
    memcpy (to, from, bytes);
  g_assert_no_error (lane->error);
}

static void
match (AcuityLane *lane, const AcuityImage *guide, AcuityPhotoSearch search, Groups *groups)
{
  const int across = MIN ((SIDE - 2 * search.radius - PHOTO_BLOCK) / search.step, 18);
  const gsize count = (gsize)across * (across - 1);
  const gsize bytes = count * search.members * sizeof (guint16);

  groups->on_device
      = (AcuityPhotoGroups){ search, search.radius + 1, search.radius, across, across - 1 };
  groups->on_device.places = acuity_lane_scratch (lane, bytes);
  groups->on_device.shades = acuity_lane_scratch (lane, count);
  acuity_photo_stages (lane->backend)->match (lane, guide, &groups->on_device);
  fetch (lane, groups->on_device.places, groups->places, bytes);
  fetch (lane, groups->on_device.shades, groups->shades, count);
}

/* Pixel `i` of the block at `place` in a group's window. */
static float *
pixel (const Picture *picture, const AcuityPhotoGroups *groups, int group, int place, int i)
{
  const AcuityPhotoSearch search = groups->search;

  return picture_at (
      picture,
      groups->x + group % groups->columns * search.step + place % 32 - search.radius + i % 8,
      groups->y + group / groups->columns * search.step + place / 32 - search.radius + i / 8);
}

static double
distance (const Picture *picture, const AcuityPhotoGroups *groups, int group, int place)
{
  double sum = 0;

  for (int i = 0; i < AREA; i++)
    sum += pow (*pixel (picture, groups, group, place, i)
                    - *pixel (picture, groups, group, 33 * groups->search.radius, i),
                2);
  return sum;
}

static void
check_group (const Picture *picture, const Groups *groups, int group)
{
  const AcuityPhotoGroups *grid = &groups->on_device;
  const guint16 *places = groups->places + (gsize)group * grid->search.members;
  const double key_precision = 1 + 0x1p-12;
  gboolean chosen[32 * 32] = { FALSE };
  double last = 0;
  double mean = 0;

  g_assert_cmpint (places[0], ==, 33L * grid->search.radius);
  for (int m = 0; m < grid->search.members; m++)
    {
      g_assert_false (chosen[places[m]]);
      chosen[places[m]] = TRUE;
      g_assert_cmpfloat (distance (picture, grid, group, places[m]) * key_precision, >=, last);
      last = distance (picture, grid, group, places[m]);
    }
  for (int y = 0; y < 2 * grid->search.radius; y++)
    for (int x = 0; x < 2 * grid->search.radius; x++)
      if (!chosen[32 * y + x])
        g_assert_cmpfloat (distance (picture, grid, group, 32 * y + x) * key_precision, >=, last);
  for (int i = 0; i < AREA; i++)
    mean += *pixel (picture, grid, group, places[0], i) / AREA;
  g_assert_cmpfloat_with_epsilon (groups->shades[group] + 0.5, mean * PHOTO_SHADES, 0.501);
}

/* The flat part is full of ties. */
static void
test_match (const AcuityBackend *backend)
{
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (backend);
  g_autoptr (Picture) picture = picture_new_random (SIDE, SIDE, 1, 0, 1);
  AcuityImage guide;
  Groups groups;

  picture_fill_channel (picture, 0, (AcuityRect){ 0, 0, 45, 40 }, 0.8F);
  guide = picture_upload (lane, picture);
  for (gsize s = 0; s < G_N_ELEMENTS (searches); s++)
    {
      match (lane, &guide, searches[s], &groups);
      for (int group = 0; group < groups.on_device.columns * groups.on_device.rows; group++)
        check_group (picture, &groups, group);
    }
}

/* ---- Filtering ---- */

static double
cosine (int k, int i)
{
  return sqrt ((k ? 2.0 : 1.0) / 8) * cos (G_PI * k * (2 * i + 1) / 16);
}

/* Wavelet `k` is positive on as many members before it as its lowest bit says, and negative on as
 * many from it on. */
static double
wavelet (int k, int m, int members)
{
  int half = k & -k;

  if (k == 0)
    return 1 / sqrt (members);
  return m < k - half || m >= k + half ? 0 : (m < k ? 1 : -1) / sqrt (2 * half);
}

static void
transform (double stack[][AREA], int members, gboolean inverse)
{
  double planar[PHOTO_MAX_MEMBERS][AREA] = { 0 };
  double basis[AREA][AREA];

  for (int k = 0; k < AREA; k++)
    for (int i = 0; i < AREA; i++)
      basis[inverse ? i : k][inverse ? k : i] = cosine (k / 8, i / 8) * cosine (k % 8, i % 8);
  for (int m = 0; m < members; m++)
    for (int k = 0; k < AREA; k++)
      for (int i = 0; i < AREA; i++)
        planar[m][k] += basis[k][i] * stack[m][i];
  memset (stack, 0, members * sizeof *stack);
  for (int k = 0; k < members; k++)
    for (int m = 0; m < members; m++)
      {
        double weight = inverse ? wavelet (m, k, members) : wavelet (k, m, members);

        for (int i = 0; i < AREA; i++)
          stack[k][i] += weight * planar[m][i];
      }
}

/* Adds one group's estimates and weights to the two channels of `sums`. */
static void
filter_group (const AcuityPhotoFilter *filter, const AcuityPhotoTable *table, const Groups *groups,
              int group, const Picture *noisy, const Picture *pilot, Picture *sums)
{
  const int members = filter->groups.search.members;
  const guint16 *places = groups->places + (gsize)group * members;
  double stack[PHOTO_MAX_MEMBERS][AREA];
  double guide[PHOTO_MAX_MEMBERS][AREA];
  double kept = 0;

  for (int m = 0; m < members; m++)
    for (int i = 0; i < AREA; i++)
      {
        stack[m][i] = *pixel (noisy, &filter->groups, group, places[m], i);
        guide[m][i] = *pixel (pilot ? pilot : noisy, &filter->groups, group, places[m], i);
      }
  transform (stack, members, FALSE);
  transform (guide, members, FALSE);
  for (int m = 0; m < members; m++)
    for (int i = 0; i < AREA; i++)
      {
        double power = guide[m][i] * guide[m][i];
        double variance = table->variance[groups->shades[group]][i] * filter->gain
                          * (m ? 1 : filter->mean_gain) * (m + i > 0);
        double share = pilot ? power / (power + variance) : power >= variance;

        stack[m][i] *= share;
        kept += share * share;
      }
  transform (stack, members, TRUE);
  for (int m = 0; m < members; m++)
    for (int y = 0; y < 8; y++)
      for (int x = 0; x < 8; x++)
        {
          float *sum = pixel (sums, &filter->groups, group, places[m], 8 * y + x);
          double weight = (1 - 0.046 * (x - 3) * (x - 4)) * (1 - 0.046 * (y - 3) * (y - 4)) / kept;

          sum[0] += weight * stack[m][8 * y + x];
          sum[1] += weight;
        }
}

static void
check_filter (AcuityLane *lane, AcuityPhotoSearch search, const Picture *noisy,
              const Picture *pilot)
{
  g_autoptr (Picture) sums = picture_new (SIDE, SIDE, 2);
  g_autoptr (Picture) result = NULL;
  AcuityPhotoFilter filter = { .noisy = picture_upload (lane, noisy),
                               .result = picture_upload (lane, noisy),
                               .area = { 19, 17, 23, 21 },
                               .gain = pilot ? 1.5F : 6,
                               .mean_gain = 2 };
  AcuityPhotoTable table = { .deviation = 0.1F };
  Groups groups;

  for (int shade = 0; shade < PHOTO_SHADES; shade++)
    for (int v = 0; v < 8; v++)
      for (int u = 0; u < 8; u++)
        table.variance[shade][8 * v + u] = 0.001F * (float)shade / (float)(2 + u + v);
  if (pilot)
    filter.pilot = picture_upload (lane, pilot);
  match (lane, &filter.noisy, search, &groups);
  filter.groups = groups.on_device;
  acuity_photo_stages (lane->backend)->collaborate (lane, &filter, &table);
  result = picture_download (lane, &filter.result);

  for (int channel = 0; channel < 2; channel++)
    picture_fill_channel (sums, channel, (AcuityRect){ 0, 0, SIDE, SIDE }, 0);
  for (int group = 0; group < filter.groups.columns * filter.groups.rows; group++)
    filter_group (&filter, &table, &groups, group, noisy, pilot, sums);
  for (int y = filter.area.y; y < filter.area.y + filter.area.height; y++)
    for (int x = filter.area.x; x < filter.area.x + filter.area.width; x++)
      /* The card's weights are whole numbers. */
      g_assert_cmpfloat_with_epsilon (*picture_at (result, x, y),
                                      picture_at (sums, x, y)[0] / picture_at (sums, x, y)[1],
                                      lane->backend->is_gpu ? 5e-4 : 1e-5);
}

static void
test_collaborate (const AcuityBackend *backend)
{
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (backend);
  g_autoptr (Picture) noisy = picture_new_random (SIDE, SIDE, 1, 0.35, 0.6);
  g_autoptr (Picture) pilot = picture_new_random (SIDE, SIDE, 1, 0.45, 0.5);

  picture_fill_channel (pilot, 0, (AcuityRect){ 0, 0, 30, 28 }, 0.6F);
  for (gsize s = 0; s < G_N_ELEMENTS (searches); s++)
    {
      check_filter (lane, searches[s], noisy, NULL);
      check_filter (lane, searches[s], noisy, pilot);
    }
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  tests_add_for_backends ("match", test_match);
  tests_add_for_backends ("collaborate", test_collaborate);
  return g_test_run ();
}
