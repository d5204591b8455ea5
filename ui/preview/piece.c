#include "ui/preview/piece.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/parallel.h"

AcuityScene *
acuity_scene_new (const AcuityView *view)
{
  AcuityScene *scene = g_rc_box_new (AcuityScene);

  *scene = view->open_scene (view);
  return scene;
}

static void
scene_clear (gpointer scene)
{
  g_array_unref (((AcuityScene *)scene)->layers);
}

void
acuity_scene_release (AcuityScene *scene)
{
  g_rc_box_release_full (scene, scene_clear);
}

gboolean
acuity_scenes_are_alike (const AcuityScene *one, const AcuityScene *other)
{
  return memcmp (&one->place, &other->place, sizeof one->place) == 0
         && memcmp (&one->area, &other->area, sizeof one->area) == 0
         && one->keeps_alpha == other->keeps_alpha
         && acuity_scene_original (one)->format == acuity_scene_original (other)->format
         && !acuity_scene_selection (one) == !acuity_scene_selection (other);
}

AcuityMoment *
acuity_moment_new (const AcuityView *view, GBytes *facts)
{
  AcuityMoment *moment = g_rc_box_new0 (AcuityMoment);

  acuity_snapshot_init (&moment->snapshot, view, facts);
  if (view->describe_merge)
    moment->merge = view->describe_merge (view, (gpointer)moment->snapshot.task.settings);
  moment->level = view->level;
  return moment;
}

static void
moment_clear (gpointer data)
{
  AcuityMoment *moment = data;

  acuity_snapshot_clear (&moment->snapshot);
  acuity_host_release (moment->whole);
}

void
acuity_moment_release (AcuityMoment *moment)
{
  g_rc_box_release_full (moment, moment_clear);
}

void
acuity_piecework_free (gpointer data)
{
  AcuityPiecework *work = data;

  acuity_scene_release (work->scene);
  g_clear_pointer (&work->moment, acuity_moment_release);
  g_clear_pointer (&work->blocks, g_ptr_array_unref);
  g_clear_error (&work->error);
  g_free (work);
}

/* ---- Rows of blocks ---- */

typedef struct
{
  AcuityPiecework *work;
  GCancellable *cancellable;
  AcuityLayer layer; /* What to show, placed as the scene's layers are. */
  gboolean is_mixed; /* It is a result that only part of the original takes. */
  int level;
  AcuityRect cells;
} Cutting;

/* A rectangle of the image in `format`, with zeros where the layer is not. */
static gpointer
read_as (const AcuityLayer *layer, AcuityRect rect, const Babl *format, GCancellable *cancellable,
         GError **error)
{
  const AcuityRect part
      = acuity_rect_intersect (rect, acuity_surface_rect (layer->surface, layer->x, layer->y));
  const gsize bytes = babl_format_get_bytes_per_pixel (format);
  const gsize stride = (gsize)part.width * layer->surface->pixel_bytes;
  acuity_autorelease guint8 *stored = acuity_host_allocate_zeros (stride * part.height, error);
  guint8 *pixels
      = stored ? acuity_host_allocate_zeros (bytes * rect.width * rect.height, error) : NULL;
  AcuityRelay relay;

  if (!pixels || part.width == 0 || part.height == 0)
    return pixels;
  acuity_surface_read_padded (
      acuity_relay_init (&relay, layer->surface, cancellable),
      (AcuityRect){ part.x - layer->x, part.y - layer->y, part.width, part.height },
      ACUITY_PAD_NONE, (AcuityPixels){ stored, stride });
  babl_process_rows (babl_fish (layer->format, format), stored, (int)stride,
                     pixels + ((gsize)(part.y - rect.y) * rect.width + part.x - rect.x) * bytes,
                     (int)(bytes * rect.width), part.width, part.height);
  return pixels;
}

/* As GIMP merges a result: in linear light, by the selection, and under the lock on alpha. */
static void
mix_pixel (float *result, const float *original, float share, int colors, gboolean keeps_alpha)
{
  const float alpha = (1 - share) * original[colors] + share * result[colors];
  const float weight = alpha > 0 ? share * result[colors] / alpha : share;

  for (int c = 0; c < colors && weight != 1; c++)
    result[c] = weight > 0 ? original[c] + weight * (result[c] - original[c]) : original[c];
  result[colors] = keeps_alpha ? original[colors] : alpha;
}

/* In place: the layer is in memory. */
static gboolean
mix (const Cutting *cutting, AcuityRect band, GError **error)
{
  const AcuityScene *scene = cutting->work->scene;
  const AcuityLayer *layer = &cutting->layer;
  const AcuityLayer *selection = acuity_scene_selection (scene);
  const int colors = babl_get_model_flags (layer->format) & BABL_MODEL_FLAG_GRAY ? 1 : 3;
  const Babl *format
      = babl_format_with_space (colors == 1 ? "YA float" : "RGBA float", layer->format);
  GCancellable *cancellable = cutting->cancellable;
  acuity_autorelease float *result = read_as (layer, band, format, cancellable, error);
  acuity_autorelease float *original
      = result ? read_as (acuity_scene_original (scene), band, format, cancellable, error) : NULL;
  acuity_autorelease float *shares
      = original && selection
            ? read_as (selection, band, babl_format ("Y float"), cancellable, error)
            : NULL;
  const gsize count = (gsize)band.width * band.height;

  if (!original || (selection && !shares))
    return FALSE;
  for (gsize i = 0; i < count; i++)
    mix_pixel (result + i * (colors + 1), original + i * (colors + 1), shares ? shares[i] : 1,
               colors, scene->keeps_alpha);
  band.x -= layer->x;
  band.y -= layer->y;
  babl_process (babl_fish (format, layer->format), result,
                acuity_surface_peek (layer->surface, band).data, (long)count);
  return TRUE;
}

/* The values of a mask or a channel are shown as they are. */
static const Babl *
shown_format (const AcuityLayer *layer)
{
  g_autofree char *as_encoded
      = g_strconcat ("Y' ", babl_get_name (babl_format_get_type (layer->format, 0)), NULL);

  return layer->is_coverage ? babl_format (as_encoded) : layer->format;
}

static gboolean
cut_row (const Cutting *cutting, int row, GError **error)
{
  const AcuityPiecework *work = cutting->work;
  const int side = ACUITY_BLOCK_SIDE;
  const AcuityRect full = acuity_rect_intersect (
      work->rect, (AcuityRect){ work->rect.x, work->rect.y + row * side, work->rect.width, side });
  AcuityRect band = acuity_rect_at_level (full, cutting->level);
  AcuityLayer layer = cutting->layer;
  acuity_autorelease guint8 *pixels = NULL;

  band.x += work->scene->place.x;
  band.y += work->scene->place.y;
  if (cutting->is_mixed && !mix (cutting, band, error))
    return FALSE;
  layer.format = shown_format (&layer);
  pixels = read_as (&layer, band, babl_format (ACUITY_SCREEN_FORMAT), cutting->cancellable, error);
  for (int column = 0; pixels && column < cutting->cells.width; column++)
    if (!(work->blocks->pdata[row * cutting->cells.width + column] = acuity_block_new (
              pixels + (gsize)4 * column * (side >> cutting->level), (gsize)4 * band.width,
              cutting->level, MIN (side, full.width - column * side), full.height, error)))
      return FALSE;
  return pixels != NULL;
}

static void
cut_rows (int start, int end, gpointer data)
{
  const Cutting *cutting = data;
  GError *error = NULL;

  for (int row = start; row < end && !g_cancellable_is_cancelled (cutting->cancellable); row++)
    if (!cut_row (cutting, row, &error))
      break;
  if (error && !g_atomic_pointer_compare_and_exchange (&cutting->work->error, NULL, error))
    g_error_free (error);
}

static void
cut (Cutting cutting)
{
  AcuityPiecework *work = cutting.work;

  cutting.cells = acuity_rect_at_level (work->rect, ACUITY_BLOCK_LEVELS);
  work->blocks = g_ptr_array_new_with_free_func (acuity_host_release);
  g_ptr_array_set_size (work->blocks, cutting.cells.width * cutting.cells.height);
  acuity_parallel (work->threads, cutting.cells.height, cut_rows, &cutting);
}

/* ---- Filtering ---- */

static void
note_progress (double fraction, gpointer work)
{
  g_atomic_int_set (&((AcuityPiecework *)work)->progress, (int)(1000 * fraction));
}

static gboolean
run (AcuityPiecework *work, AcuityLayer sink, AcuityRect area, GCancellable *cancellable)
{
  AcuitySnapshot *snapshot = &work->moment->snapshot;

  snapshot->task.sink = sink;
  snapshot->task.area = area;
  snapshot->progress = note_progress;
  snapshot->progress_data = work;
  return acuity_snapshot_run (snapshot, cancellable, &work->error);
}

/* The sink has the layer's size, and memory for the piece alone. */
static void
filter (AcuityPiecework *work, GCancellable *cancellable)
{
  const AcuityScene *scene = work->scene;
  AcuityLayer layer = *acuity_scene_original (scene);
  const int bytes = layer.surface->pixel_bytes;
  acuity_autorelease guint8 *pixels = acuity_host_allocate_zeros (
      (gsize)work->rect.width * work->rect.height * bytes, &work->error);
  AcuitySurface sink
      = acuity_surface_for_memory (pixels, scene->place.width, scene->place.height, bytes);

  sink.held = work->rect;
  sink.memory.stride = (gsize)work->rect.width * bytes;
  layer.surface = &sink;
  if (pixels && run (work, layer, acuity_rect_intersect (work->rect, scene->area), cancellable))
    cut ((Cutting){ work, cancellable, layer,
                    scene->keeps_alpha || acuity_scene_selection (scene) });
}

/* The sink is the piece, or else the whole result, which is then kept for the other pieces. */
static void
merge (AcuityPiecework *work, GCancellable *cancellable)
{
  AcuityMoment *moment = work->moment;
  AcuityRect place = acuity_rect_at_level (work->rect, moment->level);
  acuity_autorelease guint8 *pixels = NULL;
  AcuitySurface surface;
  AcuityLayer layer;
  AcuityConverter converter;

  place.x += work->scene->place.x;
  place.y += work->scene->place.y;
  place = moment->merge.is_global ? moment->merge.place
                                  : acuity_rect_intersect (place, moment->merge.place);
  if (!moment->whole
      && !(pixels = acuity_host_allocate ((gsize)4 * place.width * place.height, &work->error)))
    return;
  surface
      = acuity_surface_for_memory (pixels ? pixels : moment->whole, place.width, place.height, 4);
  layer = (AcuityLayer){ &surface, babl_format (ACUITY_SCREEN_FORMAT), place.x, place.y };
  if (pixels && place.width > 0 && place.height > 0
      && !run (
          work,
          (AcuityLayer){ acuity_converter_init (&converter, &layer, place, moment->merge.format),
                         moment->merge.format, place.x, place.y },
          acuity_surface_rect (&surface, 0, 0), cancellable))
    return;
  if (pixels && moment->merge.is_global)
    g_atomic_pointer_set (&moment->whole, g_steal_pointer (&pixels));
  cut ((Cutting){ work, cancellable, layer, .level = moment->level });
}

void
acuity_piecework_run (gpointer data, GCancellable *cancellable)
{
  AcuityPiecework *work = data;

  if (!work->moment)
    cut ((Cutting){ work, cancellable, *acuity_scene_original (work->scene) });
  else if (work->moment->merge.format)
    merge (work, cancellable);
  else
    filter (work, cancellable);
}
