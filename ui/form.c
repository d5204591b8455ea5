#include "ui/form.h"

#include "ui/presets/row.h"

#define SETTINGS_WIDTH 400

static GtkWidget *
add_column (GtkWidget *box, gboolean expand)
{
  return acuity_pack (box, gtk_box_new (GTK_ORIENTATION_VERTICAL, ACUITY_SPACING), expand);
}

/* GIMP gives its buttons for saved settings a row of their own. Beside OK, they leave that height
 * to the preview. They stay where OK is in the title bar. */
static void
lower_saved_settings (GtkDialog *dialog)
{
  GtkWidget *content = gtk_dialog_get_content_area (dialog);
  GtkWidget *actions
      = gtk_widget_get_parent (gtk_dialog_get_widget_for_response (dialog, GTK_RESPONSE_OK));
  GtkWidget *row = gtk_widget_get_parent (actions);
  g_autoptr (GList) children = gtk_container_get_children (GTK_CONTAINER (content));

  for (GList *child = children; child && gtk_widget_get_parent (row) == content;
       child = child->next)
    if (GTK_IS_BUTTON_BOX (child->data))
      {
        g_autoptr (GtkWidget) buttons = g_object_ref (child->data);

        gtk_container_remove (GTK_CONTAINER (content), buttons);
        gtk_widget_set_valign (acuity_pack (row, buttons, FALSE), GTK_ALIGN_CENTER);
      }
}

AcuityForm
acuity_form_new (GimpProcedureConfig *config, const AcuityParam *params, const char *title,
                 guint outputs)
{
  AcuityForm form = { config, params, .labels = gtk_size_group_new (GTK_SIZE_GROUP_HORIZONTAL) };
  GtkWidget *both;
  GtkWidget *left;
  GtkWidget *note;
  GtkWidget *below;

  gimp_ui_init (ACUITY_BINARY);
  form.window
      = gimp_procedure_dialog_new (gimp_procedure_config_get_procedure (config), config, title);
  lower_saved_settings (GTK_DIALOG (form.window));
  both = acuity_pack (gtk_dialog_get_content_area (GTK_DIALOG (form.window)),
                      gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 3 * ACUITY_SPACING), TRUE);
  left = add_column (both, TRUE);
  note = acuity_pack (left, acuity_note_new (), FALSE);
  form.preview = add_column (left, TRUE);
  form.settings = add_column (both, FALSE);
  gtk_widget_set_size_request (form.settings, SETTINGS_WIDTH, -1);
  acuity_pack (form.settings, acuity_preset_row_new (config, note, form.labels), FALSE);

  below = acuity_pack (left, gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 3 * ACUITY_SPACING), FALSE);
  acuity_pack (below, acuity_param_widget_new (config, acuity_params_find (params, "device"), NULL),
               FALSE);
  if (outputs)
    acuity_pack (below, acuity_output_widget_new (config, outputs, NULL), FALSE);
  gtk_widget_show_all (both);
  return form;
}

void
acuity_form_clear (AcuityForm *form)
{
  gtk_widget_destroy (form->window);
  g_object_unref (form->labels);
  gdk_display_flush (gdk_display_get_default ());
}

GtkWidget *
acuity_form_add (const AcuityForm *form, const char *name)
{
  return acuity_pack (
      form->settings,
      acuity_param_widget_new (form->config, acuity_params_find (form->params, name), form->labels),
      FALSE);
}

GtkWidget *
acuity_form_add_note (const AcuityForm *form)
{
  return acuity_pack (form->settings, acuity_note_new (), TRUE);
}

void
acuity_form_add_line (const AcuityForm *form)
{
  acuity_pack (form->settings, gtk_separator_new (GTK_ORIENTATION_HORIZONTAL), FALSE);
}

void
acuity_form_allow_ok (const AcuityForm *form, gboolean is_allowed)
{
  gtk_dialog_set_response_sensitive (GTK_DIALOG (form->window), GTK_RESPONSE_OK, is_allowed);
}

typedef struct
{
  AcuityChangedFunc changed;
  gpointer data;
} Listener;

static void
notify (const Listener *listener, const GParamSpec *spec)
{
  if (!g_str_equal (spec->name, "output"))
    listener->changed (listener->data, spec->name);
}

gboolean
acuity_form_run (const AcuityForm *form, AcuityChangedFunc changed, gpointer data)
{
  Listener listener = { changed, data };
  gboolean accepted;

  gtk_widget_show_all (form->settings);
  g_signal_connect_swapped (form->config, "notify", G_CALLBACK (notify), &listener);
  changed (data, NULL);
  accepted = gimp_procedure_dialog_run (GIMP_PROCEDURE_DIALOG (form->window));

  gtk_widget_hide (form->window);
  g_signal_handlers_disconnect_by_data (form->config, &listener);
  return accepted;
}
