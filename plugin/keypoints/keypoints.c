/* plug-in-acuity-keypoints */
#include "core/filters/keypoints/keypoints.h"

#include "core/error.h"
#include "plugin/keypoints/show.h"
#include "plugin/procedure.h"
#include "plugin/progress.h"
#include "plugin/shown.h"
#include "ui/keypoints/dialog.h"

/* All that a run makes. Nothing is in the image until all of it exists. */
typedef struct
{
  const AcuityCall *call;
  AcuityRect area;
  GPtrArray *reports;
  int count;
  AcuityResult overlay; /* With no drawable unless it is a layer. */
  GimpPath *path;
} Search;

static gboolean
add_selection (const AcuityCall *call, GPtrArray *inputs, GError **error)
{
  GimpImage *image = gimp_item_get_image (inputs->pdata[0]);

  g_ptr_array_add (inputs,
                   gimp_selection_is_empty (image) ? NULL : gimp_image_get_selection (image));
  return TRUE;
}

static gboolean
find_area (GimpDrawable **drawables, AcuityRect *area, GError **error)
{
  g_autofree char *name = NULL;

  if (!drawables || !drawables[0] || drawables[1])
    return acuity_refuse (error, _ ("Select exactly one layer."));
  if (!acuity_drawable_check_colors (drawables[0], error))
    return FALSE;
  name = gimp_item_get_name (GIMP_ITEM (drawables[0]));
  if (gimp_drawable_mask_intersect (drawables[0], &area->x, &area->y, &area->width, &area->height))
    return TRUE;
  return gimp_pdb_get_last_status (gimp_get_pdb ()) == GIMP_PDB_SUCCESS
             ? acuity_refuse (error, _ ("The selection lies outside the layer."))
             : acuity_refuse (error, _ ("\"%s\" has not been added to an image."), name);
}

static void
compute (Search *search, GimpImage *image, AcuityKeypointSettings *settings, GError **error)
{
  GimpDrawable *drawable = search->call->drawables[0];
  const AcuityRect place = acuity_drawable_place (drawable);
  g_autofree char *name = acuity_result_name (drawable, _ ("Keypoints"));
  g_autoptr (GPtrArray) inputs = acuity_call_inputs (
      search->call, drawable, acuity_shown_get_masked (search->call->shown, drawable), NULL);
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (acuity_thread_count ());
  const AcuityKeypoint *points = NULL;
  gsize bytes = 0;

  settings->image_width = gimp_image_get_width (image);
  settings->image_height = gimp_image_get_height (image);
  if (settings->overlay == ACUITY_OVERLAY_LAYER)
    search->overlay = (AcuityResult){ GIMP_DRAWABLE (acuity_layer_new (image, name, place)),
                                      ACUITY_INTO_NEW, place };
  acuity_progress_start (&job, _ ("Finding keypoints"));
  search->reports = acuity_session_run (
      search->call->session,
      &(AcuityOrder){ &acuity_keypoints_filter, settings, (GimpDrawable **)inputs->pdata,
                      (int)inputs->len, search->area },
      search->overlay.drawable ? &search->overlay : NULL, &job, error);
  if (search->reports)
    points = g_bytes_get_data (search->reports->pdata[ACUITY_REPORT_POINTS], &bytes);
  search->count = (int)(bytes / sizeof *points);
  if (settings->overlay == ACUITY_OVERLAY_PATH && search->count > 0)
    {
      gimp_progress_set_text (_ ("Drawing keypoints"));
      search->path = acuity_keypoints_path_new (image, name, points, search->count, place, &job);
    }
  acuity_progress_end (&job);
}

static void
commit (const Search *search, GimpImage *image)
{
  if (search->path)
    gimp_image_insert_path (image, search->path, NULL, 0);
  if (!search->overlay.drawable)
    return;
  gimp_image_undo_group_start (image);
  acuity_insert_overlay (image, GIMP_LAYER (search->overlay.drawable));
  acuity_session_deliver (search->call->session, &search->overlay, search->overlay.drawable);
  gimp_image_undo_group_end (image);
}

static gboolean
find_keypoints (Search *search, GError **error)
{
  const AcuityCall *call = search->call;
  GimpImage *image = gimp_item_get_image (GIMP_ITEM (call->drawables[0]));
  gpointer settings = acuity_settings_new (&acuity_keypoints_filter, G_OBJECT (call->config));
  g_autoptr (GPtrArray) reports = NULL;
  GimpImage *sheet = NULL;

  compute (search, image, settings, error);
  acuity_settings_free (&acuity_keypoints_filter, settings);
  if (search->count > 0)
    commit (search, image);
  else if (search->overlay.drawable)
    gimp_item_delete (GIMP_ITEM (search->overlay.drawable));
  if (!(reports = search->reports))
    return FALSE;

  if (search->count == 0)
    acuity_tell (acuity_keypoints_explain_nothing (search->area));
  else if (reports->len > ACUITY_REPORT_PATCHES)
    sheet = acuity_patch_sheet_new (g_bytes_get_data (reports->pdata[ACUITY_REPORT_PATCHES], NULL),
                                    search->count);
  if (sheet && call->run_mode != GIMP_RUN_NONINTERACTIVE)
    gimp_display_new (sheet);
  g_value_set_int (gimp_value_array_index (call->results, 1), search->count);
  g_value_set_object (gimp_value_array_index (call->results, 2), sheet);
  return TRUE;
}

static gboolean
run (const AcuityCall *call, GError **error)
{
  Search search = { call };
  AcuityView view;

  if (!find_area (call->drawables, &search.area, error))
    return FALSE;
  view = acuity_call_view (call);
  if (call->run_mode == GIMP_RUN_INTERACTIVE && !acuity_keypoints_dialog_run (&view, search.area))
    return acuity_cancel (error);
  return find_keypoints (&search, error);
}

static void
declare (GimpProcedure *procedure, const AcuityFilter *filter)
{
  gimp_procedure_add_int_return_value (procedure, "count", _ ("Count"),
                                       _ ("How many points there are"), 0, G_MAXINT, 0,
                                       G_PARAM_READWRITE);
  gimp_procedure_add_image_return_value (procedure, "sheet", _ ("Sheet"),
                                         _ ("The contact sheet of the patches, if one was made"),
                                         TRUE, G_PARAM_READWRITE);
}

const AcuityFront acuity_keypoints_front
    = { &acuity_keypoints_filter, run, declare, .add_inputs = add_selection };
