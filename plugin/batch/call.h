/* Calls of procedures, whose failures always have a cause. */
#pragma once

#include <libgimp/gimp.h>

/* Runs a procedure without a dialog. Returns its results, or NULL and its error. */
GimpValueArray *acuity_run_quietly (GimpProcedure *procedure, GimpProcedureConfig *config,
                                    GError **error);

/* Sets an argument, if the config's procedure has one of that name. */
void acuity_offer (GimpProcedureConfig *config, const char *name, ...) G_GNUC_NULL_TERMINATED;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GimpValueArray, gimp_value_array_unref)
