#include "core/lib/flow/field.h"

#include "core/memory.h"

AcuityField
acuity_field_new (const AcuityOffset *offsets, int width, int height, int spacing, GError **error)
{
  const gsize count = (gsize)width * height;
  AcuityNudge *nudges = acuity_host_allocate (count * sizeof *nudges, error);
  float longest = 1e-3F;
  float scale;

  for (gsize i = 0; i < count; i++)
    longest = MAX (longest, MAX (fabsf (offsets[i].x), fabsf (offsets[i].y)));
  scale = G_MAXINT16 / longest;
  for (gsize i = 0; nudges && i < count; i++)
    nudges[i] = (AcuityNudge){ (gint16)(offsets[i].x * scale + copysignf (0.5F, offsets[i].x)),
                               (gint16)(offsets[i].y * scale + copysignf (0.5F, offsets[i].y)) };
  return (AcuityField){ nudges, { 0, 0, width, height }, 0, 0, spacing, spacing / scale };
}

void
acuity_field_clear (AcuityField *field)
{
  acuity_host_release ((gpointer)field->nudges);
  *field = (AcuityField){ NULL };
}

AcuityRect
acuity_field_nodes (const AcuityField *field, AcuityRect pixels)
{
  const AcuityRect held = field->held;
  const int x = pixels.x - field->x;
  const int y = pixels.y - field->y;
  float share;
  int left = acuity_field_node (x, field->spacing, held.x, held.width, &share);
  int top = acuity_field_node (y, field->spacing, held.y, held.height, &share);
  int right = acuity_field_node (x + pixels.width - 1, field->spacing, held.x, held.width, &share);
  int bottom
      = acuity_field_node (y + pixels.height - 1, field->spacing, held.y, held.height, &share);

  return acuity_rect_intersect (
      held, (AcuityRect){ held.x + left, held.y + top, right - left + 2, bottom - top + 2 });
}

const AcuityNudge *
acuity_field_nudges (const AcuityField *field, AcuityRect nodes, int row)
{
  return field->nudges + (gsize)(nodes.y - field->held.y + row) * field->held.width
         + (nodes.x - field->held.x);
}

AcuityRect
acuity_field_bounds (const AcuityField *field, AcuityRect pixels)
{
  const AcuityRect nodes = acuity_field_nodes (field, pixels);
  AcuityNudge low = *acuity_field_nudges (field, nodes, 0);
  AcuityNudge high = low;

  for (int row = 0; row < nodes.height; row++)
    {
      const AcuityNudge *own = acuity_field_nudges (field, nodes, row);

      for (int i = 0; i < nodes.width; i++)
        {
          low = (AcuityNudge){ MIN (low.x, own[i].x), MIN (low.y, own[i].y) };
          high = (AcuityNudge){ MAX (high.x, own[i].x), MAX (high.y, own[i].y) };
        }
    }
  return acuity_rect_grow (pixels, (AcuityMargins){ (int)ceilf (-field->unit * low.x),
                                                    (int)ceilf (-field->unit * low.y),
                                                    (int)ceilf (field->unit * high.x),
                                                    (int)ceilf (field->unit * high.y) });
}

double
acuity_field_reach (const AcuityField *field)
{
  return field->nudges ? (double)field->unit * G_MAXINT16 : 0;
}

void
acuity_field_row (const AcuityField *field, int x, int y, int count, AcuityOffset *offsets)
{
  const AcuityRect held = field->held;
  float down;
  const int row = acuity_field_node (y - field->y, field->spacing, held.y, held.height, &down);
  const int span = 2 * field->spacing;
  const float scale = 1.0F / span;
  float across;
  int column = acuity_field_node (x - field->x, field->spacing, held.x, held.width, &across);
  /* From that node to the pixel's centre, in half pixels. */
  int way = 2 * (x - field->x) + 1 - (2 * (held.x + column) + 1) * field->spacing;

  for (int i = 0; i < count; column++, way -= span)
    {
      const AcuityFieldCell cell = acuity_field_cell (field, column, row);
      const AcuityOffset left = acuity_field_within (&cell, 0, down);
      const AcuityOffset right = acuity_field_within (&cell, 1, down);

      for (; i < count && (way < span || column == held.width - 1); i++, way += 2)
        {
          across = CLAMP (way, 0, span) * scale;
          across = cell.is_torn ? (float)(way >= field->spacing) : across;
          offsets[i] = (AcuityOffset){ left.x + (right.x - left.x) * across,
                                       left.y + (right.y - left.y) * across };
        }
    }
}
