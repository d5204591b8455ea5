/* The picture's sharp slopes are drawn twice: as flat fields with few edges, and by a network. What
 * each drawing leaves unexplained is correlated with it, and from that a second network mends the
 * kernel. Two real pictures travel as one complex one. */
#include "core/filters/deblur/round.h"

#include "core/filters/deblur/fit.h"
#include "core/lib/network/network.h"
#include "core/parallel.h"

#define SALIENCE 3.0F
#define FIELD_SALIENCE 0.8F
#define FIRST_STIFFNESS 0.02F
#define STIFFENINGS 6
#define EULER 0.5772F
#define MOST_AREA 65536.0 /* That the second network has been told of. */
#define POINTS_A_THREAD 8192

/* Of Wiener's filter: times the noise, and flat. */
static const float balance[2] = { 0.5F, 0.002F };
/* Of an edge between flat fields: times the noise, and times the blurred slopes' power. */
static const float edge_cost[2] = { 10, 2 };

/* What the second network is shown: the kernel, and changes to it. */
enum
{
  PRESENT,
  BY_FIT,
  BY_FIELDS,
  BY_SPECTRUM,
  BY_SHARP,
  BY_TELLING,
  N_SPOTS,
};

typedef struct Round Round;
typedef void (*RowFunc) (const Round *self, int y);

struct Round
{
  AcuitySlopes *slopes;
  AcuityLane *lane;
  guint mark;
  int width, height;
  AcuityWaves gains, picture, fields, drawn, telling, spare;
  float complex *differences; /* What a slope makes of each column's frequency, and each row's. */
  double *sums;               /* Two for each row. */
  AcuitySpot *spots;
  float contrast, noise, age;
  float steep;                /* The square of a slope that is half salient. */
  float stiffness;            /* By which the fields are held to their edges. */
  const AcuityWaves *drawing; /* The one that is correlated. */
  float hints[4];
  AcuityTensor tensor;
  RowFunc func;
};

static void
run_rows (int start, int end, gpointer data)
{
  const Round *self = data;

  for (int y = start; y < end; y++)
    self->func (self, y);
}

static void
for_rows (Round *self, int count, RowFunc func)
{
  self->func = func;
  if (acuity_lane_poll (self->lane))
    acuity_parallel (MIN (self->lane->threads, self->width * self->height / POINTS_A_THREAD), count,
                     run_rows, self);
}

/* Without C's care for infinities, which takes a call. */
static inline float complex
times (float complex a, float complex b)
{
  return CMPLXF (crealf (a) * crealf (b) - cimagf (a) * cimagf (b),
                 crealf (a) * cimagf (b) + cimagf (a) * crealf (b));
}

static inline gsize
place (const Round *self, int x, int y)
{
  return (gsize)y * self->width + x;
}

/* That of the opposite frequency. */
static inline gsize
opposite (const Round *self, int x, int y)
{
  return place (self, x ? self->width - x : 0, y ? self->height - y : 0);
}

static void
take_spot (const Round *self, const AcuityWaves *waves, AcuitySpot *spot)
{
  const int reach = self->slopes->reach;

  for (int y = -reach; y <= reach; y++)
    for (int x = -reach; x <= reach; x++)
      ACUITY_SPOT_AT (spot, x, y) = crealf (*acuity_waves_at (waves, x, y));
}

/* ---- The slopes, with the present kernel undone ---- */

/* See acuity_slopes_usual(). */
typedef struct
{
  float rough, passed, usual, found;
} Powers;

static inline float
roughness (const Round *self, int x, int y)
{
  return -2 * (crealf (self->differences[x]) + crealf (self->differences[self->width + y]));
}

static inline Powers
powers_at (const Round *self, int x, int y)
{
  const float rough = roughness (self, x, y);
  const float passed = acuity_power (self->gains.values[place (self, x, y)]);
  const float complex *picture = self->picture.values;

  return (Powers){ rough, passed, acuity_slopes_usual (passed, rough),
                   (acuity_power (picture[place (self, x, y)])
                    + acuity_power (picture[opposite (self, x, y)]))
                       / (float)(2 * self->slopes->area) };
}

static void
load_row (const Round *self, int y)
{
  memcpy (self->picture.values + place (self, 0, y),
          self->slopes->slopes.values + place (self, 0, y), self->width * sizeof (float complex));
}

static void
weigh_row (const Round *self, int y)
{
  const float variance = self->slopes->noise * self->slopes->noise;
  double sums[2] = { 0 };

  for (int x = 0; x < self->width; x++)
    {
      const Powers at = powers_at (self, x, y);
      const float trust = acuity_slopes_trust (at.passed, at.rough);

      sums[0] += (at.found - variance * at.rough) * trust;
      sums[1] += at.usual * trust;
    }
  memcpy (self->sums + (gsize)2 * y, sums, sizeof sums);
}

/* `spare` gets the change of the kernel that the power of the slopes asks for, `fields` the slopes
 * times the kernel's conjugate, and `drawn` those of Wiener's filter. */
static void
undo_row (const Round *self, int y)
{
  for (int x = 0; x < self->width; x++)
    {
      const gsize i = place (self, x, y);
      const Powers at = powers_at (self, x, y);
      const float noise = self->noise * self->noise * at.rough;
      const float expected = at.usual + noise + 1e-4F;
      const float surprise
          = logf (at.found / (self->contrast * self->contrast * expected) + 1e-3F) + EULER;
      const float complex matched = times (self->picture.values[i], conjf (self->gains.values[i]));

      self->spare.values[i] = self->gains.values[i] * (surprise * at.usual / expected / 2);
      self->fields.values[i] = matched * (1 / self->contrast);
      self->drawn.values[i]
          = self->fields.values[i] * (1 / (at.passed + balance[0] * noise + balance[1]));
    }
}

static void
undo (Round *self)
{
  const AcuitySlopes *slopes = self->slopes;
  double sums[2] = { 0 };

  for_rows (self, self->height, load_row);
  acuity_spot_transform (&self->spots[PRESENT], self->lane, &self->gains);
  acuity_waves_transform (self->lane, &self->picture);
  for_rows (self, self->height, weigh_row);
  for (int i = 0; i < 2 * self->height; i++)
    sums[i % 2] += self->sums[i];
  self->contrast = (float)sqrt (fmax (sums[0] / sums[1], slopes->noise * slopes->noise / 4));
  self->noise = slopes->noise / self->contrast;
  for_rows (self, self->height, undo_row);
  acuity_waves_restore (self->lane, &self->drawn);
  acuity_waves_restore (self->lane, &self->spare);
  take_spot (self, &self->spare, &self->spots[BY_SPECTRUM]);
}

/* ---- Flat fields that explain the picture (Xu, Zheng and Jia, 2013) ---- */

static void
keep_edges_row (const Round *self, int y)
{
  const float energy
      = (float)(self->slopes->energy / self->slopes->area) / (self->contrast * self->contrast);
  const float least
      = (edge_cost[0] * self->noise * self->noise + edge_cost[1] * energy) / self->stiffness;
  const float complex *slopes
      = (self->stiffness > FIRST_STIFFNESS ? self->fields : self->drawn).values;

  for (gsize i = place (self, 0, y); i < place (self, 0, y + 1); i++)
    self->spare.values[i] = acuity_power (slopes[i]) > least ? slopes[i] : 0;
}

/* The slopes of the picture that best agrees with the blurred one and with those edges. */
static void
fit_row (const Round *self, int y)
{
  const float complex down = times (self->differences[self->width + y], I);

  for (int x = 0; x < self->width; x++)
    {
      const gsize i = place (self, x, y);
      const float complex across = self->differences[x];
      const float complex sources
          = times (self->spare.values[i], conjf (across + down))
            + times (conjf (self->spare.values[opposite (self, x, y)]), conjf (across - down));

      self->fields.values[i]
          = (self->picture.values[i] + times (sources, across + down) * (self->stiffness / 2))
            * (1
               / (acuity_power (self->gains.values[i]) + self->stiffness * roughness (self, x, y)
                  + 1e-6F));
    }
}

static void
flatten (Round *self)
{
  const AcuityWaves matched = self->fields;

  self->fields = self->picture;
  self->picture = matched;
  for (int i = 0; i < STIFFENINGS; i++)
    {
      self->stiffness = i ? 3 * self->stiffness : FIRST_STIFFNESS;
      for_rows (self, self->height, keep_edges_row);
      acuity_waves_transform (self->lane, &self->spare);
      for_rows (self, self->height, fit_row);
      acuity_waves_restore (self->lane, &self->fields);
    }
}

/* ---- The network's drawing ---- */

static void
enter_row (const Round *self, int y)
{
  for (int x = 0; x < self->width / 2; x++)
    {
      float values[32];

      for (int k = 0; k < 4; k++)
        {
          const gsize i = place (self, 2 * x + k % 2, 2 * y + k / 2);
          const float complex planes[] = { self->drawn.values[i], self->fields.values[i],
                                           self->slopes->slopes.values[i] * (1 / self->contrast) };

          for (int p = 0; p < 3; p++)
            {
              values[8 * p + k] = CLAMP (crealf (planes[p]), -100, 100);
              values[8 * p + 4 + k] = CLAMP (cimagf (planes[p]), -100, 100);
            }
          values[24 + k] = (float)self->slopes->is_known[i] / 2;
          values[28 + k] = self->hints[k];
        }
      network_put (&self->tensor, 0, x, y, values);
      network_put (&self->tensor, 16, x, y, values + 16);
    }
}

/* It gives the sharp slopes, and how those should change to tell most. */
static void
leave_row (const Round *self, int y)
{
  for (int x = 0; x < self->width; x++)
    {
      float parts[4];

      for (int k = 0; k < 4; k++)
        parts[k] = network_get (&self->tensor, 4 * k + y % 2 * 2 + x % 2, x / 2, y / 2);
      self->drawn.values[place (self, x, y)] = CMPLXF (parts[0], parts[1]);
      self->telling.values[place (self, x, y)] = CMPLXF (parts[0] + parts[2], parts[1] + parts[3]);
    }
}

static void
draw (Round *self)
{
  const AcuityRect half = { 0, 0, self->width / 2, self->height / 2 };
  const guint mark = acuity_lane_mark (self->lane);
  AcuityNetworkPass pass;

  memcpy (self->hints,
          (float[]){ logf (self->noise) / 4, self->noise, self->age,
                     log1pf (acuity_spot_radius (&self->spots[PRESENT])) / 4 },
          sizeof self->hints);
  acuity_network_begin (&pass, acuity_network_find ("deblur-edges"), self->lane, half.width,
                        half.height, half);
  self->tensor = pass.input;
  for_rows (self, half.height, enter_row);
  acuity_network_run (&pass);
  self->tensor = pass.output;
  for_rows (self, self->height, leave_row);
  acuity_lane_rewind (self->lane, mark);
}

/* ---- What a drawing leaves unexplained ---- */

static void
sum_squares_row (const Round *self, int y)
{
  double sum = 0;

  for (gsize i = place (self, 0, y); i < place (self, 0, y + 1); i++)
    sum += acuity_power (self->drawing->values[i]) * (float)self->slopes->is_known[i];
  self->sums[y] = sum;
}

/* Only the steepest slopes stay, which say most about where the light went. */
static void
thin_row (const Round *self, int y)
{
  for (gsize i = place (self, 0, y); i < place (self, 0, y + 1); i++)
    {
      const float steepness = acuity_power (self->drawing->values[i]) / self->steep;

      self->drawing->values[i] *= self->drawing == &self->fields
                                      ? (float)(steepness > 1)
                                      : 1 - 1 / (steepness * steepness + 1);
    }
}

static void
blur_row (const Round *self, int y)
{
  for (gsize i = place (self, 0, y); i < place (self, 0, y + 1); i++)
    self->picture.values[i] = times (self->drawing->values[i], self->gains.values[i]);
}

static void
subtract_row (const Round *self, int y)
{
  for (gsize i = place (self, 0, y); i < place (self, 0, y + 1); i++)
    {
      float complex *slope = self->slopes->slopes.values + i;
      const float complex blurred = self->picture.values[i];

      if (!self->slopes->is_known[i] && self->drawing == &self->fields)
        *slope = blurred * self->contrast;
      self->picture.values[i]
          = self->slopes->is_known[i] ? *slope * (1 / self->contrast) - blurred : 0;
    }
}

/* The spectrum of the drawing's products with what it leaves unexplained. */
static inline float complex
asked_at (const Round *self, int x, int y)
{
  const gsize i = place (self, x, y);
  const gsize j = opposite (self, x, y);

  return (times (self->picture.values[i], conjf (self->drawing->values[i]))
          + times (conjf (self->picture.values[j]), self->drawing->values[j]))
         * 0.5F;
}

static void
multiply_row (const Round *self, int y)
{
  for (int x = 0; x < self->width; x++)
    self->spare.values[place (self, x, y)]
        = times (asked_at (self, x, y), I)
          + (acuity_power (self->drawing->values[place (self, x, y)])
             + acuity_power (self->drawing->values[opposite (self, x, y)]))
                / 2;
}

/* Leaves in `spare`, for each lag, the drawing's products with itself, and as the imaginary part
 * those with what it leaves unexplained. */
static void
correlate (Round *self, const AcuityWaves *drawing)
{
  double squares = 0;

  self->drawing = drawing;
  for_rows (self, self->height, sum_squares_row);
  for (int y = 0; y < self->height; y++)
    squares += self->sums[y];
  self->steep = (drawing == &self->fields ? FIELD_SALIENCE : SALIENCE)
                    * (float)(squares / self->slopes->area)
                + 1e-6F;
  for_rows (self, self->height, thin_row);
  acuity_waves_transform (self->lane, drawing);
  for_rows (self, self->height, blur_row);
  acuity_waves_restore (self->lane, &self->picture);
  for_rows (self, self->height, subtract_row);
  acuity_waves_transform (self->lane, &self->picture);
  for_rows (self, self->height, multiply_row);
  acuity_waves_restore (self->lane, &self->spare);
}

/* ---- The new kernel ---- */

static void
enter_spots (const Round *self, const AcuityTensor *tensor, float level)
{
  const int half = tensor->rect.width / 2;
  const float area = (float)MIN (self->slopes->area, MOST_AREA);
  const float radius = acuity_spot_radius (&self->spots[PRESENT]);
  float values[16] = { [9] = logf (level) / 16,
                       logf (self->noise) / 8,
                       self->age / 2,
                       logf (area) / 8 - 1.2F,
                       0.25F,
                       sqrtf (level) / 2,
                       log1pf (1 / (sqrtf (area) * level)) / 2 };

  for (int y = -half; y < half; y++)
    for (int x = -half; x < half; x++)
      {
        const gboolean is_inside = MAX (abs (x), abs (y)) <= self->slopes->reach;

        for (int i = 0; i < N_SPOTS + 2 && is_inside; i++)
          {
            const float weight = i < N_SPOTS ? ACUITY_SPOT_AT (&self->spots[i], x, y)
                                             : ACUITY_SPOT_AT (&self->spots[i - N_SPOTS], -x, -y);

            values[i] = CLAMP (2 * weight / level, -16, 16);
          }
        values[8] = MIN (hypotf ((float)x, (float)y) / (1 + radius), 4) / 8;
        network_put (tensor, 0, half + x, half + y, is_inside ? values : (float[16]){ 0 });
      }
}

/* `kernel` comes as the flat fields' fit. Weights are counted in that which the average bit of
 * light has. */
static void
mend (Round *self, AcuitySpot *kernel)
{
  const int reach = self->slopes->reach;
  const int half = MAX (acuity_round_up (reach + 1, 8), 16);
  const float level = acuity_spot_overlap (&self->spots[PRESENT], &self->spots[PRESENT]);
  const AcuityWaves *const drawings[]
      = { [BY_SHARP] = &self->drawn, [BY_TELLING] = &self->telling };
  AcuityNetworkPass pass;

  for (int y = -reach; y <= reach; y++)
    for (int x = -reach; x <= reach; x++)
      ACUITY_SPOT_AT (&self->spots[BY_FIT], x, y)
          = ACUITY_SPOT_AT (kernel, x, y) - ACUITY_SPOT_AT (&self->spots[PRESENT], x, y);
  acuity_fit_step (self->lane, &self->spare, reach, self->slopes->area, &self->spots[BY_FIELDS]);
  for (int i = BY_SHARP; i <= BY_TELLING; i++)
    {
      correlate (self, drawings[i]);
      acuity_fit_step (self->lane, &self->spare, reach, self->slopes->area, &self->spots[i]);
    }

  acuity_network_begin (&pass, acuity_network_find ("deblur-kernel"), self->lane, 2 * half,
                        2 * half, (AcuityRect){ 0, 0, 2 * half, 2 * half });
  if (acuity_lane_ok (self->lane))
    enter_spots (self, &pass.input, level);
  acuity_network_run (&pass);
  if (!acuity_lane_ok (self->lane))
    return;
  memset (kernel, 0, sizeof *kernel);
  for (int y = -reach; y <= reach; y++)
    for (int x = -reach; x <= reach; x++)
      {
        const float last = ACUITY_SPOT_AT (&self->spots[PRESENT], x, y);
        const float change = (ACUITY_SPOT_AT (&self->spots[BY_FIT], x, y) / level
                              + network_get (&pass.output, 0, half + x, half + y))
                                 / 2
                             - 0.02F;

        ACUITY_SPOT_AT (kernel, x, y) = MAX (last / level + change, 0) + 1e-3F * last;
      }
  acuity_spot_normalize (kernel);
}

/* ---- Rounds ---- */

static Round
round_new (AcuitySlopes *slopes, AcuityLane *lane, const AcuitySpot *kernel)
{
  const int width = slopes->slopes.width;
  const int height = slopes->slopes.height;
  Round self = { slopes,
                 lane,
                 acuity_lane_mark (lane),
                 width,
                 height,
                 .differences = g_new (float complex, width + height),
                 .sums = g_new0 (double, 2L * height),
                 .spots = g_new0 (AcuitySpot, N_SPOTS),
                 .age = 1.0F / (float)(1 + MIN (slopes->age, 3)) };
  AcuityWaves *const parts[]
      = { &self.gains, &self.picture, &self.fields, &self.drawn, &self.telling, &self.spare };
  const AcuityWaves all = acuity_waves_new (lane, width, (int)G_N_ELEMENTS (parts) * height);

  for (int i = 0; all.values && i < (int)G_N_ELEMENTS (parts); i++)
    *parts[i] = (AcuityWaves){ all.values + place (&self, 0, i * height), width, height };
  for (int i = 0; i < width + height; i++)
    self.differences[i] = (float complex) (
        cexp (2 * G_PI * I * (i < width ? (double)i / width : (double)(i - width) / height)) - 1);
  self.spots[PRESENT] = *kernel;
  return self;
}

static void
round_clear (Round *self)
{
  acuity_lane_rewind (self->lane, self->mark);
  g_free (self->differences);
  g_free (self->sums);
  g_free (self->spots);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Round, round_clear)

void
acuity_slopes_round (AcuitySlopes *slopes, AcuityLane *lane, AcuitySpot *kernel)
{
  g_auto (Round) self = round_new (slopes, lane, kernel);

  if (!acuity_lane_poll (lane))
    return;
  undo (&self);
  flatten (&self);
  draw (&self);
  correlate (&self, &self.fields);
  acuity_fit_kernel (lane, &self.spare, slopes->reach, kernel);
  mend (&self, kernel);
  acuity_spot_resample (kernel, 1);
  slopes->age++;
}

static void
sum_roots_row (const Round *self, int y)
{
  double sums[2] = { 0 };

  for (gsize i = place (self, 0, y); i < place (self, 0, y + 1); i++)
    if (self->slopes->is_known[i])
      {
        sums[0] += sqrtf (sqrtf (acuity_power (self->drawn.values[i]) + 0.01F));
        sums[1] += acuity_power (self->drawn.values[i]) + 0.01F;
      }
  memcpy (self->sums + (gsize)2 * y, sums, sizeof sums);
}

double
acuity_slopes_clutter (AcuitySlopes *slopes, AcuityLane *lane, const AcuitySpot *kernel)
{
  g_auto (Round) self = round_new (slopes, lane, kernel);
  double sums[2] = { 0, 1e-9 };

  if (!acuity_lane_poll (lane))
    return 0;
  undo (&self);
  for_rows (&self, self.height, sum_roots_row);
  for (int i = 0; i < 2 * self.height; i++)
    sums[i % 2] += self.sums[i];
  return sums[0] / slopes->area / sqrt (sqrt (sums[1] / slopes->area));
}

AcuitySlopes
acuity_slopes_new (AcuityLane *lane, const AcuityImage *greys, float noise, int reach)
{
  AcuitySlopes self
      = { acuity_waves_new (lane, greys->width, greys->height), .area = 1, .noise = noise, reach };

  self.is_known = acuity_lane_scratch (lane, (gsize)greys->width * greys->height);
  for (int y = 0; self.is_known && y < greys->height; y++)
    {
      const float *row = acuity_row (greys, 0, y);
      const float *below = acuity_row (greys, 0, (y + 1) % greys->height);

      for (int x = 0; x < greys->width; x++)
        {
          const gsize i = (gsize)y * greys->width + x;
          const float across = row[x + 1 < greys->width ? x + 1 : 0] - row[x];
          const float down = below[x] - row[x];

          self.is_known[i] = !isnan (across + down);
          self.slopes.values[i] = self.is_known[i] ? CMPLXF (across, down) : 0;
          self.area += self.is_known[i];
          self.energy += acuity_power (self.slopes.values[i]);
        }
    }
  return self;
}
