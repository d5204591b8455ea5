/* A batch's arguments, as a command line has them. */
#pragma once

#include "core/filter.h"

#include <libgimp/gimp.h>

typedef struct
{
  const AcuityFilter *filter;
  GimpProcedure *procedure; /* Runs in this process, which saves starting one for each file. */
  GimpProcedureConfig *config;
  GimpProcedureConfig *alignment; /* For Stack: the settings of Align that it takes. */
  GHashTable *layer_files; /* For each layer argument that was given, the name of its file. */

  GStrv inputs;
  char *output, *frames;
  char *format; /* An extension in lower case, or NULL for each input's own. */
  int bits;     /* Of the results' samples, or 0 for what each has. */
  gboolean overwrite, skip_existing, align;
  gboolean light_passes, frames_alone; /* For Denoise Render. */

  char *help; /* If that was asked for. Nothing else is set then. */
} AcuityCommand;

/* `command` must be zeroed. Refuses all that is wrong whatever the files hold. */
gboolean acuity_command_parse (AcuityCommand *command, GimpPlugIn *plug_in,
                               const char *const *arguments, GError **error);
void acuity_command_clear (AcuityCommand *command);

/* The `export-format` of Keypoints that an extension stands for, or NULL. */
const char *acuity_points_format (const char *extension);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityCommand, acuity_command_clear)
