#include "plugin/procedure.h"

#include "core/error.h"

void
acuity_procedure_describe (GimpProcedure *procedure, const char *label, const char *summary,
                           const char *help)
{
  if (label)
    {
      gimp_procedure_set_menu_label (procedure, label);
      gimp_procedure_add_menu_path (procedure, "<Image>/Filters/Acuity");
    }
  gimp_procedure_set_documentation (procedure, summary, help, NULL);
  gimp_procedure_set_attribution (procedure, "The Acuity developers", "GPL-3.0-or-later", "2026");
}

static GimpChoice *
choice_new (const AcuityChoice *choices)
{
  GimpChoice *choice = gimp_choice_new ();

  for (int i = 0; choices[i].nick; i++)
    gimp_choice_add (choice, choices[i].nick, i, _ (choices[i].label), NULL);
  return choice;
}

/* ---- Layers: GIMP cannot save them with the settings, so a text stands in, "ID NAME" ---- */

static char *
stand_in_for (const char *name)
{
  return g_strconcat ("saved-", name, NULL);
}

static void
add_layer (GimpProcedure *procedure, const char *name, const char *label, const char *help)
{
  g_autofree char *stand_in = stand_in_for (name);

  gimp_procedure_add_layer_argument (procedure, name, label, help, TRUE,
                                     G_PARAM_READWRITE | GIMP_PARAM_DONT_SERIALIZE);
  gimp_procedure_add_string_aux_argument (procedure, stand_in, label, help, "", G_PARAM_READWRITE);
}

static gboolean
layer_to_text (GBinding *binding, const GValue *from, GValue *to, gpointer image)
{
  GimpItem *layer = g_value_get_object (from);
  g_autofree char *name = layer ? gimp_item_get_name (layer) : NULL;

  g_value_take_string (to,
                       layer ? g_strdup_printf ("%d %s", gimp_item_get_id (layer), name) : NULL);
  return TRUE;
}

/* The layer of that name in this image. */
static gboolean
text_to_own_layer (GBinding *binding, const GValue *from, GValue *to, gpointer image)
{
  const char *text = g_value_get_string (from);
  const char *space = text ? strchr (text, ' ') : NULL;

  g_value_set_object (to, space ? gimp_image_get_layer_by_name (image, space + 1) : NULL);
  return TRUE;
}

/* The same layer while it lasts, and after that the one of its name in this image. */
static gboolean
text_to_layer (GBinding *binding, const GValue *from, GValue *to, gpointer image)
{
  const char *text = g_value_get_string (from);
  const char *space = text ? strchr (text, ' ') : NULL;
  GimpLayer *layer = space ? gimp_layer_get_by_id ((int)g_ascii_strtoll (text, NULL, 10)) : NULL;
  g_autofree char *name = layer ? gimp_item_get_name (GIMP_ITEM (layer)) : NULL;

  if (space && g_strcmp0 (name, space + 1) != 0)
    return text_to_own_layer (binding, from, to, image);
  g_value_set_object (to, layer);
  return TRUE;
}

static void
recall_layers (GimpProcedureConfig *config, const AcuityParam *params, GimpImage *image)
{
  for (const AcuityParam *param = params; param->name; param++)
    if (param->type == ACUITY_PARAM_LAYER)
      {
        g_autofree char *stand_in = stand_in_for (param->name);

        g_object_bind_property_full (
            config, stand_in, config, param->name, G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE,
            param->same_image ? text_to_own_layer : text_to_layer, layer_to_text, image, NULL);
      }
}

/* ---- Arguments and results ---- */

static void
add_param (GimpProcedure *procedure, const AcuityParam *param)
{
  const GParamFlags flags = G_PARAM_READWRITE;
  const char *name = param->name;
  const char *label = _ (param->label);
  const char *help = _ (param->help);

  switch (param->type)
    {
    case ACUITY_PARAM_BOOLEAN:
      gimp_procedure_add_boolean_argument (procedure, name, label, help, param->initial != 0,
                                           flags);
      break;
    case ACUITY_PARAM_INT:
      gimp_procedure_add_int_argument (procedure, name, label, help, (int)param->minimum,
                                       (int)param->maximum, (int)param->initial, flags);
      break;
    case ACUITY_PARAM_DOUBLE:
      gimp_procedure_add_double_argument (procedure, name, label, help, param->minimum,
                                          param->maximum, param->initial, flags);
      break;
    case ACUITY_PARAM_CHOICE:
      gimp_procedure_add_choice_argument (procedure, name, label, help, choice_new (param->choices),
                                          param->choices[(int)param->initial].nick, flags);
      break;
    case ACUITY_PARAM_TEXT:
      gimp_procedure_add_string_argument (procedure, name, label, help, param->initial_text, flags);
      break;
    case ACUITY_PARAM_FILE:
      /* With any other action, GIMP turns a missing file away as "out of range". */
      gimp_procedure_add_file_argument (procedure, name, label, help, GIMP_FILE_CHOOSER_ACTION_ANY,
                                        TRUE, NULL, flags);
      break;
    case ACUITY_PARAM_LAYER:
      add_layer (procedure, name, label, help);
      break;
    }
}

void
acuity_procedure_add_params (GimpProcedure *procedure, const AcuityParam *params)
{
  for (const AcuityParam *param = params; param->name; param++)
    add_param (procedure, param);
}

void
acuity_procedure_add_run_mode (GimpProcedure *procedure)
{
  gimp_procedure_add_enum_argument (procedure, "run-mode", _ ("Run mode"),
                                    _ ("Whether a dialog may be shown"), GIMP_TYPE_RUN_MODE,
                                    GIMP_RUN_NONINTERACTIVE, G_PARAM_READWRITE);
}

GimpValueArray *
acuity_procedure_return (GimpProcedure *procedure, GError *error)
{
  if (g_error_matches (error, ACUITY_ERROR, ACUITY_ERROR_CANCELLED))
    {
      g_error_free (error);
      return gimp_procedure_new_return_values (procedure, GIMP_PDB_CANCEL, NULL);
    }
  return gimp_procedure_new_return_values (
      procedure, error ? GIMP_PDB_EXECUTION_ERROR : GIMP_PDB_SUCCESS, error);
}

/* ---- Inputs ---- */

GPtrArray *
acuity_call_inputs (const AcuityCall *call, GimpDrawable *source, GimpDrawable *shown,
                    GError **error)
{
  g_autoptr (GPtrArray) inputs = g_ptr_array_new ();

  g_ptr_array_add (inputs, source);
  if (call->front->add_inputs && !call->front->add_inputs (call, inputs, error))
    return NULL;
  inputs->pdata[0] = shown;
  for (guint i = 1; i < inputs->len; i++)
    inputs->pdata[i] = acuity_shown_get (call->shown, inputs->pdata[i], FALSE);
  return g_steal_pointer (&inputs);
}

/* A result that is pixels gets the layer's mask afterwards. */
static GimpDrawable *
show_view (const AcuityView *view, AcuityShown *shown)
{
  if (view->is_unread)
    return view->drawable;
  return view->filter->product == ACUITY_MAKES_POINTS
             ? acuity_shown_get_masked (shown, view->drawable)
             : acuity_shown_get (shown, view->drawable, TRUE);
}

static GArray *
open_inputs (const AcuityView *view, GError **error)
{
  const AcuityCall *call = view->data;
  g_autoptr (GPtrArray) drawables
      = acuity_call_inputs (call, view->drawable, show_view (view, call->shown), error);

  return drawables ? acuity_layers_open (drawables) : NULL;
}

static AcuityScene
open_scene (const AcuityView *view)
{
  const AcuityCall *call = view->data;
  GimpDrawable *shown = show_view (view, call->shown);
  GimpImage *image = gimp_item_get_image (GIMP_ITEM (view->drawable));
  g_autoptr (GPtrArray) drawables = g_ptr_array_new ();
  AcuityScene scene = { .place = acuity_drawable_place (shown) };

  g_ptr_array_add (drawables, shown);
  g_ptr_array_add (drawables,
                   gimp_selection_is_empty (image) ? NULL : gimp_image_get_selection (image));
  scene.layers = acuity_layers_open (drawables);
  scene.area = acuity_selected_part (image, scene.place);
  scene.keeps_alpha = GIMP_IS_LAYER (shown) && gimp_layer_get_lock_alpha (GIMP_LAYER (shown));
  return scene;
}

/* GIMP gives them in the order in which they were selected. */
static GimpDrawable *
topmost (const AcuityCall *call)
{
  g_autoptr (GPtrArray) layers = call->drawables[1] ? acuity_list_layers (call->image) : NULL;

  for (guint i = 0; layers && i < layers->len; i++)
    for (GimpDrawable **drawable = call->drawables; *drawable; drawable++)
      if (*drawable == layers->pdata[i])
        return *drawable;
  return call->drawables[0];
}

AcuityView
acuity_call_view (const AcuityCall *call)
{
  return (AcuityView){
    call->front->filter, call->config, topmost (call), acuity_thread_count (), open_inputs,
    open_scene,          call
  };
}

/* ---- Running ---- */

/* GEGL takes long to start, so that is left to whatever needs it in this process. */
static GimpValueArray *
run (GimpProcedure *procedure, GimpRunMode run_mode, GimpImage *image, GimpDrawable **drawables,
     GimpProcedureConfig *config, gpointer data)
{
  const AcuityFront *front = data;
  g_autoptr (AcuityShown) shown = acuity_shown_new ();
  g_autoptr (AcuitySession) session = acuity_session_new (image);
  const AcuityCall call = {
    front, run_mode, image, drawables, config, session, acuity_procedure_return (procedure, NULL),
    shown
  };
  GError *error = NULL;
  gboolean ok;

  if (run_mode != GIMP_RUN_NONINTERACTIVE)
    recall_layers (config, front->filter->params, image);
  ok = front->run (&call, &error);
  acuity_device_settle ();
  if (ok)
    return call.results;
  gimp_value_array_unref (call.results);
  return acuity_procedure_return (procedure, error);
}

static GimpProcedure *
procedure_new (GimpPlugIn *plug_in, const AcuityFront *front)
{
  const AcuityFilter *filter = front->filter;
  const AcuityParam *device = acuity_params_find (filter->params, "device");
  g_autofree char *name = g_strconcat (ACUITY_PROCEDURE_PREFIX, filter->name, NULL);
  GimpProcedure *procedure = gimp_image_procedure_new (plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN,
                                                       run, (gpointer)front, NULL);

  acuity_procedure_describe (procedure, _ (filter->label), _ (filter->summary), _ (filter->help));
  gimp_procedure_set_image_types (procedure, "RGB*, GRAY*");
  gimp_procedure_set_sensitivity_mask (
      procedure,
      GIMP_PROCEDURE_SENSITIVE_DRAWABLE
          | (filter->product == ACUITY_MAKES_POINTS ? 0 : GIMP_PROCEDURE_SENSITIVE_DRAWABLES));
  /* Scripts may pass arguments by position, so rows after `device` follow the front's own. */
  for (const AcuityParam *param = filter->params; param <= device; param++)
    add_param (procedure, param);
  front->declare (procedure, filter);
  acuity_procedure_add_params (procedure, device + 1);
  return procedure;
}

GimpProcedure *
acuity_filter_procedure_new (GimpPlugIn *plug_in, const char *filter)
{
  for (const AcuityFront *const *front = acuity_fronts; *front; front++)
    if (g_ascii_strcasecmp ((*front)->filter->name, filter) == 0)
      return procedure_new (plug_in, *front);
  return NULL;
}
