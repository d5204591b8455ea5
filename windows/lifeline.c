/* The plug-in's end of the pipe to acuity-batch.exe. */
#include "plugin/batch/lifeline.h"

#include "core/draft.h"
#include "windows/pipe.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <io.h>
#include <windows.h>

static int line = -1;

static void
send_text (char kind, const char *text)
{
  g_autofree char *message = g_strdup_printf ("%c%s", kind, text);

  write (line, message, strlen (message) + 1);
}

static void
tell_output (const char *text)
{
  send_text (ACUITY_PIPE_OUTPUT, text);
}

static void
tell_error (const char *text)
{
  send_text (ACUITY_PIPE_ERROR, text);
}

/* GIMP goes with the command, since it is in that one's job. */
static gpointer
watch (gpointer command)
{
  WaitForSingleObject (command, INFINITE);
  acuity_drafts_abandon ();
  TerminateProcess (GetCurrentProcess (), EXIT_FAILURE);
  return NULL;
}

static void
receive_arguments (GStrvBuilder *arguments)
{
  g_autoptr (GString) word = g_string_new (NULL);

  for (char byte; read (line, &byte, 1) == 1 && (byte || word->len > 0);)
    if (byte)
      g_string_append_c (word, byte);
    else
      {
        g_strv_builder_add (arguments, word->str + 1);
        g_string_truncate (word, 0);
      }
}

void
acuity_lifeline_watch (GStrvBuilder *arguments)
{
  const char *name = g_getenv (ACUITY_PIPE_VARIABLE);
  HANDLE command = NULL;
  ULONG id;

  if (!name || (line = g_open (name, O_RDWR | O_BINARY | O_NOINHERIT, 0)) < 0)
    return;
  if (GetNamedPipeServerProcessId ((HANDLE)_get_osfhandle (line), &id))
    command = OpenProcess (SYNCHRONIZE, FALSE, id);
  if (command)
    g_thread_unref (g_thread_new ("lifeline", watch, command));
  receive_arguments (arguments);
  g_set_print_handler (tell_output);
  g_set_printerr_handler (tell_error);
}

void
acuity_lifeline_end (int failed, const GError *error)
{
  if (line < 0)
    return;
  if (error)
    g_printerr ("%s\n", error->message);
  send_text (ACUITY_PIPE_STATUS, (const char[]){ (char)('0' + (error ? 2 : failed > 0)), '\0' });
}
