#define _GNU_SOURCE /* NOLINT: for memfd_create() */
#include "plugin/batch/scratch.h"

#include "core/error.h"

#include <errno.h>

#ifdef __linux__
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#else
#include <fcntl.h>
#include <glib/gstdio.h>

/* A disk with less room than this may have been full during the export. */
#define LEAST_ROOM (16 << 20)
#endif

gboolean
acuity_scratch_open (AcuityScratch *scratch, const char *extension, GError **error)
{
  g_autofree char *unique = g_uuid_string_random ();
  g_autofree char *name = g_strconcat (unique, ".", extension, NULL);
  g_autoptr (GFile) model = g_file_new_build_filename (g_get_tmp_dir (), name, NULL);
  g_autofree char *target = NULL;

  /* As a draft, its name is removed however the process ends. */
  if (!acuity_draft_open (&scratch->name, model, error))
    return FALSE;
  scratch->file = g_file_new_for_path (scratch->name.draft_path);
#ifdef __linux__
  (void)signal (SIGXFSZ,
                SIG_IGN); /* So that a limit on the size of files fails one, and not all. */
  scratch->memory = fdopen (memfd_create ("acuity", MFD_CLOEXEC), "wb");
  if (!scratch->memory)
    return acuity_refuse (error, "%s.", g_strerror (errno));
  target = g_strdup_printf ("/proc/%d/fd/%d", getpid (), fileno (scratch->memory));
  return g_file_delete (scratch->file, NULL, error)
         && g_file_make_symbolic_link (scratch->file, target, NULL, error);
#else
  return acuity_draft_close (&scratch->name, error); /* So that an exporter can replace it. */
#endif
}

#ifdef __linux__
GMappedFile *
acuity_scratch_map (const AcuityScratch *scratch, GError **error)
{
  GMappedFile *bytes = g_mapped_file_new (scratch->name.draft_path, TRUE, error);
  struct rlimit limit;

  /* That limit cuts a file in memory too. */
  if (bytes && getrlimit (RLIMIT_FSIZE, &limit) == 0
      && g_mapped_file_get_length (bytes) >= limit.rlim_cur)
    {
      acuity_refuse (error, "%s.", g_strerror (EFBIG));
      g_clear_pointer (&bytes, g_mapped_file_unref);
    }
  return bytes;
}
#else
GMappedFile *
acuity_scratch_map (const AcuityScratch *scratch, GError **error)
{
  g_autoptr (GFileInfo) disk
      = g_file_query_filesystem_info (scratch->file, G_FILE_ATTRIBUTE_FILESYSTEM_FREE, NULL, error);
  GMappedFile *bytes;
  int descriptor;

  if (!disk)
    return NULL;
  if (g_file_info_get_attribute_uint64 (disk, G_FILE_ATTRIBUTE_FILESYSTEM_FREE) < LEAST_ROOM)
    {
      acuity_refuse (error, "%s: %s.", g_get_tmp_dir (), g_strerror (ENOSPC));
      return NULL;
    }
  /* A mapped file cannot be deleted, but a temporary one goes with its mapping. */
  descriptor = g_open (scratch->name.draft_path, O_RDWR | O_BINARY | O_TEMPORARY, 0);
  if (descriptor < 0)
    {
      acuity_refuse (error, "%s.", g_strerror (errno));
      return NULL;
    }
  bytes = g_mapped_file_new_from_fd (descriptor, TRUE, error);
  g_close (descriptor, NULL);
  return bytes;
}
#endif

void
acuity_scratch_clear (AcuityScratch *scratch)
{
  g_clear_object (&scratch->file);
  acuity_draft_clear (&scratch->name);
  g_clear_pointer (&scratch->memory, fclose);
}
