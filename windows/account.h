/* What the user's part of the registry says of Acuity: its entry in Settings > Apps, and the folder
 * of acuity-batch on the PATH. */
#pragma once

#include "windows/words.h"

/* After a failure, acuity_cause() says why. */
bool acuity_account_register (const wchar_t *uninstaller, const wchar_t *commands);
bool acuity_account_forget (const wchar_t *commands);
