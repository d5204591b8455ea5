#include "plugin/edit.h"

#include "core/error.h"
#include "plugin/progress.h"
#include "plugin/shown.h"

/* ---- Checks ---- */

/* Whether there is no place for a result but the drawable itself, as with a mask. */
static gboolean
is_in_place (GimpDrawable *drawable)
{
  return !GIMP_IS_LAYER (drawable) || gimp_layer_is_floating_sel (GIMP_LAYER (drawable));
}

/* The item, or the layer or group that it belongs to, whose pixels are locked; or NULL. */
static GimpItem *
find_lock (GimpItem *item)
{
  while (item && !gimp_item_get_lock_content (item))
    item = GIMP_IS_LAYER_MASK (item) ? GIMP_ITEM (gimp_layer_from_mask (GIMP_LAYER_MASK (item)))
                                     : gimp_item_get_parent (item);
  return item;
}

/* GIMP has no call that asks this, but turns such a drawable away. */
static gboolean
is_attached (GimpDrawable *drawable)
{
  AcuityRect area;

  gimp_drawable_mask_intersect (drawable, &area.x, &area.y, &area.width, &area.height);
  return gimp_pdb_get_last_status (gimp_get_pdb ()) == GIMP_PDB_SUCCESS;
}

static gboolean
is_under_floating (GimpDrawable *drawable)
{
  return gimp_image_floating_sel_attached_to (gimp_item_get_image (GIMP_ITEM (drawable)))
         == drawable;
}

static gboolean
check_drawable (GimpDrawable *drawable, AcuityOutput output, GError **error)
{
  GimpItem *item = GIMP_ITEM (drawable);
  g_autofree char *name = gimp_item_get_name (item);
  gboolean in_place = is_in_place (drawable);
  GimpItem *lock = find_lock (
      output == ACUITY_OUTPUT_NEW_LAYER && !in_place ? gimp_item_get_parent (item) : item);
  g_autofree char *lock_name = lock ? gimp_item_get_name (lock) : NULL;

  if (!acuity_drawable_check_colors (drawable, error))
    return FALSE;
  if (gimp_item_is_group (item) && output != ACUITY_OUTPUT_LIVE_FILTER)
    return acuity_refuse (error,
                          _ ("\"%s\" is a layer group, which has no pixels of its own. Select its "
                             "layers, or use a live filter."),
                          name);
  if (in_place && output == ACUITY_OUTPUT_LIVE_FILTER)
    return acuity_refuse (error, _ ("\"%s\" cannot have a live filter; only layers can."), name);
  if (lock)
    return acuity_refuse (error, _ ("The pixels of \"%s\" are locked."), lock_name);
  if (!is_attached (drawable))
    return acuity_refuse (error, _ ("\"%s\" has not been added to an image."), name);
  if (output == ACUITY_OUTPUT_REPLACE && is_under_floating (drawable)
      && acuity_has_live_filters (drawable))
    return acuity_refuse (
        error, _ ("The image has a floating selection. Anchor it, or make it a layer, first."));
  return TRUE;
}

gboolean
acuity_edit_check (GimpDrawable **drawables, AcuityOutput output, GError **error)
{
  if (!drawables || !drawables[0])
    return acuity_refuse (error, _ ("No layer is selected."));
  for (GimpDrawable **drawable = drawables; *drawable; drawable++)
    if (!check_drawable (*drawable, output, error))
      return FALSE;
  return TRUE;
}

guint
acuity_edit_open_outputs (GimpDrawable **drawables, gboolean has_live_filter, GError **error)
{
  guint open = 0;

  for (int output = 0; output < ACUITY_OUTPUT_LIVE_FILTER + has_live_filter; output++)
    open |= (guint)acuity_edit_check (drawables, output, NULL) << output;
  if (!open)
    acuity_edit_check (drawables, ACUITY_OUTPUT_REPLACE, error);
  else if (is_in_place (drawables[0]) && !drawables[1])
    open = 1U << ACUITY_OUTPUT_REPLACE;
  return open;
}

/* ---- Computing ---- */

typedef struct
{
  GimpDrawable *source;
  GimpDrawable *shown; /* The source, unless that has live filters. */
  AcuityResult result; /* For the source, or a copy of `shown` that is not yet in the image. */
  AcuityRect area;     /* In `shown`. */
  gboolean is_new;     /* The copy stays, and the source is hidden. */
} Edit;

/* Whether any of it is selected. */
static gboolean
find_area (Edit *edit)
{
  AcuityRect *area = &edit->area;

  if (edit->shown == edit->source)
    return gimp_drawable_mask_intersect (edit->source, &area->x, &area->y, &area->width,
                                         &area->height);
  *area = acuity_selected_part (gimp_item_get_image (GIMP_ITEM (edit->source)), edit->result.place);
  return area->width > 0 && area->height > 0;
}

static GArray *
list_edits (const AcuityCall *call, AcuityOutput output)
{
  GArray *edits = g_array_new (FALSE, FALSE, sizeof (Edit));
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (GimpDrawable **drawable = call->drawables; *drawable; drawable++)
    {
      GimpDrawable *shown = acuity_shown_get (call->shown, *drawable, TRUE);
      Edit edit = { *drawable,
                    shown,
                    { *drawable, ACUITY_INTO_MERGE, acuity_drawable_place (shown) },
                    .is_new = output == ACUITY_OUTPUT_NEW_LAYER && !is_in_place (*drawable) };

      if (g_hash_table_add (seen, *drawable) && find_area (&edit))
        g_array_append_val (edits, edit);
    }
  return edits;
}

/* A copy keeps the layer's mask, mode and place. Merging costs time, so it is left to the cases
 * that need it: a selection, locked alpha, and text that must learn it was changed. */
static void
copy_layer (Edit *edit, GimpImage *image, const char *title)
{
  g_autofree char *name = acuity_result_name (edit->source, title);
  GimpLayer *copy = edit->shown == edit->source
                        ? gimp_layer_copy (GIMP_LAYER (edit->source))
                        : gimp_layer_new_from_drawable (
                              edit->shown, gimp_item_get_image (GIMP_ITEM (edit->source)));

  gimp_item_set_name (GIMP_ITEM (copy), name);
  gimp_item_set_lock_content (GIMP_ITEM (copy), FALSE);
  edit->result.drawable = GIMP_DRAWABLE (copy);
  if (gimp_selection_is_empty (image) && !gimp_layer_get_lock_alpha (copy)
      && !GIMP_IS_TEXT_LAYER (copy))
    edit->result.into = ACUITY_INTO_NEW;
}

static gboolean
compute (const AcuityCall *call, Edit *edit, AcuityJob *job, GError **error)
{
  const AcuityFilter *filter = call->front->filter;
  g_autoptr (GPtrArray) inputs = acuity_call_inputs (call, edit->source, edit->shown, error);
  g_autoptr (GPtrArray) reports = NULL;
  gpointer settings;

  if (!inputs)
    return FALSE;
  settings = acuity_settings_new (filter, G_OBJECT (call->config));
  reports = acuity_session_run (call->session,
                                &(AcuityOrder){ filter, settings, (GimpDrawable **)inputs->pdata,
                                                (int)inputs->len, edit->area },
                                &edit->result, job, error);
  acuity_settings_free (filter, settings);
  return reports != NULL;
}

/* ---- Committing ---- */

static void
discard (const Edit *edit)
{
  if (edit->result.drawable != edit->source)
    gimp_item_delete (GIMP_ITEM (edit->result.drawable));
  else
    gimp_drawable_free_shadow (edit->source);
}

static void
insert_above (GimpDrawable *layer, GimpItem *source)
{
  GimpImage *image = gimp_item_get_image (source);

  gimp_image_insert_layer (image, GIMP_LAYER (layer), GIMP_LAYER (gimp_item_get_parent (source)),
                           gimp_image_get_item_position (image, source));
}

static void
deliver (const AcuityCall *call, const Edit *edit)
{
  GimpDrawable *to = edit->result.drawable;

  if (to != edit->source)
    insert_above (to, GIMP_ITEM (edit->source));
  if (GIMP_IS_LAYER (to))
    acuity_layer_rasterize (GIMP_LAYER (to));
  acuity_session_deliver (call->session, &edit->result, to);
}

/* The result holds the live filters' work, so they must go. It comes by way of the copy, which is
 * in the image only to take it under the selection. */
static void
deliver_over_filters (const AcuityCall *call, const Edit *edit)
{
  GimpImage *image = gimp_item_get_image (GIMP_ITEM (edit->source));
  g_autofree GimpLayer **selected = gimp_image_get_selected_layers (image);
  g_autofree GimpChannel **channels = gimp_image_get_selected_channels (image);

  deliver (call, edit);
  acuity_layer_bake (GIMP_LAYER (edit->source), edit->result.drawable);
  gimp_image_remove_layer (image, GIMP_LAYER (edit->result.drawable));
  if (channels[0])
    gimp_image_set_selected_channels (image, (const GimpChannel **)channels);
  else
    gimp_image_set_selected_layers (image, (const GimpLayer **)selected);
}

static gboolean
merges_filters (const Edit *edit)
{
  return edit->shown != edit->source && !edit->is_new;
}

static void
commit_all (const AcuityCall *call, const GArray *edits)
{
  g_autofree const GimpLayer **made = g_new0 (const GimpLayer *, edits->len + 1);
  guint count = 0;

  gimp_image_undo_group_start (call->image);
  for (guint i = 0; i < edits->len; i++)
    {
      const Edit *edit = &g_array_index (edits, Edit, i);

      if (merges_filters (edit))
        deliver_over_filters (call, edit);
      else
        deliver (call, edit);
      if (edit->is_new)
        {
          acuity_item_hide (GIMP_ITEM (edit->source));
          made[count++] = GIMP_LAYER (edit->result.drawable);
        }
    }
  if (count == edits->len)
    gimp_image_set_selected_layers (call->image, made);
  gimp_image_undo_group_end (call->image);
}

static void
tell_of_filters (const GArray *edits)
{
  for (guint i = 0; i < edits->len; i++)
    if (merges_filters (&g_array_index (edits, Edit, i)))
      {
        g_autofree char *name
            = gimp_item_get_name (GIMP_ITEM (g_array_index (edits, Edit, i).source));
        g_autofree char *text = g_strdup_printf (
            _ ("The live filters of \"%s\" were merged into its pixels. To keep them editable, put "
               "the result on a new layer."),
            name);

        acuity_tell (text);
      }
}

/* One that lies outside the selection is its own result. */
static GimpDrawable **
list_results (GimpDrawable **drawables, const GArray *edits)
{
  GPtrArray *results = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (GimpDrawable **drawable = drawables; *drawable; drawable++)
    {
      GimpDrawable *result = *drawable;

      for (guint i = 0; i < edits->len; i++)
        if (g_array_index (edits, Edit, i).source == *drawable
            && g_array_index (edits, Edit, i).is_new)
          result = g_array_index (edits, Edit, i).result.drawable;
      g_ptr_array_add (results, result);
    }
  return (GimpDrawable **)g_ptr_array_free (results, FALSE);
}

GimpDrawable **
acuity_edit_apply (const AcuityCall *call, AcuityOutput output, GError **error)
{
  const char *title = _ (call->front->filter->title);
  g_autoptr (GArray) edits = list_edits (call, output);
  AcuityJob whole = ACUITY_JOB_INIT (acuity_thread_count ());
  AcuityStretch stretch = { &whole, 0, 1.0 / MAX (edits->len, 1) };
  g_auto (AcuityJob) job = acuity_job_for_stretch (&stretch);
  guint done = 0;
  gboolean ok
      = edits->len > 0 || acuity_refuse (error, _ ("The selection lies outside the layer."));

  acuity_progress_start (&whole, title);
  for (; ok && done < edits->len; done++, stretch.start += stretch.share)
    {
      Edit *edit = &g_array_index (edits, Edit, done);

      if (edit->is_new || edit->shown != edit->source)
        copy_layer (edit, call->image, title);
      ok = compute (call, edit, &job, error);
    }
  acuity_progress_end (&job);

  for (guint i = 0; !ok && i < done; i++)
    discard (&g_array_index (edits, Edit, i));
  if (!ok)
    return NULL;
  commit_all (call, edits);
  tell_of_filters (edits);
  return list_results (call->drawables, edits);
}
