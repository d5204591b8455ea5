/* What Acuity's procedures share. */
#pragma once

#include "core/params.h"

#include <libgimp/gimp.h>

/* Each procedure is one file, with one of these. */
GimpProcedure *acuity_align_procedure (GimpPlugIn *plug_in, const char *name);
GimpProcedure *acuity_batch_procedure (GimpPlugIn *plug_in, const char *name);
GimpProcedure *acuity_convolve_procedure (GimpPlugIn *plug_in, const char *name);
GimpProcedure *acuity_denoise_photo_procedure (GimpPlugIn *plug_in, const char *name);
GimpProcedure *acuity_denoise_render_procedure (GimpPlugIn *plug_in, const char *name);
GimpProcedure *acuity_devices_procedure (GimpPlugIn *plug_in, const char *name);
GimpProcedure *acuity_export_passes_procedure (GimpPlugIn *plug_in, const char *name);
GimpProcedure *acuity_keypoints_procedure (GimpPlugIn *plug_in, const char *name);
GimpProcedure *acuity_open_passes_procedure (GimpPlugIn *plug_in, const char *name);
GimpProcedure *acuity_stack_procedure (GimpPlugIn *plug_in, const char *name);

/* One call of a procedure that computes on an image. */
typedef struct
{
  GimpRunMode run_mode;
  GimpImage *image;
  GimpDrawable **drawables;
  GimpProcedureConfig *config;
  GimpValueArray *results; /* The first is at 1, after the status. */
} AcuityCall;

typedef struct AcuityWork
{
  const AcuityParam *params; /* With `device`. */
  /* Asks the user if the call is interactive, computes, commits, and sets the results. */
  gboolean (*run) (const struct AcuityWork *work, const AcuityCall *call, GError **error);
  /* Further arguments, or NULL. They follow `device`, so that `params` can grow at its end and
   * move nothing. */
  const AcuityParam *outputs;
  gboolean takes_one_drawable;
} AcuityWork;

/* Puts it in Filters > Acuity, unless `label` is NULL. The texts are translated already. */
void acuity_procedure_describe (GimpProcedure *procedure, const char *label, const char *summary,
                                const char *help);
/* One that does `work`, which must outlive it, and has its parameters. It starts the GPU early,
 * recalls saved layers, and turns an error into the call's status. */
GimpProcedure *acuity_procedure_new (GimpPlugIn *plug_in, const char *name, const AcuityWork *work,
                                     const char *label, const char *summary, const char *help);
void acuity_procedure_add_params (GimpProcedure *procedure, const AcuityParam *params);
/* For one that takes no image. */
void acuity_procedure_add_run_mode (GimpProcedure *procedure);

/* Success where `error` is NULL. Takes it otherwise. */
GimpValueArray *acuity_procedure_return (GimpProcedure *procedure, GError *error);
