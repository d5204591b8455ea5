#include "plugin/batch/inputs.h"

#include "core/error.h"
#include "plugin/batch/formats/formats.h"
#include "plugin/progress.h"

/* ---- Names ---- */

char *
acuity_extension (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  const char *dot = strrchr (name, '.');

  return g_ascii_strdown (dot ? dot + 1 : "", -1);
}

gboolean
acuity_is_picture_name (const char *name)
{
  g_autofree char *extension = acuity_extension (name);
  g_autofree char *type = g_content_type_guess (name, NULL, 0, NULL);
  g_autofree char *mime = g_content_type_get_mime_type (type);

  /* The system's list of types has some pictures under another heading, or not at all. */
  return (acuity_file_format_find (extension)->extensions && !g_str_equal (extension, "pdf"))
         || (mime && g_str_has_prefix (mime, "image/"));
}

char *
acuity_file_identity (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInfo) info = g_file_query_info (file, G_FILE_ATTRIBUTE_ID_FILE, 0, NULL, NULL);

  return info ? g_file_info_get_attribute_as_string (info, G_FILE_ATTRIBUTE_ID_FILE) : NULL;
}

/* ---- Sequences: a run of # or a %04d in a file's name stands for the frame's number ---- */

typedef struct
{
  char *before, *after;
  int digits;
} Sequence;

static void
sequence_clear (Sequence *sequence)
{
  g_free (sequence->before);
  g_free (sequence->after);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sequence, sequence_clear)

/* The name of a file that exists is no sequence, whatever signs it has. */
static gboolean
sequence_init (Sequence *sequence, const char *name)
{
  g_auto (GStrv) parts
      = g_regex_split_simple ("^(.*?)(#+|%0?\\d?d)([^#/\\\\]*)$", name, G_REGEX_RAW, 0);

  if (g_strv_length (parts) < 4 || g_file_test (name, G_FILE_TEST_EXISTS))
    return FALSE;
  *sequence = (Sequence){ g_strdup (parts[1]), g_strdup (parts[3]),
                          parts[2][0] == '#' ? (int)strlen (parts[2])
                                             : (int)g_ascii_strtoll (parts[2] + 1, NULL, 10) };
  return TRUE;
}

static char *
frame_name (const Sequence *sequence, gint64 number)
{
  return g_strdup_printf ("%s%0*" G_GINT64_FORMAT "%s", sequence->before, sequence->digits, number,
                          sequence->after);
}

static gboolean
is_frame (gconstpointer pattern, gconstpointer data)
{
  const Sequence *sequence = pattern;
  const char *path = data;
  g_autofree char *name
      = g_str_has_prefix (path, sequence->before)
            ? frame_name (sequence,
                          (gint64)g_ascii_strtoull (path + strlen (sequence->before), NULL, 10))
            : NULL;

  return g_strcmp0 (name, path) == 0;
}

char *
acuity_frame_beside (const char *name, const char *input, GError **error)
{
  g_auto (Sequence) sequence = { NULL };
  g_autofree char *base = g_path_get_basename (input);
  g_auto (GStrv) parts = g_regex_split_simple ("(\\d+)\\D*\\.[^.]*$", base, G_REGEX_RAW, 0);

  if (!sequence_init (&sequence, name))
    return g_strdup (name);
  if (g_strv_length (parts) >= 2)
    return frame_name (&sequence, g_ascii_strtoll (parts[1], NULL, 10));
  acuity_refuse (error, _ ("Its name has no frame number to find its guides by."));
  return NULL;
}

char *
acuity_frame_after (const char *input, int step)
{
  g_auto (GStrv) parts = g_regex_split_simple ("(?<!\\d)(\\d{1,9})([^\\d/\\\\]*\\.[^./\\\\]*)$",
                                               input, G_REGEX_RAW, 0);
  const gint64 number
      = g_strv_length (parts) > 2 ? g_ascii_strtoll (parts[1], NULL, 10) + step : -1;

  /* Frame 10 may follow 09 or 9. */
  for (int is_padded = 1; number >= 0 && is_padded >= (parts[1][0] == '0'); is_padded--)
    {
      g_autofree char *path = frame_name (
          &(Sequence){
              .before = parts[0], .after = parts[2], .digits = is_padded * (int)strlen (parts[1]) },
          number);

      if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer (&path);
    }
  return NULL;
}

static gboolean
add_range (GPtrArray *paths, const Sequence *sequence, const char *range, GError **error)
{
  g_autofree char *shown = g_utf8_make_valid (range, -1);
  g_auto (GStrv) ends = g_regex_split_simple ("^ *(\\d{1,9})(?: *- *(\\d{1,9}))? *$", shown, 0, 0);
  gboolean is_range = g_strv_length (ends) > 1;
  gint64 first = is_range ? g_ascii_strtoll (ends[1], NULL, 10) : 0;
  gint64 last = is_range && ends[2] && *ends[2] ? g_ascii_strtoll (ends[2], NULL, 10) : first;

  if (!is_range || last < first)
    return acuity_refuse (
        error, _ ("--frames takes a number or a range such as 1-250, not \"%s\"."), shown);
  for (gint64 i = first; i <= last && paths->len <= ACUITY_BATCH_MAX_FILES; i++)
    g_ptr_array_add (paths, frame_name (sequence, i));
  return TRUE;
}

/* ---- Folders ---- */

typedef struct
{
  char *key, *path;
} Entry;

static void
entry_clear (gpointer data)
{
  g_free (((Entry *)data)->key);
  g_free (((Entry *)data)->path);
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  return strcmp (((const Entry *)a)->key, ((const Entry *)b)->key);
}

/* The entries in natural order, but for hidden ones. Their paths start with `prefix`. */
static GArray *
read_folder (const char *prefix, GError **error)
{
  g_autoptr (GDir) folder = g_dir_open (*prefix ? prefix : ".", 0, error);
  GArray *entries = folder ? g_array_new (FALSE, FALSE, sizeof (Entry)) : NULL;
  const char *name;

  if (!folder)
    return NULL;
  g_array_set_clear_func (entries, entry_clear);
  while ((name = g_dir_read_name (folder)))
    if (name[0] != '.')
      {
        g_autofree char *shown = g_filename_display_name (name);
        Entry entry
            = { g_utf8_collate_key_for_filename (shown, -1), g_strconcat (prefix, name, NULL) };

        g_array_append_val (entries, entry);
      }
  g_array_sort (entries, compare_entries);
  return entries;
}

static gboolean
refuse_empty (const char *name, GError **error)
{
  g_autofree char *shown = g_filename_display_name (name);

  return acuity_refuse (error, _ ("\"%s\" has no pictures."), shown);
}

static gboolean
add_folder (GPtrArray *paths, const char *name, GError **error)
{
  g_autofree char *prefix = g_build_filename (name, G_DIR_SEPARATOR_S, NULL);
  g_autoptr (GArray) entries = read_folder (prefix, error);
  g_autofree char *example = NULL;
  g_autofree char *note = NULL;
  guint before = paths->len;
  guint others;

  if (!entries)
    return FALSE;
  for (guint i = 0; i < entries->len; i++)
    {
      const char *path = g_array_index (entries, Entry, i).path;

      if (acuity_is_picture_name (path) && !g_file_test (path, G_FILE_TEST_IS_DIR))
        g_ptr_array_add (paths, g_strdup (path));
      else if (!example)
        example = g_filename_display_name (path);
    }
  if (paths->len == before)
    return refuse_empty (name, error);
  others = entries->len - (paths->len - before);
  if (others == 0)
    return TRUE;
  note = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "Passed over %u entry that is no picture: \"%s\".",
                   "Passed over %u entries that are no pictures, such as \"%s\".", others),
      others, example);
  acuity_tell (note);
  return TRUE;
}

/* Those entries of the folder that `name` is in which fit the pattern. */
static gboolean
add_fitting (GPtrArray *paths, const char *name, GEqualFunc fits, gconstpointer pattern,
             GError **error)
{
  g_autofree char *base = g_path_get_basename (name);
  g_autofree char *prefix = g_strndup (name, strlen (name) - strlen (base));
  g_autoptr (GArray) entries = read_folder (prefix, error);
  guint before = paths->len;

  if (!entries)
    return FALSE;
  for (guint i = 0; i < entries->len; i++)
    if (fits (pattern, g_array_index (entries, Entry, i).path))
      g_ptr_array_add (paths, g_strdup (g_array_index (entries, Entry, i).path));
  return paths->len > before || refuse_empty (name, error);
}

/* Windows' shells leave * and ? to the program, and no file has them in its name. */
static gboolean
is_wildcard (const char *name)
{
  g_autofree char *base = g_path_get_basename (name);

  return G_DIR_SEPARATOR == '\\' && strpbrk (base, "*?");
}

static gboolean
matches_wildcard (gconstpointer wildcard, gconstpointer path)
{
  g_autofree char *pattern = g_utf8_casefold (wildcard, -1);
  g_autofree char *folded = g_utf8_casefold (path, -1);

  return g_pattern_match_simple (pattern, folded) && !g_file_test (path, G_FILE_TEST_IS_DIR);
}

/* ---- The list ---- */

static GPtrArray *
drop_repeats (GPtrArray *paths)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *unique = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < paths->len; i++)
    if (g_hash_table_add (seen, g_canonicalize_filename (paths->pdata[i], NULL)))
      g_ptr_array_add (unique, g_steal_pointer (&paths->pdata[i]));
  return unique;
}

GPtrArray *
acuity_inputs_list (const char *const *names, const char *frames, GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  gboolean has_sequence = FALSE;
  gboolean ok = TRUE;

  for (; ok && *names; names++)
    {
      g_auto (Sequence) sequence = { NULL };

      if (g_file_test (*names, G_FILE_TEST_IS_DIR))
        ok = add_folder (paths, *names, error);
      else if (is_wildcard (*names))
        ok = add_fitting (paths, *names, matches_wildcard, *names, error);
      else if (!sequence_init (&sequence, *names))
        g_ptr_array_add (paths, g_strdup (*names));
      else if (frames)
        ok = add_range (paths, &sequence, frames, error);
      else
        ok = add_fitting (paths, *names, is_frame, &sequence, error);
      has_sequence |= sequence.before != NULL;
    }
  if (ok && frames && !has_sequence)
    ok = acuity_refuse (error, _ ("--frames needs a sequence, such as frame_####.exr."));
  if (ok && paths->len > ACUITY_BATCH_MAX_FILES)
    ok = acuity_refuse (error, _ ("A batch takes up to %d files."), ACUITY_BATCH_MAX_FILES);
  return ok ? drop_repeats (paths) : NULL;
}
