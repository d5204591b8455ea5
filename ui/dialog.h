/* The parts that Acuity's dialogs are made of. */
#pragma once

#include "ui/view.h"

#include <libgimp/gimpui.h>

#define ACUITY_BINARY "acuity"
#define ACUITY_SPACING 6

/* A row of a label, which joins `labels` unless that is NULL, and the widget that its mnemonic
 * leads to. */
GtkWidget *acuity_labelled (GtkWidget *widget, const char *text, GtkSizeGroup *labels);

/* A parameter's widget, with its label and tooltip. Labels on the left join `labels`. */
GtkWidget *acuity_param_widget_new (GimpProcedureConfig *config, const AcuityParam *param,
                                    GtkSizeGroup *labels);
/* Offers the open choices alone, and picks one of them if need be. */
GtkWidget *acuity_output_widget_new (GimpProcedureConfig *config, guint outputs,
                                     GtkSizeGroup *labels);

/* A plain-text label that wraps and never widens the dialog. */
GtkWidget *acuity_note_new (void);
void acuity_note_set (GtkWidget *note, const char *text, gboolean is_error);

/* Adds `child` at the end of a box, and returns it. */
GtkWidget *acuity_pack (GtkWidget *box, GtkWidget *child, gboolean expand);

/* Shows a table of names and values that can be copied, until the user closes it. `rows` has them
 * in turn, and ends with NULL. */
void acuity_show_report (const char *title, const char *const *rows);

typedef struct
{
  const char *title;
  GtkFileChooserAction action;
  GtkWidget *parent;          /* Any widget of a window, or NULL. */
  GFile *last;                /* Where to start, or NULL. */
  const char *name;           /* To suggest for a new file, or NULL. */
  const char *kind, *pattern; /* Of the files to show at first, or NULL for all. */
} AcuityFileQuestion;

/* NULL if the user cancels. */
GFile *acuity_ask_for_file (const AcuityFileQuestion *question);
