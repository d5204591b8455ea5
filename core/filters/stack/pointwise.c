/* The modes that take each pixel by itself. */
#include "core/filters/stack/pieces.h"

#define TILE_WIDTH 256
/* A tile of all layers is about this large, so that several fit under the caps. */
#define TILE_BYTES ((gsize)16 << 20)
/* One of GEGL's tiles. */
#define SMALL_WIDTH 128
#define SMALL_HEIGHT 64
/* On the processor, a band's samples stay in the cache. It is this many rows of one layer. */
#define BAND_ROWS 96

gboolean
acuity_stack_takes_bytes (const AcuityStackPass *pass)
{
  const AcuityStackMode mode = pass->settings->mode;
  const AcuityByteCurve *first = pass->plan.inputs->format->curve;

  for (gsize i = 0; i < (gsize)acuity_stack_count (pass); i++)
    {
      const AcuityByteCurve *curve = pass->plan.inputs[2 * i].format->curve;

      if (!curve || pass->plan.inputs[2 * i + 1].surface->width > 0
          || memcmp (curve->encode, first->encode, sizeof curve->encode) != 0)
        return FALSE;
    }
  return acuity_stack_count (pass) <= ACUITY_STACK_MOST_BYTE_LAYERS
         && mode != ACUITY_STACK_CLIPPED_MEAN && !acuity_stack_mode_is_guided (mode);
}

/* FALSE where a layer covers the tile in part. */
static gboolean
combine_bytes (const AcuityStackPass *pass, AcuityLane *lane, const AcuityTile *tile,
               AcuityImage to)
{
  AcuityStackCodes layers[ACUITY_STACK_MOST_BYTE_LAYERS];
  AcuityStackBytes args = { to, layers, .decode = pass->plan.inputs->format->curve->decode,
                            .mode = pass->settings->mode };

  for (gsize i = 0; i < (gsize)acuity_stack_count (pass); i++)
    if (acuity_stack_has_piece (tile->pieces, i))
      {
        const AcuityPiece *piece = &tile->pieces[2 * i];
        const int channels = pass->plan.inputs[2 * i].format->channels;

        if (piece->rect.width < to.width || piece->rect.height < to.height)
          return FALSE;
        layers[args.count++]
            = (AcuityStackCodes){ piece->pixels.data, piece->pixels.stride, channels };
        args.channels = MAX (args.channels, channels);
      }
  return args.count > 0 && acuity_stack_stages (lane->backend)->combine_bytes (lane, &args);
}

static void
combine_samples (const AcuityStackPass *pass, AcuityLane *lane, const AcuityPiece *pieces,
                 AcuityRect tile, AcuityImage to)
{
  const AcuityPlan *plan = &pass->plan;
  const int channels = plan->format->channels;
  const AcuityRect all = { 0, 0, tile.width, tile.height };
  AcuityImage mask = acuity_lane_image (lane, tile.width, tile.height, 1);
  AcuityStackCombineArgs args
      = { to, .mode = pass->settings->mode, .clip = (float)pass->settings->clip };

  args.samples
      = acuity_lane_image (lane, tile.width, tile.height, channels * acuity_stack_count (pass));
  for (int layer = 0; layer < acuity_stack_count (pass); layer++)
    if (acuity_stack_has_piece (pieces, layer))
      {
        AcuityStackSampleArgs sample
            = { acuity_stack_view (&args.samples, channels * args.count++, channels, all) };

        sample.source = acuity_stack_unpack (pass, lane, pieces, layer, tile, &sample.to, &mask);
        acuity_stack_stages (plan->backend)->sample (lane, &sample);
      }
  acuity_stack_stages (plan->backend)->combine (lane, &args);
}

static void
combine_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const AcuityStackPass *pass = (const AcuityStackPass *)plan;
  AcuityImage result
      = acuity_lane_image (lane, tile->rect.width, tile->rect.height, plan->format->channels);

  if (!pass->takes_bytes || !combine_bytes (pass, lane, tile, result))
    combine_samples (pass, lane, tile->pieces, tile->rect, result);
  acuity_pack_from (lane, &result, plan->format, tile->output);
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  const int channels = plan->format->channels;
  const int rows = plan->band_height ? MIN (plan->band_height, height) : height;

  return acuity_image_bytes (width, rows, 1) + acuity_image_bytes (width, rows, channels)
         + acuity_image_bytes (width, rows,
                               channels * acuity_stack_count ((const AcuityStackPass *)plan));
}

/* Where the processor's threads read for themselves, a tile of all layers stays in a core's cache.
 * Otherwise tiles are tall, since a layer at an offset has its own tiles cut by each of our rows.
 */
gboolean
acuity_stack_pointwise (AcuityStackPass pass, const AcuityJob *job, GError **error)
{
  int rows = (int)(TILE_BYTES / TILE_WIDTH / acuity_stack_pixel_bytes (&pass));
  gboolean is_small = !pass.plan.backend->is_gpu && pass.plan.inputs->surface->read
                      && pass.plan.inputs->surface->any_thread;

  pass.plan.blocks = (AcuityRect){ 0, 0, 1, 1 };
  pass.plan.tile_width = is_small ? SMALL_WIDTH : TILE_WIDTH;
  pass.plan.tile_height = is_small ? SMALL_HEIGHT : CLAMP (rows / 128, 1, 8) * 128;
  pass.takes_bytes
      = acuity_stack_stages (pass.plan.backend)->combine_bytes && acuity_stack_takes_bytes (&pass);
  pass.plan.band_height
      = pass.plan.backend->is_gpu ? 0 : acuity_divide_up (BAND_ROWS, acuity_stack_count (&pass));
  pass.plan.scratch_bytes = scratch_bytes;
  pass.plan.compute = combine_tile;
  return acuity_stack_pass_run (&pass, job, error);
}
