#include "core/filters/align/study.h"

#include "core/filters/align/sky/survey.h"
#include "core/filters/align/stages.h"
#include "core/lib/sift/sift.h"
#include "core/pixel-formulas.h"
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
choose_settings (const AcuityStudy *study)
{
  const float *pixels = study->grey;
  const gsize count = (gsize)study->width * study->height;
  double deviation = mean_from (pixels, count, mean_from (pixels, count, 0, TRUE), FALSE);
  AcuitySiftSettings settings = acuity_sift_default_settings ();

  settings.contrast = fmax (CONTRAST * deviation, LEAST_CONTRAST);
  settings.upscale = count <= MOST_PIXELS_TO_DOUBLE;
  settings.max_keypoints = study->most_points;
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
  *study = (AcuityStudy){ *frame,
                          acuity_format_new_as_seen (frame->format),
                          { 0, 0, frame->surface->width, frame->surface->height },
                          .most_points = MOST_POINTS };
  study->step = choose_step (study->rect);
  study->width = study->rect.width / study->step;
  study->height = study->rect.height / study->step;
}

void
acuity_study_clear (AcuityStudy *study)
{
  g_clear_pointer (&study->format, acuity_format_free);
  g_clear_pointer (&study->keypoints, acuity_keypoints_free);
  g_clear_pointer (&study->sky, g_free);
  acuity_study_drop_grey (study);
}

void
acuity_study_drop_grey (AcuityStudy *study)
{
  g_clear_pointer (&study->grey, acuity_host_release);
}

static gboolean
find_points (AcuityStudy *study, const AcuityBackend *backend, const AcuitySurface *grey,
             const AcuityJob *job, GError **error)
{
  AcuitySiftSettings settings = choose_settings (study);

  study->keypoints = acuity_sift_find (
      backend, &(AcuitySiftTarget){ grey, babl_format ("Y' float"), grey->held }, &settings, job,
      error);
  for (int i = 0; study->keypoints && i < study->keypoints->count; i++)
    {
      AcuityKeypoint *point = &study->keypoints->points[i];

      point->x *= study->step;
      point->y *= study->step;
      point->scale *= study->step;
    }
  return study->keypoints != NULL;
}

gboolean
acuity_study_make (AcuityStudy *study, const AcuityBackend *backend, const AcuityJob *job,
                   GError **error)
{
  acuity_autorelease float *pixels
      = acuity_host_allocate (sizeof (float) * study->width * study->height, error);
  AcuitySurface grey
      = acuity_surface_for_memory (pixels, study->width, study->height, sizeof (float));

  acuity_study_drop_grey (study);
  if (!pixels || !reduce (study, backend, &grey, job, error))
    return FALSE;
  study->grey = g_steal_pointer (&pixels);
  if (!study->sky && !study->ignores_sky)
    study->sky = acuity_sky_survey (study, job->threads);
  return study->keypoints || find_points (study, backend, &grey, job, error);
}

/* `pixels` first takes the channels that the format has, and is filled out from its end. */
void
acuity_study_decode (const AcuityStudy *study, const guint8 *stored, AcuityRgba *pixels,
                     gsize count)
{
  const AcuityFormat *format = study->format;
  gsize channels = format->channels;
  gsize next = channels < 3 ? 0 : 1;
  float *values = (float *)pixels;

  if (format->to_float)
    acuity_format_to_floats (format, stored, values, count);
  else if (!format->curve)
    memcpy (values, stored, count * format->pixel_bytes);
  for (gsize i = count; i-- > 0;)
    {
      gsize at = i * channels;
      AcuityRgba pixel;

      for (gsize c = 0; c < 3; c++)
        pixel[c]
            = format->curve ? format->curve->decode[stored[at + c * next]] : values[at + c * next];
      pixel[3] = !format->has_alpha ? 1.0F
                 : format->curve    ? acuity_decode_alpha (stored[at + channels - 1])
                                    : values[at + channels - 1];
      memcpy (pixels[i], pixel, sizeof pixel);
    }
}
