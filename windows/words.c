#include "windows/words.h"

#include <stdio.h>
#include <stdlib.h>

void *
acuity_zeros (size_t bytes)
{
  return HeapAlloc (GetProcessHeap (), HEAP_ZERO_MEMORY | HEAP_GENERATE_EXCEPTIONS, bytes);
}

wchar_t *
acuity_format (const wchar_t *format, ...)
{
  va_list values;
  size_t length;
  wchar_t *text;

  va_start (values, format);
  length = _vscwprintf (format, values) + 1;
  va_end (values);
  text = acuity_zeros (length * sizeof *text);
  va_start (values, format);
  (void)vswprintf (text, length, format, values);
  va_end (values);
  return text;
}

wchar_t *
acuity_widen (const char *utf8)
{
  const int length = MultiByteToWideChar (CP_UTF8, 0, utf8, -1, NULL, 0);
  wchar_t *text = acuity_zeros (length * sizeof *text);

  MultiByteToWideChar (CP_UTF8, 0, utf8, -1, text, length);
  return text;
}

char *
acuity_narrow (const wchar_t *text)
{
  const int length = WideCharToMultiByte (CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
  char *utf8 = acuity_zeros (length);

  WideCharToMultiByte (CP_UTF8, 0, text, -1, utf8, length, NULL, NULL);
  return utf8;
}

const wchar_t *
acuity_variable (const wchar_t *name)
{
  const wchar_t *value = _wgetenv (name);

  return value && *value ? value : NULL;
}

wchar_t *
acuity_registry_text (HKEY root, const wchar_t *key, const wchar_t *name)
{
  const DWORD kinds = RRF_RT_REG_SZ | RRF_RT_REG_EXPAND_SZ | RRF_NOEXPAND;
  DWORD bytes = 0;
  wchar_t *text;

  if (RegGetValueW (root, key, name, kinds, NULL, NULL, &bytes) != ERROR_SUCCESS)
    return NULL;
  text = acuity_zeros (bytes);
  return RegGetValueW (root, key, name, kinds, NULL, text, &bytes) == ERROR_SUCCESS ? text : NULL;
}

wchar_t *
acuity_cause (void)
{
  wchar_t text[512] = L"";

  FormatMessageW (FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS
                      | FORMAT_MESSAGE_MAX_WIDTH_MASK,
                  NULL, GetLastError (), 0, text, ARRAYSIZE (text), NULL);
  return acuity_format (L"%ls", text);
}

void
acuity_print (DWORD stream, const wchar_t *text)
{
  HANDLE handle = GetStdHandle (stream);
  const char *utf8 = acuity_narrow (text);
  DWORD done;

  if (!WriteConsoleW (handle, text, wcslen (text), &done, NULL))
    WriteFile (handle, utf8, strlen (utf8), &done, NULL);
}
