/* What the parts of the table reader share. */
#pragma once

#include "core/filters/convolve/parse-private.h"

#define ACUITY_BLANK " \t"
#define ACUITY_EMPTY_ROW " \t\n,;|\""

typedef struct
{
  const char *origin; /* Where lines are counted from. */
  AcuitySpan header;  /* The last line above the numbers that has text, if any. */
  AcuitySpan body;
  const char *between_rows;
  const char *between_values; /* NULL for any amount of space. */
  gboolean has_row_names;
} AcuityTable;

/* Takes the next row that has something in it; an empty one means that none is left. */
AcuitySpan acuity_table_take_row (const AcuityTable *table, AcuitySpan *rest);
/* Takes the next cell, with its quotes. */
AcuitySpan acuity_table_take_cell (const AcuityTable *table, AcuitySpan *row);

/* Refuses with the line and the text of `cell`, and then `doubt`, which also says the fix. */
gboolean acuity_table_doubt (const AcuityTable *table, AcuitySpan cell, const char *doubt,
                             GError **error);

/* Takes column numbers out of the body, and finds row names. Refuses what may be either those or
 * weights. */
gboolean acuity_table_find_labels (AcuityTable *table, GError **error);
