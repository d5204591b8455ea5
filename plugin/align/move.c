#include "plugin/align/move.h"

#include "core/filters/align/canvas.h"
#include "core/filters/align/resample.h"
#include "core/lane.h"
#include "plugin/layers.h"

/* A drawable's new pixels, until the commit. A mask's follow its layer's. */
typedef struct
{
  GimpDrawable *drawable;
  AcuityResult result;
} Parcel;

/* ---- Computing ---- */

static gboolean
add_parcel (AcuityMove *move, Parcel parcel, const AcuityResampleSettings *settings, AcuityJob *job,
            GError **error)
{
  const AcuityRect place = parcel.result.place;
  g_autoptr (GPtrArray) reports
      = acuity_session_run (move->session,
                            &(AcuityOrder){ &acuity_resample_filter,
                                            settings,
                                            &parcel.drawable,
                                            1,
                                            { 0, 0, place.width, place.height } },
                            &parcel.result, job, error);

  g_array_append_val (move->parcels, parcel);
  return reports != NULL;
}

/* `model` has the format of an aligned layer. */
static gboolean
add_layer (AcuityMove *move, int index, const AcuityAlignment *alignment, GimpDrawable *model,
           AcuityDevice device, AcuityJob *job, GError **error)
{
  const AcuityRect old = move->roster->places[index];
  const AcuityRect place = acuity_canvas_place (move->rule, move->canvas, old, alignment);
  const AcuityResampleSettings settings = {
    acuity_matrix_multiply (
        acuity_matrix_shift (-place.x, -place.y),
        acuity_matrix_multiply (alignment->matrix, acuity_matrix_shift (old.x, old.y))),
    device,
  };
  GimpLayer *layer = move->roster->layers[index];
  GimpDrawable *mask = GIMP_DRAWABLE (gimp_layer_get_mask (layer));

  return add_parcel (move, (Parcel){ GIMP_DRAWABLE (layer), { model, ACUITY_INTO_RENEWED, place } },
                     &settings, job, error)
         && (!mask
             || add_parcel (move, (Parcel){ mask, { mask, ACUITY_INTO_RENEWED, place } }, &settings,
                            job, error));
}

gboolean
acuity_move_prepare (AcuityMove *move, const AcuityAlignment *alignments,
                     const AcuityAlignSettings *settings, AcuityJob *job, GError **error)
{
  const AcuityRoster *roster = move->roster;
  GimpLayer *model = acuity_layer_new (roster->image, NULL, (AcuityRect){ 0, 0, 1, 1 });
  AcuityStretch stretch = { job, 0, 1.0 / roster->count };
  AcuityJob own_job = acuity_job_for_stretch (&stretch);
  gboolean ok;

  move->rule = settings->canvas;
  move->reference = settings->reference;
  move->parcels = g_array_new (FALSE, FALSE, sizeof (Parcel));
  ok = acuity_canvas_choose (move->rule, move->canvas, roster->places, alignments, roster->count,
                             &move->canvas, error);
  for (int i = 0; ok && i < roster->count; i++, stretch.start += stretch.share)
    if (i != move->reference && alignments[i].verdict == ACUITY_VERDICT_ALIGNED)
      ok = add_layer (move, i, &alignments[i], GIMP_DRAWABLE (model), settings->device, &own_job,
                      error);
  job->notice = own_job.notice;
  gimp_item_delete (GIMP_ITEM (model));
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

void
acuity_move_commit (AcuityMove *move)
{
  GimpLayer *reference = move->roster->layers[move->reference];
  AcuityRect canvas = move->canvas;

  for (guint i = 0; i < move->parcels->len; i++)
    {
      const Parcel *parcel = &g_array_index (move->parcels, Parcel, i);

      if (GIMP_IS_LAYER (parcel->drawable))
        renew (GIMP_LAYER (parcel->drawable), parcel->result.place);
      acuity_session_deliver (move->session, &parcel->result, parcel->drawable);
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
