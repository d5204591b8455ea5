/* The names and numbers that R, pandas and people put above and beside a table. */
#include "core/filters/convolve/parse-table.h"

#include <math.h>

#define UNQUOTED ACUITY_BLANK "\""

/* A row, or the first column. */
typedef struct
{
  AcuitySpan first;
  int indent; /* Empty cells before the first. */
  int count, words;
  gboolean has_gap, repeats;
  gboolean counts_up; /* Each ends in a number that is one more than the last, as V1, V2, V3. */
  double start;
} Series;

static gboolean
are_equal (AcuitySpan a, AcuitySpan b)
{
  return a.end - a.start == b.end - b.start && memcmp (a.start, b.start, a.end - a.start) == 0;
}

static void
series_add (Series *series, AcuitySpan cell)
{
  AcuitySpan text = acuity_span_trim (cell, UNQUOTED);
  AcuitySpan digits = { text.end, text.end };
  double number = G_MAXDOUBLE;

  if (!acuity_span_to_number (text, &number))
    {
      series->words++;
      while (digits.start > text.start && g_ascii_isdigit (digits.start[-1]))
        digits.start--;
      if (!acuity_span_to_number (digits, &number))
        number = G_MAXDOUBLE;
    }
  /* 1.0 is a weight, even in a row of 0.0, 1.0 and 2.0. */
  else if (acuity_span_has (text, '.') || acuity_span_has (text, ','))
    number = G_MAXDOUBLE;
  if (series->count == 0)
    *series
        = (Series){ cell, series->indent, 0, series->words, .counts_up = TRUE, .start = number };
  else
    series->repeats |= are_equal (cell, series->first);
  series->counts_up &= number < G_MAXDOUBLE && number == series->start + series->count;
  series->count++;
}

static Series
survey_row (const AcuityTable *table, AcuitySpan row)
{
  Series series = { 0 };

  for (int i = 0; !acuity_span_is_empty (row); i++)
    {
      AcuitySpan cell = acuity_table_take_cell (table, &row);

      if (acuity_span_is_empty (acuity_span_trim (cell, UNQUOTED)))
        series.indent += series.count == 0;
      else
        {
          series.has_gap |= i != series.indent + series.count;
          series_add (&series, cell);
        }
    }
  return series;
}

static Series
survey_first_column (const AcuityTable *table, AcuitySpan body)
{
  Series series = { 0 };

  for (AcuitySpan row = acuity_table_take_row (table, &body); !acuity_span_is_empty (row);
       row = acuity_table_take_row (table, &body))
    {
      AcuitySpan cell = acuity_table_take_cell (table, &row);

      while (acuity_span_is_empty (acuity_span_trim (cell, UNQUOTED))
             && !acuity_span_is_empty (row))
        cell = acuity_table_take_cell (table, &row);
      series_add (&series, cell);
    }
  return series;
}

static gboolean
is_numbered (const Series *series)
{
  return series->counts_up && (series->start == 0 || series->start == 1);
}

/* Offsets from the centre are labels only beside an empty corner: -1, 0, 1 is also a kernel's. */
static gboolean
is_axis (const Series *series)
{
  return is_numbered (series)
         || (series->counts_up && series->start == -floor (series->count / 2.0));
}

/* A column of "NA" or "###" is one of values that are missing. */
static gboolean
is_named (const Series *series)
{
  return series->count > 0 && series->words == series->count && !series->repeats
         && !acuity_span_has (series->first, '#');
}

static gboolean
has_empty_corner (const Series *top, const Series *row)
{
  return !top->has_gap && row->count == top->count + 1 && top->indent == row->indent + 1;
}

/* pandas numbers its columns, and leaves the corner empty or, in print, out. */
static gboolean
take_column_numbers (AcuityTable *table)
{
  AcuitySpan rest = table->body;
  Series top = survey_row (table, acuity_table_take_row (table, &rest));
  AcuitySpan below = rest;
  Series row = survey_row (table, acuity_table_take_row (table, &below));
  Series names;

  if (top.words > 0 || row.count != top.count + 1 || !is_axis (&top))
    return FALSE;
  names = survey_first_column (table, rest);
  if (has_empty_corner (&top, &row)
          ? !is_axis (&names) && !is_named (&names)
          : top.start != 0 || !(is_numbered (&names) || is_named (&names)))
    return FALSE;
  table->body = rest;
  return TRUE;
}

/* Without row names, pandas' header is a row like any other. 0, 1, 2 also starts a real kernel, but
 * that is square, and has whole numbers. */
static gboolean
may_have_column_numbers (const AcuityTable *table, const Series *row, int rows)
{
  if (row->words > 0 || !is_numbered (row) || row->count < 2 || rows < 2)
    return FALSE;
  if (row->start == 1)
    return row->count > 2 && rows == row->count + 1;
  return rows == row->count + 1 || (row->count > 2 && rows != row->count)
         || acuity_span_has (table->body, '.');
}

gboolean
acuity_table_find_labels (AcuityTable *table, GError **error)
{
  const gboolean is_saved
      = table->between_values
        && acuity_span_has (acuity_span_trim (table->body, ACUITY_EMPTY_ROW), '\n');
  AcuitySpan rest = table->body;
  AcuitySpan line = acuity_table_take_row (table, &rest);
  Series top = survey_row (table, table->header);
  Series row = survey_row (table, line);
  Series names = survey_first_column (table, table->body);
  gboolean is_short = top.count > 0 && top.count == row.count - 1;
  gboolean fits = is_short || (top.count > 1 && top.count == row.count);
  gboolean has_corner = is_short && has_empty_corner (&top, &row);
  /* R quotes its row names, and no weight. */
  gboolean is_quoted = row.count > 1 && *row.first.start == '"'
                       && !acuity_span_has ((AcuitySpan){ row.first.end, line.end }, '"');

  table->has_row_names
      = take_column_numbers (table) || (has_corner && is_axis (&names))
        || (is_named (&names) && (has_corner || (fits && names.count > 1)))
        || (is_numbered (&names) && (is_quoted || (is_short && top.count > 1 && top.counts_up)));
  if (table->has_row_names || names.words > 0)
    return TRUE;
  if ((has_corner && top.count > 1)
      || (is_numbered (&names) && names.count > 2 && names.count != row.count && row.count > 1
          && (fits || (is_saved && row.count == names.count + 1))))
    return acuity_table_doubt (
        table, names.first,
        _ ("may be a row's name or a weight; remove the first column if it has names, or else "
           "put [ ] around the numbers"),
        error);
  if (is_saved && !fits && may_have_column_numbers (table, &row, names.count))
    return acuity_table_doubt (
        table, acuity_span_trim (line, ACUITY_EMPTY_ROW),
        _ ("may be column numbers or weights; remove the line if it is a header, or else put [ ] "
           "around the numbers"),
        error);
  return TRUE;
}
