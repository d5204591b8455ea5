#include "core/filters/align/study.h"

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
  const AcuityFormat *grey_format;
  AcuitySurface grey;
} Reducing;

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  int step = ((const Reducing *)plan)->step;

  return 2 * acuity_image_bytes (width / step, height / step, 1);
}

static AcuityImage
reduce_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityImage *input, AcuityRect tile)
{
  const Reducing *reducing = (const Reducing *)plan;
  int step = reducing->step;
  AcuityRect small = { tile.x / step, tile.y / step, tile.width / step, tile.height / step };
  AcuityReduction reduction
      = { *input, acuity_lane_image (lane, small.width, small.height, 1), step };

  lane->backend->align.reduce (lane, &reduction);
  lane->backend->pack (lane, &reduction.to, reducing->grey_format,
                       acuity_surface_peek (&reducing->grey, small));
  return reduction.to;
}

static gboolean
reduce (const AcuityStudy *study, const AcuityBackend *backend, const AcuitySurface *grey,
        const AcuityJob *job, GError **error)
{
  g_autoptr (AcuityFormat) grey_format
      = acuity_format_new (babl_format ("Y' float"), ACUITY_SPACE_PERCEPTUAL);
  int step = study->step;
  Reducing reducing = { { backend, study->format, .blocks = { 0, 0, step, step },
                          .tile_width = backend->is_gpu ? 2048 : 512, .tile_height = 256,
                          .scratch_bytes = scratch_bytes, .compute = reduce_tile },
                        step,
                        grey_format,
                        *grey };

  return acuity_tiler_run (&reducing.plan, study->frame.source, NULL,
                           &(AcuityRect){ 0, 0, grey->width * step, grey->height * step }, 1, job,
                           error);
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
  AcuitySiftSettings settings;

  acuity_params_init (acuity_sift_params, &settings);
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
acuity_study_init (AcuityStudy *study, const AcuityFrame *frame)
{
  AcuityFormat *format = acuity_format_new (frame->format, ACUITY_SPACE_PERCEPTUAL);

  if (acuity_stored_space (frame->format) == ACUITY_SPACE_LINEAR)
    {
      g_clear_pointer (&format->curve, g_free);
      format->to_float = babl_fish (frame->format, acuity_encoded_format (frame->format));
    }
  *study = (AcuityStudy){ *frame, format, { 0, 0, frame->source->width, frame->source->height } };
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

      study->keypoints = acuity_sift_find_on (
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
