/* What GIMP starts in a release for Linux. It starts lib/acuity in its own place.
 *
 * GIMP's AppImage gives a plug-in no path to libgimp. Its libraries also fit only its own C
 * library, so there the AppImage's loader is asked to do the starting. */
#define _GNU_SOURCE /* NOLINT: for asprintf() */
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LIBRARIES "/usr/lib/x86_64-linux-gnu"

static char *
join (const char *first, const char *second)
{
  char *text;

  if (asprintf (&text, "%s%s", first, second) < 0)
    exit (EXIT_FAILURE);
  return text;
}

/* Any AppImage sets APPDIR, and that may have started a GIMP which is none. */
static void
start_in_appimage (const char *home, char *program, int count, char **arguments)
{
  static const char *const loaders[] = {
    "/lib64/ld-linux-x86-64.so.2",
    "/usr/lib64/ld-linux-x86-64.so.2",
    LIBRARIES "/ld-linux-x86-64.so.2",
  };
  char *first[] = {
    "ld.so",   "--library-path", join (join (home, LIBRARIES ":"), join (home, "/usr/lib")),
    "--argv0", arguments[0],     program,
  };
  char **words = (char **)calloc (1, sizeof first + count * sizeof *words);

  if (!words || access (join (home, LIBRARIES "/libgimp-3.0.so.0"), F_OK) != 0)
    return;
  memcpy ((void *)words, (void *)first, sizeof first);
  memcpy ((char *)words + sizeof first, (void *)(arguments + 1), count * sizeof *words);
  for (size_t i = 0; i < sizeof loaders / sizeof *loaders; i++)
    execv (join (home, loaders[i]), words);
}

int
main (int count, char **arguments)
{
  const char *home = getenv ("APPDIR");
  char *self = realpath ("/proc/self/exe", NULL);
  char *program = join (dirname (self ? self : join (arguments[0], "")), "/lib/acuity");

  if (home && *home)
    start_in_appimage (home, program, count, arguments);
  execv (program, arguments);
  perror (program);
  return EXIT_FAILURE;
}
