/* A change of the shape measures the facts in the background; the facts, or any other change, start
 * the preview. */
#include "ui/convolve/kernel-dialog.h"

#include "core/error.h"
#include "core/filters/convolve/picture.h"
#include "ui/background.h"
#include "ui/convolve/kernel-files.h"
#include "ui/preview.h"

#define PICTURE_SIZE 96

typedef struct
{
  const AcuityKernelDialog *kind;
  AcuitySnapshot snapshot; /* It gets the facts, or the error. */
  guint8 *picture;
  char *summary;
} Built;

typedef struct
{
  const AcuityKernelDialog *kind;
  const AcuityView *view;
  const AcuityForm *form;
  GtkWidget *picture, *summary, *save;
  GHashTable *widgets; /* To their parameters. */
  AcuityPreview *preview;
  AcuityBackground builder;
  GBytes *facts;
  gboolean was_left; /* For another window. */
} Dialog;

/* ---- The kernel ---- */

static void
built_free (gpointer data)
{
  Built *built = data;

  acuity_snapshot_clear (&built->snapshot);
  g_free (built->picture);
  g_free (built->summary);
  g_free (built);
}

static void
measure (AcuitySnapshot *snapshot, GCancellable *cancellable)
{
  AcuityTask task = snapshot->task;
  g_autofree AcuityLayer *layers = g_memdup2 (task.inputs, task.n_inputs * sizeof *layers);
  g_autofree AcuityRelay *relays = g_new (AcuityRelay, task.n_inputs);
  AcuityJob job = ACUITY_JOB_INIT (snapshot->threads);

  task.inputs = layers;
  job.cancellable = cancellable;
  for (int i = 0; i < task.n_inputs; i++)
    layers[i].surface = acuity_relay_init (&relays[i], layers[i].surface, cancellable);
  snapshot->task.facts = task.filter->measure (&task, &job, &snapshot->error);
}

static char *
summarize (const AcuityKernel *kernel)
{
  const double sum = acuity_kernel_sum (kernel);

  return g_strdup_printf (_ ("%d × %d, sum %.6g"), kernel->width, kernel->height,
                          fabs (sum) < 1e-12 * acuity_kernel_mass (kernel) ? 0.0 : sum);
}

static void
build (gpointer data, GCancellable *cancellable)
{
  Built *built = data;
  GBytes *facts;

  if (!built->snapshot.error)
    measure (&built->snapshot, cancellable);
  if (!(facts = built->snapshot.task.facts))
    return;
  built->picture = acuity_kernel_picture (built->kind->kernel_of (facts), PICTURE_SIZE);
  if (!built->kind->describe || !(built->summary = built->kind->describe (facts)))
    built->summary = summarize (built->kind->kernel_of (facts));
}

/* `picture` may be NULL. Takes `facts`. */
static void
show (Dialog *dialog, GBytes *facts, GdkPixbuf *picture, const char *summary, gboolean is_error)
{
  g_bytes_unref (dialog->facts);
  dialog->facts = facts;
  gtk_image_set_from_pixbuf (GTK_IMAGE (dialog->picture), picture);
  acuity_note_set (dialog->summary, summary, is_error);
  gtk_widget_set_sensitive (dialog->save, facts != NULL);
  acuity_form_allow_ok (dialog->form, !is_error);
  acuity_preview_refresh (dialog->preview);
}

static void
show_built (gpointer data, gpointer dialog)
{
  Built *built = data;
  const GError *error = built->snapshot.error;
  g_autoptr (GBytes) bytes
      = error ? NULL : g_bytes_new (built->picture, (gsize)PICTURE_SIZE * PICTURE_SIZE * 4);
  g_autoptr (GdkPixbuf) picture
      = error ? NULL
              : gdk_pixbuf_new_from_bytes (bytes, GDK_COLORSPACE_RGB, TRUE, 8, PICTURE_SIZE,
                                           PICTURE_SIZE, PICTURE_SIZE * 4);

  show (dialog, g_steal_pointer (&built->snapshot.task.facts), picture,
        error ? error->message : built->summary, error != NULL);
}

/* The preview waits for a kernel that is sought in the picture. Others follow their sliders. */
static void
rebuild (Dialog *dialog, gboolean is_new_source)
{
  Built *built = g_new0 (Built, 1);
  AcuityView view = *dialog->view;

  view.is_unread = !dialog->kind->reads_pixels;
  built->kind = dialog->kind;
  acuity_snapshot_init (&built->snapshot, &view, NULL);
  acuity_background_request (&dialog->builder, built);
  if (dialog->kind->reads_pixels && is_new_source)
    show (dialog, NULL, NULL, _ ("Computing…"), FALSE);
}

static void
show_what_counts (const Dialog *dialog)
{
  const AcuityFilter *filter = dialog->view->filter;
  gpointer settings = acuity_settings_new (filter, G_OBJECT (dialog->view->config));
  GHashTableIter iter;
  gpointer widget;
  gpointer param;

  g_hash_table_iter_init (&iter, dialog->widgets);
  while (g_hash_table_iter_next (&iter, &widget, &param))
    gtk_widget_set_visible (widget, acuity_param_counts (filter->params, param, settings));
  acuity_settings_free (filter, settings);
}

/* A kernel's layer is read in the `space`. */
static gboolean
shapes_the_kernel (const Dialog *dialog, const char *name)
{
  for (const AcuityParam *param = dialog->view->filter->params; param->name; param++)
    if (g_str_equal (param->name, name))
      return param->measures_again || g_str_equal (name, "space");
  return FALSE;
}

static void
setting_changed (gpointer data, const char *name)
{
  Dialog *dialog = data;

  show_what_counts (dialog);
  if (!name || shapes_the_kernel (dialog, name))
    rebuild (dialog, !name || g_str_equal (name, "shape") || g_str_equal (name, "space"));
  else
    acuity_preview_refresh (dialog->preview);
}

/* The picture or its selection may have changed meanwhile. */
static void
activated (GtkWindow *window, GParamSpec *spec, Dialog *dialog)
{
  const gboolean is_back = dialog->was_left && gtk_window_is_active (window);

  dialog->was_left = !gtk_window_is_active (window);
  if (is_back && dialog->kind->reads_pixels
      && gimp_item_is_valid (GIMP_ITEM (dialog->view->drawable)))
    rebuild (dialog, FALSE);
}

static void
load (Dialog *dialog)
{
  acuity_kernel_ask_load (GTK_WINDOW (dialog->form->window), dialog->view->config);
}

static void
save (Dialog *dialog)
{
  g_autoptr (GBytes) facts = g_bytes_ref (dialog->facts);

  acuity_kernel_ask_save (GTK_WINDOW (dialog->form->window), dialog->kind->kernel_of (facts));
}

/* ---- The layout ---- */

static GtkWidget *
box_new (GtkOrientation orientation)
{
  return gtk_box_new (orientation, ACUITY_SPACING);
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
  const AcuityForm *form = dialog->form;
  GtkWidget *column = form->settings;
  GtkWidget *shape_settings = box_new (GTK_ORIENTATION_VERTICAL);
  GtkWidget *overview = box_new (GTK_ORIENTATION_HORIZONTAL);
  GtkWidget *beside = box_new (GTK_ORIENTATION_VERTICAL);
  GtkWidget *buttons = box_new (GTK_ORIENTATION_HORIZONTAL);

  acuity_form_add (form, "shape");
  acuity_pack (column, shape_settings, TRUE);
  /* Room for the shape with the most, so that the rest does not jump. */
  gtk_widget_set_size_request (shape_settings, -1, 170);
  for (const AcuityParam *param = form->params; param->name; param++)
    if (g_strcmp0 (param->for_choice, "shape") == 0)
      g_hash_table_insert (dialog->widgets,
                           acuity_pack (shape_settings,
                                        acuity_param_widget_new (form->config, param, form->labels),
                                        param->multiline),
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

gboolean
acuity_kernel_dialog_run (const AcuityKernelDialog *kind, const AcuityView *view)
{
  g_auto (AcuityForm) form = acuity_form_new (view->config, view->filter->params,
                                              _ (view->filter->title), view->outputs);
  g_autoptr (GHashTable) widgets = g_hash_table_new (NULL, NULL);
  Dialog dialog = {
    kind, view, &form, .widgets = widgets, .builder = { build, show_built, built_free, &dialog },
  };
  gboolean accepted;

  add_kernel_part (&dialog);
  acuity_form_add_line (&form);
  kind->add_settings (&form, widgets);
  dialog.preview = acuity_preview_new (form.preview, view, &dialog.facts);
  g_signal_connect (form.window, "notify::is-active", G_CALLBACK (activated), &dialog);
  accepted = acuity_form_run (&form, setting_changed, &dialog);

  g_signal_handlers_disconnect_by_data (form.window, &dialog);
  acuity_background_stop (&dialog.builder);
  acuity_preview_free (dialog.preview);
  g_bytes_unref (dialog.facts);
  return accepted;
}
