/* Words, numbers and rows of numbers. */
#include "core/filters/convolve/parse-private.h"

#include <math.h>

#define MAX_NUMBER_LENGTH 400 /* Holds any double written without an exponent. */
#define MAX_QUOTED_LENGTH 24

AcuitySpan
acuity_span_take (AcuitySpan *rest, const char *separators)
{
  AcuitySpan taken = { rest->start, rest->start };
  gboolean quoted = FALSE;

  for (; taken.end < rest->end; taken.end++)
    {
      char character = *taken.end;

      if (g_ascii_isdigit (character))
        continue;
      if ((!quoted || character == '\n') && acuity_is_one_of (character, separators))
        break;
      quoted = character != '\n' && quoted != (character == '"');
    }
  rest->start = taken.end + (taken.end < rest->end);
  return taken;
}

AcuitySpan
acuity_span_take_word (AcuitySpan *rest, const char *separators)
{
  while (rest->start < rest->end && acuity_is_one_of (*rest->start, separators))
    rest->start++;
  return acuity_span_take (rest, separators);
}

static gboolean
read_decimal (AcuitySpan span, double *value)
{
  char copy[MAX_NUMBER_LENGTH + 1];
  gsize length = span.end - span.start;
  char *end;

  if (length == 0 || length > MAX_NUMBER_LENGTH || acuity_span_has (span, 'x')
      || acuity_span_has (span, 'X'))
    return FALSE; /* strtod() would read "0x3" as hexadecimal. */
  for (gsize i = 0; i < length; i++)
    copy[i] = (char)(span.start[i] == ',' ? '.' : span.start[i]);
  copy[length] = '\0';
  *value = g_ascii_strtod (copy, &end);
  /* C marks a float with a final f. */
  return end > copy && (end[0] == '\0' || (acuity_is_one_of (end[0], "fF") && end[1] == '\0'));
}

gboolean
acuity_span_to_number (AcuitySpan span, double *value)
{
  const char *slash = memchr (span.start, '/', span.end - span.start);
  double divisor;

  if (!slash)
    return read_decimal (span, value);
  if (!read_decimal (acuity_span_trim ((AcuitySpan){ span.start, slash }, " "), value)
      || !read_decimal (acuity_span_trim ((AcuitySpan){ slash + 1, span.end }, " "), &divisor))
    return FALSE;
  *value /= divisor;
  return TRUE;
}

char *
acuity_span_quote (AcuitySpan span)
{
  gssize length = span.end - span.start;
  g_autofree char *start = g_utf8_make_valid (span.start, MIN (length, MAX_QUOTED_LENGTH));

  return g_strconcat (start, length > MAX_QUOTED_LENGTH ? "…" : "", NULL);
}

static gboolean
refuse_value (const AcuityRows *rows, AcuitySpan number, GError **error)
{
  g_autofree char *text = acuity_span_quote (number);

  if (acuity_span_is_empty (number))
    return acuity_refuse (error, _ ("row %d, value %d is empty"), rows->rows + 1, rows->in_row + 1);
  if (g_str_has_prefix (text, "##"))
    return acuity_refuse (error,
                          _ ("row %d, value %d: \"%s\" is what a spreadsheet shows in a column "
                             "that is too narrow; widen it, and copy or save the table again"),
                          rows->rows + 1, rows->in_row + 1, text);
  return acuity_refuse (error, _ ("row %d, value %d: \"%s\" is not a finite number"),
                        rows->rows + 1, rows->in_row + 1, text);
}

gpointer
acuity_parse_allocate (gpointer old, gsize bytes, GError **error)
{
  gpointer memory = g_try_realloc (old, bytes);

  if (!memory)
    g_set_error_literal (error, ACUITY_ERROR, ACUITY_ERROR_MEMORY,
                         _ ("there is too little memory to read it"));
  return memory;
}

static gboolean
make_room (AcuityRows *rows, GError **error)
{
  gsize room = MAX (2 * rows->room, 64);
  double *values = acuity_parse_allocate (rows->values, room * sizeof *values, error);

  if (!values)
    return FALSE;
  rows->values = values;
  rows->room = room;
  return TRUE;
}

gboolean
acuity_rows_add (AcuityRows *rows, AcuitySpan number, GError **error)
{
  double value;

  if (!acuity_span_to_number (number, &value) || !isfinite (value))
    return refuse_value (rows, number, error);
  if (rows->rows == ACUITY_KERNEL_MAX_SIZE)
    return acuity_refuse (error, _ ("there are more than %d rows, which is the limit"),
                          ACUITY_KERNEL_MAX_SIZE);
  if (rows->in_row == ACUITY_KERNEL_MAX_SIZE)
    return acuity_refuse (error, _ ("row %d has more than %d values, which is the limit"),
                          rows->rows + 1, ACUITY_KERNEL_MAX_SIZE);
  if (rows->count == rows->room && !make_room (rows, error))
    return FALSE;
  rows->values[rows->count++] = value;
  rows->in_row++;
  return TRUE;
}

gboolean
acuity_rows_end (AcuityRows *rows, GError **error)
{
  if (rows->in_row == 0)
    return TRUE;
  if (rows->rows > 0 && rows->in_row != rows->width)
    return acuity_refuse (error,
                          g_dngettext (GETTEXT_PACKAGE, "row %d has %d value, row 1 has %d",
                                       "row %d has %d values, row 1 has %d", rows->in_row),
                          rows->rows + 1, rows->in_row, rows->width);
  rows->width = rows->in_row;
  rows->rows++;
  rows->in_row = 0;
  return TRUE;
}
