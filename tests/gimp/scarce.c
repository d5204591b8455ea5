/* Preloaded into GIMP. While the file in SCARCE_FILE exists, Acuity is refused every block of at
 * least the size that is written there. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *g_try_malloc (size_t bytes);

static int
is_refused (size_t bytes)
{
  const char *name = getenv ("SCARCE_FILE");
  FILE *file = name ? fopen (name, "r") : NULL;
  char line[32] = "";
  int refused;

  if (!file)
    return 0;
  refused = fgets (line, sizeof line, file) && bytes >= strtoull (line, NULL, 10);
  (void)fclose (file);
  return refused;
}

__attribute__ ((visibility ("default"))) void *
g_try_malloc (size_t bytes)
{
  Dl_info caller;

  if (dladdr (__builtin_return_address (0), &caller) && strstr (caller.dli_fname, "/acuity")
      && is_refused (bytes))
    return NULL;
  return malloc (bytes);
}
