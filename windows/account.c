#include "windows/account.h"

#include <wchar.h>

#define APP L"Software\\Microsoft\\Windows\\CurrentVersion\\Uninstall\\Acuity"
#define ENVIRONMENT L"Environment"
#define BROADCAST_MILLISECONDS 2000

static bool
succeeds (LSTATUS status)
{
  SetLastError (status);
  return status == ERROR_SUCCESS;
}

static bool
store (const wchar_t *key, const wchar_t *name, DWORD kind, const wchar_t *text)
{
  return succeeds (RegSetKeyValueW (HKEY_CURRENT_USER, key, name, kind, text,
                                    (wcslen (text) + 1) * sizeof *text));
}

/* The other entries stay as they were written, with their %VARIABLES%. */
static bool
change_path (const wchar_t *folder, bool is_wanted)
{
  const wchar_t *stored = acuity_registry_text (HKEY_CURRENT_USER, ENVIRONMENT, L"Path");
  wchar_t *path = acuity_format (stored && *stored ? L";%ls;" : L";", stored);
  const wchar_t *entry = acuity_format (L";%ls;", folder);
  wchar_t *found = wcsstr (path, entry);
  bool ok;

  if ((found != NULL) == is_wanted)
    return true;
  if (found)
    *found = L'\0';
  path = found ? acuity_format (L"%ls;%ls", path, found + wcslen (entry))
               : acuity_format (L"%ls%ls;", path, folder);
  path[wcslen (path) - 1] = L'\0';
  ok = *path ? store (ENVIRONMENT, L"Path", REG_EXPAND_SZ, path + 1)
             : succeeds (RegDeleteKeyValueW (HKEY_CURRENT_USER, ENVIRONMENT, L"Path"));
  if (ok)
    SendMessageTimeoutW (HWND_BROADCAST, WM_SETTINGCHANGE, 0, (LPARAM)ENVIRONMENT, SMTO_ABORTIFHUNG,
                         BROADCAST_MILLISECONDS, NULL);
  return ok;
}

bool
acuity_account_register (const wchar_t *uninstaller, const wchar_t *commands)
{
  return store (APP, L"DisplayName", REG_SZ, L"Acuity for GIMP")
         && store (APP, L"DisplayVersion", REG_SZ, L"" ACUITY_VERSION)
         && store (APP, L"UninstallString", REG_SZ, acuity_format (L"\"%ls\"", uninstaller))
         && change_path (commands, true);
}

bool
acuity_account_forget (const wchar_t *commands)
{
  RegDeleteTreeW (HKEY_CURRENT_USER, APP);
  return change_path (commands, false);
}
