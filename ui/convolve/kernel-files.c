#include "ui/convolve/kernel-files.h"

#include "core/error.h"
#include "core/filters/convolve/parse.h"
#include "ui/dialog.h"

/* A text view grows sluggish past this. */
#define MAX_EDITED_WEIGHTS 10000

static void
show_error (GtkWindow *parent, const GError *error)
{
  GtkWidget *dialog = gtk_message_dialog_new (parent, GTK_DIALOG_MODAL, GTK_MESSAGE_ERROR,
                                              GTK_BUTTONS_CLOSE, "%s", error->message);

  gtk_dialog_run (GTK_DIALOG (dialog));
  gtk_widget_destroy (dialog);
}

void
acuity_kernel_ask_load (GtkWindow *parent, GimpProcedureConfig *config)
{
  /* More bytes than that many weights can take. Such a file is read in the background. */
  const goffset large = (goffset)MAX_EDITED_WEIGHTS * 32;
  g_autoptr (GFile) file = acuity_ask_for_file (&(AcuityFileQuestion){
      _ ("Load a Kernel"), GTK_FILE_CHOOSER_ACTION_OPEN, GTK_WIDGET (parent) });
  g_autoptr (GFileInfo) info
      = file ? g_file_query_info (file, "standard::size", 0, NULL, NULL) : NULL;
  g_autoptr (AcuityKernel) kernel = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;

  if (!file)
    return;
  if (!info || g_file_info_get_size (info) <= large)
    kernel = acuity_kernel_load (file, &error);
  if (kernel && acuity_kernel_count (kernel) <= MAX_EDITED_WEIGHTS)
    text = acuity_kernel_to_text (kernel);

  if (error)
    show_error (parent, error);
  else if (text)
    g_object_set (config, "kernel", text, "shape", "matrix", NULL);
  else
    g_object_set (config, "kernel-file", file, "shape", "file", NULL);
}

void
acuity_kernel_ask_save (GtkWindow *parent, const AcuityKernel *kernel)
{
  g_autoptr (GFile) file = acuity_ask_for_file (
      &(AcuityFileQuestion){ _ ("Save the Kernel"), GTK_FILE_CHOOSER_ACTION_SAVE,
                             GTK_WIDGET (parent), .name = _ ("kernel.txt") });
  g_autofree char *text = file ? acuity_kernel_to_text (kernel) : NULL;
  g_autoptr (GError) error = NULL;

  if (file
      && !g_file_replace_contents (file, text, strlen (text), NULL, FALSE, 0, NULL, NULL, &error))
    show_error (parent, error);
}
