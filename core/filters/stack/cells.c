#include "core/filters/stack/cells.h"

#define MARGIN ACUITY_STACK_SCAN_MARGIN
#define MOST_SPOTS 4096
/* A stuck pixel stands out by this much, and by so many times the roughness around it. */
#define LEAST_SPIKE 0.05F
#define SPIKE_OVER_ROUGHNESS 12

typedef struct
{
  AcuityStackPass pass;
  const AcuityStackCells *cells;
  int side, across;
  GMutex lock; /* For the spots. */
} Reading;

/* ---- Spots ---- */

static float
spike_at (const AcuityImage *samples, int color, int x, int y)
{
  const float own = acuity_row (samples, color, y)[x];
  float low = INFINITY;
  float high = -INFINITY;

  for (int i = 0; i < 9; i++)
    if (i != 4)
      {
        const float other = acuity_row (samples, color, y + (i / 3 - 1) * 2)[x + (i % 3 - 1) * 2];

        low = MIN (low, other);
        high = MAX (high, other);
      }
  return MAX (own - high, low - own);
}

/* Fits a plane to a ring around the pixel, and returns how rough a wider ring is. */
static float
describe (const AcuityImage *samples, int color, AcuityStackSpot *spot)
{
  const ptrdiff_t pitch = (ptrdiff_t)samples->pitch;
  const float *centre = acuity_row (samples, color, spot->y) + spot->x;
  float roughness = 0;

  for (ptrdiff_t i = 0; i < 9; i++)
    if (i != 4)
      {
        const ptrdiff_t across = i % 3 - 1;
        const ptrdiff_t down = i / 3 - 1;
        const ptrdiff_t reach = across && down ? 2 : 3;
        const float near = centre[reach * (down * pitch + across)];
        const float *far = centre + 4 * (down * pitch + across);

        spot->color[color] += near / 8;
        spot->across[color] += near * (float)(reach * across) / 34;
        spot->down[color] += near * (float)(reach * down) / 34;
        roughness += fabsf (far[0] - (far[-1] + far[1] + far[-pitch] + far[pitch]) / 4) / 8;
      }
  return roughness;
}

/* The list that it belongs in, or NULL. */
static GArray *
judge (const AcuityStackCells *cells, const AcuityImage *samples, AcuityStackSpot *spot)
{
  gboolean is_sure = FALSE;
  gboolean is_possible = FALSE;

  for (int c = 0; c < samples->planes - 1; c++)
    {
      const float roughness = describe (samples, c, spot);
      const float spike = spike_at (samples, c, spot->x, spot->y);

      if (!acuity_is_finite (roughness + spot->color[c]))
        return NULL;
      is_sure |= spike > LEAST_SPIKE + SPIKE_OVER_ROUGHNESS * roughness;
      is_possible |= spike > LEAST_SPIKE + roughness;
    }
  return is_sure ? cells->spots : is_possible ? cells->doubtful : NULL;
}

/* ---- Cells ---- */

static void
sum_up_cell (Reading *self, const AcuityStackScanArgs *scan, AcuityRect tile, int left, int row)
{
  const AcuityStackCells *cells = self->cells;
  const int side = self->side;
  const gsize index = (gsize)(tile.y / side + row) * self->across + (tile.x + left) / side;
  const float area = (float)(MIN (side, tile.width - left) * MIN (side, tile.height - row * side));
  const float *planes[ACUITY_SCAN_PLANES];
  AcuityQuad light = { 0 };
  AcuityStackSpot spot;
  GArray *list;
  float sharpness = 0;
  float peak = 0;
  int best = left;

  for (int plane = 0; plane < ACUITY_SCAN_PLANES; plane++)
    planes[plane] = acuity_row (&scan->to, plane, row);
  for (int x = left; x < left + side; x++)
    {
      light
          += (AcuityQuad){ planes[0][x], planes[1][x], planes[2][x], planes[ACUITY_SCAN_ALPHA][x] };
      sharpness += planes[ACUITY_SCAN_SHARPNESS][x];
      peak = MAX (peak, planes[ACUITY_SCAN_PEAK][x]);
      best = planes[ACUITY_SCAN_SPIKE][x] > planes[ACUITY_SCAN_SPIKE][best] ? x : best;
    }
  cells->light[index] = light / MAX (light[3], 1e-20F);
  cells->light[index][3] = light[3] / area;
  cells->sharpness[index] = sharpness / area;
  cells->peak[index] = peak;

  spot = (AcuityStackSpot){ best + MARGIN, (int)planes[ACUITY_SCAN_SPIKE_ROW][best],
                            .height = planes[ACUITY_SCAN_SPIKE][best] };
  cells->spikes[index]
      = (AcuityStackSpike){ best % side, acuity_modulo (spot.y - MARGIN, side), spot.height };
  list
      = planes[ACUITY_SCAN_SPIKE][best] > LEAST_SPIKE ? judge (cells, &scan->samples, &spot) : NULL;
  if (!list)
    return;
  spot.x += tile.x - MARGIN;
  spot.y += tile.y - MARGIN;
  g_mutex_lock (&self->lock);
  /* One more than is kept tells that there were too many. */
  if (list->len <= MOST_SPOTS)
    g_array_append_val (list, spot);
  g_mutex_unlock (&self->lock);
}

static void
read_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  Reading *self = (Reading *)plan;
  const AcuityStackStages *stages = acuity_stack_stages (plan->backend);
  const int side = self->side;
  const AcuityRect whole = { tile->rect.x, tile->rect.y, acuity_round_up (tile->rect.width, side),
                             acuity_round_up (tile->rect.height, side) };
  const AcuityRect area = acuity_rect_widen (whole, MARGIN);
  const AcuityImage mask = acuity_lane_image (lane, area.width, area.height, 1);
  AcuityStackSampleArgs sample = { acuity_lane_image (lane, area.width, area.height,
                                                      acuity_stack_colors (&self->pass) + 1) };
  const AcuityStackScanArgs scan
      = { acuity_lane_image (lane, whole.width, whole.height / side, ACUITY_SCAN_PLANES), sample.to,
          side };

  sample.source = acuity_stack_unpack (&self->pass, lane, tile->pieces, 0, area, &sample.to, &mask);
  sample.source.inside = acuity_rect_intersect (
      sample.source.inside, acuity_surface_rect (self->pass.sink, -area.x, -area.y));
  stages->sample (lane, &sample);
  stages->scan (lane, &scan);
  for (int row = 0; row < scan.to.height && acuity_lane_ok (lane); row++)
    for (int left = 0; left < whole.width; left += side)
      sum_up_cell (self, &scan, tile->rect, left, row);
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  return acuity_image_bytes (width + 2 * MARGIN, height + 2 * MARGIN, 5 + ACUITY_SCAN_PLANES / 4);
}

static int
by_height (gconstpointer a, gconstpointer b)
{
  const AcuityStackSpot *first = a;
  const AcuityStackSpot *second = b;

  if (first->height != second->height)
    return first->height > second->height ? -1 : 1;
  return first->y != second->y ? first->y - second->y : first->x - second->x;
}

/* Too many are the picture's own. */
static void
settle (GArray *spots)
{
  if (spots->len > MOST_SPOTS)
    g_array_set_size (spots, 0);
  g_array_sort (spots, by_height);
}

gboolean
acuity_stack_cells_read (const AcuityStackPass *pass, int layer, int side,
                         const AcuityStackCells *cells, const AcuityJob *job, GError **error)
{
  const AcuityRect all = acuity_surface_rect (pass->sink, 0, 0);
  Reading self = { *pass, cells, side, acuity_divide_up (all.width, side) };
  gboolean ok;

  self.pass.plan = (AcuityPlan){ pass->plan.backend,
                                 .inputs = &pass->plan.inputs[(gsize)2 * layer],
                                 2,
                                 acuity_margins_all (MARGIN),
                                 .padding = ACUITY_PAD_CLIP,
                                 .blocks = { 0, 0, side, side },
                                 512,
                                 256,
                                 .band_height = side * acuity_divide_up (48, side),
                                 .scratch_bytes = scratch_bytes,
                                 read_tile };
  g_mutex_init (&self.lock);
  ok = acuity_tiler_run (&self.pass.plan, NULL, &all, 1, job, error);
  g_mutex_clear (&self.lock);
  settle (cells->spots);
  settle (cells->doubtful);
  return ok;
}
