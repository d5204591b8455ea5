#include "plugin/batch/lifeline.h"

#include "core/draft.h"

#ifdef G_OS_UNIX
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
#endif

void
acuity_lifeline_watch (void)
{
#ifdef G_OS_UNIX
  const char *path = g_getenv ("ACUITY_BATCH_LIFELINE");

  if (path)
    g_thread_unref (g_thread_new ("lifeline", watch, (gpointer)path));
#endif
}
