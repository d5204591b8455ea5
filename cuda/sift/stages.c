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
  for (AcuityRect rest = args.planes.wanted;
       acuity_cuda_next_band (&rest, 1 << 15, &args.planes.wanted);)
    acuity_cuda_launch (lane, "sift_images.blur_wide",
                        acuity_grid_over (args.planes.wanted.width, args.planes.wanted.height,
                                          ACUITY_SIFT_WIDE_BLUR_WIDTH, ACUITY_SIFT_WIDE_BLUR_ROWS),
                        ACUITY_THREADS, &(AcuitySiftWideBlurArgs){ args.planes, *gaussian });
}

/* With a block for each point, and a band of the list at a time. */
static void
launch_for_points (AcuityLane *lane, const char *kernel, int count, int threads,
                   const AcuitySiftPointArgs *args)
{
  AcuitySiftPointArgs some = *args;
  AcuityRect band;

  for (AcuityRect rest = { 0, 0, 1, count }; acuity_cuda_next_band (&rest, 1024, &band);)
    {
      some.from = args->from + band.y;
      if (args->descriptors)
        some.descriptors = args->descriptors + (gsize)band.y * acuity_descriptor_size (args->kind);
      acuity_cuda_launch (lane, kernel, (AcuityGrid){ band.height, 1, 1 }, threads, &some);
    }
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
  if (args->from)
    launch_for_points (lane, kernel, blocks, threads, args);
  else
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
  launch_for_points (
      lane,
      kind == ACUITY_DESCRIPTOR_GLOH ? "sift_points.describe_gloh" : "sift_points.describe_sift",
      list.count, ACUITY_SIFT_DESCRIBE_THREADS,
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
