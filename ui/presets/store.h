/* A procedure's named settings, in GIMP's folder and syntax. Each preset has a file of its own, so
 * that no fault and no second dialog can harm the others. The name is inside the file. */
#pragma once

#include <libgimp/gimp.h>

typedef struct
{
  char *name;
  GFile *file;
  GimpProcedureConfig *config;
} AcuityPreset;

/* AcuityPreset, sorted by name. `problems` gets a line for each file that cannot be used. */
GPtrArray *acuity_presets_load (GimpProcedure *procedure, GString *problems);

/* Over the file of `old`, or in a new one where that is NULL. */
gboolean acuity_preset_save (GimpProcedureConfig *config, const char *name, const AcuityPreset *old,
                             GError **error);

/* These leave out the device and the destination, which are no part of how a picture looks. */
gboolean acuity_preset_matches (const AcuityPreset *preset, GimpProcedureConfig *config);
void acuity_preset_apply (const AcuityPreset *preset, GimpProcedureConfig *config);
