#include "ui/dialog.h"

#include "core/error.h"

GtkWidget *
acuity_pack (GtkWidget *box, GtkWidget *child, gboolean expand)
{
  gtk_box_pack_start (GTK_BOX (box), child, expand, expand, 0);
  return child;
}

GtkWidget *
acuity_labelled (GtkWidget *widget, const char *text, GtkSizeGroup *labels)
{
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, ACUITY_SPACING);
  GtkWidget *label = acuity_pack (row, gtk_label_new_with_mnemonic (text), FALSE);

  gtk_label_set_xalign (GTK_LABEL (label), 0.0F);
  gtk_label_set_mnemonic_widget (GTK_LABEL (label), acuity_pack (row, widget, TRUE));
  if (labels)
    gtk_size_group_add_widget (labels, label);
  return row;
}

GtkWidget *
acuity_note_new (void)
{
  return g_object_new (GTK_TYPE_LABEL, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                       "max-width-chars", 1, "xalign", 0.0, "yalign", 0.0, NULL);
}

void
acuity_note_set (GtkWidget *note, const char *text, gboolean is_error)
{
  g_autoptr (PangoAttrList) style = pango_attr_list_new ();

  /* A red that can be read on light and dark themes. */
  if (is_error)
    {
      pango_attr_list_insert (style, pango_attr_foreground_new (0xF000, 0x5000, 0x4800));
      pango_attr_list_insert (style, pango_attr_weight_new (PANGO_WEIGHT_BOLD));
    }
  gtk_label_set_text (GTK_LABEL (note), text);
  gtk_label_set_attributes (GTK_LABEL (note), style);
}

void
acuity_show_report (const char *title, const char *const *rows)
{
  GtkWidget *dialog;
  GtkGrid *grid;

  gimp_ui_init (ACUITY_BINARY);
  dialog = gimp_dialog_new (title, ACUITY_BINARY, NULL, 0, NULL, NULL, _ ("_Close"),
                            GTK_RESPONSE_CLOSE, NULL);
  grid = g_object_new (GTK_TYPE_GRID, "row-spacing", ACUITY_SPACING, "column-spacing",
                       3 * ACUITY_SPACING, "margin", 3 * ACUITY_SPACING, NULL);
  /* A label that wraps makes the window as tall as it would be at its least width. */
  for (int i = 0; rows[i]; i++)
    gtk_grid_attach (grid,
                     g_object_new (GTK_TYPE_LABEL, "label", rows[i], "xalign", 0.0, "yalign", 0.0,
                                   "selectable", i % 2, "can-focus", FALSE, "wrap", i % 2,
                                   "width-chars", i % 2 * 50, "max-width-chars", 50, NULL),
                     i % 2, i / 2, 1, 1);
  gtk_widget_show_all (
      acuity_pack (gtk_dialog_get_content_area (GTK_DIALOG (dialog)), GTK_WIDGET (grid), TRUE));
  gimp_window_set_transient (GTK_WINDOW (dialog));
  gimp_dialog_run (GIMP_DIALOG (dialog));
  gtk_widget_destroy (dialog);
}

static void
add_filter (GtkFileChooser *chooser, const char *name, const char *pattern)
{
  GtkFileFilter *filter = gtk_file_filter_new ();

  gtk_file_filter_set_name (filter, name);
  gtk_file_filter_add_pattern (filter, pattern);
  gtk_file_chooser_add_filter (chooser, filter);
}

GFile *
acuity_ask_for_file (const AcuityFileQuestion *question)
{
  GtkWidget *parent = question->parent ? gtk_widget_get_toplevel (question->parent) : NULL;
  g_autoptr (GtkFileChooserNative) dialog = NULL;
  GtkFileChooser *chooser;

  gimp_ui_init (ACUITY_BINARY);
  dialog = gtk_file_chooser_native_new (question->title, GTK_WINDOW (parent), question->action,
                                        NULL, NULL);
  chooser = GTK_FILE_CHOOSER (dialog);
  gtk_file_chooser_set_do_overwrite_confirmation (chooser, TRUE);
  if (question->kind)
    {
      add_filter (chooser, question->kind, question->pattern);
      add_filter (chooser, _ ("All files"), "*");
    }
  if (question->last)
    gtk_file_chooser_set_file (chooser, question->last, NULL);
  if (question->name)
    gtk_file_chooser_set_current_name (chooser, question->name);
  if (gtk_native_dialog_run (GTK_NATIVE_DIALOG (dialog)) != GTK_RESPONSE_ACCEPT)
    return NULL;
  gdk_display_flush (gdk_display_get_default ());
  return gtk_file_chooser_get_file (chooser);
}
