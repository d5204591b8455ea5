/* SIFT's stages on the card. */
#include "core/lib/sift/stages.h"
#include "cuda/sift/kernels.h"
#include "cuda/stream.h"

static void
grey (AcuityLane *lane, const AcuityImage *from, const AcuityImage *to)
{
  acuity_cuda_launch_for_pixels (lane, "sift_images.make_grey", to,
                                 &(AcuitySiftStepArgs){ *from, *to });
}

static void
mark_hidden (AcuityLane *lane, const AcuityImage *from, guint32 *words, gsize pitch)
{
  guint mark = acuity_lane_mark (lane);
  gsize row_bytes = acuity_divide_up (from->width, 32) * sizeof *words;
  AcuitySiftHiddenArgs args = { *from, acuity_lane_scratch (lane, row_bytes * from->height) };

  acuity_cuda_launch_for_pixels (lane, "sift_images.mark_hidden", from, &args);
  acuity_cuda_download_rows (lane, args.words, words, pitch * sizeof *words, row_bytes,
                             from->height);
  acuity_lane_rewind (lane, mark);
}

static void
enlarge (AcuityLane *lane, const AcuityImage *from, const AcuityImage *to)
{
  acuity_cuda_launch_for_pixels (lane, "sift_images.enlarge", from,
                                 &(AcuitySiftStepArgs){ *from, *to });
}

static void
halve (AcuityLane *lane, const AcuityImage *from, const AcuityImage *to)
{
  acuity_cuda_launch_for_pixels (lane, "sift_images.halve", to,
                                 &(AcuitySiftStepArgs){ *from, *to });
}

static void
blur_level (AcuityLane *lane, const AcuitySiftBlur *blur, const AcuitySiftGaussian *gaussian)
{
#define ENTRY(radius) { radius, "sift_images.blur_" #radius },
  static const struct
  {
    int radius;
    const char *kernel;
  } fixed[] = { ACUITY_SIFT_FIXED_RADII (ENTRY) };
  AcuityRect wanted = blur->wanted;
  AcuitySiftBlurArgs args = { {
      acuity_row (&blur->levels, blur->from, 0),
      acuity_row (&blur->levels, blur->to, 0),
      (int)blur->levels.pitch,
      blur->known,
      { wanted.x - wanted.x % 4, wanted.y, wanted.width + wanted.x % 4, wanted.height },
  } };

  memcpy (args.weights, gaussian->weights, sizeof args.weights);
  for (gsize i = 0; i < G_N_ELEMENTS (fixed); i++)
    if (gaussian->radius <= fixed[i].radius)
      {
        acuity_cuda_launch (lane, fixed[i].kernel,
                            acuity_grid_over (args.planes.wanted.width, wanted.height,
                                              ACUITY_SIFT_BLUR_WIDTH (fixed[i].radius),
                                              ACUITY_SIFT_BLUR_ROWS),
                            ACUITY_THREADS, &args);
        return;
      }
  acuity_cuda_launch (lane, "sift_images.blur_wide",
                      acuity_grid_over (args.planes.wanted.width, wanted.height,
                                        ACUITY_SIFT_WIDE_BLUR_WIDTH, ACUITY_SIFT_WIDE_BLUR_ROWS),
                      ACUITY_THREADS, &(AcuitySiftWideBlurArgs){ args.planes, *gaussian });
}

/* Runs a kernel that appends to `room`, and waits for its count. */
static int
fill_list (AcuityLane *lane, const char *kernel, int blocks, int threads, AcuitySiftPointArgs *args,
           AcuitySiftList room)
{
  guint mark = acuity_lane_mark (lane);
  int count = 0;

  if (blocks == 0)
    return 0;
  args->to = room.spots;
  args->room = room.count;
  args->count = acuity_lane_scratch (lane, sizeof count);
  acuity_cuda_clear (lane, args->count, sizeof count);
  acuity_cuda_launch (lane, kernel, (AcuityGrid){ blocks, 1, 1 }, threads, args);
  acuity_cuda_download (lane, args->count, &count, sizeof count);
  acuity_lane_rewind (lane, mark);
  return count;
}

static int
detect (AcuityLane *lane, const AcuitySiftPyramid *pyramid, AcuitySiftList room)
{
  AcuitySiftPointArgs args = { *pyramid };
  int blocks = 0;

  for (int octave = 0; octave < pyramid->n_octaves; octave++)
    {
      AcuityRect search = pyramid->octaves[octave].search;

      blocks += acuity_sift_search_blocks_across (search)
                * acuity_divide_up (search.height, ACUITY_SIFT_SEARCH_HEIGHT);
      args.block_ends[octave] = blocks;
    }
  return fill_list (lane, "sift_points.find_extrema", blocks, ACUITY_THREADS, &args, room);
}

static int
orient (AcuityLane *lane, const AcuitySiftPyramid *pyramid, AcuitySiftList from,
        AcuitySiftList room)
{
  return fill_list (lane, "sift_points.orient", from.count, ACUITY_SIFT_ORIENT_THREADS,
                    &(AcuitySiftPointArgs){ *pyramid, from.spots }, room);
}

static void
describe (AcuityLane *lane, const AcuitySiftPyramid *pyramid, AcuitySiftList list,
          AcuityDescriptor kind, guint8 *descriptors)
{
  acuity_cuda_launch (
      lane,
      kind == ACUITY_DESCRIPTOR_GLOH ? "sift_points.describe_gloh" : "sift_points.describe_sift",
      (AcuityGrid){ list.count, 1, 1 }, ACUITY_SIFT_DESCRIBE_THREADS,
      &(AcuitySiftPointArgs){ *pyramid, list.spots, .kind = kind, .descriptors = descriptors });
}

void
acuity_sift_fill_cuda (AcuitySiftStages *stages)
{
  *stages = (AcuitySiftStages){
    .grey = grey,
    .mark_hidden = mark_hidden,
    .enlarge = enlarge,
    .halve = halve,
    .blur = blur_level,
    .detect = detect,
    .orient = orient,
    .describe = describe,
    .fetch = acuity_cuda_download,
  };
}
