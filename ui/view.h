/* What the plug-in tells a filter's dialog, and the filter's tasks in the plug-in's own process. */
#pragma once

#include "core/run.h"

#include <libgimp/gimp.h>

typedef struct AcuityView AcuityView;
struct AcuityView
{
  const AcuityFilter *filter;
  GimpProcedureConfig *config;
  GimpDrawable *drawable; /* To preview. */
  int threads;
  /* The filter's inputs under the present settings, as AcuityLayer for the main loop to read. */
  GArray *(*open_inputs) (const AcuityView *view, GError **error);
  gconstpointer data;
  guint outputs;      /* The choices of `output` that are open, one bit each. */
  gboolean is_unread; /* The drawable's pixels are not needed, so its live filters are not drawn. */
};

/* The filter's facts under the present settings, or NULL. For the main loop. */
GBytes *acuity_view_measure (const AcuityView *view, GError **error);

/* The present settings and inputs, to be run on another thread. */
typedef struct
{
  AcuityTask task; /* Its sink and its area are left to be set. */
  int threads;
  GArray *inputs;
  GError *error;
  char *status; /* After the run, for the user: the device, a notice, or the error. */
} AcuitySnapshot;

/* These two are for the main loop. `facts` may be NULL. */
void acuity_snapshot_init (AcuitySnapshot *snapshot, const AcuityView *view, GBytes *facts);
void acuity_snapshot_clear (AcuitySnapshot *snapshot);

/* For any other thread. The main loop does the reading. */
gboolean acuity_snapshot_run (AcuitySnapshot *snapshot, GCancellable *cancellable);
