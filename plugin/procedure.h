/* What Acuity's procedures share. */
#pragma once

#include "plugin/session.h"
#include "plugin/shown.h"
#include "ui/view.h"

/* Each procedure that is no filter's is one file, with one of these. */
GimpProcedure *acuity_batch_procedure (GimpPlugIn *plug_in, const char *name);
GimpProcedure *acuity_devices_procedure (GimpPlugIn *plug_in, const char *name);
GimpProcedure *acuity_export_passes_procedure (GimpPlugIn *plug_in, const char *name);
GimpProcedure *acuity_open_passes_procedure (GimpPlugIn *plug_in, const char *name);

#define ACUITY_PROCEDURE_PREFIX "plug-in-acuity-"

typedef struct AcuityFront AcuityFront;

/* One call of a filter's procedure. */
typedef struct
{
  const AcuityFront *front;
  GimpRunMode run_mode;
  GimpImage *image;
  GimpDrawable **drawables;
  GimpProcedureConfig *config;
  AcuitySession *session;
  GimpValueArray *results; /* The first is at 1, after the status. */
  AcuityShown *shown;
} AcuityCall;

/* What a filter's procedure needs beyond its description: its work on layers. */
struct AcuityFront
{
  const AcuityFilter *filter;
  /* Asks the user if the call is interactive, computes, commits, and sets the results. */
  gboolean (*run) (const AcuityCall *call, GError **error);
  /* Adds the return values, and any arguments that are not the description's. */
  void (*declare) (GimpProcedure *procedure, const AcuityFilter *filter);

  /* NULL, or adds the further inputs for the one drawable in `inputs`; NULL for a missing one. */
  gboolean (*add_inputs) (const AcuityCall *call, GPtrArray *inputs, GError **error);
  /* For filter.h. The first runs the dialog, and returns whether the user chose OK. The second, if
   * there is one, checks the settings for a live filter, and turns `values` into what it stores. */
  gboolean (*ask) (const AcuityView *view);
  gboolean (*make_storable) (const AcuityCall *call, GObject *values, GError **error);
};

/* In the order of acuity_filters. The build makes it from its list of folders. */
extern const AcuityFront *const acuity_fronts[];

/* That of the filter with this name, in any letter case, or NULL. It recalls saved layers, and
 * turns an error into the call's status. */
GimpProcedure *acuity_filter_procedure_new (GimpPlugIn *plug_in, const char *filter);

/* The filter's inputs for one drawable, or NULL. The first is `shown`, which stands for `source`,
 * and the others are as they show within their own bounds. */
GPtrArray *acuity_call_inputs (const AcuityCall *call, GimpDrawable *source, GimpDrawable *shown,
                               GError **error);
/* Of the topmost drawable, for work in the plug-in's own process. */
AcuityView acuity_call_view (const AcuityCall *call);

/* Puts it in Filters > Acuity, unless `label` is NULL. The texts are translated already. */
void acuity_procedure_describe (GimpProcedure *procedure, const char *label, const char *summary,
                                const char *help);
void acuity_procedure_add_params (GimpProcedure *procedure, const AcuityParam *params);
/* For one that takes no image. */
void acuity_procedure_add_run_mode (GimpProcedure *procedure);

/* Success where `error` is NULL. Takes it otherwise. */
GimpValueArray *acuity_procedure_return (GimpProcedure *procedure, GError *error);
