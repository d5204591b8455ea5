/* A field of displacements, as both devices read it. */
#pragma once

#include "core/formula.h"

typedef struct
{
  int16_t x, y;
} AcuityNudge;

typedef struct
{
  float x, y;
} AcuityOffset;

/* Node (i, j) lies at (i + 0.5, j + 0.5) spacings from the corner. Past the outer nodes, the field
 * goes on as it is there. */
typedef struct
{
  const AcuityNudge
      *nudges; /* Row by row, for the nodes in `held`. NULL where there is no field. */
  AcuityRect held;
  int x, y; /* Of the corner, in pixels. */
  int spacing;
  float unit; /* Of the nudges, in pixels. */
} AcuityField;

/* The node before a pixel's centre, among `count` from `first` on, and the way on to the next. */
ACUITY_FORMULA int
acuity_field_node (int pixel, int spacing, int first, int count, float *share)
{
  const int halves = acuity_min (acuity_max (2 * pixel + 1 - (2 * first + 1) * spacing, 0),
                                 2 * (count - 1) * spacing);
  const int node = halves / (2 * spacing);

  *share = (float)(halves - node * 2 * spacing) / (float)(2 * spacing);
  return node;
}

/* The four nodes around a place. */
typedef struct
{
  AcuityOffset at[2][2];
  int is_torn; /* They belong to things that move apart, and nothing moves as their mean does. */
} AcuityFieldCell;

ACUITY_FORMULA AcuityFieldCell
acuity_field_cell (const AcuityField *field, int column, int row)
{
  AcuityFieldCell cell;

  cell.is_torn = 0;
  ACUITY_UNROLL
  for (int k = 0; k < 4; k++)
    {
      const AcuityNudge nudge
          = field->nudges[(size_t)acuity_min (row + k / 2, field->held.height - 1)
                              * field->held.width
                          + acuity_min (column + k % 2, field->held.width - 1)];
      AcuityOffset *own = &cell.at[k / 2][k % 2];

      own->x = field->unit * (float)nudge.x;
      own->y = field->unit * (float)nudge.y;
      cell.is_torn |= fabsf (own->x - cell.at[0][0].x) + fabsf (own->y - cell.at[0][0].y)
                      > (float)field->spacing;
    }
  return cell;
}

ACUITY_FORMULA float
acuity_field_mix (float first, float second, float share, int is_torn)
{
  return first + (second - first) * (!is_torn ? share : share < 0.5F ? 0.0F : 1.0F);
}

ACUITY_FORMULA AcuityOffset
acuity_field_within (const AcuityFieldCell *cell, float across, float down)
{
  const AcuityOffset (*at)[2] = cell->at;
  const int torn = cell->is_torn;
  AcuityOffset offset;

  offset.x = acuity_field_mix (acuity_field_mix (at[0][0].x, at[1][0].x, down, torn),
                               acuity_field_mix (at[0][1].x, at[1][1].x, down, torn), across, torn);
  offset.y = acuity_field_mix (acuity_field_mix (at[0][0].y, at[1][0].y, down, torn),
                               acuity_field_mix (at[0][1].y, at[1][1].y, down, torn), across, torn);
  return offset;
}

/* At the centre of a pixel. */
ACUITY_FORMULA AcuityOffset
acuity_field_at (const AcuityField *field, int x, int y)
{
  const AcuityRect held = field->held;
  float across;
  float down;
  const int column = acuity_field_node (x - field->x, field->spacing, held.x, held.width, &across);
  const int row = acuity_field_node (y - field->y, field->spacing, held.y, held.height, &down);
  const AcuityFieldCell cell = acuity_field_cell (field, column, row);

  return acuity_field_within (&cell, across, down);
}
