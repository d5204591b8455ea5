/* Tables as people type them and spreadsheets save them. The work is in telling a comma between
 * numbers from one inside a number. */
#include "core/filters/convolve/parse-table.h"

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

  line = acuity_span_trim (line, ACUITY_EMPTY_ROW);
  while (!acuity_span_is_empty (line))
    if (acuity_span_to_number (acuity_span_take_word (&line, ACUITY_EMPTY_ROW), &value))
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
  /* Comments are gone, so this is a row of failed cells. */
  if (acuity_span_has (line, '#'))
    return FALSE;
  rest = acuity_span_trim (rest, ACUITY_EMPTY_ROW);
  if (acuity_span_is_empty (rest) || own.numbers > own.words)
    return FALSE;
  if (own.starts_with_word && own.words > own.numbers)
    return TRUE;
  next = take_census (acuity_span_take (&rest, "\n"));
  return own.numbers != next.numbers && own.numbers + own.words != next.numbers + next.words
         && (own.starts_with_word || own.words > own.numbers);
}

static void
skip_titles (AcuityTable *table)
{
  AcuitySpan rest = { table->body.start, acuity_span_trim (table->body, ACUITY_EMPTY_ROW).end };

  while (!acuity_span_is_empty (rest))
    {
      AcuitySpan line = acuity_span_take (&rest, "\n");

      if (!is_title (line, rest))
        break;
      if (!acuity_span_is_empty (acuity_span_trim (line, ACUITY_EMPTY_ROW)))
        table->header = line;
      table->body.start = rest.start;
    }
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
      AcuitySpan word = acuity_span_take_word (&text, ACUITY_BLANK "\n;|");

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
    if (acuity_span_has (acuity_span_trim (acuity_span_take (&text, "\n"), ACUITY_EMPTY_ROW),
                         separator))
      return TRUE;
  return FALSE;
}

static gboolean
choose_layout (AcuityTable *table, gboolean one_row, GError **error)
{
  AcuitySpan content = acuity_span_trim (table->body, ACUITY_EMPTY_ROW);
  gboolean semicolons = some_line_has (content, ';');
  gboolean commas = acuity_span_has (content, ',');
  gboolean tabs = some_line_has (content, '\t');
  gboolean spaces = tabs || some_line_has (content, ' ');
  CommaEvidence evidence = weigh_commas (content);
  Commas verdict = judge_pairs (evidence, one_row);

  if (semicolons && (acuity_span_has (content, '\n') || verdict == COMMAS_DECIMAL))
    table->between_values = ";";
  else if (some_line_has (content, '|'))
    table->between_values = "|";
  else if (!semicolons && spaces && !evidence.impossible)
    table->between_values = tabs && !some_line_has (content, ' ') ? "\t" : NULL;
  else if (verdict == COMMAS_AMBIGUOUS)
    return acuity_refuse (error, _ ("the commas may be decimal commas or may separate values; "
                                    "write decimal points, or a space after each comma"));
  else if (commas && verdict == COMMAS_SEPARATE)
    table->between_values = ",";
  else if (tabs && !semicolons && !some_line_has (content, ' '))
    table->between_values = "\t";
  else if (semicolons && !one_row && !acuity_span_has (content, '\n') && evidence.words > 0
           && take_census (acuity_span_take (&content, ";")).numbers == 1 && !spaces)
    return acuity_refuse (error, _ ("values with only semicolons between them may be a row or a "
                                    "column; write 1 2 1 for a row, or [1; 2; 1] for a column"));
  table->between_rows
      = table->between_values && strchr (";|", *table->between_values) ? "\n" : "\n;";
  return TRUE;
}

/* ---- Rows and cells ---- */

AcuitySpan
acuity_table_take_row (const AcuityTable *table, AcuitySpan *rest)
{
  while (!acuity_span_is_empty (*rest))
    {
      AcuitySpan row = acuity_span_take (rest, table->between_rows);

      if (!acuity_span_is_empty (acuity_span_trim (row, ACUITY_EMPTY_ROW)))
        return row;
    }
  return *rest;
}

AcuitySpan
acuity_table_take_cell (const AcuityTable *table, AcuitySpan *row)
{
  return table->between_values
             ? acuity_span_trim (acuity_span_take (row, table->between_values), ACUITY_BLANK)
             : acuity_span_take_word (row, ACUITY_BLANK);
}

gboolean
acuity_table_doubt (const AcuityTable *table, AcuitySpan cell, const char *doubt, GError **error)
{
  g_autofree char *text = acuity_span_quote (cell);
  int line = 1;

  for (const char *at = table->origin; at < cell.start; at++)
    line += *at == '\n';
  return acuity_refuse (error, _ ("line %d: \"%s\" %s"), line, text, doubt);
}

/* ---- What only the whole table can settle ---- */

typedef struct
{
  AcuitySpan blank_row; /* The first that has cells, between two rows of numbers. */
  /* For a comma and for a point: the first number in which it may mark thousands, and whether it is
   * a decimal mark in some other. */
  AcuitySpan grouped[2];
  gboolean is_decimal[2];
  gboolean has_tens; /* Some number is a whole one of several digits. */
} Doubts;

#define DIGITS "0123456789"

/* As 1,024: up to three digits that do not start with 0, a mark, and three more. */
static gboolean
may_be_grouped (AcuitySpan digits, const char *mark)
{
  return mark > digits.start && mark - digits.start <= 3 && *digits.start != '0'
         && digits.end - mark == 4 && strspn (mark + 1, DIGITS) == 3;
}

static void
weigh_value (Doubts *doubts, AcuitySpan value)
{
  AcuitySpan digits = acuity_span_trim (value, "+-");
  const char *mark = digits.start + strspn (digits.start, DIGITS);
  int is_point = *mark == '.';

  if (mark >= digits.end)
    doubts->has_tens |= digits.end - digits.start > 1;
  else if (!acuity_is_one_of (*mark, ",."))
    return;
  else if (!may_be_grouped (digits, mark))
    doubts->is_decimal[is_point] = TRUE;
  else if (!doubts->grouped[is_point].start)
    doubts->grouped[is_point] = value;
}

/* A point is taken as decimal, unless the table looks like a spreadsheet's large whole numbers from
 * a land of decimal commas. A blank row is taken as a gap if the kernel is square without it. */
static gboolean
settle (const AcuityTable *table, const Doubts *doubts, const AcuityRows *rows, GError **error)
{
  gboolean point_may_group = table->between_values && *table->between_values != ','
                             && (doubts->has_tens || doubts->is_decimal[0]);

  for (int is_point = 0; is_point <= point_may_group; is_point++)
    if (doubts->grouped[is_point].start && !doubts->is_decimal[is_point])
      return acuity_table_doubt (
          table, doubts->grouped[is_point],
          _ ("may have a thousands separator or a decimal mark; write it without the separator, "
             "or with a fourth decimal"),
          error);
  return !doubts->blank_row.start || rows->rows == rows->width
         || acuity_table_doubt (table, doubts->blank_row,
                                _ ("may be a row of zeros or a gap; fill in the zeros, or remove "
                                   "the line"),
                                error);
}

/* Between tabs, a space in "1 024" marks thousands, and would otherwise split the number. */
static gboolean
check_spaces (const AcuityTable *table, AcuitySpan row, GError **error)
{
  if (table->between_values || !acuity_span_has (acuity_span_trim (row, ACUITY_BLANK), '\t'))
    return TRUE;
  while (!acuity_span_is_empty (row))
    {
      AcuitySpan cell = acuity_span_trim (acuity_span_take (&row, "\t"), " +-");
      const char *mark = cell.start + strspn (cell.start, DIGITS);

      if (mark < cell.end && *mark == ' ' && may_be_grouped (cell, mark))
        return acuity_table_doubt (
            table, cell, _ ("may be one number or two; remove the space, or put a tab there"),
            error);
    }
  return TRUE;
}

/* Empty cells around the table are passed over; `indent` holds how many stand left of it. */
static gboolean
read_cells (const AcuityTable *table, AcuitySpan row, int *indent, Doubts *doubts, AcuityRows *rows,
            GError **error)
{
  const char *end = acuity_span_trim (row, ACUITY_EMPTY_ROW).end;

  for (int cell = 0; row.start < end; cell++)
    {
      AcuitySpan value = acuity_span_trim (acuity_table_take_cell (table, &row), ACUITY_BLANK "\"");

      if (acuity_span_is_empty (value) && (*indent < 0 || cell < *indent))
        continue;
      if (*indent < 0)
        *indent = cell;
      if (table->has_row_names && cell == *indent)
        continue;
      if (!acuity_rows_add (rows, value, error))
        return FALSE;
      weigh_value (doubts, value);
    }
  return acuity_rows_end (rows, error);
}

gboolean
acuity_read_table (AcuitySpan text, gboolean one_row, AcuityRows *rows, GError **error)
{
  AcuityTable table = { text.start, { text.start, text.start }, text };
  AcuitySpan blank_row = { NULL };
  Doubts doubts = { 0 };
  int indent = -1;

  skip_titles (&table);
  if (!choose_layout (&table, one_row, error) || !acuity_table_find_labels (&table, error))
    return FALSE;
  for (text = table.body; !acuity_span_is_empty (text);)
    {
      AcuitySpan row = acuity_span_take (&text, table.between_rows);

      if (!acuity_span_is_empty (acuity_span_trim (row, ACUITY_EMPTY_ROW)))
        {
          doubts.blank_row = blank_row;
          if (!check_spaces (&table, row, error)
              || !read_cells (&table, row, &indent, &doubts, rows, error))
            return FALSE;
        }
      else if (rows->rows > 0 && !blank_row.start && table.between_values
               && acuity_span_has (row, *table.between_values))
        blank_row = row;
    }
  return settle (&table, &doubts, rows, error);
}
