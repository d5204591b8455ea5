#include "core/filters/align/resample.h"

#include "core/error.h"
#include "core/filters/align/stages.h"
#include "core/lib/flow/field.h"

/* A picture that shrinks by less keeps the plain kernel. */
#define LEAST_STRETCH 1.15

/* For each pixel. */
#define CPU_SECONDS 25e-9
#define GPU_SECONDS 0.1e-9

typedef struct
{
  AcuityWork work;
  const AcuitySurface *source;
  AcuityPlaced input;
  AcuityMatrix forth, back;
  AcuityWarp warp; /* Without its images. */
  int reach;       /* Of the kernel, with a pixel to spare. */
} Resampler;

static gpointer
lanczos_new (gpointer unused)
{
  static AcuityLanczos lanczos = { { { [ACUITY_LOBES - 1] = 1 } } };

  for (int phase = 1; phase < ACUITY_PHASES; phase++)
    {
      double weights[ACUITY_TAPS];
      double sum = 0;

      for (int k = 0; k < ACUITY_TAPS; k++)
        {
          double angle = G_PI * (k - (ACUITY_LOBES - 1) - (double)phase / ACUITY_PHASES);

          sum += weights[k] = sin (angle) * sin (angle / ACUITY_LOBES) / (angle * angle);
        }
      for (int k = 0; k < ACUITY_TAPS; k++)
        lanczos.weights[phase][k] = (float)(weights[k] / sum);
    }
  return &lanczos;
}

const AcuityLanczos *
acuity_lanczos (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, lanczos_new, NULL);
}

float
acuity_lanczos_stretch (double shrinking)
{
  return shrinking > LEAST_STRETCH ? (float)shrinking : 1.0F;
}

/* The most that a step in the result moves along either axis of the source, at some corners. */
static double
steepest (const Resampler *resampler)
{
  AcuityRect rect = { 0, 0, resampler->source->width, resampler->source->height };
  double most = 0;

  for (int i = 0; i < 4; i++)
    {
      AcuityPoint at = acuity_matrix_apply (&resampler->forth, acuity_rect_corner (rect, i));
      AcuityPoint across = acuity_matrix_turn (&resampler->back, at, (AcuityPoint){ 1, 0 });
      AcuityPoint down = acuity_matrix_turn (&resampler->back, at, (AcuityPoint){ 0, 1 });

      most = fmax (most, fmax (fabs (across.x) + fabs (down.x), fabs (across.y) + fabs (down.y)));
    }
  return most;
}

static float
choose_stretch (const Resampler *resampler)
{
  AcuityPoint centre = { resampler->source->width / 2.0, resampler->source->height / 2.0 };

  return acuity_lanczos_stretch (1 / sqrt (acuity_matrix_area_scale (&resampler->forth, centre)));
}

/* Whether all of the tile lies past one edge of the source. This holds beyond the horizon too. */
static gboolean
is_outside (const Resampler *resampler, AcuityRect tile)
{
  const double (*m)[3] = resampler->back.m;
  int sides = 15;

  for (int i = 0; i < 4; i++)
    {
      AcuityPoint at = acuity_rect_corner (tile, i);
      double depth = acuity_matrix_depth (&resampler->back, at);
      double u = m[0][0] * at.x + m[0][1] * at.y + m[0][2];
      double v = m[1][0] * at.x + m[1][1] * at.y + m[1][2];

      sides &= (u < -depth) | (u > (resampler->source->width + 1) * depth) << 1 | (v < -depth) << 2
               | (v > (resampler->source->height + 1) * depth) << 3;
    }
  return sides != 0;
}

/* What the tile takes from the source and its padding. It always meets the source. */
static AcuityRect
footprint (const Resampler *resampler, AcuityRect tile)
{
  AcuityRect whole = { 0, 0, resampler->source->width, resampler->source->height };
  const AcuityField *field = &resampler->warp.field;
  AcuityRect moved = field->nudges ? acuity_field_bounds (field, tile) : tile;
  AcuityRect bounds = is_outside (resampler, moved)
                          ? (AcuityRect){ 0 }
                          : acuity_matrix_bounds (&resampler->back, moved, whole);
  int reach = resampler->reach;

  return (AcuityRect){ bounds.x - reach, bounds.y - reach, MAX (bounds.width, 0) + 2 * reach,
                       MAX (bounds.height, 0) + 2 * reach };
}

/* All tiles take as much, so that a lane's memory suits each. */
static AcuityRect
needs (const AcuityPlan *plan, AcuityRect tile, int input)
{
  AcuityRect rect = footprint ((const Resampler *)plan, tile);

  return (AcuityRect){ rect.x, rect.y, tile.width + plan->margins.right,
                       tile.height + plan->margins.bottom };
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  const AcuityField *field = &((const Resampler *)plan)->warp.field;
  const gsize nodes
      = field->nudges ? (gsize)(width / field->spacing + 3) * (height / field->spacing + 3) : 0;

  return acuity_image_bytes (width, height, plan->format->channels) + sizeof (AcuityLanczos)
         + nodes * sizeof (AcuityNudge);
}

static void
warp_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  AcuityWarp warp = ((const Resampler *)plan)->warp;

  warp.from = acuity_tile_unpack (plan, lane, tile, 0);
  warp.to = acuity_lane_image (lane, tile->rect.width, tile->rect.height, plan->format->channels);
  warp.from_x = tile->pieces->rect.x;
  warp.from_y = tile->pieces->rect.y;
  warp.to_x = tile->rect.x;
  warp.to_y = tile->rect.y;
  acuity_align_stages (lane->backend)->warp (lane, &warp);
  acuity_pack_from (lane, &warp.to, plan->format, tile->output);
}

static AcuityField
place_field (const AcuityTask *task)
{
  const int frame = ((const AcuityResampleSettings *)task->settings)->frame;
  AcuityField field = { NULL };

  if (task->facts)
    field = ((const AcuityField *)g_bytes_get_data (task->facts, NULL))[frame];
  field.x -= task->sink.x;
  field.y -= task->sink.y;
  return field;
}

static gboolean
prepare (AcuityWork *work, GError **error)
{
  Resampler *self = (Resampler *)work;
  const AcuityTask *task = work->task;
  const AcuitySpace space = acuity_stored_space (task->inputs->format);
  const double pixels = (double)task->area.width * task->area.height;

  self->source = task->inputs->surface;
  self->input = (AcuityPlaced){ self->source,
                                acuity_work_format (work, task->inputs->format, TRUE, space) };
  self->forth = ((const AcuityResampleSettings *)task->settings)->matrix;
  self->back = acuity_matrix_invert (self->forth);
  self->warp = (AcuityWarp){ .width = self->source->width,
                             .height = self->source->height,
                             .field = place_field (task),
                             .stretch = choose_stretch (self),
                             .lanczos = acuity_lanczos () };
  memcpy (self->warp.back, self->back.m, sizeof self->warp.back);
  self->reach = (int)ceilf (ACUITY_LOBES * self->warp.stretch) + 1;
  work->plan = (AcuityPlan){
    .format = acuity_work_format (work, task->sink.format, TRUE, space),
    .inputs = &self->input,
    .n_inputs = 1,
    .needs = needs,
    .padding = ACUITY_PAD_REPLICATE,
    .scratch_bytes = scratch_bytes,
    .compute = warp_tile,
  };
  work->cost = (AcuityCost){ pixels * CPU_SECONDS, pixels * GPU_SECONDS,
                             2 * pixels * acuity_format_transfer_bytes (work->plan.format) };
  return TRUE;
}

/* A tile is one block, which the tiler cannot cut: the margins must hold for each. */
static void
plan_tiles (AcuityWork *work, const AcuityJob *job)
{
  const Resampler *self = (const Resampler *)work;
  AcuityPlan *plan = &work->plan;
  g_autoptr (GArray) tiles = g_array_new (FALSE, FALSE, sizeof (AcuityRect));
  int halvings = (int)fmax (log2 (steepest (self)), 0);
  /* Under a far-reaching field, small tiles would read mostly margins. */
  int usual = CLAMP (acuity_round_up ((int)acuity_field_reach (&self->warp.field), 128),
                     plan->backend->is_gpu ? 640 : 256, 1024);
  int side = MAX (usual >> halvings, 16);

  plan->tile_width = job->tile_width ? job->tile_width : side;
  plan->tile_height = job->tile_height ? job->tile_height : side;
  plan->blocks = (AcuityRect){ 0, 0, plan->tile_width, plan->tile_height };
  plan->margins = acuity_margins_all (0);
  acuity_rect_cut (work->task->area, plan->blocks, tiles);
  for (guint i = 0; i < tiles->len; i++)
    {
      AcuityRect tile = g_array_index (tiles, AcuityRect, i);
      AcuityRect from = footprint (self, tile);

      plan->margins.right = MAX (plan->margins.right, from.width - tile.width);
      plan->margins.bottom = MAX (plan->margins.bottom, from.height - tile.height);
    }
}

static const AcuityParam params[] = { ACUITY_PARAM_DEVICE (AcuityResampleSettings), { NULL } };

const AcuityFilter acuity_resample_filter = {
  .name = "resample",
  .params = params,
  .settings_size = sizeof (AcuityResampleSettings),
  .work_size = sizeof (Resampler),
  .prepare = prepare,
  .plan = plan_tiles,
};
