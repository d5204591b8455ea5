/* A chart in square cells of a few pixels: what each frame shows there, which frame each cell is
 * taken from, and the gains that hide the seams. */
#pragma once

#include "core/filters/stitch/chart.h"
#include "core/rect.h"

#define ACUITY_CELL_WHITE 16384
#define ACUITY_NO_OWNER (-1)

typedef struct
{
  guint16 color[3]; /* Encoded, with the frame's gains. */
  guint8 cover;     /* AcuityCover */
  guint8 depth;     /* From 0 at the frame's edge to 255 in its middle. */
} AcuityCell;

typedef struct
{
  float at[3];
} AcuityGain;

/* One frame. Where the chart closes, both boxes may reach past its ends, but are no wider. */
typedef struct
{
  AcuityRect box; /* In cells. Its outermost ones are empty. Without a width if it is left out. */
  AcuityCell *cells;
  AcuityRect nodes;  /* Node (x, y) lies at (x, y) times the nodes' spacing. */
  AcuityGain *gains; /* Factors, for each of those. */
  AcuityOffset
      *shifts; /* NULL, or for each how far from its place the frame is read, in its pixels. */
} AcuityPatch;

typedef struct
{
  const AcuityStitchScene *scene;
  AcuityChart chart;
  int shift, node_shift; /* The logarithms of a cell's side, and of the nodes' spacing. */
  int columns, rows;
  gint16 *owners;
  AcuityPatch *patches;
} AcuitySheet;

/* The scene must outlast it. A preview is too small to need its seams mended. */
AcuitySheet *acuity_sheet_new (const AcuityStitchScene *scene, const AcuityChart *chart,
                               gboolean mends, const AcuityJob *job, GError **error);
void acuity_sheet_free (AcuitySheet *sheet);

/* The squares of a side of 2 to the power of `shift` that hold the rectangle. */
static inline AcuityRect
acuity_rect_shrink (AcuityRect rect, int shift)
{
  const int left = rect.x >> shift;
  const int top = rect.y >> shift;

  return (AcuityRect){ left, top, ((rect.x + rect.width - 1) >> shift) + 1 - left,
                       ((rect.y + rect.height - 1) >> shift) + 1 - top };
}

/* Cells may lie anywhere. NULL for one that is off the sheet. */
static inline gint16 *
acuity_sheet_slot (const AcuitySheet *sheet, int x, int y)
{
  if (sheet->chart.closes && (x < 0 || x >= sheet->columns))
    x = acuity_modulo (x, sheet->columns);
  return x < 0 || x >= sheet->columns || y < 0 || y >= sheet->rows
             ? NULL
             : sheet->owners + (gsize)y * sheet->columns + x;
}

static inline int
acuity_sheet_owner (const AcuitySheet *sheet, int x, int y)
{
  const gint16 *slot = acuity_sheet_slot (sheet, x, y);

  return slot ? *slot : ACUITY_NO_OWNER;
}

/* An empty one outside the frame's box, and for no frame. */
static inline AcuityCell
acuity_sheet_cell (const AcuitySheet *sheet, int frame, int x, int y)
{
  const AcuityPatch *patch = &sheet->patches[MAX (frame, 0)];

  x -= patch->box.x;
  y -= patch->box.y;
  if (sheet->chart.closes && (x < 0 || x >= sheet->columns))
    x = acuity_modulo (x, sheet->columns);
  return frame < 0 || x < 0 || x >= patch->box.width || y < 0 || y >= patch->box.height
             ? (AcuityCell){ { 0 } }
             : patch->cells[(gsize)y * patch->box.width + x];
}

/* Whether its owner covers all of it. */
static inline gboolean
acuity_sheet_is_whole (const AcuitySheet *sheet, int x, int y)
{
  return acuity_sheet_cell (sheet, acuity_sheet_owner (sheet, x, y), x, y).cover
         == ACUITY_COVERS_ALL;
}

/* For two rectangles of cells. */
gboolean acuity_sheet_meet (const AcuitySheet *sheet, AcuityRect a, AcuityRect b);

/* Gives each value the largest within `reach` of it, along both axes. */
void acuity_values_spread (float *values, int width, int height, int reach);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuitySheet, acuity_sheet_free)
