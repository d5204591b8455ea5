/* A file in memory, with a name that GIMP's plug-ins can open. Most exporters miss a failed write
 * of their last bytes, so they write here, where no disk can fill. Windows has no such
 * files, so there the disk is checked afterwards. */
#pragma once

#include "core/draft.h"

typedef struct
{
  GFile *file;
  AcuityDraft name;
  FILE *memory;
} AcuityScratch;

/* `scratch` must be zeroed. GIMP picks its plug-in by the extension. */
gboolean acuity_scratch_open (AcuityScratch *scratch, const char *extension, GError **error);
/* What was written to it, as a copy that may be changed. */
GMappedFile *acuity_scratch_map (const AcuityScratch *scratch, GError **error);
void acuity_scratch_clear (AcuityScratch *scratch);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityScratch, acuity_scratch_clear)
