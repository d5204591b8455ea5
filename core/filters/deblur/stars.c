/* A star may be a disc, a ring or a trail, so it is whatever stands alone on an even sky. Clipped
 * ones, hot pixels, pairs and galaxies are left out. */
#include "core/filters/deblur/stars.h"

#include "core/error.h"
#include "core/filters/deblur/spot.h"
#include "core/median.h"

#define TILE 128
#define MOST_EXTENT 36 /* Of a star, from its brightest pixel. */
#define MARGIN (MOST_EXTENT + 2)
#define IN_A_TILE 6
#define MOST_CANDIDATES 200
#define MOST_STARS 64
#define FEWEST_STARS 3
#define FAINTEST 8   /* In spreads of the smoothed sky. */
#define OUTLINE 0.2F /* The share of its height at which a star is taken to end. */
#define UNLIKE 0.25  /* The share by which a star's moments may differ from the usual ones. */
#define MOST_RADIUS (ACUITY_SPOT_SIDE / 2 - 2)

typedef struct
{
  double x, y;
  double moments[3];
  float flux;
  int extent; /* From its centre. */
} Star;

typedef struct
{
  float level, spread;
} Sky;

/* Reorders the samples, and then spoils them. */
static Sky
sky_of (double *samples, int count)
{
  Sky sky = { NAN, NAN };

  if (count == 0)
    return sky;
  sky.level = (float)acuity_median (samples, count);
  for (int i = 0; i < count; i++)
    samples[i] = fabs (samples[i] - sky.level);
  sky.spread = MAX (1.48F * (float)acuity_median (samples, count), 1e-5F);
  return sky;
}

/* ---- Finding them ---- */

typedef struct
{
  AcuityImage smooth, marks;
  Sky sky;
  GArray *outlined; /* The places of a star's pixels. */
} Field;

static void
smooth_field (Field *field, const AcuityImage *greys)
{
  const ptrdiff_t pitch = (ptrdiff_t)greys->pitch;
  g_autofree double *samples
      = g_new (double, (gsize)(greys->width / 4 + 1) * (greys->height / 4 + 1));
  int count = 0;

  for (int y = 1; y < greys->height - 1; y++)
    for (int x = 1; x < greys->width - 1; x++)
      {
        const float *at = acuity_row (greys, 0, y) + x;
        const float mean = (at[-pitch - 1] + at[-pitch + 1] + at[pitch - 1] + at[pitch + 1]
                            + 2 * (at[-pitch] + at[-1] + at[1] + at[pitch]) + 4 * at[0])
                           / 16;

        acuity_row (&field->smooth, 0, y)[x] = mean;
        acuity_row (&field->marks, 0, y)[x] = -1;
        if (x % 4 == 0 && y % 4 == 0 && !isnan (mean))
          samples[count++] = mean;
      }
  field->sky = sky_of (samples, count);
}

/* FALSE if the outline holds anything brighter or unknown, or is too wide. */
static gboolean
outline (const Field *field, int peak, float floor)
{
  const int pitch = (int)field->smooth.pitch;
  const int steps[] = { -1, 1, -pitch, pitch };
  const float *values = field->smooth.data;

  g_array_set_size (field->outlined, 0);
  g_array_append_val (field->outlined, peak);
  field->marks.data[peak] = (float)peak;
  for (guint i = 0; i < field->outlined->len; i++)
    for (int k = 0; k < 4; k++)
      {
        const int next = g_array_index (field->outlined, int, i) + steps[k];

        if (field->marks.data[next] == (float)peak || values[next] < floor)
          continue;
        if (!(values[next] < values[peak] || (values[next] == values[peak] && next > peak))
            || MAX (abs (next % pitch - peak % pitch), abs (next / pitch - peak / pitch))
                   >= MOST_EXTENT)
          return FALSE;
        field->marks.data[next] = (float)peak;
        g_array_append_val (field->outlined, next);
      }
  return TRUE;
}

static Star
describe (const Field *field, float floor)
{
  const int pitch = (int)field->smooth.pitch;
  const int *places = (gconstpointer)field->outlined->data;
  double total = 0;
  Star star = { 0 };

  for (guint i = 0; i < field->outlined->len; i++)
    {
      const int row = places[i] / pitch;
      const double weight = field->smooth.data[places[i]] - floor;

      total += weight;
      star.x += weight * (places[i] % pitch);
      star.y += weight * row;
      star.flux += field->smooth.data[places[i]] - field->sky.level;
    }
  star.x /= total;
  star.y /= total;
  for (guint i = 0; i < field->outlined->len; i++)
    {
      const int row = places[i] / pitch;
      const double share = (field->smooth.data[places[i]] - floor) / total;
      const double x = places[i] % pitch - star.x;
      const double y = row - star.y;

      star.moments[0] += share * x * x;
      star.moments[1] += share * y * y;
      star.moments[2] += share * x * y;
      star.extent = MAX (star.extent, (int)ceil (MAX (fabs (x), fabs (y))));
    }
  return star;
}

static gboolean
is_hot (const float *at, ptrdiff_t pitch, float level)
{
  return at[-1] + at[1] + at[-pitch] + at[pitch] - 4 * level < 0.3F * (at[0] - level);
}

/* In place of the faintest, if it is brighter. */
static void
keep (Star *kept, Star star)
{
  Star *faintest = kept;

  for (int i = 1; i < IN_A_TILE; i++)
    faintest = kept[i].flux < faintest->flux ? &kept[i] : faintest;
  if (star.flux > faintest->flux)
    *faintest = star;
}

typedef struct
{
  Star *stars;
  int columns;
} Search;

static void
search_tile (AcuityLane *lane, AcuityRect tile, const AcuityImage *greys, gpointer data)
{
  const Search *search = data;
  const AcuityImage both = acuity_lane_image (lane, greys->width, greys->height, 2);
  g_autoptr (GArray) outlined = g_array_new (FALSE, FALSE, sizeof (int));
  Field field = { acuity_planes (both, 0, 1), acuity_planes (both, 1, 1), .outlined = outlined };

  if (!acuity_lane_ok (lane))
    return;
  smooth_field (&field, greys);
  for (int y = MARGIN; y < MARGIN + tile.height; y++)
    for (int x = MARGIN; x < MARGIN + tile.width; x++)
      {
        const int peak = y * (int)both.pitch + x;
        const float height = both.data[peak] - field.sky.level;
        const float floor = field.sky.level + MAX (OUTLINE * height, 2.5F * field.sky.spread);
        Star star;

        if (!(height > FAINTEST * field.sky.spread) || field.marks.data[peak] >= 0
            || is_hot (acuity_row (greys, 0, y) + x, (ptrdiff_t)greys->pitch, field.sky.level))
          continue;
        if (!outline (&field, peak, floor))
          {
            /* A brighter pixel among these may yet be a star's peak. */
            for (guint i = 0; i < outlined->len; i++)
              field.marks.data[g_array_index (outlined, int, i)] = -1;
            continue;
          }
        star = describe (&field, floor);
        star.x += tile.x - MARGIN;
        star.y += tile.y - MARGIN;
        keep (search->stars
                  + IN_A_TILE * ((gsize)(tile.y / TILE) * search->columns + tile.x / TILE),
              star);
      }
}

/* ---- Choosing them ---- */

static int
brighter_first (gconstpointer a, gconstpointer b)
{
  const Star *one = a;
  const Star *other = b;

  if (one->flux != other->flux)
    return one->flux < other->flux ? 1 : -1;
  return one->y != other->y ? (one->y > other->y) - (one->y < other->y)
                            : (one->x > other->x) - (one->x < other->x);
}

/* Moves the brightest of the usual shape to the front, and counts them. Where under a third have
 * one shape, they are no stars. */
static int
choose (Star *stars, gsize room, int *radius)
{
  double samples[MOST_CANDIDATES];
  double usual[3];
  int count = 0;
  int alike = 0;

  qsort (stars, room, sizeof *stars, brighter_first);
  while ((gsize)count < MIN (room, MOST_CANDIDATES) && stars[count].flux > 0)
    count++;
  for (int k = 0; k < 3 && count > 0; k++)
    {
      for (int i = 0; i < count; i++)
        samples[i] = stars[i].moments[k];
      usual[k] = acuity_median (samples, count);
    }
  for (int i = 0; i < count; i++)
    {
      const double *own = stars[i].moments;

      if (fabs (own[0] - usual[0]) + fabs (own[1] - usual[1]) + 2 * fabs (own[2] - usual[2])
          < UNLIKE * (usual[0] + usual[1]))
        {
          samples[alike] = stars[i].extent;
          stars[alike++] = stars[i];
        }
    }
  if (alike == 0 || 3 * alike < count)
    return 0;
  *radius = (int)acuity_median (samples, alike);
  *radius = MIN (*radius + MIN (2 * *radius, 12) + 1, MOST_RADIUS);
  return MIN (alike, MOST_STARS);
}

/* ---- Their mean ---- */

typedef struct
{
  Star *stars;
  int count, radius;
  AcuitySpot *cuts;         /* Centred, less the sky, and over the flux. */
  float noises[MOST_STARS]; /* In those. */
} Cutting;

static AcuityRect
pixel_of (const Star *star)
{
  return (AcuityRect){ (int)lrint (star->x), (int)lrint (star->y), 1, 1 };
}

static void
cut_star (AcuityLane *lane, AcuityRect tile, const AcuityImage *greys, gpointer data)
{
  Cutting *self = data;
  const int middle = greys->width / 2;
  double rim[8 * ACUITY_SPOT_SIDE];
  int count = 0;
  Sky sky;

  for (int y = 0; y < greys->height; y++)
    for (int x = 0; x < greys->width; x++)
      if (MAX (abs (x - middle), abs (y - middle)) > self->radius
          && !isnan (acuity_row (greys, 0, y)[x]))
        rim[count++] = acuity_row (greys, 0, y)[x];
  sky = sky_of (rim, count);
  for (int i = 0; i < self->count; i++)
    {
      const Star *star = &self->stars[i];

      if (!acuity_rects_meet (pixel_of (star), tile))
        continue;
      self->noises[i] = sky.spread / star->flux;
      for (int y = -self->radius; y <= self->radius; y++)
        for (int x = -self->radius; x <= self->radius; x++)
          ACUITY_SPOT_AT (&self->cuts[i], x, y)
              = (acuity_spot_sample (greys, middle + x + star->x - tile.x,
                                     middle + y + star->y - tile.y)
                 - sky.level)
                / star->flux;
    }
}

/* By their weights, without those that a neighbour has spoilt. What is lost in the noise is 0. */
static float
mean_at (const Cutting *self, int x, int y)
{
  double samples[MOST_STARS];
  double median;
  double sum = 0;
  double total = 0;
  int count = 0;

  for (int i = 0; i < self->count; i++)
    if (!isnan (samples[count] = ACUITY_SPOT_AT (&self->cuts[i], x, y)))
      count++;
  median = count > 0 ? acuity_median (samples, count) : 0;
  for (int i = 0; i < self->count; i++)
    {
      const double value = ACUITY_SPOT_AT (&self->cuts[i], x, y);
      const double doubt = self->noises[i] + 0.03 * fabs (median);

      if (fabs (value - median) < 3 * doubt)
        {
          sum += value / (doubt * doubt);
          total += 1 / (doubt * doubt);
        }
    }
  return sum > 2.5 * sqrt (total) ? (float)(sum / total) : 0;
}

static gboolean
average (const AcuityDeblurSource *source, Cutting *self, AcuitySpot *mean, const AcuityJob *job,
         GError **error)
{
  AcuityRect pixels[MOST_STARS];
  int count = 0;

  for (int i = 0; i < self->count; i++)
    {
      int same = 0;

      pixels[count] = pixel_of (&self->stars[i]);
      while (!acuity_rects_meet (pixels[same], pixels[count]))
        same++;
      count += same == count;
    }
  if (!acuity_deblur_read_greys (
          source, &(AcuityGreysOrder){ pixels, count, 1, self->radius + 2, cut_star, self }, job,
          error))
    return FALSE;
  for (int y = -self->radius; y <= self->radius; y++)
    for (int x = -self->radius; x <= self->radius; x++)
      ACUITY_SPOT_AT (mean, x, y) = mean_at (self, x, y);
  acuity_spot_normalize (mean);
  return TRUE;
}

/* The stars are cut out a second time, about the centre of mass that their mean has. To move that
 * mean would soften it. */
static AcuityKernel *
centred_mean (const AcuityDeblurSource *source, Cutting *self, const AcuityJob *job, GError **error)
{
  acuity_autorelease AcuitySpot *cuts
      = acuity_host_allocate_zeros ((self->count + 1) * sizeof *cuts, error);
  double centre[2];

  self->cuts = cuts;
  if (!cuts || !average (source, self, cuts + self->count, job, error))
    return NULL;
  acuity_spot_centre (cuts + self->count, centre);
  for (int i = 0; i < self->count; i++)
    {
      self->stars[i].x = CLAMP (self->stars[i].x + centre[0], 0, source->layer->surface->width - 1);
      self->stars[i].y
          = CLAMP (self->stars[i].y + centre[1], 0, source->layer->surface->height - 1);
    }
  return average (source, self, cuts + self->count, job, error)
             ? acuity_spot_to_kernel (cuts + self->count, error)
             : NULL;
}

AcuityKernel *
acuity_deblur_measure_stars (const AcuityDeblurSource *source, const AcuityJob *job, GError **error)
{
  const AcuityRect layer = acuity_surface_rect (source->layer->surface, 0, 0);
  const int columns = acuity_divide_up (layer.width, TILE);
  const gsize room = (gsize)IN_A_TILE * columns * acuity_divide_up (layer.height, TILE);
  acuity_autorelease Star *stars = acuity_host_allocate_zeros (room * sizeof *stars, error);
  Cutting cutting = { stars };

  if (!stars
      || !acuity_deblur_read_greys (
          source,
          &(AcuityGreysOrder){ &layer, 1, TILE, MARGIN, search_tile, &(Search){ stars, columns } },
          job, error))
    return NULL;
  cutting.count = choose (stars, room, &cutting.radius);
  if (cutting.count >= (source->selection ? 1 : FEWEST_STARS))
    return centred_mean (source, &cutting, job, error);
  acuity_refuse (error, _ ("Too few stars were found that stand alone and are not clipped. Select "
                           "some, or choose another kernel."));
  return NULL;
}
