/* acuity-batch.exe starts GIMP, and prints what the plug-in in it has to say. */
#include "windows/gimp.h"
#include "windows/pipe.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>

#define COULD_NOT_RUN 2
#define LONGEST_TEXT (1 << 18)

#define SCRIPT                                                                                     \
  L"--batch-interpreter=plug-in-script-fu-eval "                                                   \
  L"--batch=\"(plug-in-acuity-batch #:run-mode RUN-NONINTERACTIVE)\""

typedef struct
{
  HANDLE pipe;
  wchar_t **arguments;
  volatile bool is_connected;
  int status; /* Negative until the plug-in has told it. */
} Line;

static void
send_arguments (const Line *line)
{
  DWORD done;

  for (wchar_t **word = line->arguments; *word; word++)
    {
      const char *text = acuity_narrow (acuity_format (L"%c%ls", ACUITY_PIPE_ARGUMENT, *word));

      WriteFile (line->pipe, text, strlen (text) + 1, &done, NULL);
    }
  WriteFile (line->pipe, "", 1, &done, NULL);
}

static void
heed (Line *line, int kind, const char *text)
{
  if (kind == ACUITY_PIPE_STATUS)
    line->status = text[0] - '0';
  else
    acuity_print (kind == ACUITY_PIPE_OUTPUT ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE,
                  acuity_widen (text));
}

static DWORD WINAPI
serve (void *data)
{
  static char text[LONGEST_TEXT];
  Line *line = data;
  size_t length = 0;
  FILE *stream;

  if (!ConnectNamedPipe (line->pipe, NULL) && GetLastError () != ERROR_PIPE_CONNECTED)
    return 0;
  line->is_connected = true;
  send_arguments (line);
  stream = _fdopen (_open_osfhandle ((intptr_t)line->pipe, _O_RDONLY), "rb");
  for (int byte; stream && line->status < 0 && (byte = getc (stream)) != EOF;)
    {
      text[length] = (char)byte;
      if (byte == 0)
        heed (line, text[0], text + 1);
      length = byte == 0 ? 0 : min (length + 1, sizeof text - 1);
    }
  return 0;
}

static int
fail (const wchar_t *message)
{
  acuity_print (STD_ERROR_HANDLE, acuity_format (L"acuity-batch: %ls\n", message));
  return COULD_NOT_RUN;
}

/* PowerShell completes a folder as ".\my photos\", whose last quote Windows would take for a
 * letter. No argument of Acuity's has a quote in it. */
static wchar_t **
split_command_line (int *count)
{
  const wchar_t *given = GetCommandLineW ();
  wchar_t *mended = acuity_zeros ((2 * wcslen (given) + 1) * sizeof *mended);
  bool is_escaped = false;

  for (wchar_t *to = mended; *given; given++)
    {
      if (*given == L'"' && is_escaped)
        *to++ = L'\\';
      is_escaped = *given == L'\\' && !is_escaped;
      *to++ = *given;
    }
  return CommandLineToArgvW (mended, count);
}

int wmain (void);

int
wmain (void)
{
  int count = 0;
  wchar_t **words = split_command_line (&count);
  static Line line = { .status = -1 };
  static wchar_t *help[] = { L"--help", NULL };
  const wchar_t *name = acuity_format (L"\\\\.\\pipe\\acuity-batch-%lu", GetCurrentProcessId ());
  const AcuityGimp gimp = acuity_gimp_find ();
  const wchar_t *said;
  HANDLE server;

  if (!gimp.command)
    return fail (L"GIMP 3 was not found. Set ACUITY_GIMP to the path of its gimp-console-3.exe.");
  line.arguments = help;
  if (count > 1)
    line.arguments = (wchar_t **)memcpy (acuity_zeros (count * sizeof *words), (void *)(words + 1),
                                         (count - 1) * sizeof *words);
  line.pipe = CreateNamedPipeW (name, PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE,
                                PIPE_REJECT_REMOTE_CLIENTS, 1, LONGEST_TEXT, LONGEST_TEXT, 0, NULL);
  if (line.pipe == INVALID_HANDLE_VALUE
      || !(server = CreateThread (NULL, 0, serve, &line, 0, NULL)))
    return fail (acuity_cause ());
  SetEnvironmentVariableW (L"" ACUITY_PIPE_VARIABLE, name);
  acuity_gimp_run (gimp, SCRIPT, &said);
  if (line.is_connected)
    WaitForSingleObject (server, INFINITE);
  if (line.status >= 0)
    return line.status;
  acuity_print (STD_ERROR_HANDLE, said);
  return fail (line.is_connected ? L"GIMP or Acuity ended before the batch did."
                                 : L"GIMP did not start, or Acuity is not installed in it.");
}
