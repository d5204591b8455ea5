/* The tiler gives a tile the pixels at its own place. Here they come from a surface that stands in
 * for the source, and answers with the pixels that the tile comes from. The margins make room for
 * the largest such footprint. Tiles go to the sink from here, since its format may differ. */
#include "core/filters/align/resample.h"

#include "core/tiler.h"

/* A picture that shrinks by less keeps the plain kernel. */
#define LEAST_STRETCH 1.15

/* For each pixel. */
#define CPU_SECONDS 18e-9
#define GPU_SECONDS 1e-9

typedef struct
{
  AcuityPlan plan;
  const AcuitySurface *source, *sink;
  const AcuityFormat *sink_format;
  AcuityMatrix back;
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

/* The most that a step in the result moves along either axis of the source, at some corners. */
static double
steepest (const Resampler *resampler, const AcuityMatrix *forth)
{
  AcuityRect rect = { 0, 0, resampler->source->width, resampler->source->height };
  double most = 0;

  for (int i = 0; i < 4; i++)
    {
      AcuityPoint at = acuity_matrix_apply (forth, acuity_rect_corner (rect, i));
      AcuityPoint across = acuity_matrix_turn (&resampler->back, at, (AcuityPoint){ 1, 0 });
      AcuityPoint down = acuity_matrix_turn (&resampler->back, at, (AcuityPoint){ 0, 1 });

      most = fmax (most, fmax (fabs (across.x) + fabs (down.x), fabs (across.y) + fabs (down.y)));
    }
  return most;
}

static float
choose_stretch (const AcuityResampling *resampling)
{
  AcuityPoint centre = { resampling->source->width / 2.0, resampling->source->height / 2.0 };
  double stretch = 1 / sqrt (acuity_matrix_area_scale (&resampling->matrix, centre));

  return stretch > LEAST_STRETCH ? (float)stretch : 1.0F;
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
  AcuityRect bounds = is_outside (resampler, tile)
                          ? (AcuityRect){ 0 }
                          : acuity_matrix_bounds (&resampler->back, tile, whole);
  int reach = resampler->reach;

  return (AcuityRect){ bounds.x - reach, bounds.y - reach, MAX (bounds.width, 0) + 2 * reach,
                       MAX (bounds.height, 0) + 2 * reach };
}

static void
read_footprint (AcuityRect padded, AcuityPixels pixels, gpointer data)
{
  const Resampler *resampler = data;
  const AcuityMargins *margins = &resampler->plan.margins;
  AcuityRect tile
      = acuity_rect_grow (padded, (AcuityMargins){ 0, 0, -margins->right, -margins->bottom });
  AcuityRect rect = footprint (resampler, tile);

  acuity_surface_read_padded (resampler->source,
                              (AcuityRect){ rect.x, rect.y, padded.width, padded.height },
                              ACUITY_PAD_REPLICATE, pixels);
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  int channels = ((const Resampler *)plan)->sink_format->channels;

  return 2 * acuity_image_bytes (width, height, channels) + sizeof (AcuityLanczos);
}

static AcuityImage
warp_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityImage *input, AcuityRect tile)
{
  const Resampler *resampler = (const Resampler *)plan;
  AcuityRect from = footprint (resampler, tile);
  AcuityWarp warp = resampler->warp;

  warp.from = *input;
  warp.to = acuity_lane_image (lane, tile.width, tile.height, resampler->sink_format->channels);
  warp.from_x = from.x;
  warp.from_y = from.y;
  warp.to_x = tile.x;
  warp.to_y = tile.y;
  lane->backend->align.warp (lane, &warp);
  acuity_pack_from (lane, &warp.to, resampler->sink_format,
                    acuity_surface_peek (resampler->sink, tile));
  return warp.to;
}

/* A tile is one block, which the tiler cannot cut: the margins must hold for each. */
static void
plan_tiles (Resampler *resampler, const AcuityResampling *resampling, const AcuityJob *job)
{
  AcuityPlan *plan = &resampler->plan;
  g_autoptr (GArray) tiles = g_array_new (FALSE, FALSE, sizeof (AcuityRect));
  int halvings = (int)fmax (log2 (steepest (resampler, &resampling->matrix)), 0);
  int side = MAX ((plan->backend->is_gpu ? 640 : 256) >> halvings, 16);

  plan->tile_width = job->tile_width ? job->tile_width : side;
  plan->tile_height = job->tile_height ? job->tile_height : side;
  plan->blocks = (AcuityRect){ 0, 0, plan->tile_width, plan->tile_height };
  acuity_rect_cut ((AcuityRect){ 0, 0, resampling->sink->width, resampling->sink->height },
                   plan->blocks, tiles);
  for (guint i = 0; i < tiles->len; i++)
    {
      AcuityRect tile = g_array_index (tiles, AcuityRect, i);
      AcuityRect from = footprint (resampler, tile);

      plan->margins.right = MAX (plan->margins.right, from.width - tile.width);
      plan->margins.bottom = MAX (plan->margins.bottom, from.height - tile.height);
    }
}

gboolean
acuity_resample_on (const AcuityBackend *backend, const AcuityResampling *resampling,
                    const AcuityJob *job, GError **error)
{
  static GOnce lanczos = G_ONCE_INIT;
  const AcuitySurface *source = resampling->source;
  const AcuitySurface *sink = resampling->sink;
  AcuitySpace space = acuity_stored_space (resampling->source_format);
  g_autoptr (AcuityFormat) format = acuity_format_new (resampling->source_format, space);
  g_autoptr (AcuityFormat) sink_format = acuity_format_new (resampling->sink_format, space);
  Resampler resampler = {
    { backend, format, .padding = ACUITY_PAD_NONE, .scratch_bytes = scratch_bytes,
      .compute = warp_tile },
    source,
    sink,
    sink_format,
    acuity_matrix_invert (resampling->matrix),
    { .width = source->width,
      .height = source->height,
      .stretch = choose_stretch (resampling),
      .lanczos = g_once (&lanczos, lanczos_new, NULL) },
  };
  AcuitySurface stand_in = { .pixel_bytes = source->pixel_bytes,
                             .read = read_footprint,
                             .data = &resampler,
                             .any_thread = source->any_thread };

  memcpy (resampler.warp.back, resampler.back.m, sizeof resampler.warp.back);
  resampler.reach = (int)ceilf (ACUITY_LOBES * resampler.warp.stretch) + 1;
  plan_tiles (&resampler, resampling, job);
  stand_in.width = sink->width + resampler.plan.margins.right;
  stand_in.height = sink->height + resampler.plan.margins.bottom;
  return acuity_tiler_run (&resampler.plan, &stand_in, NULL,
                           &(AcuityRect){ 0, 0, sink->width, sink->height }, 1, job, error);
}

typedef struct
{
  const AcuityResampling *resampling;
  const AcuityJob *job;
} Attempt;

static gboolean
attempt (const AcuityBackend *backend, gpointer data, GError **error)
{
  const Attempt *self = data;

  return acuity_resample_on (backend, self->resampling, self->job, error);
}

gboolean
acuity_resample (const AcuityResampling *resampling, AcuityDevice device, AcuityJob *job,
                 GError **error)
{
  double pixels = (double)resampling->sink->width * resampling->sink->height;
  const AcuityBackend *backend = acuity_device_choose (
      device, resampling->gpu, pixels * CPU_SECONDS / job->threads, pixels * GPU_SECONDS);

  return acuity_device_run (device, backend, attempt, &(Attempt){ resampling, job }, job, error);
}
