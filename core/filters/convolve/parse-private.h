/* What the parts of the kernel parser share. */
#pragma once

#include "core/error.h"
#include "core/filters/convolve/parse.h"

/* A stretch of the text, which goes on to a NUL somewhere after it. */
typedef struct
{
  const char *start, *end;
} AcuitySpan;

static inline gboolean
acuity_span_is_empty (AcuitySpan span)
{
  return span.start >= span.end;
}

static inline gboolean
acuity_span_has (AcuitySpan span, char character)
{
  return !acuity_span_is_empty (span)
         && memchr (span.start, character, span.end - span.start) != NULL;
}

/* Whether `character`, which may be NUL, is one of `set`. */
static inline gboolean
acuity_is_one_of (char character, const char *set)
{
  return character != '\0' && strchr (set, character) != NULL;
}

static inline AcuitySpan
acuity_span_trim (AcuitySpan span, const char *set)
{
  while (span.start < span.end && acuity_is_one_of (*span.start, set))
    span.start++;
  while (span.start < span.end && acuity_is_one_of (span.end[-1], set))
    span.end--;
  return span;
}

/* Takes from `rest` all before the next of `separators` that is not in quotes, and that too. */
AcuitySpan acuity_span_take (AcuitySpan *rest, const char *separators);
/* Takes the next stretch that is not empty; an empty one means that none is left. */
AcuitySpan acuity_span_take_word (AcuitySpan *rest, const char *separators);

/* Its start, as valid text for a message. */
char *acuity_span_quote (AcuitySpan span);

/* A decimal number with a point or a comma, or a fraction of two. It may not be finite. */
gboolean acuity_span_to_number (AcuitySpan span, double *value);

/* As g_try_realloc(), with ACUITY_ERROR_MEMORY: the parser runs inside GIMP, and must not abort. */
gpointer acuity_parse_allocate (gpointer old, gsize bytes, GError **error);

/* A matrix as it is read, value by value. */
typedef struct
{
  double *values; /* For g_free(). */
  gsize count, room;
  int width, rows;
  int in_row;
} AcuityRows;

gboolean acuity_rows_add (AcuityRows *rows, AcuitySpan number, GError **error);
/* A row with no values is passed over. */
gboolean acuity_rows_end (AcuityRows *rows, GError **error);

/* The bracket that opens an array of numbers, or NULL. */
const char *acuity_find_array (const char *text);
gboolean acuity_read_array (const char *text, const char *bracket, AcuityRows *rows,
                            GError **error);

/* Rows of numbers with a separator between them. `one_row` settles what would be ambiguous. */
gboolean acuity_read_table (AcuitySpan text, gboolean one_row, AcuityRows *rows, GError **error);
