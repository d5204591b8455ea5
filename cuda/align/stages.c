/* Alignment's stages on the card. */
#include "core/filters/align/stages.h"
#include "core/lib/flow/field.h"
#include "cuda/align/kernels.h"
#include "cuda/stream.h"

static void
reduce (AcuityLane *lane, const AcuityReduction *reduction)
{
  acuity_cuda_launch_for_pixels (lane, "align.reduce_to_grey", &reduction->to, reduction);
}

static const uint32_t *
upload_descriptors (AcuityLane *lane, AcuityDescriptors list)
{
  return acuity_cuda_upload (lane, list.bytes, (gsize)list.count * ACUITY_ALIGN_DESCRIPTOR);
}

static void
find_nearest (AcuityLane *lane, AcuityDescriptors queries, AcuityDescriptors candidates,
              AcuityNearest *nearest)
{
  guint mark = acuity_lane_mark (lane);
  gsize bytes = queries.count * sizeof *nearest;
  AcuityGrid grid
      = acuity_grid_over (queries.count, candidates.count, ACUITY_THREADS, ACUITY_ALIGN_CHUNK);
  AcuityNearestArgs args = { .n_queries = queries.count, .n_candidates = candidates.count };

  args.queries = upload_descriptors (lane, queries);
  args.candidates = upload_descriptors (lane, candidates);
  args.nearest = acuity_lane_scratch (lane, bytes * grid.y);
  acuity_cuda_launch (lane, "align.search_chunks", grid, ACUITY_THREADS, &args);
  acuity_cuda_launch (lane, "align.merge_chunks", (AcuityGrid){ grid.x, 1, 1 }, ACUITY_THREADS,
                      &args);
  acuity_cuda_download (lane, args.nearest, nearest, bytes);
  acuity_lane_rewind (lane, mark);
}

/* Only the nodes that the warp reads. */
static AcuityField
upload_field (AcuityLane *lane, const AcuityWarp *warp)
{
  AcuityField field = warp->field;

  field.held = acuity_field_nodes (
      &field, (AcuityRect){ warp->to_x, warp->to_y, warp->to.width, warp->to.height });
  field.nudges
      = acuity_cuda_upload_rows (lane, acuity_field_nudges (&warp->field, field.held, 0),
                                 warp->field.held.width * sizeof (AcuityNudge),
                                 field.held.width * sizeof (AcuityNudge), field.held.height);
  return field;
}

static void
warp_image (AcuityLane *lane, const AcuityWarp *warp)
{
  guint mark = acuity_lane_mark (lane);
  AcuityWarp args = *warp;

  args.lanczos = acuity_cuda_upload (lane, warp->lanczos, sizeof *warp->lanczos);
  if (warp->field.nudges)
    args.field = upload_field (lane, warp);
  if (warp->mesh.nodes)
    args.mesh.nodes = acuity_cuda_upload (
        lane, warp->mesh.nodes, sizeof (AcuityOffset) * warp->mesh.width * warp->mesh.height);
  acuity_cuda_launch_for_pixels (lane, "align.warp_pixels", &warp->to, &args);
  acuity_lane_rewind (lane, mark);
}

void
acuity_align_fill_cuda (AcuityAlignStages *stages)
{
  *stages = (AcuityAlignStages){ reduce, find_nearest, warp_image };
}
