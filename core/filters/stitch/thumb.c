#include "core/filters/stitch/thumb.h"

#include "core/filters/align/stages.h"
#include "core/tiler.h"

#define FULL G_MAXUINT16
/* In encoded values. Anything brighter counts as this. */
#define BRIGHTEST 1000.0F

typedef struct
{
  AcuityPlan plan;
  int step;
} Shrinking;

static AcuityRect
needs (const AcuityPlan *plan, AcuityRect tile, int input)
{
  const int step = ((const Shrinking *)plan)->step;

  return (AcuityRect){ tile.x * step, tile.y * step, tile.width * step, tile.height * step };
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  return acuity_image_bytes (width, height, plan->format->channels);
}

/* The colours stay multiplied by alpha. */
static void
shrink_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const AcuityImage from = acuity_tile_unpack (plan, lane, tile, 0);
  const AcuityImage to = acuity_lane_image (lane, tile->rect.width, tile->rect.height, from.planes);

  for (int c = 0; c < from.planes; c++)
    acuity_align_stages (lane->backend)
        ->reduce (lane, &(AcuityReduction){ acuity_planes (from, c, 1), acuity_planes (to, c, 1),
                                            ((const Shrinking *)plan)->step });
  acuity_pack_from (lane, &to, plan->format, tile->output);
}

static gboolean
shrink (const AcuityThumb *thumb, const AcuityStudy *study, float *means,
        const AcuityBackend *backend, const AcuityJob *job, GError **error)
{
  const int channels = study->format->channels;
  const AcuityFormat floats = { .pixel_bytes = channels * (int)sizeof (float),
                                .channels = channels,
                                .has_alpha = study->format->has_alpha };
  const AcuitySurface sink
      = acuity_surface_for_memory (means, thumb->width, thumb->height, floats.pixel_bytes);
  const Shrinking shrinking = {
    { backend, &floats, &(AcuityPlaced){ study->frame.surface, study->format }, 1, .needs = needs,
      .padding = ACUITY_PAD_REPLICATE, .blocks = { 0, 0, 1, 1 },
      .tile_width = acuity_divide_up (backend->is_gpu ? 2048 : 512, thumb->step),
      .tile_height = acuity_divide_up (backend->is_gpu ? 256 : 64, thumb->step),
      .scratch_bytes = scratch_bytes, .compute = shrink_tile },
    thumb->step,
  };

  return acuity_tiler_run (&shrinking.plan, &sink, &sink.held, 1, job, error);
}

/* Makes the colour straight and finite, and returns the alpha's code. */
static guint16
settle (float *pixel, int channels)
{
  const int colors = acuity_color_channels (channels);
  const float alpha = colors < channels ? pixel[colors] : 1;
  gboolean is_finite = acuity_is_finite (alpha);

  for (int c = 0; c < colors; c++)
    {
      is_finite &= acuity_is_finite (pixel[c]);
      pixel[c] = is_finite && alpha > 0 ? CLAMP (pixel[c] / alpha, 0, BRIGHTEST) : 0;
    }
  if (!is_finite)
    return 1;
  return alpha <= 0 ? 0 : alpha > 0.99999F ? FULL : (guint16)(1 + alpha * (FULL - 2));
}

gboolean
acuity_thumb_make (AcuityThumb *thumb, const AcuityStudy *study, double most_pixels,
                   const AcuityBackend *backend, const AcuityJob *job, GError **error)
{
  const AcuityRect rect = study->rect;
  const int step = (int)ceil (sqrt ((double)rect.width * rect.height / most_pixels));
  const int channels = study->format->channels;
  const int next = channels < 3 ? 0 : 1;
  acuity_autorelease float *means = NULL;
  float brightest = 1;
  gsize count;

  *thumb = (AcuityThumb){ NULL, acuity_divide_up (rect.width, step),
                          acuity_divide_up (rect.height, step), step, .is_opaque = TRUE };
  count = (gsize)thumb->width * thumb->height;
  means = acuity_host_allocate (count * channels * sizeof (float), error);
  if (!means || !shrink (thumb, study, means, backend, job, error)
      || !(thumb->pixels = acuity_host_allocate (count * sizeof *thumb->pixels, error)))
    return FALSE;
  for (gsize i = 0; i < count; i++)
    {
      thumb->pixels[i][3] = settle (means + i * channels, channels);
      thumb->is_opaque &= thumb->pixels[i][3] == FULL;
      for (gsize c = 0; c < 3; c++)
        brightest = MAX (brightest, means[i * channels + c * next]);
    }
  thumb->unit = brightest / FULL;
  thumb->is_bounded = brightest < 1.001F;
  for (gsize i = 0; i < count; i++)
    for (gsize c = 0; c < 3; c++)
      thumb->pixels[i][c] = (guint16)(means[i * channels + c * next] / thumb->unit + 0.4F);
  return TRUE;
}

void
acuity_thumb_clear (AcuityThumb *thumb)
{
  g_clear_pointer (&thumb->pixels, acuity_host_release);
}

float
acuity_thumb_sample (const AcuityThumb *thumb, AcuityPoint at, float color[3])
{
  const float x = (float)CLAMP (at.x / thumb->step - 0.5, 0, thumb->width - 1);
  const float y = (float)CLAMP (at.y / thumb->step - 0.5, 0, thumb->height - 1);
  const int columns[] = { (int)x, MIN ((int)x + 1, thumb->width - 1) };
  const int rows[] = { (int)y, MIN ((int)y + 1, thumb->height - 1) };
  const float across[] = { 1 - (x - (float)columns[0]), x - (float)columns[0] };
  const float down[] = { 1 - (y - (float)rows[0]), y - (float)rows[0] };
  float sums[3] = { 0 };
  float total = 0;

  for (int k = 0; k < 4; k++)
    {
      const guint16 *pixel = thumb->pixels[(gsize)rows[k / 2] * thumb->width + columns[k % 2]];
      const float weight = across[k % 2] * down[k / 2] * (float)pixel[3];

      total += weight;
      for (int c = 0; c < 3; c++)
        sums[c] += weight * (float)pixel[c];
    }
  for (int c = 0; c < 3; c++)
    color[c] = sums[c] * (thumb->unit / (total + 1e-9F));
  return total / FULL;
}

static int
index_near (double place, int step, int count)
{
  return (int)CLAMP (place / step, 0, count - 1);
}

AcuityCover
acuity_thumb_cover (const AcuityThumb *thumb, AcuityPoint low, AcuityPoint high)
{
  int least = FULL;
  int most = 0;

  if (thumb->is_opaque)
    return ACUITY_COVERS_ALL;
  for (int y = index_near (low.y - ACUITY_LOBES, thumb->step, thumb->height);
       y <= index_near (high.y + ACUITY_LOBES, thumb->step, thumb->height); y++)
    for (int x = index_near (low.x - ACUITY_LOBES, thumb->step, thumb->width),
             last = index_near (high.x + ACUITY_LOBES, thumb->step, thumb->width);
         x <= last; x++)
      {
        const int alpha = thumb->pixels[(gsize)y * thumb->width + x][3];

        least = MIN (least, alpha);
        most = MAX (most, alpha);
      }
  return least == FULL ? ACUITY_COVERS_ALL : most > 0 ? ACUITY_COVERS_PART : ACUITY_COVERS_NOTHING;
}
