#include "windows/files.h"

#include <shlobj.h>
#include <shlwapi.h>

#define OWN_NAMES L"acuity.exe;acuity.dll;acuity.mo;acuity-batch.exe;uninstall.exe"

bool
acuity_exists (const wchar_t *path)
{
  return GetFileAttributesW (path) != INVALID_FILE_ATTRIBUTES;
}

const wchar_t **
acuity_list (const wchar_t *folder, const wchar_t *pattern)
{
  const wchar_t **paths = (const wchar_t **)acuity_zeros (sizeof *paths);
  WIN32_FIND_DATAW entry;
  HANDLE search = FindFirstFileW (acuity_format (L"%ls\\%ls", folder, pattern), &entry);
  size_t count = 0;

  if (search == INVALID_HANDLE_VALUE)
    return paths;
  do
    if (wcscmp (entry.cFileName, L".") != 0 && wcscmp (entry.cFileName, L"..") != 0)
      {
        paths = (const wchar_t **)HeapReAlloc (GetProcessHeap (),
                                               HEAP_ZERO_MEMORY | HEAP_GENERATE_EXCEPTIONS,
                                               (void *)paths, (count + 2) * sizeof *paths);
        paths[count++] = acuity_format (L"%ls\\%ls", folder, entry.cFileName);
      }
  while (FindNextFileW (search, &entry));
  FindClose (search);
  return paths;
}

static bool
copy_file (const wchar_t *from, const wchar_t *to)
{
  const wchar_t *draft = acuity_format (L"%ls.new", to);
  DWORD cause;

  if (CopyFileW (from, draft, FALSE) && SetFileAttributesW (draft, FILE_ATTRIBUTE_NORMAL)
      && MoveFileExW (draft, to, MOVEFILE_REPLACE_EXISTING))
    return true;
  cause = GetLastError ();
  DeleteFileW (draft);
  SetLastError (cause);
  return false;
}

bool
acuity_copy (const wchar_t *from, const wchar_t *to)
{
  bool ok;

  if (!PathIsDirectoryW (from))
    return copy_file (from, to);
  SetLastError (SHCreateDirectoryExW (NULL, to, NULL));
  ok = GetLastError () == ERROR_SUCCESS || PathIsDirectoryW (to);
  for (const wchar_t **path = ok ? acuity_list (from, L"*") : NULL; ok && *path; path++)
    ok = acuity_copy (*path, acuity_format (L"%ls\\%ls", to, PathFindFileNameW (*path)));
  return ok;
}

bool
acuity_is_in_use (const wchar_t *folder)
{
  for (const wchar_t **path = acuity_list (folder, L"acuity*"); *path; path++)
    {
      HANDLE file = CreateFileW (*path, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                                 OPEN_EXISTING, 0, NULL);

      if (file != INVALID_HANDLE_VALUE)
        CloseHandle (file);
      else if (GetLastError () == ERROR_SHARING_VIOLATION)
        return true;
    }
  return false;
}

bool
acuity_remove_from (const wchar_t *folder)
{
  for (const wchar_t **path = acuity_list (folder, L"*"); *path; path++)
    {
      const DWORD kind
          = GetFileAttributesW (*path) & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT);

      if (kind == FILE_ATTRIBUTE_DIRECTORY
              ? !acuity_remove_from (*path)
              : PathMatchSpecW (PathFindFileNameW (*path), OWN_NAMES) && !DeleteFileW (*path))
        return false;
    }
  RemoveDirectoryW (folder);
  return true;
}
