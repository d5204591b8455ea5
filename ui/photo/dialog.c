#include "ui/photo/dialog.h"

#include "core/error.h"
#include "core/filters/photo/denoise.h"
#include "ui/form.h"
#include "ui/preview.h"

typedef struct
{
  GimpProcedureConfig *config;
  GtkWidget *sigma;
  AcuityPreview *preview;
} Dialog;

static void
add_cell (GtkWidget *grid, int column, int row, const char *text)
{
  gtk_grid_attach (GTK_GRID (grid),
                   g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", column ? 1.0 : 0.0,
                                 "hexpand", column > 0, NULL),
                   column, row, 1, 1);
}

/* Shows a variance as a deviation. */
static void
add_figure (GtkWidget *grid, int column, int row, float variance, int stops)
{
  g_autofree char *text = g_strdup_printf ("%.1f", ldexpf (255 * sqrtf (variance), -stops));

  add_cell (grid, column, row, text);
}

static GtkWidget *
noise_table_new (const AcuityPhotoNoise *noise)
{
  const char *const rows[]
      = { _ ("Overall"),    _ ("Shadows"),      _ ("Midtones"), _ ("Highlights"),
          _ ("Fine grain"), _ ("Medium grain"), _ ("Blotches") };
  GtkWidget *frame = gimp_frame_new (_ ("Measured noise, in 8-bit levels"));
  GtkWidget *grid
      = g_object_new (GTK_TYPE_GRID, "row-spacing", 2, "column-homogeneous", TRUE, NULL);

  for (int row = 0; row < (int)G_N_ELEMENTS (rows); row++)
    add_cell (grid, 0, row + 1, rows[row]);
  for (int column = 1; column <= MIN (noise->planes, 2); column++)
    {
      AcuityPhotoSummary summary = acuity_photo_noise_summarize (noise, column - 1);

      add_cell (grid, column, 0, column == 1 ? _ ("Luminance") : _ ("Color"));
      add_figure (grid, column, 1, summary.overall, noise->stops);
      for (int i = 0; i < 3; i++)
        {
          add_figure (grid, column, 2 + i, summary.by_brightness[i], noise->stops);
          add_figure (grid, column, 5 + i, summary.by_scale[i], noise->stops);
        }
    }
  gtk_container_add (GTK_CONTAINER (frame), grid);
  gtk_widget_set_hexpand (frame, FALSE);
  gtk_widget_set_margin_top (frame, ACUITY_SPACING);
  return frame;
}

static void
show_settings (gpointer data, const char *name)
{
  const Dialog *dialog = data;

  gtk_widget_set_visible (dialog->sigma,
                          gimp_procedure_config_get_choice_id (dialog->config, "noise")
                              == ACUITY_PHOTO_NOISE_MANUAL);
  acuity_preview_refresh (dialog->preview);
}

/* Should the measuring fail here, the preview tries again, and shows why. */
gboolean
acuity_photo_dialog_run (const AcuityView *view)
{
  static const AcuityPhotoNoise unknown;
  GimpProcedureConfig *config = view->config;
  g_autoptr (GBytes) facts = acuity_view_measure (view, NULL);
  const AcuityPhotoNoise *noise = facts ? g_bytes_get_data (facts, NULL) : &unknown;
  g_auto (AcuityForm) form
      = acuity_form_new (config, acuity_photo_params, _ ("Denoise Photo"), view->outputs);
  Dialog dialog = { config };
  gboolean accepted;

  acuity_form_add (&form, "luma");
  gtk_widget_set_sensitive (acuity_form_add (&form, "chroma"), noise->planes > 1);
  acuity_form_add (&form, "grain");
  acuity_form_add (&form, "method");
  acuity_form_add (&form, "quality");
  acuity_form_add_line (&form);
  acuity_form_add (&form, "noise");
  dialog.sigma = acuity_form_add (&form, "sigma");
  acuity_pack (form.settings, noise_table_new (noise), FALSE);
  dialog.preview = acuity_preview_new (form.preview, view, facts ? &facts : NULL);

  accepted = acuity_form_run (&form, show_settings, &dialog);
  acuity_preview_free (dialog.preview);
  return accepted;
}
