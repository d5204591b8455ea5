#include "plugin/align/move.h"

#include "core/filters/align/canvas.h"
#include "core/filters/align/resample.h"
#include "core/lane.h"
#include "plugin/align/confined.h"

/* A drawable's new pixels, until the commit. A mask's follow its layer's. */
typedef struct
{
  GimpDrawable *drawable;
  AcuityResult result;
} Parcel;

/* ---- Computing ---- */

/* `source` has the pixels, and the matrix leads from the image as it is to the aligned one. */
static gboolean
add_parcel (AcuityMove *move, Parcel parcel, GimpDrawable *source, AcuityResampleSettings settings,
            AcuityJob *job, GError **error)
{
  const AcuityRect old = acuity_drawable_place (source);
  const AcuityRect place = parcel.result.place;
  g_autoptr (GPtrArray) reports = NULL;

  settings.matrix = acuity_matrix_multiply (
      acuity_matrix_shift (-place.x, -place.y),
      acuity_matrix_multiply (settings.matrix, acuity_matrix_shift (old.x, old.y)));
  reports = acuity_session_run (move->session,
                                &(AcuityOrder){ &acuity_resample_filter,
                                                &settings,
                                                &source,
                                                1,
                                                { 0, 0, place.width, place.height },
                                                TRUE },
                                &parcel.result, job, error);
  g_array_append_val (move->parcels, parcel);
  return reports != NULL;
}

/* The pixels that the layer is to have in its new place: its own, unless it must be baked. */
static GimpDrawable *
choose_source (AcuityMove *move, GimpLayer *layer)
{
  if (!acuity_has_confined_filters (layer, move->shown))
    return GIMP_DRAWABLE (layer);
  g_ptr_array_add (move->baked, layer);
  return acuity_shown_get (move->shown, GIMP_DRAWABLE (layer), TRUE);
}

/* `model` has the format of an aligned layer. */
static gboolean
add_layer (AcuityMove *move, int frame, const AcuityAlignment *alignment, GimpDrawable *model,
           AcuityDevice device, AcuityJob *job, GError **error)
{
  const AcuityResampleSettings settings = { alignment->matrix, device, frame };
  GimpLayer *layer = move->roster->layers[frame];
  g_autofree char *name = gimp_item_get_name (GIMP_ITEM (layer));
  GimpDrawable *source = choose_source (move, layer);
  GimpDrawable *mask = GIMP_DRAWABLE (gimp_layer_get_mask (layer));
  AcuityRect place;

  return acuity_canvas_place (move->rule, move->canvas, acuity_drawable_place (source), alignment,
                              name, &place, error)
         && add_parcel (move,
                        (Parcel){ GIMP_DRAWABLE (layer), { model, ACUITY_INTO_RENEWED, place } },
                        source, settings, job, error)
         && (!mask
             || add_parcel (move, (Parcel){ mask, { mask, ACUITY_INTO_RENEWED, place } }, mask,
                            settings, job, error));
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
  move->baked = g_ptr_array_new ();
  ok = acuity_canvas_choose (move->rule, move->canvas, roster->places, alignments, roster->count,
                             &move->canvas, error);
  for (int i = 0; ok && i < roster->count; i++, stretch.start += stretch.share)
    if (i != move->reference && alignments[i].verdict == ACUITY_VERDICT_ALIGNED)
      ok = add_layer (move, i, &alignments[i], GIMP_DRAWABLE (model), settings->device, &own_job,
                      error);
  /* A new corner of the canvas moves the reference too. */
  if (ok && (move->canvas.x != 0 || move->canvas.y != 0)
      && !acuity_find_move_lock (roster->layers[move->reference]))
    choose_source (move, roster->layers[move->reference]);
  job->notice = own_job.notice;
  gimp_item_delete (GIMP_ITEM (model));
  return ok;
}

/* ---- Committing ---- */

/* Resizing hands the old pixels, and the mask's, to the undo step whole, and leaves new buffers
 * that may be written directly. Unlike a merged shadow, that ignores the selection and the locks on
 * alpha and channels. By way of one pixel, nothing is copied. */
static void
renew (GimpLayer *layer, AcuityRect place)
{
  acuity_layer_rasterize (layer);
  acuity_layer_set_bounds (layer, (AcuityRect){ place.x, place.y, 1, 1 });
  gimp_layer_add_alpha (layer);
  acuity_layer_set_bounds (layer, place);
}

void
acuity_move_commit (AcuityMove *move)
{
  GimpLayer *reference = move->roster->layers[move->reference];
  AcuityRect canvas = move->canvas;

  for (guint i = 0; i < move->baked->len; i++)
    acuity_layer_bake (move->baked->pdata[i],
                       acuity_shown_get (move->shown, move->baked->pdata[i], TRUE));
  for (guint i = 0; i < move->parcels->len; i++)
    {
      const Parcel *parcel = &g_array_index (move->parcels, Parcel, i);

      if (GIMP_IS_LAYER (parcel->drawable))
        renew (GIMP_LAYER (parcel->drawable), parcel->result.place);
      acuity_session_deliver (move->session, &parcel->result, parcel->drawable);
    }
  if (move->rule == ACUITY_CANVAS_CROP && !acuity_find_move_lock (reference))
    acuity_layer_set_bounds (reference, canvas);
  if (move->rule != ACUITY_CANVAS_KEEP)
    gimp_image_resize (move->roster->image, canvas.width, canvas.height, -canvas.x, -canvas.y);
}

void
acuity_move_clear (AcuityMove *move)
{
  g_clear_pointer (&move->parcels, g_array_unref);
  g_clear_pointer (&move->baked, g_ptr_array_unref);
}
