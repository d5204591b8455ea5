/* Copies and removes Acuity's files. After a failure, acuity_cause() says why. */
#pragma once

#include "windows/words.h"

bool acuity_exists (const wchar_t *path);

/* The paths in `folder` whose names match, and then NULL. */
const wchar_t **acuity_list (const wchar_t *folder, const wchar_t *pattern);

/* A file, or a folder with all that is in it. Each file takes its place only once it is whole. */
bool acuity_copy (const wchar_t *from, const wchar_t *to);

/* Whether a program has one of Acuity's files in that folder loaded. */
bool acuity_is_in_use (const wchar_t *folder);

/* Acuity's own files, and the folders that this leaves empty. */
bool acuity_remove_from (const wchar_t *folder);
