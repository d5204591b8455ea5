/* A change of the shape builds the kernel in the background; the kernel, or any other change,
 * starts the preview. */
#include "ui/convolve/dialog.h"

#include "core/error.h"
#include "core/filters/convolve/picture.h"
#include "ui/background.h"
#include "ui/convolve/kernel-files.h"
#include "ui/form.h"
#include "ui/preview.h"

#define PICTURE_SIZE 96

/* Counted by reference, since a preview may still use one that has been replaced. */
typedef struct
{
  AcuityConvolveSettings settings;
  AcuityKernel *kernel;
  GError *error;
  guint8 *picture;
  double sum;
} Built;

typedef struct
{
  const AcuityConvolveDialog *setup;
  const AcuityForm *form;
  GtkWidget *picture, *summary, *save;
  GHashTable *shape_widgets; /* To the shapes that use them. */
  AcuityPreview *preview;
  AcuityBackground builder;
  Built *built;
} Dialog;

/* ---- The kernel ---- */

static void
built_clear (gpointer data)
{
  Built *built = data;

  acuity_convolve_settings_clear (&built->settings);
  g_clear_pointer (&built->kernel, acuity_kernel_free);
  g_clear_error (&built->error);
  g_free (built->picture);
}

static void
built_release (gpointer built)
{
  g_atomic_rc_box_release_full (built, built_clear);
}

static void
build (gpointer data, GCancellable *cancellable)
{
  Built *built = data;

  if (!built->kernel && !built->error)
    built->kernel = acuity_convolve_settings_kernel (&built->settings, &built->error);
  if (!built->kernel)
    return;
  built->picture = acuity_kernel_picture (built->kernel, PICTURE_SIZE);
  built->sum = acuity_kernel_sum (built->kernel);
  if (fabs (built->sum) < 1e-12 * acuity_kernel_mass (built->kernel))
    built->sum = 0.0;
}

static void
show_kernel (gpointer data, gpointer user_data)
{
  Built *built = data;
  Dialog *dialog = user_data;
  gboolean ok = built->kernel != NULL;
  g_autofree char *summary = ok ? g_strdup_printf (_ ("%d × %d, sum %.6g"), built->kernel->width,
                                                   built->kernel->height, built->sum)
                                : NULL;
  g_autoptr (GBytes) bytes
      = ok ? g_bytes_new (built->picture, (gsize)PICTURE_SIZE * PICTURE_SIZE * 4) : NULL;
  g_autoptr (GdkPixbuf) picture
      = ok ? gdk_pixbuf_new_from_bytes (bytes, GDK_COLORSPACE_RGB, TRUE, 8, PICTURE_SIZE,
                                        PICTURE_SIZE, PICTURE_SIZE * 4)
           : NULL;

  g_clear_pointer (&dialog->built, built_release);
  dialog->built = g_atomic_rc_box_acquire (built);
  gtk_image_set_from_pixbuf (GTK_IMAGE (dialog->picture), picture);
  acuity_note_set (dialog->summary, ok ? summary : built->error->message, !ok);
  gtk_widget_set_sensitive (dialog->save, ok);
  acuity_form_allow_ok (dialog->form, ok);
  acuity_preview_refresh (dialog->preview);
}

static void
rebuild (Dialog *dialog)
{
  Built *built = g_atomic_rc_box_new0 (Built);
  g_autoptr (GimpLayer) layer = NULL;
  GHashTableIter iter;
  gpointer widget;
  gpointer shapes;

  acuity_params_read (acuity_convolve_params, G_OBJECT (dialog->setup->config), &built->settings);
  g_hash_table_iter_init (&iter, dialog->shape_widgets);
  while (g_hash_table_iter_next (&iter, &widget, &shapes))
    gtk_widget_set_visible (widget, (GPOINTER_TO_UINT (shapes) >> built->settings.shape & 1) != 0);

  g_object_get (dialog->setup->config, "kernel-layer", &layer, NULL);
  if (built->settings.shape == ACUITY_SHAPE_LAYER && layer
      && gimp_item_is_valid (GIMP_ITEM (layer)))
    built->kernel = dialog->setup->read_layer (layer, built->settings.space, &built->error);
  acuity_background_request (&dialog->builder, built);
}

static void
setting_changed (gpointer data, const char *name)
{
  Dialog *dialog = data;
  gboolean from_layer
      = gimp_procedure_config_get_choice_id (dialog->setup->config, "shape") == ACUITY_SHAPE_LAYER;

  if (!name || g_str_equal (name, "shape") || acuity_convolve_shapes_using (name)
      || (from_layer && g_str_equal (name, "space")))
    rebuild (dialog);
  else if (!g_str_equal (name, "output"))
    acuity_preview_refresh (dialog->preview);
}

static void
load (Dialog *dialog)
{
  acuity_kernel_ask_load (GTK_WINDOW (dialog->form->window), dialog->setup->config);
}

static void
save (Dialog *dialog)
{
  Built *built = g_atomic_rc_box_acquire (dialog->built);

  acuity_kernel_ask_save (GTK_WINDOW (dialog->form->window), built->kernel);
  built_release (built);
}

/* ---- The preview ---- */

typedef struct
{
  const AcuityConvolveDialog *setup;
  AcuityConvolveSettings settings;
  Built *built;
} Snapshot;

static gpointer
take_snapshot (gpointer data)
{
  const Dialog *dialog = data;
  Snapshot *snapshot;

  if (!dialog->built || !dialog->built->kernel)
    return NULL;
  snapshot = g_new (Snapshot, 1);
  snapshot->setup = dialog->setup;
  snapshot->built = g_atomic_rc_box_acquire (dialog->built);
  acuity_params_read (acuity_convolve_params, G_OBJECT (dialog->setup->config),
                      &snapshot->settings);
  return snapshot;
}

static gboolean
filter_snapshot (const AcuityCanvas *canvas, AcuityJob *job, gpointer data, GError **error)
{
  const Snapshot *snapshot = data;

  return snapshot->setup->filter (canvas, snapshot->built->kernel, &snapshot->settings, job, error);
}

static void
snapshot_free (gpointer data)
{
  Snapshot *snapshot = data;

  built_release (snapshot->built);
  acuity_convolve_settings_clear (&snapshot->settings);
  g_free (snapshot);
}

/* ---- The layout ---- */

static GtkWidget *
box_new (GtkOrientation orientation)
{
  return gtk_box_new (orientation, ACUITY_SPACING);
}

static GtkWidget *
add_setting (const Dialog *dialog, GtkWidget *box, const char *name)
{
  const AcuityParam *param = acuity_params_find (acuity_convolve_params, name);
  gboolean in_a_row
      = gtk_orientable_get_orientation (GTK_ORIENTABLE (box)) == GTK_ORIENTATION_HORIZONTAL;

  return acuity_pack (box,
                      acuity_param_widget_new (dialog->setup->config, param, dialog->form->labels),
                      in_a_row || param->multiline);
}

static GtkWidget *
add_button (Dialog *dialog, GtkWidget *box, const char *label, const char *help,
            void (*action) (Dialog *))
{
  GtkWidget *button = acuity_pack (box, gtk_button_new_with_mnemonic (label), FALSE);

  gimp_help_set_help_data (button, help, NULL);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (action), dialog);
  return button;
}

static void
add_kernel_part (Dialog *dialog)
{
  GtkWidget *column = dialog->form->settings;
  GtkWidget *shape_settings = box_new (GTK_ORIENTATION_VERTICAL);
  GtkWidget *overview = box_new (GTK_ORIENTATION_HORIZONTAL);
  GtkWidget *beside = box_new (GTK_ORIENTATION_VERTICAL);
  GtkWidget *buttons = box_new (GTK_ORIENTATION_HORIZONTAL);

  acuity_form_add (dialog->form, "shape");
  acuity_pack (column, shape_settings, TRUE);
  /* Room for the shape with the most, so that the rest does not jump. */
  gtk_widget_set_size_request (shape_settings, -1, 170);
  for (const AcuityParam *param = acuity_convolve_params; param->name; param++)
    if (acuity_convolve_shapes_using (param->name))
      g_hash_table_insert (dialog->shape_widgets, add_setting (dialog, shape_settings, param->name),
                           GUINT_TO_POINTER (acuity_convolve_shapes_using (param->name)));

  dialog->picture = acuity_pack (acuity_pack (column, overview, FALSE), gtk_image_new (), FALSE);
  gtk_widget_set_size_request (dialog->picture, PICTURE_SIZE, PICTURE_SIZE);
  gimp_help_set_help_data (dialog->picture, _ ("The kernel: white is positive, blue is negative"),
                           NULL);
  dialog->summary = acuity_pack (acuity_pack (overview, beside, TRUE), acuity_note_new (), TRUE);
  acuity_pack (beside, buttons, FALSE);
  add_button (dialog, buttons, _ ("Load Kernel…"), _ ("Open a text file of weights in the editor"),
              load);
  dialog->save = add_button (dialog, buttons, _ ("Save Kernel…"),
                             _ ("Write these weights to a text file"), save);
  gtk_widget_set_sensitive (dialog->save, FALSE);
}

static void
add_response_part (const Dialog *dialog)
{
  static const char *const pairs[][2] = { { "normalize", "flip" }, { "gain", "offset" } };

  acuity_form_add_line (dialog->form);
  acuity_form_add (dialog->form, "border");
  acuity_form_add (dialog->form, "response");
  acuity_form_add (dialog->form, "space");
  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++)
    {
      GtkWidget *row
          = acuity_pack (dialog->form->settings, box_new (GTK_ORIENTATION_HORIZONTAL), FALSE);

      gtk_box_set_homogeneous (GTK_BOX (row), TRUE);
      add_setting (dialog, row, pairs[i][0]);
      add_setting (dialog, row, pairs[i][1]);
    }
}

gboolean
acuity_convolve_dialog_run (const AcuityConvolveDialog *setup)
{
  g_auto (AcuityForm) form = acuity_form_new (setup->config, acuity_convolve_params, _ ("Convolve"),
                                              setup->view.outputs);
  g_autoptr (GHashTable) shape_widgets = g_hash_table_new (NULL, NULL);
  Dialog dialog = {
    setup,
    &form,
    .shape_widgets = shape_widgets,
    .builder = { build, show_kernel, built_release, &dialog },
  };
  gboolean accepted;

  add_kernel_part (&dialog);
  add_response_part (&dialog);
  dialog.preview = acuity_preview_new (
      form.preview, &setup->view,
      (AcuityPreviewFuncs){ take_snapshot, filter_snapshot, snapshot_free, &dialog });
  accepted = acuity_form_run (&form, setting_changed, &dialog);

  acuity_background_stop (&dialog.builder);
  acuity_preview_free (dialog.preview);
  g_clear_pointer (&dialog.built, built_release);
  return accepted;
}
