/* Text and paths for the programs that run without GIMP's libraries. These live for moments, so
 * what they allocate is never freed. */
#pragma once

#include <stdbool.h>
#include <windows.h>

void *acuity_zeros (size_t bytes);

/* A wide string is %ls. */
wchar_t *acuity_format (const wchar_t *format, ...);

wchar_t *acuity_widen (const char *utf8);
char *acuity_narrow (const wchar_t *text);

/* Or NULL, if it is unset or empty. */
const wchar_t *acuity_variable (const wchar_t *name);

/* As stored, or NULL. */
wchar_t *acuity_registry_text (HKEY root, const wchar_t *key, const wchar_t *name);

/* Windows' own words for the last error. */
wchar_t *acuity_cause (void);

/* To STD_OUTPUT_HANDLE or STD_ERROR_HANDLE. A file or a pipe gets UTF-8. */
void acuity_print (DWORD stream, const wchar_t *text);
