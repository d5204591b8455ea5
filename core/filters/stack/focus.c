/* The facts of a focus series, from a small copy of each layer: its tones, its stuck pixels, where
 * it has no say, and the depth. */
#include "core/filters/stack/depth.h"
#include "core/filters/stack/spots.h"
#include "core/filters/stack/tones.h"
#include "core/median.h"

#define MOST_CELLS_ALONG 512
#define MOST_BYTES 128e6 /* For the copies. */
#define CELL_BYTES (sizeof (AcuityQuad) + 2 * sizeof (float) + sizeof (AcuityStackSpike))
#define MOST_PAIRS 16384
/* Defocus alone changes the mean tones by less. */
#define SAME_TONE 0.015
#define CLIPPED 0.98F
/* Under this light, ratios are mostly noise. */
#define DARK 2e-3F
#define LITTLE_DOUBT 0.15

typedef struct
{
  const AcuityStackPass *pass;
  AcuityStackSeries series;
  AcuityStackCells *layers;
  AcuityStackSummary *summaries;
  int count, side;
  GPtrArray *blocks;
} Survey;

static void
survey_clear (Survey *self)
{
  for (int i = 0; i < self->count; i++)
    {
      g_clear_pointer (&self->layers[i].spots, g_array_unref);
      g_clear_pointer (&self->layers[i].doubtful, g_array_unref);
    }
  g_free (self->layers);
  g_free (self->summaries);
  g_ptr_array_unref (self->blocks);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Survey, survey_clear)

static gpointer
allocate (Survey *self, gsize bytes_a_cell, GError **error)
{
  gpointer memory
      = acuity_host_allocate (acuity_stack_grid_count (&self->series.grid) * bytes_a_cell, error);

  g_ptr_array_add (self->blocks, memory);
  return memory;
}

static int
choose_side (const AcuitySurface *sink, int count)
{
  const double bytes = (double)sink->width * sink->height * count * CELL_BYTES;
  const int side = acuity_divide_up (MAX (sink->width, sink->height), MOST_CELLS_ALONG);

  return MAX (MAX (side, 4), (int)ceil (sqrt (bytes / MOST_BYTES)));
}

static AcuityStackSummary
sum_up (const Survey *self, int layer)
{
  const AcuityStackCells *cells = &self->layers[layer];
  AcuityStackSummary summary = { layer, .highest = 1 };
  double over = 0;

  for (gsize i = 0; i < acuity_stack_grid_count (&self->series.grid); i++)
    {
      const float tone = sqrtf (acuity_quad_grey (cells->light[i]));

      summary.coverage += cells->light[i][3];
      summary.tone += cells->light[i][3] * tone;
      summary.highest = CLAMP (cells->peak[i], summary.highest, ACUITY_STACK_HIGHEST_TONE);
      over += tone > ACUITY_STACK_OVERSHOOT;
    }
  summary.tone /= MAX (summary.coverage, 1e-9);
  summary.highest = over > 1e-3 * summary.coverage ? summary.highest : 1;
  return summary;
}

static gboolean
read_layers (Survey *self, const AcuityJob *job, GError **error)
{
  const gsize count = acuity_stack_grid_count (&self->series.grid);
  AcuityQuad *work = allocate (self, (ACUITY_STACK_WORK_GRIDS + 1) * sizeof *work + 1, error);

  if (!work)
    return FALSE;
  self->series.grid.spare = work;
  self->series.glitter = (guint8 *)(work + (ACUITY_STACK_WORK_GRIDS + 1) * count);
  for (gsize i = 0; i < ACUITY_STACK_WORK_GRIDS; i++)
    self->series.work[i] = work + (i + 1) * count;
  for (int layer = 0; layer < self->count; layer++)
    {
      AcuityQuad *light = allocate (self, CELL_BYTES, error);

      if (!light)
        return FALSE;
      self->layers[layer]
          = (AcuityStackCells){ light,
                                (float *)(light + count),
                                (float *)(light + count) + count,
                                (AcuityStackSpike *)(light + count) + count,
                                g_array_new (FALSE, FALSE, sizeof (AcuityStackSpot)),
                                g_array_new (FALSE, FALSE, sizeof (AcuityStackSpot)),
                                INFINITY };
      if (!acuity_stack_cells_read (self->pass, layer, self->side, &self->layers[layer], job,
                                    error))
        return FALSE;
      self->summaries[layer] = sum_up (self, layer);
    }
  return TRUE;
}

static void
fill_links (const Survey *self)
{
  AcuityStackFacts *facts = self->series.facts;
  AcuityStackSpot *spot = acuity_stack_spots (facts);

  for (int i = 0; i < self->count; i++)
    facts->links[self->summaries[i].layer].white = self->summaries[i].highest;
  for (int layer = 0; layer < self->count; layer++)
    {
      const GArray *spots = self->layers[layer].spots;
      AcuityStackLink *link = &facts->links[layer];

      link->layer = layer;
      link->steps_a_unit = ACUITY_STACK_STEPS / link->white;
      link->first_spot = spot - acuity_stack_spots (facts);
      link->n_spots = spots->len;
      for (guint i = 0; i < spots->len; i++, spot++)
        {
          *spot = g_array_index (spots, AcuityStackSpot, i);
          spot->x += facts->cells.x;
          spot->y += facts->cells.y;
        }
      memset (acuity_stack_says (facts, layer), G_MAXUINT8, acuity_stack_cell_count (facts));
    }
}

/* ---- Tones ---- */

/* Copies two layers to the first two grids, where both are whole. The third gets the logarithm of
 * their ratio, its square, whether either is clipped, and 1. Returns how much lighter the second is
 * as a whole, in tones. */
static double
copy_pair (const Survey *self, const int layers[2])
{
  AcuityQuad *const *work = self->series.work;
  double sums[2] = { 0, 0 };
  double count = 0;

  for (gsize i = 0; i < acuity_stack_grid_count (&self->series.grid); i++)
    {
      gboolean is_clipped = FALSE;
      float greys[2];
      float ratio;

      work[0][i] = work[1][i] = work[2][i] = (AcuityQuad){ 0 };
      if (!acuity_cell_is_whole (self->layers[layers[0]].light[i])
          || !acuity_cell_is_whole (self->layers[layers[1]].light[i]))
        continue;
      for (int side = 0; side < 2; side++)
        {
          const AcuityStackCells *cells = &self->layers[layers[side]];

          work[side][i] = cells->light[i];
          work[side][i][3] = 1;
          greys[side] = acuity_quad_grey (cells->light[i]);
          sums[side] += greys[side];
          is_clipped |= cells->peak[i] > CLIPPED * self->series.facts->links[layers[side]].white;
        }
      ratio = logf ((greys[0] + DARK) / (greys[1] + DARK));
      work[2][i] = (AcuityQuad){ ratio, ratio * ratio, is_clipped ? 1 : 0, 1 };
      count++;
    }
  return (sqrt (sums[1]) - sqrt (sums[0])) / sqrt (MAX (count, 1));
}

/* How much focus, a disc or clipping tells the two apart around a cell. */
static float
doubt_of (AcuityQuad ratios)
{
  if (ratios[3] < 0.3F || ratios[2] > 0.25F * ratios[3])
    return INFINITY;
  ratios /= ratios[3];
  return sqrtf (MAX (ratios[1] - ratios[0] * ratios[0], 0)) + 4 * ratios[2];
}

/* Then either the two have one exposure, or most of the picture is black. */
static gboolean
is_mostly_same (const AcuityStackSeries *series)
{
  gssize votes = 0;

  for (gsize i = 0; i < acuity_stack_grid_count (&series->grid); i++)
    if (series->work[0][i][3] > 0)
      votes += fabsf (sqrtf (acuity_quad_grey (series->work[0][i]))
                      - sqrtf (acuity_quad_grey (series->work[1][i])))
                       < SAME_TONE / 2
                   ? 1
                   : -1;
  return votes > 0;
}

/* The doubt that the best third of the cells stay under. */
static double
usual_doubt (const AcuityStackSeries *series)
{
  const gsize cells = acuity_stack_grid_count (&series->grid);
  double *doubts = (double *)series->work[3];
  int count = 0;

  for (gsize i = 0; i < cells; i += cells / MOST_PAIRS + 1)
    if (doubt_of (series->work[2][i]) < INFINITY)
      doubts[count++] = doubt_of (series->work[2][i]);
  /* These zeros make the median that third's limit. */
  memset (doubts + count, 0, (count / 3 + 1) * sizeof *doubts);
  return acuity_median (doubts, count + count / 3 + 1);
}

/* Blurs those grids, so that focus hardly shows, and leaves the first only the cells of little
 * doubt. Where the two differ all over, the best third will do. */
static void
blur_pair (const AcuityStackSeries *series)
{
  const gsize cells = acuity_stack_grid_count (&series->grid);
  double limit;

  acuity_stack_grid_blur (&series->grid, series->work[2], 4, 2);
  limit = is_mostly_same (series) ? 0 : usual_doubt (series);
  for (int side = 0; side < 2; side++)
    acuity_stack_grid_blur (&series->grid, series->work[side], limit > 2 * LITTLE_DOUBT ? 12 : 4,
                            2);
  for (gsize i = 0; i < cells; i++)
    if (doubt_of (series->work[2][i]) > MAX (limit, LITTLE_DOUBT)
        || acuity_quad_grey (series->work[0][i] + series->work[1][i])
               < 2 * DARK * series->work[0][i][3])
      series->work[0][i][3] = 0;
}

/* Discs make a layer lighter as a whole, and focus makes it so in places. Its exposure does both.
 */
static void
fit_tones (const Survey *self, int model, AcuityStackLink *link)
{
  const AcuityStackSeries *series = &self->series;
  const gsize count = acuity_stack_grid_count (&series->grid);
  double *shifts = (double *)series->work[5];
  AcuityStackPairs pairs[3];

  if (fabs (copy_pair (self, (const int[]){ link->layer, model })) < SAME_TONE)
    return;
  blur_pair (series);
  for (int c = 0; c < 3; c++)
    {
      float *memory = (float *)series->work[2 + c];
      AcuityStackPairs *own = &pairs[c];

      *own = (AcuityStackPairs){ { memory, memory + count },
                                 { link->white, series->facts->links[model].white } };
      for (gsize i = 0; i < count; i += count / MOST_PAIRS + 1)
        if (series->work[0][i][3] > 0)
          {
            for (int side = 0; side < 2; side++)
              own->tones[side][own->count]
                  = sqrtf (MAX (series->work[side][i][c], 0) / series->work[side][i][3]);
            shifts[own->count] = own->tones[1][own->count] - own->tones[0][own->count];
            own->count++;
          }
      link->has_tones |= own->count > 0 && fabs (acuity_median (shifts, own->count)) > SAME_TONE;
    }
  if (link->has_tones)
    acuity_stack_fit_tones (pairs, 3, link);
}

/* What a lighter layer has clipped comes out grey. Wide patches of that have no say. Small ones may
 * still be its sharp detail. */
static void
veto_clipped (const Survey *self, const AcuityStackLink *link)
{
  const AcuityStackSeries *series = &self->series;
  const AcuityStackCells *cells = &self->layers[link->layer];
  const gsize count = acuity_stack_grid_count (&series->grid);
  const float clipped = CLIPPED * link->white;
  AcuityQuad *marks = series->work[0];

  for (gsize i = 0; i < count; i++)
    marks[i] = (AcuityQuad){ acuity_quad_grey (cells->light[i]) > clipped * clipped ? 1 : 0, 1 };
  acuity_stack_grid_blur (&series->grid, marks, 4, 1);
  for (gsize i = 0; i < count; i++)
    marks[i][0] = marks[i][0] > 0.99F * marks[i][1] ? 1 : 0;
  acuity_stack_veto (series, link->layer, marks, 1);
}

static void
apply_tones (const Survey *self, const AcuityStackLink *link)
{
  AcuityStackCells *cells = &self->layers[link->layer];
  const float *middle = link->tables[ACUITY_TABLE_TONES + 1];
  const float gain = middle[ACUITY_STACK_STEPS / 2] / (0.5F * link->white);

  if (gain < 0.95F)
    {
      veto_clipped (self, link);
      cells->ceiling = CLIPPED * link->white * gain;
    }
  for (gsize i = 0; i < acuity_stack_grid_count (&self->series.grid); i++)
    {
      for (int c = 0; c < 3; c++)
        {
          const float tone = acuity_stack_table_at (link->tables[ACUITY_TABLE_TONES + c],
                                                    link->steps_a_unit, sqrtf (cells->light[i][c]));

          cells->light[i][c] = tone * tone;
        }
      cells->peak[i] *= gain;
      cells->sharpness[i] *= gain * gain;
    }
}

static gboolean
is_plain (const Survey *self, int layer)
{
  for (gsize i = 0; i < acuity_stack_grid_count (&self->series.grid); i++)
    if (self->layers[layer].sharpness[i] > 1e-9F)
      return FALSE;
  return TRUE;
}

/* All take the tones of the layer of middle brightness. */
static void
match_tones (const Survey *self)
{
  const int model = self->summaries[self->count / 2].layer;

  for (int layer = 0; layer < self->count; layer++)
    {
      AcuityStackLink *link = &self->series.facts->links[layer];

      if (layer != model)
        fit_tones (self, model, link);
      if (link->has_tones)
        apply_tones (self, link);
    }
}

GBytes *
acuity_stack_measure_focus (const AcuityStackPass *pass, const AcuityJob *job, GError **error)
{
  const int count = acuity_stack_count (pass);
  const int side = choose_side (pass->sink, count);
  const AcuityRect cells = { pass->x, pass->y, acuity_divide_up (pass->sink->width, side),
                             acuity_divide_up (pass->sink->height, side) };
  g_auto (Survey) self = { pass,
                           { { cells.width, cells.height, job->threads } },
                           g_new0 (AcuityStackCells, count),
                           g_new (AcuityStackSummary, count),
                           count,
                           side,
                           g_ptr_array_new_with_free_func (acuity_host_release) };
  AcuityStackFacts head = { count, .side = side, cells };

  self.series.layers = self.layers;
  if (!read_layers (&self, job, error))
    return NULL;
  head.reference = self.summaries[acuity_stack_choose_reference (pass, self.summaries)].layer;
  head.n_spots = acuity_stack_keep_stuck_spots (&self.series, count, side);
  self.series.facts = acuity_stack_facts_new (&head, error);
  if (!self.series.facts)
    return NULL;
  fill_links (&self);
  /* A flat colour is no picture that others could be held against. */
  if (!is_plain (&self, head.reference))
    {
      match_tones (&self);
      acuity_stack_veto_discs (&self.series);
      if (pass->settings->deghost)
        acuity_stack_veto_ghosts (&self.series);
    }
  if (pass->settings->result != ACUITY_STACK_PICTURE)
    acuity_stack_find_depths (&self.series);
  return acuity_stack_facts_seal (self.series.facts);
}
