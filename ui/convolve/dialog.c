/* A change of the shape builds the kernel in the background; the kernel, or any other change,
 * starts the preview. */
#include "ui/convolve/dialog.h"

#include "core/error.h"
#include "core/filters/convolve/convolve.h"
#include "core/filters/convolve/picture.h"
#include "ui/background.h"
#include "ui/convolve/kernel-files.h"
#include "ui/form.h"
#include "ui/preview.h"

#define PICTURE_SIZE 96

typedef struct
{
  AcuityConvolveSettings settings;
  GBytes *kernel; /* As the filter's facts. */
  GError *error;
  guint8 *picture;
  double sum;
} Built;

typedef struct
{
  const AcuityView *view;
  const AcuityForm *form;
  GtkWidget *picture, *summary, *save;
  GHashTable *shape_widgets; /* To their parameters. */
  AcuityPreview *preview;
  AcuityBackground builder;
  GBytes *kernel;
} Dialog;

/* ---- The kernel ---- */

static void
built_free (gpointer data)
{
  Built *built = data;

  acuity_convolve_settings_clear (&built->settings);
  g_bytes_unref (built->kernel);
  g_clear_error (&built->error);
  g_free (built->picture);
  g_free (built);
}

static void
build (gpointer data, GCancellable *cancellable)
{
  Built *built = data;
  const AcuityKernel *kernel;

  if (!built->kernel && !built->error)
    built->kernel = acuity_convolve_filter.measure (&(AcuityTask){ .settings = &built->settings },
                                                    NULL, &built->error);
  if (!built->kernel)
    return;
  kernel = acuity_convolve_kernel (built->kernel);
  built->picture = acuity_kernel_picture (kernel, PICTURE_SIZE);
  built->sum = acuity_kernel_sum (kernel);
  if (fabs (built->sum) < 1e-12 * acuity_kernel_mass (kernel))
    built->sum = 0.0;
}

static void
show_kernel (gpointer data, gpointer user_data)
{
  Built *built = data;
  Dialog *dialog = user_data;
  gboolean ok = built->kernel != NULL;
  const AcuityKernel *kernel = ok ? acuity_convolve_kernel (built->kernel) : NULL;
  g_autofree char *summary
      = ok ? g_strdup_printf (_ ("%d × %d, sum %.6g"), kernel->width, kernel->height, built->sum)
           : NULL;
  g_autoptr (GBytes) bytes
      = ok ? g_bytes_new (built->picture, (gsize)PICTURE_SIZE * PICTURE_SIZE * 4) : NULL;
  g_autoptr (GdkPixbuf) picture
      = ok ? gdk_pixbuf_new_from_bytes (bytes, GDK_COLORSPACE_RGB, TRUE, 8, PICTURE_SIZE,
                                        PICTURE_SIZE, PICTURE_SIZE * 4)
           : NULL;

  g_bytes_unref (dialog->kernel);
  dialog->kernel = g_steal_pointer (&built->kernel);
  gtk_image_set_from_pixbuf (GTK_IMAGE (dialog->picture), picture);
  acuity_note_set (dialog->summary, ok ? summary : built->error->message, !ok);
  gtk_widget_set_sensitive (dialog->save, ok);
  acuity_form_allow_ok (dialog->form, ok);
  acuity_preview_refresh (dialog->preview);
}

/* Only the main loop can read a kernel's layer. */
static void
rebuild (Dialog *dialog)
{
  Built *built = g_new0 (Built, 1);
  GHashTableIter iter;
  gpointer widget;
  gpointer param;

  acuity_params_read (acuity_convolve_params, G_OBJECT (dialog->view->config), &built->settings);
  g_hash_table_iter_init (&iter, dialog->shape_widgets);
  while (g_hash_table_iter_next (&iter, &widget, &param))
    gtk_widget_set_visible (widget,
                            acuity_param_counts (acuity_convolve_params, param, &built->settings));
  if (built->settings.shape == ACUITY_SHAPE_LAYER)
    built->kernel = acuity_view_measure (dialog->view, &built->error);
  acuity_background_request (&dialog->builder, built);
}

static gboolean
shapes_the_kernel (const char *name)
{
  for (const AcuityParam *param = acuity_convolve_params; param->name; param++)
    if (g_str_equal (param->name, name))
      return param->measures_again;
  return FALSE;
}

static void
setting_changed (gpointer data, const char *name)
{
  Dialog *dialog = data;
  gboolean from_layer
      = gimp_procedure_config_get_choice_id (dialog->view->config, "shape") == ACUITY_SHAPE_LAYER;

  if (!name || shapes_the_kernel (name) || (from_layer && g_str_equal (name, "space")))
    rebuild (dialog);
  else
    acuity_preview_refresh (dialog->preview);
}

static void
load (Dialog *dialog)
{
  acuity_kernel_ask_load (GTK_WINDOW (dialog->form->window), dialog->view->config);
}

static void
save (Dialog *dialog)
{
  g_autoptr (GBytes) kernel = g_bytes_ref (dialog->kernel);

  acuity_kernel_ask_save (GTK_WINDOW (dialog->form->window), acuity_convolve_kernel (kernel));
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
                      acuity_param_widget_new (dialog->view->config, param, dialog->form->labels),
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
    if (param->for_choice)
      g_hash_table_insert (dialog->shape_widgets, add_setting (dialog, shape_settings, param->name),
                           (gpointer)param);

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
acuity_convolve_dialog_run (const AcuityView *view)
{
  g_auto (AcuityForm) form
      = acuity_form_new (view->config, acuity_convolve_params, _ ("Convolve"), view->outputs);
  g_autoptr (GHashTable) shape_widgets = g_hash_table_new (NULL, NULL);
  Dialog dialog = {
    view,
    &form,
    .shape_widgets = shape_widgets,
    .builder = { build, show_kernel, built_free, &dialog },
  };
  gboolean accepted;

  add_kernel_part (&dialog);
  add_response_part (&dialog);
  dialog.preview = acuity_preview_new (form.preview, view, &dialog.kernel);
  accepted = acuity_form_run (&form, setting_changed, &dialog);

  acuity_background_stop (&dialog.builder);
  acuity_preview_free (dialog.preview);
  g_bytes_unref (dialog.kernel);
  return accepted;
}
