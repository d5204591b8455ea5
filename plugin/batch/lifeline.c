#include "plugin/batch/lifeline.h"

#include "core/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static gpointer
watch (gpointer path)
{
  const pid_t gimp = getppid ();
  /* Opening would wait for a writer that may have gone already. */
  int line = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  char byte;

  if (line < 0 || fcntl (line, F_SETFL, 0) != 0)
    return NULL;
  while (read (line, &byte, 1) < 0 && errno == EINTR)
    ;
  if (getppid () == gimp)
    kill (gimp, SIGTERM);
  acuity_drafts_abandon ();
  _exit (EXIT_FAILURE); /* exit() would pull libraries from under the other threads. */
}

void
acuity_lifeline_watch (GStrvBuilder *arguments)
{
  const char *path = g_getenv ("ACUITY_BATCH_LIFELINE");
  const char *folder = g_getenv ("ACUITY_BATCH_FOLDER");

  /* The AppImage starts GIMP in a folder of its own. The Flatpak may not see the command's. */
  if (folder && chdir (folder) != 0)
    g_debug ("%s: %s", folder, g_strerror (errno));
  if (path)
    g_thread_unref (g_thread_new ("lifeline", watch, (gpointer)path));
}

void
acuity_lifeline_end (int failed, const GError *error)
{
}
