#include "core/format.h"

#include "core/backend.h"

enum
{
  CODES = 256,
  HALF_STEPS = 2 * CODES - 1, /* Every code, and the threshold between each two. */
};

static const char *
tone_mark (const Babl *format)
{
  BablModelFlag flags = babl_get_model_flags (format);

  if (flags & BABL_MODEL_FLAG_PERCEPTUAL)
    return "~";
  return flags & BABL_MODEL_FLAG_NONLINEAR ? "'" : "";
}

static const char *
working_mark (const Babl *stored, AcuitySpace space)
{
  if (space == ACUITY_SPACE_LINEAR)
    return "";
  return *tone_mark (stored) ? tone_mark (stored) : "'";
}

/* Plain grey or RGB with the alpha and the colour space of `model`. */
static const Babl *
format_like (const Babl *model, const char *mark, const char *type)
{
  const char *alpha = babl_format_has_alpha (model) ? "A" : "";
  g_autofree char *name = babl_get_model_flags (model) & BABL_MODEL_FLAG_GRAY
                              ? g_strdup_printf ("Y%s%s %s", mark, alpha, type)
                              : g_strdup_printf ("R%sG%sB%s%s %s", mark, mark, mark, alpha, type);

  return babl_format_with_space (name, babl_format_get_space (model));
}

AcuitySpace
acuity_stored_space (const Babl *stored)
{
  return *tone_mark (stored) ? ACUITY_SPACE_PERCEPTUAL : ACUITY_SPACE_LINEAR;
}

/* FALSE where the channels have different curves. */
static gboolean
sample_curve (const AcuityFormat *format, AcuitySpace space, float samples[HALF_STEPS])
{
  const Babl *from = format_like (format->stored, tone_mark (format->stored), "double");
  const Babl *to = format_like (format->stored, working_mark (format->stored, space), "double");
  gsize channels = (gsize)format->channels;
  double encoded[HALF_STEPS * 4];
  double decoded[HALF_STEPS * 4];

  for (gsize step = 0; step < HALF_STEPS; step++)
    for (gsize c = 0; c < channels; c++)
      encoded[step * channels + c] = (double)step / (HALF_STEPS - 1);
  babl_process (babl_fish (from, to), encoded, decoded, HALF_STEPS);

  for (gsize step = 0; step < HALF_STEPS; step++)
    {
      const double *pixel = decoded + step * channels;

      if (channels >= 3 && (pixel[0] != pixel[1] || pixel[0] != pixel[2]))
        return FALSE;
      samples[step] = (float)pixel[0];
    }
  return TRUE;
}

/* NULL for a curve that the tables cannot hold exactly; babl then converts the pixels. */
static AcuityByteCurve *
curve_new (const AcuityFormat *format, AcuitySpace space)
{
  const guint32 bucket_size = 1U << ACUITY_BUCKET_SHIFT;
  g_autofree AcuityByteCurve *curve = g_new (AcuityByteCurve, 1);
  float samples[HALF_STEPS];
  guint32 code = 0;

  if (!sample_curve (format, space, samples) || samples[0] != 0.0F)
    return NULL;
  for (gsize i = 0; i < CODES; i++)
    curve->decode[i] = samples[2 * i];

  for (guint32 bucket = 0; bucket < ACUITY_BUCKETS; bucket++)
    {
      guint32 start = ACUITY_BUCKET_FLOOR_BITS + bucket * bucket_size;
      guint32 threshold
          = code < CODES - 1 ? acuity_float_bits (samples[2 * code + 1]) : G_MAXUINT32;

      if (threshold < start)
        return NULL;
      curve->encode[bucket] = code << ACUITY_BUCKET_SHIFT;
      if (threshold - start < bucket_size)
        {
          curve->encode[bucket] += bucket_size - (threshold - start);
          code++;
        }
    }
  return code == CODES - 1 ? g_steal_pointer (&curve) : NULL;
}

static gboolean
has_srgb_curve (const Babl *encoded)
{
  const Babl *srgb = babl_trc ("sRGB");
  const Babl *curves[3];

  babl_space_get (babl_format_get_space (encoded), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                  &curves[0], &curves[1], &curves[2]);
  return *tone_mark (encoded) == '~'
         || (curves[0] == srgb && curves[1] == srgb && curves[2] == srgb);
}

static void
prepare_floats (AcuityFormat *format, const Babl *working)
{
  const Babl *stored = format->stored;
  const Babl *floats = working;

  format->applies_srgb = acuity_stored_space (stored) != format->space
                         && has_srgb_curve (*tone_mark (stored) ? stored : working);
  if (format->applies_srgb)
    floats = format_like (stored, tone_mark (stored), "float");
  format->to_float = babl_fish (stored, floats);
  format->from_float = babl_fish (floats, stored);
}

AcuityFormat *
acuity_format_new (const Babl *stored, AcuitySpace space)
{
  AcuityFormat *format = g_new0 (AcuityFormat, 1);
  const Babl *working = format_like (stored, working_mark (stored, space), "float");

  format->stored = stored;
  format->space = space;
  format->pixel_bytes = babl_format_get_bytes_per_pixel (stored);
  format->channels = babl_format_get_n_components (working);
  format->has_alpha = babl_format_has_alpha (working);
  if (stored == format_like (stored, tone_mark (stored), "u8"))
    format->curve = curve_new (format, space);
  if (!format->curve && stored != working)
    prepare_floats (format, working);
  return format;
}

AcuityFormat *
acuity_format_new_as_seen (const Babl *stored)
{
  AcuityFormat *format = acuity_format_new (stored, ACUITY_SPACE_PERCEPTUAL);

  if (acuity_stored_space (stored) == ACUITY_SPACE_LINEAR)
    {
      g_clear_pointer (&format->curve, g_free);
      prepare_floats (format, acuity_encoded_format (stored));
    }
  return format;
}

void
acuity_format_to_floats (const AcuityFormat *format, gconstpointer stored, float *floats,
                         gsize count)
{
  babl_process (format->to_float, stored, floats, (long)count);
  if (format->applies_srgb)
    acuity_cpu_backend ()->apply_srgb (floats, count, format->channels, format->space);
}

void
acuity_format_from_floats (const AcuityFormat *format, float *floats, gpointer stored, gsize count)
{
  if (format->applies_srgb)
    acuity_cpu_backend ()->apply_srgb (floats, count, format->channels,
                                       acuity_stored_space (format->stored));
  babl_process (format->from_float, floats, stored, (long)count);
}

const Babl *
acuity_encoded_format (const Babl *stored)
{
  return *tone_mark (stored) ? stored : format_like (stored, "~", "float");
}

const Babl *
acuity_light_format (const Babl *stored)
{
  return format_like (stored, "", "float");
}

void
acuity_format_free (AcuityFormat *format)
{
  g_free (format->curve);
  g_free (format);
}
