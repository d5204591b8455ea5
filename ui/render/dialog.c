#include "ui/render/dialog.h"

#include "core/error.h"
#include "core/filters/render/settings.h"
#include "ui/form.h"

typedef struct
{
  const AcuityRenderDialog *setup;
  GtkWidget *lists[ACUITY_N_GUIDES]; /* Row 0 leaves the guide out, or to be found. */
  GtkWidget *advice;
  AcuityPreview *preview;
} Dialog;

static void
store_guides (Dialog *dialog)
{
  const AcuityRenderDialog *setup = dialog->setup;

  g_object_freeze_notify (G_OBJECT (setup->view->config));
  for (int role = 0; role < ACUITY_N_GUIDES; role++)
    {
      int row = gtk_combo_box_get_active (GTK_COMBO_BOX (dialog->lists[role]));

      g_object_set (setup->view->config, acuity_render_params[role].name,
                    row > 0 ? setup->layers->pdata[row - 1] : NULL, NULL);
    }
  g_object_thaw_notify (G_OBJECT (setup->view->config));
}

/* Returns whether there is such a guide. */
static gboolean
show_guide (Dialog *dialog, int role, gboolean may_find)
{
  const AcuityRenderDialog *setup = dialog->setup;
  GtkComboBox *list = GTK_COMBO_BOX (dialog->lists[role]);
  GtkTreeModel *rows = gtk_combo_box_get_model (list);
  GimpLayer *found = may_find ? setup->found[role] : NULL;
  g_autofree char *name = found ? gimp_item_get_name (GIMP_ITEM (found)) : NULL;
  g_autofree char *text = found ? g_strdup_printf (_ ("Found: %s"), name)
                                : g_strdup (may_find ? _ ("None found") : _ ("None"));
  g_autoptr (GimpLayer) given = NULL;
  GtkTreeIter first;
  guint index;

  gtk_tree_model_get_iter_first (rows, &first);
  gtk_list_store_set (GTK_LIST_STORE (rows), &first, 0, text, -1);
  g_object_get (setup->view->config, acuity_render_params[role].name, &given, NULL);
  g_signal_handlers_block_by_func (list, store_guides, dialog);
  gtk_combo_box_set_active (list,
                            g_ptr_array_find (setup->layers, given, &index) ? (int)index + 1 : 0);
  g_signal_handlers_unblock_by_func (list, store_guides, dialog);
  return given || found;
}

static void
show_settings (gpointer data, const char *name)
{
  Dialog *dialog = data;
  gboolean has[ACUITY_N_GUIDES];
  gboolean may_find;

  g_object_get (dialog->setup->view->config, "find-guides", &may_find, NULL);
  for (int role = 0; role < ACUITY_N_GUIDES; role++)
    has[role] = show_guide (dialog, role, may_find);
  acuity_note_set (dialog->advice,
                   has[ACUITY_ROLE_ALBEDO] && has[ACUITY_ROLE_NORMAL]
                       ? ""
                       : _ ("The result is much better with an albedo and a normal pass. In "
                            "Blender, turn on the Denoising Data pass."),
                   FALSE);
  acuity_preview_refresh (dialog->preview);
}

static void
add_guide (Dialog *dialog, const AcuityForm *form, int role)
{
  const AcuityParam *param = &acuity_render_params[role];
  GtkWidget *list = dialog->lists[role] = gtk_combo_box_text_new ();
  g_autoptr (GList) cells = gtk_cell_layout_get_cells (GTK_CELL_LAYOUT (list));

  g_object_set (cells->data, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
  gtk_combo_box_text_append_text (GTK_COMBO_BOX_TEXT (list), "");
  for (guint i = 0; i < dialog->setup->layers->len; i++)
    {
      g_autofree char *name = gimp_item_get_name (dialog->setup->layers->pdata[i]);

      gtk_combo_box_text_append_text (GTK_COMBO_BOX_TEXT (list), name);
    }
  g_signal_connect_swapped (list, "changed", G_CALLBACK (store_guides), dialog);
  gimp_help_set_help_data (
      acuity_pack (form->settings, acuity_labelled (list, _ (param->label), form->labels), FALSE),
      _ (param->help), NULL);
}

gboolean
acuity_render_dialog_run (const AcuityRenderDialog *setup)
{
  g_auto (AcuityForm) form = acuity_form_new (setup->view->config, acuity_render_params,
                                              _ ("Denoise Render"), setup->view->outputs);
  Dialog dialog = { setup };
  gboolean accepted;

  acuity_form_add (&form, "find-guides");
  for (int role = 0; role < ACUITY_N_GUIDES; role++)
    add_guide (&dialog, &form, role);
  acuity_form_add_line (&form);
  acuity_form_add (&form, "method");
  acuity_form_add (&form, "strength");
  acuity_form_add (&form, "radius");
  dialog.advice = acuity_form_add_note (&form);
  dialog.preview = acuity_preview_new (form.preview, setup->view, NULL);

  accepted = acuity_form_run (&form, show_settings, &dialog);
  acuity_preview_free (dialog.preview);
  return accepted;
}
