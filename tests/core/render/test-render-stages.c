/* The regressions' linear algebra, against plain loops in double precision. */
#include "core/filters/render/stages.h"
#include "core/filters/render/steps.h"
#include "tests/core/support.h"

enum
{
  MARGIN = 30,
  TILE = 19,
  SIDE = TILE + 2 * MARGIN,
  TERMS = ACUITY_TERMS,
};

typedef struct
{
  AcuityWorkspace work;
  Picture *light, *features, *guide, *variance;
  AcuityImage guide_image;
} Bench;

static AcuityImage
put (AcuityWorkspace *work, const Picture *picture)
{
  AcuityImage image = acuity_workspace_take (work, picture->channels);
  AcuityImage uploaded = picture_upload (work->lane, picture);

  work->stages->blur (work->lane,
                      &(AcuityBlurArgs){ { 0, 0, SIDE, SIDE }, uploaded, image, .taps = { 1 } });
  return image;
}

/* The tile lies at an odd place in a layer that has no edge near it. */
static void
bench_open (Bench *bench, const AcuityBackend *backend)
{
  AcuityWorkspace *work = &bench->work;

  *work = (AcuityWorkspace){ acuity_lane_acquire (backend), .tile = { MARGIN, MARGIN, TILE, TILE },
                             .layer = { -101, -203, 1000, 1000 },
                             .passes.color = { .width = SIDE, .height = SIDE } };
  acuity_workspace_open (
      work, 80,
      acuity_lane_scratch (work->lane, acuity_workspace_bytes (work->passes.color.height, 80)));
  work->light = put (work, bench->light = picture_new_random (SIDE, SIDE, 3, 1, 2));
  work->features
      = put (work, bench->features = picture_new_random (SIDE, SIDE, ACUITY_FEATURES, 0, 0.4));
  work->variance = put (work, bench->variance = picture_new_random (SIDE, SIDE, 1, 0.1, 0.3));
  bench->guide_image = put (work, bench->guide = picture_new_random (SIDE, SIDE, 3, 1, 1.5));
}

static void
bench_close (Bench *bench)
{
  picture_free (bench->light);
  picture_free (bench->features);
  picture_free (bench->guide);
  picture_free (bench->variance);
  acuity_lane_release (bench->work.lane);
}

static double
energy_at (const Bench *bench, int x, int y)
{
  const float *guide = picture_at (bench->guide, x, y);

  return pow ((guide[0] + guide[1] + guide[2]) / 3, 2);
}

/* The weight of the pixel at (dx, dy) from a window's centre, and its terms. */
static double
weigh (const Bench *bench, const AcuityRegression *regression, int x, int y, int dx, int dy,
       double *terms)
{
  double distance = (dx * dx + dy * dy) / (2.0 * regression->sigma * regression->sigma);
  double tolerance = 0;

  if (dx * dx + dy * dy > regression->radius * (regression->radius + 1))
    return 0;
  terms[0] = 1;
  terms[1] = dx;
  terms[2] = dy;
  for (int k = 0; k < ACUITY_FEATURES; k++)
    {
      terms[3 + k]
          = picture_at (bench->features, x + dx, y + dy)[k] - picture_at (bench->features, x, y)[k];
      distance += (k < 3   ? regression->albedo
                   : k < 6 ? regression->normal
                           : 1)
                  * pow (terms[3 + k], 2);
    }
  for (int end = 0; end < 2; end++)
    {
      double variance = *picture_at (bench->variance, x + end * dx, y + end * dy);

      tolerance
          += 3 * pow (regression->tolerance, 2)
             * sqrt (variance * (energy_at (bench, x + end * dx, y + end * dy) + variance) / 10);
    }
  for (int c = 0; c < 3; c++)
    distance
        += pow (picture_at (bench->guide, x + dx, y + dy)[c] - picture_at (bench->guide, x, y)[c],
                2)
           / tolerance;
  return pow (1 + distance / 8, -8);
}

/* By Gauss and Jordan; the last column is then the model of the green light. */
static void
fit_window (const Bench *bench, const AcuityRegression *regression, int x, int y,
            double system[TERMS][TERMS + 1])
{
  double variance = *picture_at (bench->variance, x, y);
  double ridge = regression->ridge * variance / (energy_at (bench, x, y) + variance / 10);

  for (int dy = -regression->radius; dy <= regression->radius; dy++)
    for (int dx = -regression->radius; dx <= regression->radius; dx++)
      {
        double terms[TERMS + 1] = { [TERMS] = picture_at (bench->light, x + dx, y + dy)[1] };
        double weight
            = weigh (bench, regression, x, y, dx, dy, terms)
              * (picture_at (bench->features, x + dx, y + dy)[ACUITY_FEATURE_ALPHA] + 1e-6);

        for (int i = 0; i < TERMS * (TERMS + 1); i++)
          system[i % TERMS][i / TERMS] += weight * terms[i % TERMS] * terms[i / TERMS];
      }
  for (int i = 1; i < TERMS; i++)
    system[i][i] = 1.0001 * system[i][i] + ridge * (i < 3 ? 8 : i < 9 ? 0.15 : 0.02);
  for (int i = 0; i < TERMS; i++)
    for (int k = 0; k < TERMS; k++)
      {
        double factor = (system[k][i] - (k == i)) / system[i][i];

        for (int j = 0; j <= TERMS; j++)
          system[k][j] -= factor * system[i][j];
      }
}

static double
predict (const Bench *bench, const AcuityRegression *regression, int x, int y)
{
  double total = 1e-4;
  double sum = total * picture_at (bench->guide, x, y)[1];

  for (int v = y - regression->radius; v <= y + regression->radius; v++)
    for (int u = x - regression->radius; u <= x + regression->radius; u++)
      if ((u - bench->work.layer.x) % regression->stride == 0
          && (v - bench->work.layer.y) % regression->stride == 0)
        {
          double system[TERMS][TERMS + 1] = { 0 };
          double terms[TERMS] = { 0 };
          double weight = weigh (bench, regression, u, v, x - u, y - v, terms);

          fit_window (bench, regression, u, v, system);
          total += weight;
          for (int i = 0; i < TERMS; i++)
            sum += weight * terms[i] * system[i][TERMS];
        }
  return sum / total;
}

static void
test_regression (const AcuityBackend *backend)
{
  static const AcuityRegression regressions[] = {
    { 2, 1, 3, 0.5F, 0.1F, 1, 3 },
    { 5, 2, 4, 0.4F, 0.05F, 0.5F, 2 },
    { 6, 3, 6, 0.3F, 0.1F, 1, 1 },
    { 9, 4, 9, 0.8F, 0.5F, 2, 0 },
  };
  Bench bench;
  AcuityImage result;

  bench_open (&bench, backend);
  result = acuity_workspace_take (&bench.work, 3);
  for (gsize i = 0; i < G_N_ELEMENTS (regressions); i++)
    {
      g_autoptr (Picture) actual = NULL;

      acuity_render_regress (&bench.work, &regressions[i], bench.guide_image, result, 0);
      actual = picture_download (bench.work.lane, &result);
      /* Two corners, and every place in a cell of each grid. */
      for (int k = 0; k < TILE; k++)
        {
          int x = MARGIN + k;
          int y = MARGIN + (k == TILE - 1 ? k : k / 4);

          g_assert_cmpfloat_with_epsilon (picture_at (actual, x, y)[1],
                                          predict (&bench, &regressions[i], x, y), 2e-5);
        }
    }
  bench_close (&bench);
}

static double
axis_at (const Bench *bench, int axis, int x, int y)
{
  return axis < 2 ? (axis == 0 ? x : y) : (double)picture_at (bench->features, x, y)[axis - 2];
}

/* Principal directions make the window's pixels uncorrelated, and come largest first. */
static void
test_directions (const AcuityBackend *backend)
{
  g_autoptr (Picture) no_noise = picture_new_random (SIDE, SIDE, 3, 0, 0);
  double moments[ACUITY_DIRECTIONS + 1][ACUITY_DIRECTIONS + 1] = { 0 };
  float transform[ACUITY_DIRECTIONS * ACUITY_AXES];
  AcuityAdaptArgs args
      = { .area = { MARGIN, MARGIN, 1, 1 }, .radius = 3, .half_widths = { 3, 3, 3, 3 } };
  Bench bench;

  bench_open (&bench, backend);
  args.features = bench.work.features;
  args.feature_noise = put (&bench.work, no_noise);
  args.transform = acuity_workspace_take (&bench.work, G_N_ELEMENTS (transform));
  bench.work.stages->reduce_features (bench.work.lane, &args);
  for (int i = 0; i < args.transform.planes; i++)
    {
      AcuityImage plane = acuity_planes (args.transform, i, 1);
      g_autoptr (Picture) values = picture_download (bench.work.lane, &plane);

      transform[i] = *picture_at (values, MARGIN, MARGIN);
    }
  for (int pixel = 0; pixel < 49; pixel++)
    {
      double places[ACUITY_DIRECTIONS + 1] = { [ACUITY_DIRECTIONS] = 1 };

      for (int i = 0; i < args.transform.planes; i++)
        places[i / ACUITY_AXES]
            += transform[i]
               * axis_at (&bench, i % ACUITY_AXES, MARGIN - 3 + pixel % 7, MARGIN - 3 + pixel / 7);
      for (int i = 0; i <= ACUITY_DIRECTIONS; i++)
        for (int j = 0; j <= ACUITY_DIRECTIONS; j++)
          moments[i][j] += places[i] * places[j] / 49;
    }
  for (int i = 0; i < ACUITY_DIRECTIONS; i++)
    for (int j = 0; j <= i; j++)
      {
        moments[i][j] -= moments[i][ACUITY_DIRECTIONS] * moments[j][ACUITY_DIRECTIONS];
        if (j < i)
          g_assert_cmpfloat_with_epsilon (moments[i][j], 0, 1e-3);
        else
          g_assert_true (moments[i][i] > 0.05 && (i == 0 || moments[i][i] < moments[i - 1][i - 1]));
      }
  bench_close (&bench);
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  tests_add_for_backends ("regression", test_regression);
  tests_add_for_backends ("directions", test_directions);
  return g_test_run ();
}
