#include "ui/align/report.h"

#include "core/error.h"

enum
{
  NAME,
  INLIERS,
  RESIDUAL,
  WARP,
  SHARPNESS,
  RESULT,
  HAS_FAILED,
  N_COLUMNS,
};

GtkListStore *
acuity_report_new (GimpLayer **layers)
{
  GtkListStore *report
      = gtk_list_store_new (N_COLUMNS, G_TYPE_STRING, G_TYPE_STRING, G_TYPE_STRING, G_TYPE_STRING,
                            G_TYPE_STRING, G_TYPE_STRING, G_TYPE_BOOLEAN);

  for (GimpLayer **layer = layers; *layer; layer++)
    {
      g_autofree char *name = gimp_item_get_name (GIMP_ITEM (*layer));

      gtk_list_store_insert_with_values (report, NULL, -1, NAME, name, -1);
    }
  return report;
}

static void
add_column (GtkWidget *view, const char *title, const char *help, int index)
{
  gboolean is_number = index != NAME && index != RESULT;
  GtkCellRenderer *cell
      = g_object_new (GTK_TYPE_CELL_RENDERER_TEXT, "xalign", is_number ? 1.0 : 0.0, "xpad",
                      ACUITY_SPACING, "foreground", "#F05048", NULL);
  GtkTreeViewColumn *column = gtk_tree_view_column_new_with_attributes (
      title, cell, "text", index, "foreground-set", HAS_FAILED, NULL);

  if (index == NAME)
    {
      g_object_set (cell, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
      g_object_set (column, "min-width", 120, "resizable", TRUE, NULL);
    }
  if (index == RESULT)
    g_object_set (cell, "wrap-width", 190, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);
  gtk_tree_view_append_column (GTK_TREE_VIEW (view), column);
  gimp_help_set_help_data (gtk_tree_view_column_get_button (column), help, NULL);
}

GtkWidget *
acuity_report_view_new (GtkListStore *report)
{
  GtkWidget *view = gtk_tree_view_new_with_model (GTK_TREE_MODEL (report));

  add_column (view, _ ("Layer"), NULL, NAME);
  add_column (view, _ ("Inliers"), _ ("How many matched points agree with the fit"), INLIERS);
  add_column (view, _ ("Residual"), _ ("How far those points still are from their partners"),
              RESIDUAL);
  add_column (view, _ ("Warp"), _ ("How far parts of the layer move by themselves, after the fit"),
              WARP);
  add_column (view, _ ("Sharpness"),
              _ ("Beside the sharpest layer, which makes the best reference"), SHARPNESS);
  add_column (view, _ ("Result"), NULL, RESULT);
  gtk_tree_selection_set_mode (gtk_tree_view_get_selection (GTK_TREE_VIEW (view)),
                               GTK_SELECTION_NONE);
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "shadow-type", GTK_SHADOW_IN, "min-content-height",
                       260, "min-content-width", 700, "child", view, NULL);
}

static const char *
name_basis (const AcuityAlignment *own)
{
  if (own->basis == ACUITY_BY_STARS)
    return own->local.has_ground ? _ ("Aligned by its stars and its ground")
                                 : _ ("Aligned by its stars");
  return own->is_refined || own->local.reach > 0 ? _ ("Aligned")
                                                 : _ ("Aligned by its keypoints alone");
}

static char *
describe (const AcuityAlignment *alignments, int index, GimpLayer **layers)
{
  const AcuityAlignment *own = &alignments[index];
  g_autofree char *partner = NULL;

  if (own->verdict != ACUITY_VERDICT_ALIGNED)
    return g_strdup (acuity_verdict_explain (own->verdict));
  if (own->partner < 0)
    return g_strdup (_ ("Reference"));
  if (alignments[own->partner].partner < 0)
    return g_strdup (name_basis (own));
  partner = gimp_item_get_name (GIMP_ITEM (layers[own->partner]));
  return g_strdup_printf (_ ("Aligned by way of \"%s\""), partner);
}

/* NULL unless two layers could be compared. */
static const AcuityAlignment *
find_sharpest (const AcuityAlignment *alignments, GimpLayer **layers)
{
  const AcuityAlignment *best = NULL;
  int known = 0;

  for (int i = 0; layers[i]; i++)
    if (isfinite (alignments[i].sharpness)
        && (known++ == 0 || alignments[i].sharpness > best->sharpness))
      best = &alignments[i];
  return known > 1 ? best : NULL;
}

static char *
rate (const AcuityAlignment *own, const AcuityAlignment *sharpest)
{
  if (!own || !sharpest || !isfinite (own->sharpness))
    return NULL;
  if (own == sharpest)
    return g_strdup (_ ("Sharpest"));
  return g_strdup_printf ("%.0f %%", 100 * exp (own->sharpness - sharpest->sharpness));
}

void
acuity_report_fill (GtkListStore *report, GimpLayer **layers, const AcuityAlignment *alignments)
{
  const AcuityAlignment *sharpest = alignments ? find_sharpest (alignments, layers) : NULL;

  for (int i = 0; layers[i]; i++)
    {
      const AcuityAlignment *own = alignments ? &alignments[i] : NULL;
      gboolean has_failed = own && own->verdict != ACUITY_VERDICT_ALIGNED;
      gboolean has_moved = own && own->partner >= 0;
      g_autofree char *inliers
          = has_moved || has_failed ? g_strdup_printf ("%d", own->inliers) : NULL;
      g_autofree char *residual = has_moved ? g_strdup_printf (_ ("%.2f px"), own->residual) : NULL;
      g_autofree char *warp = has_moved && own->local.reach > 0
                                  ? g_strdup_printf (_ ("%.2f px"), own->local.reach)
                                  : NULL;
      g_autofree char *sharpness = rate (own, sharpest);
      g_autofree char *result = own ? describe (alignments, i, layers) : NULL;
      GtkTreeIter row;

      gtk_tree_model_iter_nth_child (GTK_TREE_MODEL (report), &row, NULL, i);
      gtk_list_store_set (report, &row, INLIERS, inliers, RESIDUAL, residual, WARP, warp, SHARPNESS,
                          sharpness, RESULT, result, HAS_FAILED, has_failed, -1);
    }
}
