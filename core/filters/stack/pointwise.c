/* The modes that take each pixel by itself. */
#include "core/filters/stack/pieces.h"

#define TILE_WIDTH 256
/* A tile of all layers is about this large, so that several fit under the caps. */
#define TILE_BYTES ((gsize)16 << 20)
/* On the processor, a band's samples stay in the cache. It is this many rows of one layer. */
#define BAND_ROWS 96

static AcuityImage
combine_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityPiece *pieces, AcuityRect tile)
{
  const AcuityStackPass *pass = (const AcuityStackPass *)plan;
  const int channels = plan->format->channels;
  const AcuityRect all = { 0, 0, tile.width, tile.height };
  AcuityImage mask = acuity_lane_image (lane, tile.width, tile.height, 1);
  AcuityStackCombineArgs args
      = { .mode = pass->settings->mode, .clip = (float)pass->settings->clip };

  args.to = acuity_lane_image (lane, tile.width, tile.height, channels);
  args.samples
      = acuity_lane_image (lane, tile.width, tile.height, channels * acuity_stack_count (pass));
  for (int layer = 0; layer < acuity_stack_count (pass); layer++)
    if (acuity_stack_has_piece (pieces, layer))
      {
        AcuityStackSampleArgs sample
            = { acuity_stack_view (&args.samples, channels * args.count++, channels, all) };

        sample.source = acuity_stack_unpack (pass, lane, pieces, layer, tile, &sample.to, &mask);
        plan->backend->stack.sample (lane, &sample);
      }
  plan->backend->stack.combine (lane, &args);
  return args.to;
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

/* Tiles are tall, since a layer at an offset has its own tiles cut by each of our rows. */
gboolean
acuity_stack_pointwise (AcuityStackPass pass, const AcuityJob *job, GError **error)
{
  int rows = (int)(TILE_BYTES / TILE_WIDTH / acuity_stack_pixel_bytes (&pass));

  pass.plan.blocks = (AcuityRect){ 0, 0, 1, 1 };
  pass.plan.tile_width = TILE_WIDTH;
  pass.plan.tile_height = CLAMP (rows / 128, 1, 8) * 128;
  pass.plan.band_height
      = pass.plan.backend->is_gpu ? 0 : acuity_divide_up (BAND_ROWS, acuity_stack_count (&pass));
  pass.plan.scratch_bytes = scratch_bytes;
  pass.plan.combine = combine_tile;
  return acuity_stack_pass_run (&pass, job, error);
}
