#include "windows/gimp.h"

#define GIMP_KEY L"Software\\Microsoft\\Windows\\CurrentVersion\\Uninstall\\GIMP-3_is1"
#define LAST_MINOR_VERSION 30
#define LONGEST_PATH 32768
#define MOST_SAID 4096

static AcuityGimp
find_in (const wchar_t *folders)
{
  wchar_t *path = acuity_zeros (LONGEST_PATH * sizeof *path);

  for (int minor = LAST_MINOR_VERSION; folders && minor >= 0; minor--)
    if (SearchPathW (folders, acuity_format (L"gimp-console-3.%d.exe", minor), NULL, LONGEST_PATH,
                     path, NULL))
      return (AcuityGimp){ acuity_format (L"\"%ls\"", path), acuity_format (L"3.%d", minor) };
  return (AcuityGimp){ NULL };
}

AcuityGimp
acuity_gimp_find (void)
{
  const wchar_t *named = acuity_variable (L"ACUITY_GIMP");
  HKEY roots[] = { HKEY_CURRENT_USER, HKEY_LOCAL_MACHINE };

  if (named && GetFileAttributesW (named) != INVALID_FILE_ATTRIBUTES)
    return (AcuityGimp){ acuity_format (L"\"%ls\"", named) };
  if (named)
    return (AcuityGimp){ named };
  for (size_t i = 0; i < ARRAYSIZE (roots); i++)
    {
      const wchar_t *home = acuity_registry_text (roots[i], GIMP_KEY, L"InstallLocation");
      const AcuityGimp gimp = find_in (home ? acuity_format (L"%ls\\bin", home) : NULL);

      if (gimp.command)
        return gimp;
    }
  return find_in (acuity_variable (L"PATH"));
}

static HANDLE
open_log (void)
{
  wchar_t folder[MAX_PATH + 1] = L"";

  GetTempPathW (ARRAYSIZE (folder), folder);
  return CreateFileW (acuity_format (L"%lsacuity-%lu.txt", folder, GetCurrentProcessId ()),
                      GENERIC_READ | GENERIC_WRITE, 0,
                      &(SECURITY_ATTRIBUTES){ sizeof (SECURITY_ATTRIBUTES), NULL, TRUE },
                      CREATE_ALWAYS, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
}

static const wchar_t *
read_end_of (HANDLE log)
{
  char *text = acuity_zeros (MOST_SAID + 1);
  DWORD done;

  if (SetFilePointer (log, -MOST_SAID, NULL, FILE_END) == INVALID_SET_FILE_POINTER)
    SetFilePointer (log, 0, NULL, FILE_BEGIN);
  ReadFile (log, text, MOST_SAID, &done, NULL);
  return acuity_widen (text);
}

static void
tie_to_this_process (HANDLE process)
{
  HANDLE job = CreateJobObjectW (NULL, NULL);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
    .BasicLimitInformation.LimitFlags
    = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK,
  };

  SetInformationJobObject (job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  AssignProcessToJobObject (job, process);
}

bool
acuity_gimp_run (AcuityGimp gimp, const wchar_t *arguments, const wchar_t **said)
{
  HANDLE log = open_log ();
  STARTUPINFOW start = {
    .cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = log, .hStdError = log
  };
  wchar_t *line
      = acuity_format (L"%ls --new-instance --no-interface --no-data --no-fonts %ls --quit",
                       gimp.command, arguments);
  PROCESS_INFORMATION child;
  DWORD status = 1;

  if (!CreateProcessW (NULL, line, NULL, NULL, TRUE, CREATE_NO_WINDOW, NULL, NULL, &start, &child))
    {
      *said = acuity_format (L"%ls: %ls\n", gimp.command, acuity_cause ());
      return false;
    }
  tie_to_this_process (child.hProcess);
  WaitForSingleObject (child.hProcess, INFINITE);
  GetExitCodeProcess (child.hProcess, &status);
  *said = read_end_of (log);
  CloseHandle (log);
  return status == 0;
}
