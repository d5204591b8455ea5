#include "core/filters/convolve/parse-private.h"

/* ---- Comments and typography ---- */

/* A spreadsheet's error in any language, such as #DIV/0!, #NAME?, #WERT! and #N/A. */
static gboolean
is_failed_cell (const char *at)
{
  gsize length = strcspn (at, " \t\r\n,;|\"");

  if (g_str_has_prefix (at, "#N/") || (length == 3 && g_str_has_prefix (at, "#NV")))
    return TRUE;
  for (gsize i = 0; i < length; i++)
    if (g_ascii_islower (at[i]))
      return FALSE;
  return length > 3 && acuity_is_one_of (at[length - 1], "!?");
}

/* What it shows for a number that is too wide. Rules and headings are made of hashes too, but have
 * no numbers or separators beside them. */
static gboolean
is_narrow_cell (const char *at, char previous)
{
  gsize length = strspn (at, "#");
  const char *end;

  if (acuity_is_one_of (at[length], ",;|\"") || (length > 1 && at[length] == '\t'))
    return TRUE;
  end = at + strspn (at, "# \t0123456789.,+-eE");
  return length > 1 && (*end == '\0' || acuity_is_one_of (*end, "\r\n"))
         && (previous != '\n' || at + strcspn (at, "0123456789\r\n") < end);
}

/* Cells without a number, and "50 %", must be refused and not passed over. */
static gboolean
starts_comment (const char *at, char previous)
{
  if (*at == '%')
    return !g_ascii_isdigit (previous) || g_ascii_isalpha (at[strspn (at, "% ")]);
  if (*at != '#')
    return (at[0] == '/' && at[1] == '/') || (at[0] == '`' && strncmp (at, "```", 3) == 0);
  return previous != '#' && !is_failed_cell (at) && !is_narrow_cell (at, previous);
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
  AcuityRows rows = { NULL };
  AcuityKernel *kernel = NULL;

  if (read_rows (text, length, one_row, &rows, error)
      && (rows.rows > 0 || acuity_refuse (error, _ ("it is empty: there are no numbers"))))
    kernel = acuity_kernel_new (rows.width, rows.rows, error);
  if (kernel && rows.values)
    memcpy (kernel->values, rows.values, acuity_kernel_count (kernel) * sizeof *rows.values);
  g_free (rows.values);
  return kernel;
}

static AcuityKernel *
parse_copy (const char *text, gsize length, gboolean one_row, GError **error)
{
  g_autofree char *copy = acuity_parse_allocate (NULL, length + 1, error);

  if (!copy)
    return NULL;
  memcpy (copy, text, length);
  copy[length] = '\0';
  return parse (copy, length, one_row, error);
}

AcuityKernel *
acuity_kernel_parse (const char *text, gsize length, GError **error)
{
  AcuityKernel *kernel = parse_copy (text, length, FALSE, error);

  if (!kernel)
    g_prefix_error (error, "%s: ", _ ("The kernel"));
  return kernel;
}

AcuityKernel *
acuity_kernel_parse_row (const char *text, GError **error)
{
  const char *row = text[strspn (text, " \t\r\n")] ? text : "1";
  g_autoptr (AcuityKernel) kernel = parse_copy (row, strlen (row), TRUE, error);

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
check_file (GFile *file, gsize *size, GError **error)
{
  g_autoptr (GFileInfo) info
      = g_file_query_info (file, "standard::type,standard::size", 0, NULL, error);

  if (!info)
    return FALSE;
  if (g_file_info_get_file_type (info) != G_FILE_TYPE_REGULAR)
    return acuity_refuse (error, _ ("this is not a regular file"));
  *size = g_file_info_get_size (info);
  return *size <= ACUITY_KERNEL_MAX_FILE_BYTES
         || acuity_refuse (error, _ ("the file is over the limit of %d MiB"),
                           (int)(ACUITY_KERNEL_MAX_FILE_BYTES >> 20));
}

/* g_file_load_contents() would abort where memory is short. */
static char *
read_file (GFile *file, gsize *length, GError **error)
{
  g_autoptr (GFileInputStream) stream
      = check_file (file, length, error) ? g_file_read (file, NULL, error) : NULL;
  g_autofree char *text = stream ? acuity_parse_allocate (NULL, *length + 1, error) : NULL;

  if (!text
      || !g_input_stream_read_all (G_INPUT_STREAM (stream), text, *length, length, NULL, error))
    return NULL;
  text[*length] = '\0';
  return g_steal_pointer (&text);
}

AcuityKernel *
acuity_kernel_load (GFile *file, GError **error)
{
  g_autofree char *name = g_file_get_parse_name (file);
  gsize length = 0;
  g_autofree char *text = read_file (file, &length, error);
  AcuityKernel *kernel = text ? parse (text, length, FALSE, error) : NULL;

  if (!kernel)
    g_prefix_error (error, _ ("The kernel file \"%s\": "), name);
  return kernel;
}
