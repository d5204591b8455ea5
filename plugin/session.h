/* Where a procedure's filters run. That is GIMP's own process, where the pixels are and the GPU
 * stays started, unless GIMP has not loaded this build's module: then it is the plug-in's.
 *
 * Compute first, commit last: GIMP cancels a plug-in by killing it, so nothing in the image changes
 * until a result is delivered. */
#pragma once

#include "core/filter.h"

#include <libgimp/gimp.h>

typedef struct AcuitySession AcuitySession;

AcuitySession *acuity_session_new (GimpImage *image);
/* Drops the results that were not delivered. */
void acuity_session_free (AcuitySession *session);

typedef enum
{
  ACUITY_INTO_NEW,     /* Its drawable is not yet in the image, and takes the pixels as they are. */
  ACUITY_INTO_MERGE,   /* Its drawable takes them under the selection and the locks, with undo. */
  ACUITY_INTO_RENEWED, /* They fill a new buffer, which a drawable like its own will have by then.
                        */
} AcuityInto;

typedef struct
{
  GimpDrawable *drawable; /* It gives the format. NULL for a filter that makes no pixels. */
  AcuityInto into;
  AcuityRect place;    /* In the image. */
  int slot;            /* Set by the run. */
  gboolean is_widened; /* The renewed drawable will have 16 bits, where this one has 8. */
  gboolean is_light;   /* It will have linear floats. */
} AcuityResult;

typedef struct
{
  const AcuityFilter *filter;
  gconstpointer settings;
  GimpDrawable **inputs; /* NULL stands for one that is missing. */
  int n_inputs;
  AcuityRect area;
  gboolean
      keeps_facts; /* The last order had the same filter and inputs, or is this one's first step. */
} AcuityOrder;

/* Returns the filter's reports, which may be none, or NULL after an error. `result` may be NULL. */
GPtrArray *acuity_session_run (AcuitySession *session, const AcuityOrder *order,
                               AcuityResult *result, AcuityJob *job, GError **error);

/* Known from the first run on. */
gboolean acuity_session_is_in_gimp (const AcuitySession *session);

/* Into the result's own drawable, or the renewed one. Call it within an undo group. */
void acuity_session_deliver (AcuitySession *session, const AcuityResult *result, GimpDrawable *to);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuitySession, acuity_session_free)
