#include "core/filters/align/study.h"

#include "core/filters/align/stages.h"
#include "core/lib/sift/sift.h"
#include "core/tiler.h"

/* Points only have to bring a frame within reach of the refinement, which sees every pixel. */
#define MOST_PIXELS 3e6
#define MOST_PIXELS_TO_DOUBLE 1e6
#define MOST_POINTS 6000
#define SHORTEST_SIDE 256

/* The detector's contrast, for each unit of the picture's mean deviation. */
#define CONTRAST 0.1
#define LEAST_CONTRAST 1e-4

typedef struct
{
  AcuityPlan plan;
  int step;
} Reducing;

static AcuityRect
needs (const AcuityPlan *plan, AcuityRect tile, int input)
{
  int step = ((const Reducing *)plan)->step;

  return (AcuityRect){ tile.x * step, tile.y * step, tile.width * step, tile.height * step };
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  return acuity_image_bytes (width, height, 1);
}

static void
reduce_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  AcuityReduction reduction
      = { acuity_tile_unpack (plan, lane, tile, 0), .step = ((const Reducing *)plan)->step };

  reduction.to = acuity_lane_image (lane, tile->rect.width, tile->rect.height, 1);
  acuity_align_stages (lane->backend)->reduce (lane, &reduction);
  acuity_pack_from (lane, &reduction.to, plan->format, tile->output);
}

static gboolean
reduce (const AcuityStudy *study, const AcuityBackend *backend, const AcuitySurface *grey,
        const AcuityJob *job, GError **error)
{
  g_autoptr (AcuityFormat) format
      = acuity_format_new (babl_format ("Y' float"), ACUITY_SPACE_PERCEPTUAL);
  const Reducing reducing = {
    { backend, format, &(AcuityPlaced){ study->frame.surface, study->format }, 1, .needs = needs,
      .blocks = { 0, 0, 1, 1 },
      .tile_width = acuity_divide_up (backend->is_gpu ? 2048 : 512, study->step),
      .tile_height = acuity_divide_up (256, study->step), .scratch_bytes = scratch_bytes,
      .compute = reduce_tile },
    study->step,
  };

  return acuity_tiler_run (&reducing.plan, grey, &grey->held, 1, job, error);
}

/* The mean distance of a sample of the pixels from `level`: signed, or not. Lights far over white
 * count as twice white. */
static double
mean_from (const float *pixels, gsize count, double level, gboolean is_signed)
{
  double sum = 0;
  gsize visible = 0;

  for (gsize i = 0; i < count; i += count / 30011 + 1)
    if (isfinite (pixels[i]))
      {
        double distance = CLAMP (pixels[i], -2.0F, 2.0F) - level;

        sum += is_signed ? distance : fabs (distance);
        visible++;
      }
  return sum / MAX (visible, 1);
}

/* The contrast follows the picture's, so that a dark frame has the points of a bright one. */
static AcuitySiftSettings
choose_settings (const float *pixels, gsize count)
{
  double deviation = mean_from (pixels, count, mean_from (pixels, count, 0, TRUE), FALSE);
  AcuitySiftSettings settings = acuity_sift_default_settings ();

  settings.contrast = fmax (CONTRAST * deviation, LEAST_CONTRAST);
  settings.upscale = count <= MOST_PIXELS_TO_DOUBLE;
  settings.max_keypoints = MOST_POINTS;
  return settings;
}

static int
choose_step (AcuityRect rect)
{
  int step = (int)ceil (sqrt ((double)rect.width * rect.height / MOST_PIXELS));

  return MAX (MIN (step, MIN (rect.width, rect.height) / SHORTEST_SIDE), 1);
}

void
acuity_study_init (AcuityStudy *study, const AcuityLayer *frame)
{
  AcuityFormat *format = acuity_format_new (frame->format, ACUITY_SPACE_PERCEPTUAL);

  if (acuity_stored_space (frame->format) == ACUITY_SPACE_LINEAR)
    {
      g_clear_pointer (&format->curve, g_free);
      format->to_float = babl_fish (frame->format, acuity_encoded_format (frame->format));
    }
  *study = (AcuityStudy){ *frame, format, { 0, 0, frame->surface->width, frame->surface->height } };
}

void
acuity_study_clear (AcuityStudy *study)
{
  g_clear_pointer (&study->format, acuity_format_free);
  g_clear_pointer (&study->keypoints, acuity_keypoints_free);
}

gboolean
acuity_study_make (AcuityStudy *study, const AcuityBackend *backend, const AcuityJob *job,
                   GError **error)
{
  int step = study->step = choose_step (study->rect);
  int width = study->rect.width / step;
  int height = study->rect.height / step;
  float *pixels = acuity_host_allocate (sizeof (float) * width * height, error);
  AcuitySurface grey = acuity_surface_for_memory (pixels, width, height, sizeof (float));

  if (pixels && reduce (study, backend, &grey, job, error))
    {
      AcuitySiftSettings settings = choose_settings (pixels, (gsize)width * height);

      study->keypoints = acuity_sift_find (
          backend, &(AcuitySiftTarget){ &grey, babl_format ("Y' float"), grey.held }, &settings,
          job, error);
    }
  acuity_host_release (pixels);

  for (int i = 0; study->keypoints && i < study->keypoints->count; i++)
    {
      AcuityKeypoint *point = &study->keypoints->points[i];

      point->x *= step;
      point->y *= step;
      point->scale *= step;
    }
  return study->keypoints != NULL;
}
