/* Tables as people type them and spreadsheets save them. The work is in telling a comma between
 * numbers from one inside a number. */
#include "core/filters/convolve/parse-private.h"

#define BLANK " \t"
#define EMPTY_ROW " \t\n,;|\""

typedef struct
{
  const char *between_rows;
  const char *between_values; /* NULL for any amount of space. */
} Layout;

/* ---- Titles ---- */

typedef struct
{
  int numbers, words;
  gboolean starts_with_word;
} Census;

static Census
take_census (AcuitySpan line)
{
  Census census = { 0 };
  double value;

  line = acuity_span_trim (line, EMPTY_ROW);
  while (!acuity_span_is_empty (line))
    if (acuity_span_to_number (acuity_span_take_word (&line, EMPTY_ROW), &value))
      census.numbers++;
    else
      census.starts_with_word |= census.words++ + census.numbers == 0;
  return census;
}

/* A first row with a slip in it must not pass for a title. So a title has no more numbers than
 * words, and unless it is mostly words, it must not fit the row under it. */
static gboolean
is_title (AcuitySpan line, AcuitySpan rest)
{
  Census own = take_census (line);
  Census next;

  if (own.words == 0)
    return own.numbers == 0;
  rest = acuity_span_trim (rest, EMPTY_ROW);
  if (acuity_span_is_empty (rest) || own.numbers > own.words)
    return FALSE;
  if (own.starts_with_word && own.words > own.numbers)
    return TRUE;
  next = take_census (acuity_span_take (&rest, "\n"));
  return own.numbers != next.numbers && own.numbers + own.words != next.numbers + next.words
         && (own.starts_with_word || own.words > own.numbers);
}

static AcuitySpan
skip_titles (AcuitySpan text)
{
  AcuitySpan rest = { text.start, acuity_span_trim (text, EMPTY_ROW).end };

  while (!acuity_span_is_empty (rest))
    {
      AcuitySpan line = acuity_span_take (&rest, "\n");

      if (!is_title (line, rest))
        break;
      text.start = rest.start;
    }
  return text;
}

/* ---- Commas ---- */

typedef enum
{
  COMMAS_SEPARATE,
  COMMAS_DECIMAL,
  COMMAS_AMBIGUOUS,
} Commas;

typedef struct
{
  int words, with_comma;
  gboolean impossible;   /* Some comma cannot be a decimal one. */
  gboolean leading_zero; /* 0,0625 or 1,5e-3: nobody writes a list so. */
  gboolean all_under_one;
  gboolean long_fraction;
} CommaEvidence;

static void
weigh_word (CommaEvidence *evidence, AcuitySpan word)
{
  const char *comma = memchr (word.start, ',', word.end - word.start);
  gsize digits;
  double value;

  evidence->words++;
  evidence->impossible |= acuity_span_has (word, '.');
  if (!comma)
    return;
  digits = strspn (comma + 1, "0123456789");
  evidence->with_comma++;
  if (comma == word.start || digits == 0 || !acuity_span_to_number (word, &value))
    {
      evidence->impossible = TRUE;
      return;
    }
  evidence->leading_zero
      |= (comma[1] == '0' && digits > 1) || acuity_is_one_of (comma[1 + digits], "eE");
  evidence->long_fraction |= digits > 1;
  evidence->all_under_one &= value > -1.0 && value < 1.0 && value != 0.0;
}

static CommaEvidence
weigh_commas (AcuitySpan text)
{
  CommaEvidence evidence = { .all_under_one = TRUE };

  while (!acuity_span_is_empty (text) && !evidence.impossible)
    {
      AcuitySpan word = acuity_span_take_word (&text, BLANK "\n;|");

      evidence.impossible = acuity_span_has (word, '"'); /* Quotes settle it themselves. */
      if (!acuity_span_is_empty (word))
        weigh_word (&evidence, word);
    }
  return evidence;
}

/* For text in which each "1,2" is either one number or a whole row of two. */
static Commas
judge_pairs (CommaEvidence evidence, gboolean one_row)
{
  if (evidence.impossible || evidence.with_comma == 0)
    return COMMAS_SEPARATE;
  if (evidence.leading_zero || (one_row && evidence.words > 1))
    return COMMAS_DECIMAL;
  if (!evidence.all_under_one || evidence.words == 1)
    return COMMAS_SEPARATE;
  return evidence.long_fraction || evidence.with_comma < evidence.words ? COMMAS_DECIMAL
                                                                        : COMMAS_AMBIGUOUS;
}

/* ---- The layout ---- */

static gboolean
some_line_has (AcuitySpan text, char separator)
{
  while (!acuity_span_is_empty (text))
    if (acuity_span_has (acuity_span_trim (acuity_span_take (&text, "\n"), EMPTY_ROW), separator))
      return TRUE;
  return FALSE;
}

static gboolean
choose_layout (AcuitySpan text, gboolean one_row, Layout *layout, GError **error)
{
  AcuitySpan content = acuity_span_trim (text, EMPTY_ROW);
  gboolean semicolons = some_line_has (content, ';');
  gboolean commas = acuity_span_has (content, ',');
  gboolean tabs = some_line_has (content, '\t');
  gboolean spaces = tabs || some_line_has (content, ' ');
  CommaEvidence evidence = weigh_commas (content);
  Commas verdict = judge_pairs (evidence, one_row);

  *layout = (Layout){ "\n;", NULL };
  if (semicolons && (acuity_span_has (content, '\n') || verdict == COMMAS_DECIMAL))
    *layout = (Layout){ "\n", ";" };
  else if (some_line_has (content, '|'))
    *layout = (Layout){ "\n", "|" };
  else if (!semicolons && spaces && !evidence.impossible)
    layout->between_values = tabs && !some_line_has (content, ' ') ? "\t" : NULL;
  else if (verdict == COMMAS_AMBIGUOUS)
    return acuity_refuse (error, _ ("the commas may be decimal commas or may separate values; "
                                    "write decimal points, or a space after each comma"));
  else if (commas && verdict == COMMAS_SEPARATE)
    layout->between_values = ",";
  else if (tabs && !semicolons && !some_line_has (content, ' '))
    layout->between_values = "\t";
  else if (semicolons && !one_row && !acuity_span_has (content, '\n') && evidence.words > 0
           && take_census (acuity_span_take (&content, ";")).numbers == 1 && !spaces)
    return acuity_refuse (error, _ ("values with only semicolons between them may be a row or a "
                                    "column; write 1 2 1 for a row, or [1; 2; 1] for a column"));
  return TRUE;
}

/* ---- Rows ---- */

/* Empty cells around the table are passed over; `indent` holds how many stand left of it. */
static gboolean
read_cells (AcuitySpan row, const char *separator, int *indent, AcuityRows *rows, GError **error)
{
  const char *end = acuity_span_trim (row, EMPTY_ROW).end;

  for (int cell = 0; row.start < end; cell++)
    {
      AcuitySpan value = acuity_span_trim (acuity_span_take (&row, separator), BLANK "\"");

      if (acuity_span_is_empty (value) && (*indent < 0 || cell < *indent))
        continue;
      if (*indent < 0)
        *indent = cell;
      if (!acuity_rows_add (rows, value, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
read_words (AcuitySpan row, AcuityRows *rows, GError **error)
{
  for (row = acuity_span_trim (row, BLANK); !acuity_span_is_empty (row);)
    if (!acuity_rows_add (rows, acuity_span_trim (acuity_span_take_word (&row, BLANK), "\""),
                          error))
      return FALSE;
  return TRUE;
}

gboolean
acuity_read_table (AcuitySpan text, gboolean one_row, AcuityRows *rows, GError **error)
{
  int indent = -1;
  Layout layout;

  text = skip_titles (text);
  if (!choose_layout (text, one_row, &layout, error))
    return FALSE;
  while (!acuity_span_is_empty (text))
    {
      AcuitySpan row = acuity_span_take (&text, layout.between_rows);

      if (acuity_span_is_empty (acuity_span_trim (row, EMPTY_ROW)))
        continue;
      if (!(layout.between_values ? read_cells (row, layout.between_values, &indent, rows, error)
                                  : read_words (row, rows, error))
          || !acuity_rows_end (rows, error))
        return FALSE;
    }
  return TRUE;
}
