/* install.exe and uninstall.exe, as UNINSTALLS says: for this user alone, and into every profile of
 * GIMP 3. With --quiet they print what they would show in a window. */
#include "windows/account.h"
#include "windows/files.h"
#include "windows/gimp.h"

#include <shlobj.h>
#include <shlwapi.h>

#define LONGEST_PATH 32768
#define MOST_PROFILES 64

typedef struct
{
  const wchar_t *self, *release;
  const wchar_t *profiles; /* The folder that holds them. */
  const wchar_t *named;    /* By GIMP3_DIRECTORY, or NULL. */
  const wchar_t *plug_ins[MOST_PROFILES + 1];
  const wchar_t *module, *home, *commands;
} Places;

static bool is_quiet;

static __attribute__ ((noreturn)) void
finish (bool ok, const wchar_t *message)
{
  if (is_quiet)
    acuity_print (ok ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE, acuity_format (L"%ls\n", message));
  else
    MessageBoxW (NULL, message, L"Acuity", ok ? MB_ICONINFORMATION : MB_ICONERROR);
  ExitProcess (!ok);
}

/* `what` has a %ls for the path. */
static void
require (bool ok, const wchar_t *what, const wchar_t *path)
{
  const wchar_t *cause = acuity_cause ();

  if (!ok)
    finish (false, acuity_format (L"%ls %ls", acuity_format (what, path), cause));
}

/* ---- Places, as GIMP and GEGL find them ---- */

static const wchar_t *
known_folder (const KNOWNFOLDERID *id)
{
  wchar_t *path = NULL;

  if (FAILED (SHGetKnownFolderPath (id, KF_FLAG_CREATE, NULL, &path)))
    finish (false, L"Windows does not say where your AppData folder is.");
  return path;
}

static const wchar_t *
whole (const wchar_t *path)
{
  wchar_t *full = acuity_zeros (LONGEST_PATH * sizeof *full);

  GetFullPathNameW (path, LONGEST_PATH, full, NULL);
  return full;
}

static Places
find_places (void)
{
  const wchar_t *local = known_folder (&FOLDERID_LocalAppData);
  const wchar_t *data = acuity_variable (L"XDG_DATA_HOME");
  wchar_t *self = acuity_zeros (LONGEST_PATH * sizeof *self);
  Places places = {
    .self = self,
    .profiles = acuity_format (L"%ls\\GIMP", known_folder (&FOLDERID_RoamingAppData)),
    .named = acuity_variable (L"GIMP3_DIRECTORY"),
    .module = whole (acuity_format (L"%ls\\gegl-0.4\\plug-ins\\acuity", data ? data : local)),
    .home = acuity_format (L"%ls\\Programs\\Acuity", local),
  };

  GetModuleFileNameW (NULL, self, LONGEST_PATH);
  places.release = whole (acuity_format (L"%ls\\..", self));
  places.commands = acuity_format (L"%ls\\bin", places.home);
  if (places.named && PathIsRelativeW (places.named))
    places.named = acuity_format (L"%ls\\%ls", known_folder (&FOLDERID_Profile), places.named);
  return places;
}

static void
find_plug_ins (Places *places)
{
  const wchar_t *one[] = { places->named, NULL };
  int count = 0;

  for (const wchar_t **profile = places->named ? one : acuity_list (places->profiles, L"3.*");
       *profile && count < MOST_PROFILES; profile++)
    {
      const wchar_t *name = PathFindFileNameW (*profile);

      if (places->named || wcsspn (name, L"0123456789.") == wcslen (name))
        places->plug_ins[count++] = whole (acuity_format (L"%ls\\plug-ins\\acuity", *profile));
    }
}

/* Windows lets no loaded file be replaced, and half an upgrade is worse than none. */
static void
require_idle (const Places *places)
{
  bool is_in_use = acuity_is_in_use (places->module) || acuity_is_in_use (places->commands);

  for (const wchar_t *const *folder = places->plug_ins; *folder; folder++)
    is_in_use |= acuity_is_in_use (*folder);
  if (is_in_use)
    finish (false, L"Acuity is in use. Close GIMP, let any batch end, and try again.");
}

/* ---- Installing ---- */

/* GIMP brings older settings along only if the new profile's folder is not there, so it must make
 * it. */
static void
make_profile (const Places *places)
{
  const AcuityGimp gimp = acuity_gimp_find ();
  const wchar_t *profile = places->named ? places->named
                                         : acuity_format (L"%ls\\%ls", places->profiles,
                                                          gimp.version ? gimp.version : L"3.0");
  const wchar_t *said;

  if (gimp.command && !acuity_exists (profile) && !acuity_gimp_run (gimp, L"", &said))
    finish (false, acuity_format (L"GIMP did not start. Start it once yourself, then install "
                                  L"again. It said:\n%ls",
                                  said));
}

static void
put (const Places *places, const wchar_t *part, const wchar_t *to)
{
  require (acuity_copy (acuity_format (L"%ls\\%ls", places->release, part), to),
           L"Cannot write to %ls.", to);
}

static const wchar_t *
install (Places *places)
{
  const wchar_t *uninstaller = acuity_format (L"%ls\\uninstall.exe", places->home);
  const wchar_t *written = L"";

  if (!acuity_exists (acuity_format (L"%ls\\plug-in\\acuity.exe", places->release)))
    finish (false, L"Acuity's files are not beside this program. Right-click the zip file, choose "
                   L"Extract All, and start install from the folder that this makes.");
  make_profile (places);
  find_plug_ins (places);
  if (!places->plug_ins[0])
    finish (false, L"Found no GIMP 3. Install it and start it once, then install Acuity.");
  require_idle (places);
  for (const wchar_t *const *folder = places->plug_ins; *folder; folder++)
    {
      put (places, L"plug-in", *folder);
      written = acuity_format (L"%ls%ls\n", written, *folder);
    }
  put (places, L"live-filter", places->module);
  put (places, L"bin", places->commands);
  put (places, L"uninstall.exe", uninstaller);
  require (acuity_account_register (uninstaller, places->commands), L"Cannot add %ls to your PATH.",
           places->commands);
  return acuity_format (L"Acuity is installed. Restart GIMP, and look in Filters > Acuity. A new "
                        L"terminal has the command acuity-batch.\n\nThe files are in:\n%ls%ls\n%ls",
                        written, places->module, places->home);
}

/* ---- Uninstalling ---- */

static void
take_away (const wchar_t *folder)
{
  require (acuity_remove_from (folder), L"Cannot remove %ls.", folder);
}

static const wchar_t *
uninstall (Places *places)
{
  wchar_t temporary[MAX_PATH + 1] = L"";

  find_plug_ins (places);
  require_idle (places);
  if (!is_quiet && MessageBoxW (NULL, L"Remove Acuity from GIMP?", L"Acuity", MB_OKCANCEL) != IDOK)
    ExitProcess (1);
  for (const wchar_t *const *folder = places->plug_ins; *folder; folder++)
    take_away (*folder);
  take_away (places->module);
  require (acuity_account_forget (places->commands), L"Cannot take %ls off your PATH.",
           places->commands);
  /* A running program can be moved, but not deleted. */
  GetTempPathW (ARRAYSIZE (temporary), temporary);
  SetCurrentDirectoryW (temporary);
  if (lstrcmpiW (places->release, places->home) == 0
      && !MoveFileExW (places->self, acuity_format (L"%lsacuity-uninstall.tmp", temporary),
                       MOVEFILE_REPLACE_EXISTING))
    MoveFileExW (places->self, acuity_format (L"%ls.old", places->self), MOVEFILE_REPLACE_EXISTING);
  take_away (places->home);
  return L"Acuity is not installed any more. Your saved settings are kept.";
}

int WINAPI
wWinMain (HINSTANCE instance, HINSTANCE previous, wchar_t *arguments, int show)
{
  Places places;

  StrTrimW (arguments, L" \"");
  is_quiet = *arguments != L'\0';
  if (is_quiet && wcscmp (arguments, L"--quiet") != 0)
    finish (false, L"The only option is --quiet.");
  places = find_places ();
  finish (true, UNINSTALLS ? uninstall (&places) : install (&places));
}
