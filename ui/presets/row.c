#include "ui/presets/row.h"

#include "core/error.h"
#include "ui/presets/store.h"

#define MOST_PROBLEMS 3

/* GTK's own labels, with the keys that they have everywhere. */
#define GTK_LABEL_OF(text) g_dgettext ("gtk30", text)

typedef struct
{
  GimpProcedureConfig *config;
  GtkComboBox *list; /* Its first row stands for settings that are no preset's. */
  GtkWidget *discard, *note;
  GPtrArray *presets;
  char *last_name; /* Of the preset that was last in use, or NULL. */
} Row;

static void
row_free (gpointer data)
{
  Row *row = data;

  g_clear_pointer (&row->presets, g_ptr_array_unref);
  g_free (row->last_name);
  g_free (row);
}

static Row *
row_of (gpointer list)
{
  return g_object_get_data (list, "acuity-row");
}

/* ---- The list ---- */

static const AcuityPreset *
find (const Row *row, const char *name)
{
  for (guint i = 0; i < row->presets->len; i++)
    if (g_str_equal (((const AcuityPreset *)row->presets->pdata[i])->name, name))
      return row->presets->pdata[i];
  return NULL;
}

static const AcuityPreset *
chosen (const Row *row)
{
  const int index = gtk_combo_box_get_active (row->list);

  return index > 0 ? row->presets->pdata[index - 1] : NULL;
}

static void
pick (GtkComboBox *list, Row *row)
{
  const AcuityPreset *preset = chosen (row);

  gtk_widget_set_sensitive (row->discard, preset != NULL);
  if (!preset)
    return;
  g_set_str (&row->last_name, preset->name);
  acuity_preset_apply (preset, row->config);
}

/* Among equal presets, the one that was last in use. */
static void
show_match (GtkComboBox *list)
{
  const Row *row = row_of (list);
  int index = 0;

  for (guint i = 0; i < row->presets->len; i++)
    {
      const AcuityPreset *preset = row->presets->pdata[i];

      if ((index == 0 || g_strcmp0 (preset->name, row->last_name) == 0)
          && acuity_preset_matches (preset, row->config))
        index = (int)i + 1;
    }
  gtk_combo_box_set_active (list, index);
}

/* Another dialog may have changed the files. `failure` may be NULL. */
static void
reload (Row *row, const GError *failure)
{
  GtkComboBoxText *list = GTK_COMBO_BOX_TEXT (row->list);
  g_autoptr (GString) problems = g_string_new (failure ? failure->message : "");
  g_auto (GStrv) lines = NULL;
  g_autofree char *text = NULL;

  gtk_combo_box_set_active (row->list, -1);
  gtk_combo_box_text_remove_all (list);
  g_clear_pointer (&row->presets, g_ptr_array_unref);
  row->presets = acuity_presets_load (gimp_procedure_config_get_procedure (row->config), problems);
  gtk_combo_box_text_append_text (list, _ ("None"));
  for (guint i = 0; i < row->presets->len; i++)
    gtk_combo_box_text_append_text (list, ((const AcuityPreset *)row->presets->pdata[i])->name);
  show_match (row->list);

  lines = g_strsplit (problems->str, "\n", MOST_PROBLEMS + 1);
  if (g_strv_length (lines) > MOST_PROBLEMS)
    g_set_str (&lines[MOST_PROBLEMS], "…");
  text = g_strjoinv ("\n", lines);
  acuity_note_set (row->note, text, TRUE);
  gtk_widget_set_visible (row->note, problems->len > 0);
}

/* ---- Questions ---- */

static GtkDialog *
question_new (const Row *row, const char *title, const char *yes)
{
  GtkDialog *dialog = GTK_DIALOG (gimp_dialog_new (
      title, ACUITY_BINARY, gtk_widget_get_toplevel (row->discard), GTK_DIALOG_MODAL, NULL, NULL,
      GTK_LABEL_OF ("_Cancel"), GTK_RESPONSE_CANCEL, yes, GTK_RESPONSE_OK, NULL));

  g_object_set (gtk_dialog_get_content_area (dialog), "border-width", 2 * ACUITY_SPACING, "spacing",
                ACUITY_SPACING, "width-request", 360, NULL);
  return dialog;
}

typedef struct
{
  const Row *row;
  GtkDialog *dialog;
  GtkWidget *warning;
  char *name;
} Naming;

static void
name_changed (GtkEntry *entry, Naming *naming)
{
  GtkWidget *save = gtk_dialog_get_widget_for_response (naming->dialog, GTK_RESPONSE_OK);
  gboolean is_taken;

  g_set_str (&naming->name, gtk_entry_get_text (entry));
  is_taken = find (naming->row, g_strstrip (naming->name)) != NULL;
  gtk_widget_set_sensitive (save, *naming->name != '\0');
  gtk_button_set_label (GTK_BUTTON (save), GTK_LABEL_OF (is_taken ? "_Replace" : "_Save"));
  acuity_note_set (naming->warning, is_taken ? _ ("This replaces the preset of that name.") : "",
                   FALSE);
}

/* NULL if the user cancels. */
static char *
ask_for_name (const Row *row)
{
  Naming naming = { row, question_new (row, _ ("Save a Preset"), GTK_LABEL_OF ("_Save")) };
  GtkWidget *box = gtk_dialog_get_content_area (naming.dialog);
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text", row->last_name ? row->last_name : "",
                                   "activates-default", TRUE, "truncate-multiline", TRUE, NULL);

  acuity_pack (box, acuity_labelled (entry, _ ("Name"), NULL), FALSE);
  naming.warning = acuity_pack (box, acuity_note_new (), FALSE);
  g_signal_connect (entry, "changed", G_CALLBACK (name_changed), &naming);
  name_changed (GTK_ENTRY (entry), &naming);
  gtk_widget_show_all (box);
  gtk_widget_grab_focus (entry);
  gtk_dialog_set_default_response (naming.dialog, GTK_RESPONSE_OK);
  if (gtk_dialog_run (naming.dialog) != GTK_RESPONSE_OK)
    g_clear_pointer (&naming.name, g_free);
  gtk_widget_destroy (GTK_WIDGET (naming.dialog));
  return naming.name;
}

static void
save (Row *row)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *name = NULL;

  reload (row, NULL);
  if (!(name = ask_for_name (row)))
    return;
  if (acuity_preset_save (row->config, name, find (row, name), &error))
    g_set_str (&row->last_name, name);
  reload (row, error);
}

static void
discard (Row *row)
{
  g_autoptr (GFile) file = g_object_ref (chosen (row)->file);
  g_autofree char *text = g_strdup_printf (_ ("Delete the preset \"%s\"?"), chosen (row)->name);
  GtkDialog *dialog = question_new (row, _ ("Delete a Preset"), GTK_LABEL_OF ("_Delete"));
  GtkWidget *note = acuity_pack (gtk_dialog_get_content_area (dialog), acuity_note_new (), TRUE);
  g_autoptr (GError) error = NULL;

  acuity_note_set (note, text, FALSE);
  g_object_set (note, "visible", TRUE, "width-chars", 40, "lines", 4, "ellipsize",
                PANGO_ELLIPSIZE_END, NULL);
  if (gtk_dialog_run (dialog) == GTK_RESPONSE_OK && g_file_delete (file, NULL, &error))
    g_clear_pointer (&row->last_name, g_free);
  gtk_widget_destroy (GTK_WIDGET (dialog));
  reload (row, error);
}

/* ---- The widgets ---- */

static GtkWidget *
add_button (Row *row, GtkWidget *box, const char *icon, const char *help, void (*action) (Row *))
{
  GtkWidget *button
      = acuity_pack (box, gtk_button_new_from_icon_name (icon, GTK_ICON_SIZE_BUTTON), FALSE);

  gimp_help_set_help_data (button, help, NULL);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (action), row);
  return button;
}

GtkWidget *
acuity_preset_row_new (GimpProcedureConfig *config, GtkWidget *note, GtkSizeGroup *labels)
{
  Row *row = g_new (Row, 1);
  GtkWidget *list = gtk_combo_box_text_new ();
  GtkWidget *box = acuity_labelled (list, _ ("Preset"), labels);
  g_autoptr (GList) cells = gtk_cell_layout_get_cells (GTK_CELL_LAYOUT (list));

  *row = (Row){ config, GTK_COMBO_BOX (list), .note = note };
  g_object_set_data_full (G_OBJECT (list), "acuity-row", row, row_free);
  /* No name may widen the dialog. */
  g_object_set (cells->data, "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 1,
                "single-paragraph-mode", TRUE, NULL);
  add_button (row, box, GIMP_ICON_DOCUMENT_SAVE, _ ("Save these settings under a name"), save);
  row->discard = add_button (row, box, GIMP_ICON_EDIT_DELETE, _ ("Delete this preset"), discard);
  gtk_widget_set_no_show_all (note, TRUE);
  g_signal_connect (list, "changed", G_CALLBACK (pick), row);
  g_signal_connect_object (config, "notify", G_CALLBACK (show_match), list, G_CONNECT_SWAPPED);
  reload (row, NULL);
  return box;
}
