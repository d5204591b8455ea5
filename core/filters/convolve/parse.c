#include "core/filters/convolve/parse-private.h"

/* ---- Comments and typography ---- */

static gboolean
starts_comment (const char *at, char previous)
{
  /* A spreadsheet's failed cell, or "50 %", must be refused and not passed over. */
  static const char *const failed_cells[]
      = { "#DIV/0", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!" };

  if (*at == '%')
    return !g_ascii_isdigit (previous) || g_ascii_isalpha (at[strspn (at, "% ")]);
  if (*at != '#')
    return (at[0] == '/' && at[1] == '/') || (at[0] == '`' && strncmp (at, "```", 3) == 0);
  for (gsize i = 0; i < G_N_ELEMENTS (failed_cells); i++)
    if (strncmp (at, failed_cells[i], strlen (failed_cells[i])) == 0)
      return FALSE;
  return TRUE;
}

/* The ASCII for what word processors and web pages put in, or 0. */
static char
plain_character (gunichar character)
{
  if (character == 0x2212 || g_unichar_type (character) == G_UNICODE_DASH_PUNCTUATION)
    return '-';
  return character == 0xFEFF || g_unichar_isspace (character) ? ' ' : '\0';
}

/* In place: drops comments, and leaves plain spaces, minus signs and line ends. */
static void
tidy (char *text)
{
  char *to = text;
  char previous = '\n'; /* The last that was not a space. */

  for (const char *from = text; *from;)
    if (starts_comment (from, previous))
      from += strcspn (from, "\r\n");
    else if (*from & 0x80 && plain_character (g_utf8_get_char (from)))
      {
        const char *next = g_utf8_next_char (from);

        *to++ = plain_character (g_utf8_get_char (from));
        from = next;
      }
    else
      {
        const char *next = g_utf8_next_char (from);

        from += from[0] == '\r' && from[1] == '\n';
        do
          {
            *to = (char)(*from == '\r' ? '\n' : *from);
            previous = (char)(*to == ' ' ? previous : *to);
            to++;
          }
        while (++from < next);
      }
  *to = '\0';
}

/* ---- ImageMagick: "3x2: 1,2,3 4,5,6" ---- */

static gboolean
read_sized_values (AcuitySpan values, int width, int height, AcuityRows *rows, GError **error)
{
  static const char zero[] = "0";
  gsize count = 0;

  for (AcuitySpan word = acuity_span_take_word (&values, " \t\n,;"); !acuity_span_is_empty (word);
       word = acuity_span_take_word (&values, " \t\n,;"))
    {
      gsize length = word.end - word.start;

      /* Both mark a place that is no part of the kernel. */
      if ((length == 1 && *word.start == '-')
          || (length == 3 && g_ascii_strncasecmp (word.start, "nan", 3) == 0))
        word = (AcuitySpan){ zero, zero + 1 };
      if (!acuity_rows_add (rows, word, error)
          || (++count % width == 0 && !acuity_rows_end (rows, error)))
        return FALSE;
    }
  return count == (gsize)width * height
         || acuity_refuse (error, _ ("the size %dx%d calls for %d values, but there are %lu"),
                           width, height, width * height, (gulong)count);
}

static int
matched_number (const GMatchInfo *match, int group, int absent)
{
  g_autofree char *digits = g_match_info_fetch (match, group);

  return digits && *digits ? (int)g_ascii_strtoll (digits, NULL, 10) : absent;
}

static gboolean
read_sized (const GMatchInfo *header, AcuitySpan text, AcuityRows *rows, GError **error)
{
  int width = matched_number (header, 1, 0);
  int height = matched_number (header, 2, width);
  int end;

  if (width < 1 || height < 1 || MAX (width, height) > ACUITY_KERNEL_MAX_SIZE)
    return acuity_refuse (error, _ ("the size %dx%d is not between 1 and %d a side"), width, height,
                          ACUITY_KERNEL_MAX_SIZE);
  if (matched_number (header, 3, (width - 1) / 2) != (width - 1) / 2
      || matched_number (header, 4, (height - 1) / 2) != (height - 1) / 2)
    return acuity_refuse (
        error, _ ("the origin is not at the center; pad the kernel with zeros until it is"));
  g_match_info_fetch_pos (header, 0, NULL, &end);
  return read_sized_values (
      acuity_span_trim ((AcuitySpan){ text.start + end, text.end }, " \t\n'\""), width, height,
      rows, error);
}

/* ---- Any form ---- */

static gboolean
read_rows (char *text, gsize length, gboolean one_row, AcuityRows *rows, GError **error)
{
  g_autoptr (GRegex) sized
      = g_regex_new ("^[ \t'\"]*+(\\d{1,9})(?:[xX](\\d{1,9}))?(?:\\+(\\d{1,9})\\+(\\d{1,9}))?[ "
                     "\t]*+:(?=\\s*+(?:[-+.\\d]|nan))",
                     G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) header = NULL;
  const char *bracket;
  AcuitySpan all;

  if (!g_utf8_validate_len (text, length, NULL))
    return acuity_refuse (error, _ ("this is not UTF-8 text; save it as UTF-8"));
  tidy (text);
  all = (AcuitySpan){ text, text + strlen (text) };

  if (acuity_span_has (all, ':') && g_regex_match (sized, text, 0, &header))
    return read_sized (header, all, rows, error);
  bracket = acuity_find_array (text);
  return bracket ? acuity_read_array (text, bracket, rows, error)
                 : acuity_read_table (all, one_row, rows, error);
}

/* Changes `text`, which has a NUL after its `length` bytes. */
static AcuityKernel *
parse (char *text, gsize length, gboolean one_row, GError **error)
{
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (double));
  AcuityRows rows = { values };
  AcuityKernel *kernel;

  if (!read_rows (text, length, one_row, &rows, error))
    return NULL;
  if (rows.rows == 0)
    {
      acuity_refuse (error, _ ("it is empty: there are no numbers"));
      return NULL;
    }
  kernel = acuity_kernel_new (rows.width, rows.rows, error);
  if (kernel)
    memcpy (kernel->values, values->data, acuity_kernel_count (kernel) * sizeof (double));
  return kernel;
}

AcuityKernel *
acuity_kernel_parse (const char *text, gsize length, GError **error)
{
  g_autoptr (GString) copy = g_string_new_len (text, (gssize)length);
  AcuityKernel *kernel = parse (copy->str, length, FALSE, error);

  if (!kernel)
    g_prefix_error (error, "%s: ", _ ("The kernel"));
  return kernel;
}

AcuityKernel *
acuity_kernel_parse_row (const char *text, GError **error)
{
  g_autofree char *copy = g_strdup (text[strspn (text, " \t\r\n")] ? text : "1");
  g_autoptr (AcuityKernel) kernel = parse (copy, strlen (copy), TRUE, error);

  if (!kernel)
    return NULL;
  if (kernel->width > 1 && kernel->height > 1)
    {
      acuity_refuse (error, _ ("there are %d rows of %d values, where one row is needed"),
                     kernel->height, kernel->width);
      return NULL;
    }
  kernel->width *= kernel->height;
  kernel->height = 1;
  return g_steal_pointer (&kernel);
}

/* A device or a pipe has no size to check, and might never end. */
static gboolean
check_file (GFile *file, GError **error)
{
  g_autoptr (GFileInfo) info
      = g_file_query_info (file, "standard::type,standard::size", 0, NULL, error);

  if (!info)
    return FALSE;
  if (g_file_info_get_file_type (info) != G_FILE_TYPE_REGULAR)
    return acuity_refuse (error, _ ("this is not a regular file"));
  return (gsize)g_file_info_get_size (info) <= ACUITY_KERNEL_MAX_FILE_BYTES
         || acuity_refuse (error, _ ("the file is over the limit of %d MiB"),
                           (int)(ACUITY_KERNEL_MAX_FILE_BYTES >> 20));
}

AcuityKernel *
acuity_kernel_load (GFile *file, GError **error)
{
  g_autofree char *name = g_file_get_parse_name (file);
  g_autofree char *text = NULL;
  AcuityKernel *kernel = NULL;
  gsize length;

  if (check_file (file, error) && g_file_load_contents (file, NULL, &text, &length, NULL, error))
    kernel = parse (text, length, FALSE, error);
  if (!kernel)
    g_prefix_error (error, _ ("The kernel file \"%s\": "), name);
  return kernel;
}
