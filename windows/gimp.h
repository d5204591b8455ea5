/* Finds GIMP 3, and runs it without a window. */
#pragma once

#include "windows/words.h"

typedef struct
{
  const wchar_t *command; /* NULL where there is none. */
  const wchar_t *version; /* Such as 3.0, or NULL if ACUITY_GIMP named the command. */
} AcuityGimp;

/* What ACUITY_GIMP names; or the one that its installer registered; or one on the PATH. */
AcuityGimp acuity_gimp_find (void);

/* Waits for it, and returns whether it ended well. GIMP does not outlive this process, but its
 * plug-ins do, so that they can clear up. `said` gets what it printed, or why it did not start. */
bool acuity_gimp_run (AcuityGimp gimp, const wchar_t *arguments, const wchar_t **said);
