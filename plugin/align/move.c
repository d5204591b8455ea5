#include "plugin/align/move.h"

#include "core/filters/align/canvas.h"
#include "core/filters/align/resample.h"
#include "core/lane.h"
#include "cuda/cuda.h"
#include "plugin/layers.h"

/* Results wait in this process up to here, and the rest in GIMP, at the cost of two more copies. */
#define MOST_HELD_BYTES ((gsize)768 << 20)
#define COMPUTED_BAND_BYTES ((gsize)128 << 20)
#define COPIED_BAND_BYTES ((gsize)8 << 20)

/* A drawable's new pixels, until the commit. A mask's follow its layer's. */
typedef struct
{
  GimpDrawable *drawable;
  AcuityRect place;
  const Babl *format;
  guint8 *memory;
  GimpLayer *store; /* In place of memory: a layer outside the image. */
} Parcel;

static void
parcel_clear (gpointer data)
{
  Parcel *parcel = data;

  g_clear_pointer (&parcel->memory, acuity_host_release);
  if (parcel->store)
    gimp_item_delete (GIMP_ITEM (g_steal_pointer (&parcel->store)));
}

static gsize
row_bytes (const Parcel *parcel)
{
  return (gsize)parcel->place.width * babl_format_get_bytes_per_pixel (parcel->format);
}

/* Whole rows of GIMP's tiles, of about this many bytes. */
static int
band_height (const Parcel *parcel, gsize bytes)
{
  return acuity_round_up ((int)(bytes / row_bytes (parcel)) + 1, (int)gimp_tile_height ());
}

/* ---- Computing ---- */

/* It has the format of an aligned layer. */
static GimpLayer *
store_new (GimpImage *image, int width, int height)
{
  return acuity_layer_new (image, NULL, (AcuityRect){ 0, 0, width, height });
}

/* A mask's store is the mask of a layer that has no pixels. */
static GeglBuffer *
open_store (const Parcel *parcel)
{
  return gimp_drawable_get_buffer (GIMP_IS_LAYER (parcel->drawable)
                                       ? GIMP_DRAWABLE (parcel->store)
                                       : GIMP_DRAWABLE (gimp_layer_get_mask (parcel->store)));
}

/* Into memory, some rows of the parcel. The resampling's matrix leads to the image's coordinates.
 */
static gboolean
resample_rows (AcuityResampling resampling, AcuityRect rows, guint8 *memory, AcuityDevice device,
               AcuityJob *job, GError **error)
{
  AcuitySurface sink = acuity_surface_for_memory (
      memory, rows.width, rows.height, babl_format_get_bytes_per_pixel (resampling.sink_format));

  resampling.sink = &sink;
  resampling.matrix
      = acuity_matrix_multiply (acuity_matrix_shift (-rows.x, -rows.y), resampling.matrix);
  return acuity_resample (&resampling, device, job, error);
}

static gboolean
fill_store (const Parcel *parcel, const AcuityResampling *resampling, AcuityDevice device,
            AcuityJob *job, GError **error)
{
  AcuityRect place = parcel->place;
  int rows = band_height (parcel, COMPUTED_BAND_BYTES);
  g_autoptr (GeglBuffer) buffer = open_store (parcel);
  guint8 *memory = acuity_host_allocate (rows * row_bytes (parcel), error);
  gboolean ok = memory != NULL;

  for (int y = 0; ok && y < place.height; y += rows)
    {
      AcuityRect band = { place.x, place.y + y, place.width, MIN (rows, place.height - y) };

      ok = resample_rows (*resampling, band, memory, device, job, error);
      if (ok)
        gegl_buffer_set (buffer, GEGL_RECTANGLE (0, y, band.width, band.height), 0, parcel->format,
                         memory, GEGL_AUTO_ROWSTRIDE);
    }
  acuity_host_release (memory);
  return ok;
}

/* `matrix` leads from the buffer's coordinates to the image's. */
static gboolean
add_parcel (AcuityMove *move, Parcel parcel, GeglBuffer *buffer, AcuityMatrix matrix,
            AcuityDevice device, AcuityJob *job, GError **error)
{
  gsize bytes = parcel.place.height * row_bytes (&parcel);
  AcuityBufferSurface source;
  AcuityResampling resampling = { &source.surface, NULL,   gegl_buffer_get_format (buffer),
                                  parcel.format,   matrix, acuity_cuda_backend () };

  acuity_buffer_surface_init_whole (&source, buffer, resampling.source_format);
  if (move->held_bytes + bytes <= MOST_HELD_BYTES
      && (parcel.memory = acuity_host_allocate (bytes, NULL)))
    {
      move->held_bytes += bytes;
      g_array_append_val (move->parcels, parcel);
      return resample_rows (resampling, parcel.place, parcel.memory, device, job, error);
    }
  parcel.store = store_new (move->roster->image, parcel.place.width, parcel.place.height);
  if (!GIMP_IS_LAYER (parcel.drawable))
    gimp_layer_add_mask (parcel.store, gimp_layer_create_mask (parcel.store, GIMP_ADD_MASK_BLACK));
  g_array_append_val (move->parcels, parcel);
  return fill_store (&parcel, &resampling, device, job, error);
}

static gboolean
add_layer (AcuityMove *move, int index, const AcuityAlignment *alignment, const Babl *format,
           AcuityDevice device, AcuityJob *job, GError **error)
{
  const AcuityFrame *frame = &move->roster->frames[index];
  GimpDrawable *layer = GIMP_DRAWABLE (move->roster->layers[index]);
  GimpDrawable *mask = GIMP_DRAWABLE (gimp_layer_get_mask (GIMP_LAYER (layer)));
  g_autoptr (GeglBuffer) mask_buffer = mask ? gimp_drawable_get_buffer (mask) : NULL;
  AcuityRect place = acuity_canvas_place (move->rule, move->canvas, frame, alignment);
  AcuityMatrix matrix
      = acuity_matrix_multiply (alignment->matrix, acuity_matrix_shift (frame->x, frame->y));

  return add_parcel (move, (Parcel){ layer, place, format }, move->roster->surfaces[index].buffer,
                     matrix, device, job, error)
         && (!mask
             || add_parcel (move, (Parcel){ mask, place, gegl_buffer_get_format (mask_buffer) },
                            mask_buffer, matrix, device, job, error));
}

static const Babl *
format_with_alpha (GimpImage *image)
{
  GimpLayer *sample = store_new (image, 1, 1);
  const Babl *format = gimp_drawable_get_format (GIMP_DRAWABLE (sample));

  gimp_item_delete (GIMP_ITEM (sample));
  return format;
}

gboolean
acuity_move_prepare (AcuityMove *move, const AcuityRoster *roster, int reference,
                     const AcuityAlignment *alignments, const AcuityAlignSettings *settings,
                     AcuityJob *job, GError **error)
{
  AcuityRect old
      = { 0, 0, gimp_image_get_width (roster->image), gimp_image_get_height (roster->image) };
  const Babl *format = format_with_alpha (roster->image);
  AcuityStretch stretch = { job, 0, 1.0 / roster->count };
  AcuityJob own_job = acuity_job_for_stretch (&stretch);
  gboolean ok;

  *move = (AcuityMove){ roster, reference, settings->canvas,
                        .parcels = g_array_new (FALSE, FALSE, sizeof (Parcel)) };
  g_array_set_clear_func (move->parcels, parcel_clear);
  ok = acuity_canvas_choose (move->rule, old, roster->frames, alignments, roster->count,
                             &move->canvas, error);
  for (int i = 0; ok && i < roster->count; i++, stretch.start += stretch.share)
    if (i != reference && alignments[i].verdict == ACUITY_VERDICT_ALIGNED)
      ok = add_layer (move, i, &alignments[i], format, settings->device, &own_job, error);
  job->notice = own_job.notice;
  return ok;
}

/* ---- Committing ---- */

static void
set_bounds (GimpLayer *layer, AcuityRect place)
{
  int x;
  int y;

  gimp_drawable_get_offsets (GIMP_DRAWABLE (layer), &x, &y);
  gimp_layer_resize (layer, place.width, place.height, x - place.x, y - place.y);
}

/* Resizing hands the old pixels, and the mask's, to the undo step whole, and leaves new buffers
 * that may be written directly. Unlike a merged shadow, that ignores the selection and the locks on
 * alpha and channels. By way of one pixel, nothing is copied. */
static void
renew (GimpLayer *layer, AcuityRect place)
{
  set_bounds (layer, (AcuityRect){ place.x, place.y, 1, 1 });
  gimp_layer_add_alpha (layer);
  set_bounds (layer, place);
}

/* In bands, so that the tile cache need not hold it all. */
static void
deliver (const Parcel *parcel)
{
  g_autoptr (GeglBuffer) to = gimp_drawable_get_buffer (parcel->drawable);
  g_autoptr (GeglBuffer) from = parcel->store ? open_store (parcel) : NULL;
  gsize stride = row_bytes (parcel);
  int rows = band_height (parcel, COPIED_BAND_BYTES);

  for (int y = 0; y < parcel->place.height; y += rows)
    {
      GeglRectangle band = { 0, y, parcel->place.width, MIN (rows, parcel->place.height - y) };

      if (from)
        gegl_buffer_copy (from, &band, GEGL_ABYSS_NONE, to, &band);
      else
        gegl_buffer_set (to, &band, 0, parcel->format, parcel->memory + y * stride, (int)stride);
      gegl_buffer_flush (to);
    }
}

void
acuity_move_commit (AcuityMove *move)
{
  GimpLayer *reference = move->roster->layers[move->reference];
  AcuityRect canvas = move->canvas;

  /* Tiles only pass through now, and the memory that they free serves the next. */
  acuity_set_tile_cache ((guint64)64 << 20);
  for (guint i = 0; i < move->parcels->len; i++)
    {
      Parcel *parcel = &g_array_index (move->parcels, Parcel, i);

      if (GIMP_IS_LAYER (parcel->drawable))
        renew (GIMP_LAYER (parcel->drawable), parcel->place);
      deliver (parcel);
      gimp_drawable_update (parcel->drawable, 0, 0, parcel->place.width, parcel->place.height);
      parcel_clear (parcel);
    }
  if (move->rule == ACUITY_CANVAS_CROP && !acuity_find_move_lock (reference))
    set_bounds (reference, canvas);
  if (move->rule != ACUITY_CANVAS_KEEP)
    gimp_image_resize (move->roster->image, canvas.width, canvas.height, -canvas.x, -canvas.y);
}

void
acuity_move_clear (AcuityMove *move)
{
  g_clear_pointer (&move->parcels, g_array_unref);
}
