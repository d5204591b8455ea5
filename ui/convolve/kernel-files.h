/* Loading and saving a kernel from a dialog. Each asks for the file, and shows its own errors. */
#pragma once

#include "core/filters/convolve/kernel.h"

#include <libgimp/gimpui.h>

/* Puts the file's kernel into the editor, or names the file where it is too large to edit. */
void acuity_kernel_ask_load (GtkWindow *parent, GimpProcedureConfig *config);
void acuity_kernel_ask_save (GtkWindow *parent, const AcuityKernel *kernel);
