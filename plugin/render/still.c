#include "plugin/render/still.h"

#include "core/filters/render/roles.h"
#include "core/memory.h"
#include "plugin/layers.h"
#include "plugin/render/light.h"

static int
pass_of (const AcuityFrame *frame, guint color)
{
  return g_array_index (frame->colors, int, color);
}

static const char *
name_of (const AcuityFrame *frame, guint color)
{
  return g_array_index (frame->exr->passes, AcuityExrPass, pass_of (frame, color)).name;
}

gboolean
acuity_frame_moves (const AcuityFrame *frame)
{
  g_autofree const char **names = acuity_exr_list_names (frame->exr);
  int vectors[2];

  for (guint i = 0; i < frame->colors->len; i++)
    if (acuity_find_vectors (names, name_of (frame, i), vectors))
      return TRUE;
  return FALSE;
}

/* ---- Reading ---- */

/* Takes the first channels of a pass into some of the channels of an array. */
typedef struct
{
  AcuitySurface surface;
  float *to;
  gsize given, taken, stride; /* Floats of a pixel. */
} Sink;

static void
take_rows (AcuityRect rect, AcuityPixels pixels, gpointer data)
{
  const Sink *sink = data;

  for (gsize y = 0; y < (gsize)rect.height; y++)
    for (gsize x = 0; x < (gsize)rect.width; x++)
      memcpy (sink->to + ((rect.y + y) * sink->surface.width + rect.x + x) * sink->stride,
              pixels.data + y * pixels.stride + x * sink->given * sizeof (float),
              sink->taken * sizeof (float));
}

typedef struct
{
  const AcuityExr *exr;
  Sink *sinks;
  const AcuitySurface **surfaces;
} Reading;

static int
channels_of (const AcuityExr *exr, int pass)
{
  return 3 + acuity_exr_pass_has_alpha (&g_array_index (exr->passes, AcuityExrPass, pass));
}

static void
aim (const Reading *reading, int pass, Sink sink)
{
  sink.surface = (AcuitySurface){ reading->exr->window.width, .write = take_rows,
                                  .data = &reading->sinks[pass] };
  sink.given = channels_of (reading->exr, pass);
  reading->sinks[pass] = sink;
  reading->surfaces[pass] = &reading->sinks[pass].surface;
}

/* `owner` frees it. */
static float *
floats_new (GPtrArray *owner, const AcuityExr *exr, int channels, GError **error)
{
  float *floats = acuity_host_allocate_zeros (
      sizeof (float) * channels * exr->window.width * exr->window.height, error);

  g_ptr_array_add (owner, floats);
  return floats;
}

/* The passes of a view layer share it. */
static gboolean
add_motion (AcuityStill *still, guint color, const Reading *reading, GError **error)
{
  g_autofree const char **names = acuity_exr_list_names (reading->exr);
  int vectors[2];

  if (!acuity_find_vectors (names, name_of (&still->frame, color), vectors))
    return TRUE;
  if (!reading->surfaces[vectors[0]])
    {
      float *motion = floats_new (still->memory, reading->exr, 4, error);

      if (!motion)
        return FALSE;
      aim (reading, vectors[0], (Sink){ .to = motion, .taken = 3, .stride = 4 });
      aim (reading, vectors[1], (Sink){ .to = motion + 3, .taken = 1, .stride = 4 });
    }
  still->moments[color].motion = reading->sinks[vectors[0]].to;
  return TRUE;
}

static gboolean
add_color (AcuityStill *still, guint color, GError **error)
{
  const AcuityExr *exr = still->frame.exr;
  const int pass = pass_of (&still->frame, color);
  AcuityMoment *moment = &still->moments[color];
  g_auto (AcuityLight) light = { 0 };

  *moment = (AcuityMoment){ exr->window.width, exr->window.height, channels_of (exr, pass) };
  moment->color = floats_new (still->memory, exr, moment->channels, error);
  moment->noise = moment->color ? floats_new (still->memory, exr, 1, error) : NULL;
  if (!moment->noise)
    return FALSE;
  acuity_light_open (&light, still->frame.layers[pass], NULL);
  light.surface.read (
      acuity_surface_rect (&light.surface, 0, 0),
      (AcuityPixels){ (guint8 *)moment->color, sizeof (float) * moment->channels * moment->width },
      light.surface.data);
  return TRUE;
}

static gboolean
fill (AcuityStill *still, GError **error)
{
  const AcuityFrame *frame = &still->frame;
  g_autofree Sink *sinks = g_new0 (Sink, frame->exr->passes->len);
  g_autofree const AcuitySurface **surfaces
      = g_new0 (const AcuitySurface *, frame->exr->passes->len);
  g_autoptr (GPtrArray) noisy = g_ptr_array_new_with_free_func (acuity_host_release);
  const Reading reading = { frame->exr, sinks, surfaces };
  const AcuityJob job = ACUITY_JOB_INIT (acuity_thread_count ());
  gboolean ok;

  for (guint i = 0; i < frame->colors->len; i++)
    {
      const int channels = channels_of (frame->exr, pass_of (frame, i));

      if (!add_color (still, i, error) || !add_motion (still, i, &reading, error)
          || !floats_new (noisy, frame->exr, channels, error))
        return FALSE;
      aim (&reading, pass_of (frame, i),
           (Sink){ .to = noisy->pdata[i], .taken = channels, .stride = channels });
    }
  ok = acuity_exr_read (frame->exr, surfaces, &job, error);
  for (guint i = 0; ok && i < frame->colors->len; i++)
    ok = acuity_moment_measure (&still->moments[i], noisy->pdata[i], job.threads, error);
  return ok;
}

AcuityStill *
acuity_still_new (AcuityFrame *frame, GError **error)
{
  g_autoptr (AcuityStill) still = g_new (AcuityStill, 1);

  *still = (AcuityStill){ *frame, g_new0 (AcuityMoment, frame->colors->len),
                          g_ptr_array_new_with_free_func (acuity_host_release) };
  *frame = (AcuityFrame){ NULL };
  if (!fill (still, error))
    return NULL;
  g_clear_pointer (&still->frame.image, gimp_image_delete);
  return g_steal_pointer (&still);
}

void
acuity_still_free (AcuityStill *still)
{
  if (!still)
    return;
  acuity_frame_clear (&still->frame);
  g_free (still->moments);
  g_ptr_array_unref (still->memory);
  g_free (still);
}

/* ---- Writing ---- */

/* The same pass of `other`, if it has the same shape and both have motion. */
static const AcuityMoment *
counterpart (const AcuityStill *own, guint color, const AcuityStill *other)
{
  if (!other || !own->moments[color].motion
      || memcmp (&own->frame.exr->window, &other->frame.exr->window, sizeof (AcuityRect)) != 0)
    return NULL;
  for (guint i = 0; i < other->frame.colors->len; i++)
    if (g_str_equal (name_of (&own->frame, color), name_of (&other->frame, i))
        && other->moments[i].channels == own->moments[color].channels && other->moments[i].motion)
      return &other->moments[i];
  return NULL;
}

gboolean
acuity_still_write (const AcuityStill *const stills[2 * ACUITY_STEADY_REACH + 1], FILE *stream,
                    int bits, GError **error)
{
  const AcuityStill *own = stills[ACUITY_STEADY_REACH];
  g_autoptr (GPtrArray) colors = g_ptr_array_new_with_free_func (acuity_host_release);
  g_autofree AcuitySurface *results = g_new (AcuitySurface, own->frame.colors->len);

  for (guint i = 0; i < own->frame.colors->len; i++)
    {
      const AcuityMoment *moment = &own->moments[i];
      const AcuityMoment *moments[2 * ACUITY_STEADY_REACH + 1];

      for (gsize k = 0; k < G_N_ELEMENTS (moments); k++)
        moments[k] = k == ACUITY_STEADY_REACH ? moment : counterpart (own, i, stills[k]);
      g_ptr_array_add (colors, acuity_steady (moments, acuity_thread_count (), error));
      if (!colors->pdata[i])
        return FALSE;
      results[i] = acuity_surface_for_memory (colors->pdata[i], moment->width, moment->height,
                                              moment->channels * (int)sizeof (float));
    }
  return acuity_frame_write (&own->frame, results, stream, bits, error);
}
