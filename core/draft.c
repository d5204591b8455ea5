#include "core/draft.h"

#include "core/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>

#ifdef G_OS_WIN32
#include <io.h>
#include <windows.h>
#endif

/* The paths of the open drafts. There is no lock, since a signal's handler may end the process. */
static char *unpublished[16];

static void
swap_unpublished (char *old, char *new)
{
  for (gsize i = 0; i < G_N_ELEMENTS (unpublished); i++)
    if (g_atomic_pointer_compare_and_exchange (&unpublished[i], old, new))
      return;
}

static void
forget_draft_path (AcuityDraft *draft)
{
  swap_unpublished (draft->draft_path, NULL);
  g_clear_pointer (&draft->draft_path, g_free);
}

/* libgimp calls exit() on a signal, and when GIMP has gone. */
__attribute__ ((destructor)) void
acuity_drafts_abandon (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (unpublished); i++)
    {
      const char *path = g_atomic_pointer_exchange (&unpublished[i], NULL);

      if (path)
        g_unlink (path);
    }
}

static gboolean
refuse (const char *path, const char *cause, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  return acuity_refuse (error, _ ("Cannot write \"%s\": %s."), name, cause);
}

/* The file behind any links, so that a link stays a link. */
static char *
resolve (const char *path)
{
#ifdef G_OS_UNIX
  return realpath (path, NULL);
#else
  return g_strdup (path);
#endif
}

/* On Windows, an open file can be deleted only if that was allowed when it was opened. */
static int
make_deletable (int descriptor)
{
#ifdef G_OS_WIN32
  HANDLE file = ReOpenFile ((HANDLE)_get_osfhandle (descriptor), GENERIC_WRITE,
                            FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0);

  if (file != INVALID_HANDLE_VALUE)
    {
      g_close (descriptor, NULL);
      return _open_osfhandle ((intptr_t)file, O_WRONLY | O_NOINHERIT);
    }
#endif
  return descriptor;
}

gboolean
acuity_draft_open (AcuityDraft *draft, GFile *file, GError **error)
{
  const char *path = g_file_peek_path (file);
  g_autofree char *uri = g_file_get_uri (file);
  g_autofree char *folder = NULL;
  g_autofree char *base = NULL;
  g_autofree char *name = NULL;
  GStatBuf old;
  gboolean exists;
  int descriptor;

  if (!path)
    return refuse (uri, _ ("it is not a local file"), error);
  exists = g_stat (path, &old) == 0;
  if (exists && !S_ISREG (old.st_mode))
    return refuse (path, _ ("it is a folder or a device"), error);
  if (exists ? g_access (path, W_OK) != 0 : errno != ENOENT)
    return refuse (path, g_strerror (errno), error);

  draft->path = exists ? resolve (path) : g_strdup (path);
  if (!draft->path)
    return refuse (path, g_strerror (errno), error);
  folder = g_path_get_dirname (draft->path);
  /* GIMP picks an exporter by the extension. */
  base = g_path_get_basename (path);
  name = g_strconcat (".acuity-XXXXXX", strrchr (base, '.'), NULL);
  draft->draft_path = g_build_filename (folder, name, NULL);
  swap_unpublished (NULL, draft->draft_path);
  descriptor
      = g_mkstemp_full (draft->draft_path, O_WRONLY, exists ? (int)old.st_mode & 0777 : 0666);
  draft->stream = descriptor < 0 ? NULL : fdopen (make_deletable (descriptor), "wb");
  if (draft->stream)
    return TRUE;
  refuse (path, g_strerror (errno), error);
  if (descriptor < 0)
    forget_draft_path (draft);
  return FALSE;
}

gboolean
acuity_draft_write (AcuityDraft *draft, gconstpointer bytes, gsize size, GError **error)
{
  return size == 0 || fwrite (bytes, 1, size, draft->stream) == size
         || refuse (draft->path, g_strerror (errno), error);
}

gboolean
acuity_draft_close (AcuityDraft *draft, GError **error)
{
  FILE *stream = draft->stream;

  if (stream
      && (fflush (stream) != 0 || ferror (stream) || g_fsync (fileno (stream)) != 0
          || fclose (g_steal_pointer (&draft->stream)) != 0))
    return refuse (draft->path, g_strerror (errno), error);
  return TRUE;
}

gboolean
acuity_draft_publish (AcuityDraft *draft, GError **error)
{
  if (draft->draft_path && g_rename (draft->draft_path, draft->path) != 0)
    return refuse (draft->path, g_strerror (errno), error);
  forget_draft_path (draft);
  return TRUE;
}

void
acuity_draft_clear (AcuityDraft *draft)
{
  g_clear_pointer (&draft->stream, fclose);
  if (draft->draft_path)
    g_unlink (draft->draft_path);
  forget_draft_path (draft);
  g_clear_pointer (&draft->path, g_free);
}
