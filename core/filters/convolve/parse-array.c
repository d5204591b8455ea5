/* Arrays as programs write them: [1 2; 3 4], np.array([[1, 2], [3, 4]]) / 10, {{1, 2}, {3, 4}} and
 * G'MIC's (1,2;3,4). */
#include "core/filters/convolve/parse-private.h"

#include <math.h>

#define OPENING "[{("
#define CLOSING "]})"
#define SPACE " \t\n"
#define BETWEEN_ROWS SPACE ",;"
#define NOT_A_VALUE OPENING CLOSING BETWEEN_ROWS

static AcuitySpan
word_at (const char *text)
{
  return (AcuitySpan){ text, text + strcspn (text, NOT_A_VALUE) };
}

/* Rows of bare numbers above a bracket are no title: in "1,2\n(3),4" it is an accountant's minus.
 */
static gboolean
follows_numbers (const char *text, const char *bracket)
{
  const char *end = text + strspn (text, SPACE ",;\"+-.0123456789eE");

  return end == bracket && text + strcspn (text, "0123456789") < bracket;
}

/* Titles have brackets too, as in "Blur (5 taps)". An array's stands where a value can. */
static gboolean
can_open_array (const char *text, const char *bracket)
{
  const char *before = bracket;

  while (before > text && acuity_is_one_of (before[-1], " \t"))
    before--;
  return before == text || acuity_is_one_of (before[-1], *bracket == '(' ? "\n=*" : "\n=*(:");
}

/* As in "(1/16) * [...]". */
static gboolean
is_factor (const char *after_value)
{
  return *after_value == ')'
         && acuity_is_one_of (after_value[1 + strspn (after_value + 1, " .")], "*");
}

const char *
acuity_find_array (const char *text)
{
  for (const char *at = strpbrk (text, OPENING); at; at = strpbrk (at + 1, OPENING))
    if (can_open_array (text, at))
      {
        AcuitySpan first = word_at (at + strspn (at, OPENING SPACE));
        double value;

        if (acuity_span_to_number (first, &value) && !is_factor (first.end))
          return follows_numbers (text, at) ? NULL : at;
        at = first.start - 1;
      }
  return NULL;
}

/* Returns what follows the closing bracket, or NULL. */
static const char *
read_values (const char *at, AcuityRows *rows, GError **error)
{
  int depth = 0;

  do
    {
      AcuitySpan word = word_at (at);
      gboolean ok = TRUE;

      if (*at == '\0')
        ok = acuity_refuse (error, _ ("a bracket is not closed"));
      else if (g_str_has_prefix (at, "...") && at[3 + strspn (at + 3, " \t")] == '\n')
        word.end = strchr (at, '\n') + 1; /* MATLAB's line continuation. */
      else if (!acuity_span_is_empty (word)
               || (*at == ',' && at[1 + strspn (at + 1, " \t")] == ','))
        ok = acuity_rows_add (rows, word, error);
      /* NumPy wraps a long row inside its own brackets. */
      else if (acuity_is_one_of (*at, OPENING CLOSING ";") || (*at == '\n' && depth == 1))
        ok = acuity_rows_end (rows, error);
      if (!ok)
        return NULL;
      depth += acuity_is_one_of (*at, OPENING) - acuity_is_one_of (*at, CLOSING);
      at = MAX (word.end, at + 1);
    }
  while (depth > 0);
  return at;
}

static gboolean
refuse_text (AcuitySpan text, GError **error)
{
  g_autofree char *start = g_utf8_make_valid (text.start, MIN (text.end - text.start, 24));

  return acuity_refuse (error, _ ("\"%s\" beside the brackets cannot be read"),
                        g_strdelimit (start, "\n", ' '));
}

/* Whatever could change the weights must be understood: "k = 1/16 * np.array(". */
static gboolean
read_prefix (const char *text, const char *bracket, double *factor, GError **error)
{
  AcuitySpan prefix = { bracket, bracket };
  AcuitySpan rest;
  AcuitySpan number;

  while (prefix.start > text && !acuity_is_one_of (prefix.start[-1], "\n=:"))
    prefix.start--;
  rest = prefix = acuity_span_trim (prefix, SPACE);
  if (!acuity_span_has (prefix, '*'))
    return acuity_span_is_empty (prefix) || g_ascii_isalpha (*prefix.start)
           || refuse_text (prefix, error);
  number = acuity_span_trim (acuity_span_take (&rest, "*"), SPACE "()");
  return (acuity_span_to_number (number, factor) && !acuity_span_has (rest, '*'))
         || refuse_text (prefix, error);
}

/* ", dtype=np.float32) / 16;" */
static gboolean
read_suffix (const char *at, double *factor, GError **error)
{
  AcuitySpan suffix;
  double number;

  at += strspn (at, SPACE);
  if (*at == ',' && strchr (at, ')') && at + strcspn (at, OPENING) > strchr (at, ')'))
    at = strchr (at, ')');
  suffix = acuity_span_trim ((AcuitySpan){ at, at + strlen (at) }, SPACE ");,");
  if (acuity_span_is_empty (suffix))
    return TRUE;

  at = suffix.start + (*suffix.start == '.');
  if (!acuity_is_one_of (*at, "*/")
      || !acuity_span_to_number (acuity_span_trim ((AcuitySpan){ at + 1, suffix.end }, SPACE "("),
                                 &number))
    return refuse_text (suffix, error);
  *factor = *at == '*' ? *factor * number : *factor / number;
  return TRUE;
}

/* Python's rows with no brackets around them all: "[1, 2],\n[3, 4]". */
static gboolean
has_next_row (const char *at)
{
  return acuity_is_one_of (at[strspn (at, BETWEEN_ROWS)], OPENING);
}

gboolean
acuity_read_array (const char *text, const char *bracket, AcuityRows *rows, GError **error)
{
  const char *after = bracket;
  double factor = 1.0;

  do
    {
      after = read_values (after + strspn (after, BETWEEN_ROWS), rows, error);
      if (!after)
        return FALSE;
    }
  while (has_next_row (after));
  if (!read_prefix (text, bracket, &factor, error) || !read_suffix (after, &factor, error))
    return FALSE;
  for (gsize i = 0; i < rows->count; i++)
    {
      rows->values[i] *= factor;
      if (!isfinite (rows->values[i]))
        return acuity_refuse (error, _ ("the factor beside the brackets leaves no finite number"));
    }
  return TRUE;
}
