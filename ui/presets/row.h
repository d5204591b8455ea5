#pragma once

#include "ui/dialog.h"

/* The list of a procedure's presets, with buttons that save and delete them. It shows the one that
 * the settings equal. `note` tells of files that cannot be read or written, and is hidden
 * otherwise.
 */
GtkWidget *acuity_preset_row_new (GimpProcedureConfig *config, GtkWidget *note,
                                  GtkSizeGroup *labels);
