#include "core/filters/deblur/noise.h"

#include "core/filters/deblur/greys.h"
#include "core/filters/photo/survey.h"

#define CELL 128 /* As the meter's survey has them. */
#define BLOCK 8
#define GAMMA 2.2F
#define LEAST_LEVEL 0.0012F /* That of rounding to 8 bits. */
#define MOST_LEVEL 0.1F
/* Steeper bends are the scene's. */
#define STEEPEST 0.1F
/* From the power of the steps between blocks to that of JPEG's errors at middle frequencies. */
#define STEP_TO_ERROR 0.35F

/* The power of third differences along each axis, by their place in JPEG's blocks. */
typedef struct
{
  double powers[2][BLOCK], counts[2][BLOCK];
  float least;
} Bends;

typedef struct
{
  GArray *cells;
  Bends *bends;
} Survey;

static void
survey_cell (AcuityLane *lane, AcuityRect tile, const AcuityImage *greys, gpointer data)
{
  const Survey *survey = data;
  Bends *bends = survey->bends;

  for (const AcuityRect *cell = (gconstpointer)survey->cells->data;
       !acuity_rects_meet (*cell, tile); cell++)
    bends++;
  for (int y = 0; y < tile.height - 3; y++)
    for (int x = 0; x < tile.width - 3; x++)
      for (int axis = 0; axis < 2; axis++)
        {
          const float *at = acuity_row (greys, 0, y) + x;
          const gsize step = axis ? greys->pitch : 1;
          const float bend = fabsf (at[0] - at[3 * step] + 3 * (at[2 * step] - at[step]));
          const int place = (axis ? y : x) % BLOCK;

          if (isnan (bend))
            continue;
          bends->powers[axis][place] += MIN (bend, STEEPEST) * MIN (bend, STEEPEST);
          bends->counts[axis][place]++;
          bends->least = MIN (bends->least, at[0]);
        }
}

/* What the strongest place has beyond those across the block from it, and beyond chance. A grid
 * shows along both axes. */
static float
step_power (const Bends *bends)
{
  double least = INFINITY;

  for (int axis = 0; axis < 2; axis++)
    {
      double means[BLOCK];
      int top = 0;
      double inner = 0;

      for (int i = 0; i < BLOCK; i++)
        {
          means[i] = bends->powers[axis][i] / (bends->counts[axis][i] + 1);
          top = means[i] > means[top] ? i : top;
        }
      for (int i = 2; i < BLOCK - 1; i++)
        inner += means[(top + i) % BLOCK] / (BLOCK - 3);
      least = MIN (least, means[top] - inner * (1.03 + 6 / sqrt (bends->counts[axis][top] + 1)));
    }
  return (float)MAX (least, 0);
}

static gboolean
survey_bends (Bends *all, const AcuityDeblurSource *source, const AcuityJob *job, GError **error)
{
  const AcuityRect layer = acuity_surface_rect (source->layer->surface, 0, 0);
  g_autoptr (GArray) cells = g_array_new (FALSE, FALSE, sizeof (AcuityRect));
  g_autofree Bends *bends = NULL;

  for (AcuityRect cell = { 0, 0, CELL, CELL }; cell.y < layer.height; cell.y += CELL)
    for (cell.x = 0; cell.x < layer.width; cell.x += CELL)
      if (acuity_photo_survey_reads (layer.width, layer.height, cell))
        g_array_append_vals (cells, (AcuityRect[]){ acuity_rect_intersect (cell, layer) }, 1);
  bends = g_new0 (Bends, cells->len);
  if (!acuity_deblur_read_greys (source,
                                 &(AcuityGreysOrder){ (gconstpointer)cells->data, (int)cells->len,
                                                      CELL, 0, survey_cell,
                                                      &(Survey){ cells, bends } },
                                 job, error))
    return FALSE;
  for (const Bends *part = bends; part < bends + cells->len; part++)
    for (int axis = 0; axis < 2; axis++)
      for (int i = 0; i < BLOCK; i++)
        {
          all->powers[axis][i] += part->powers[axis][i];
          all->counts[axis][i] += part->counts[axis][i];
          all->least = MIN (all->least, part->least);
        }
  return TRUE;
}

/* Of the luminance, in the three rings about the mean and in a fine one. A blurred texture can pass
 * for smeared noise, but has far less in that one than a camera's noise has. */
static void
sum_tones (const AcuityPhotoNoise *noise, float *middle, float *fine)
{
  for (int tone = 0; tone < PHOTO_TONES; tone++)
    {
      const float *bands = noise->tones[tone].bands[0];
      const float share = noise->shares[tone] * (noise->planes == 1 ? 3.0F : 1.0F);

      *middle += share * MIN ((3 * bands[1] + 4 * bands[2] + 5 * bands[3]) / 12, 12 * bands[5]);
      *fine += share * bands[5];
    }
}

gboolean
acuity_deblur_measure_noise (AcuityDeblurNoise *noise, const AcuityLayer *layer, AcuitySpace space,
                             const AcuityJob *job, GError **error)
{
  const AcuitySpace encoded = layer->is_coverage ? space : ACUITY_SPACE_PERCEPTUAL;
  g_autoptr (AcuityFormat) format = acuity_format_new (layer->format, encoded);
  AcuityPhotoNoise metered;
  Bends bends = { 0 };
  float middle = 0;
  float fine = 0;

  if (!acuity_photo_survey (&metered, layer->surface, format, job, error)
      || !survey_bends (&bends,
                        &(AcuityDeblurSource){ layer, NULL, encoded, ldexpf (1, metered.stops) },
                        job, error))
    return FALSE;
  noise->is_linear = space != encoded;
  noise->exposure = exp2f ((float)metered.stops * (noise->is_linear ? GAMMA : 1));
  sum_tones (&metered, &middle, &fine);
  noise->level = sqrtf (middle + STEP_TO_ERROR * step_power (&bends));
  noise->level = CLAMP (noise->level, LEAST_LEVEL, MOST_LEVEL);
  noise->fine_share = CLAMP (fine / (noise->level * noise->level), 0.1F, 1);
  noise->depth = -bends.least;
  noise->is_sparse = metered.is_sparse;
  return TRUE;
}
