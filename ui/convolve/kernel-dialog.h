/* The dialog of a filter that takes a kernel: its source, the settings of that source, its picture,
 * and the buttons that load and save it. */
#pragma once

#include "core/filters/convolve/kernel.h"
#include "ui/form.h"

/* What is particular to the filter. The functions but `add_settings` run on another thread. */
typedef struct
{
  const AcuityKernel *(*kernel_of) (GBytes *facts);
  /* NULL, or what to say in place of the kernel's size and sum. It may return NULL for those. */
  char *(*describe) (GBytes *facts);
  /* Adds the filter's other settings. Those that `widgets` is given, to their AcuityParam, are
   * shown only while they count. */
  void (*add_settings) (const AcuityForm *form, GHashTable *widgets);
  gboolean reads_pixels; /* Its facts take a while, and depend on the picture. */
} AcuityKernelDialog;

/* Returns whether the user chose OK. */
gboolean acuity_kernel_dialog_run (const AcuityKernelDialog *kind, const AcuityView *view);
