#include "core/filters/stitch/crop.h"

static gint64
area_of (AcuityRect rect)
{
  return (gint64)rect.width * rect.height;
}

/* Of the rectangles that end in row `y`, given how far each column is whole from there upwards. The
 * heights end with a 0. */
static AcuityRect
largest_under (const int *heights, int count, int y, int *rising)
{
  AcuityRect best = { 0 };

  for (int x = 0, depth = 0; x <= count; x++)
    {
      while (depth > 0 && heights[rising[depth - 1]] >= heights[x])
        {
          const int height = heights[rising[--depth]];
          const int left = depth > 0 ? rising[depth - 1] + 1 : 0;
          const AcuityRect own = { left, y + 1 - height, x - left, height };

          best = area_of (own) > area_of (best) ? own : best;
        }
      rising[depth++] = x;
    }
  return best;
}

static AcuityRect
largest_in_cells (const AcuitySheet *sheet)
{
  g_autofree int *heights = g_new0 (int, sheet->columns + 1);
  g_autofree int *rising = g_new (int, sheet->columns + 1);
  AcuityRect best = { 0 };
  AcuityRect ring = { 0 };

  for (int y = 0; y < sheet->rows; y++)
    {
      int lowest = G_MAXINT;
      AcuityRect own;

      for (int x = 0; x < sheet->columns; x++)
        {
          heights[x] = acuity_sheet_is_whole (sheet, x, y) ? heights[x] + 1 : 0;
          lowest = MIN (lowest, heights[x]);
        }
      own = largest_under (heights, sheet->columns, y, rising);
      best = area_of (own) > area_of (best) ? own : best;
      if (lowest > ring.height)
        ring = (AcuityRect){ 0, y + 1 - lowest, sheet->columns, lowest };
    }
  return sheet->chart.closes && 2 * area_of (ring) > area_of (best) ? ring : best;
}

/* `hint` is the frame to ask first, and becomes the one that covers the pixel. */
static gboolean
is_opaque (const AcuitySheet *sheet, int x, int y, int *hint)
{
  const AcuityStitchScene *scene = sheet->scene;
  const AcuityRay ray = acuity_chart_ray (&sheet->chart, (AcuityPoint){ x + 0.5, y + 0.5 });

  for (int turn = 0; turn < scene->count; turn++, *hint = (*hint + 1) % scene->count)
    if (acuity_sheet_cell (sheet, *hint, x >> sheet->shift, y >> sheet->shift).cover
        != ACUITY_COVERS_NOTHING)
      {
        const AcuityShot *shot = &scene->shots[*hint];
        const AcuityPoint at = acuity_camera_project (&shot->camera, ray);

        if (acuity_camera_inset (&shot->camera, at) > 0.6
            && acuity_thumb_cover (&shot->thumb, at, at) == ACUITY_COVERS_ALL)
          return TRUE;
      }
  return FALSE;
}

static gboolean
is_all_opaque (const AcuitySheet *sheet, AcuityRect line)
{
  int hint = 0;

  for (int y = line.y; y < line.y + line.height; y++)
    for (int x = line.x; x < line.x + line.width; x++)
      if (!is_opaque (sheet, x, y, &hint))
        return FALSE;
  return area_of (line) > 0;
}

/* Whole cells leave a few pixels on each side. */
AcuityRect
acuity_crop_find (const AcuitySheet *sheet)
{
  const AcuityRect all = { 0, 0, sheet->chart.width, sheet->chart.height };
  const AcuityRect cells = largest_in_cells (sheet);
  const int side = 1 << sheet->shift;
  AcuityRect crop = acuity_rect_intersect (
      all, (AcuityRect){ cells.x * side, cells.y * side, cells.width * side, cells.height * side });

  for (int way = 0; way < 4 && area_of (crop) > 0; way++)
    for (;;)
      {
        const AcuityRect lines[] = { { crop.x, crop.y - 1, crop.width, 1 },
                                     { crop.x, crop.y + crop.height, crop.width, 1 },
                                     { crop.x - 1, crop.y, 1, crop.height },
                                     { crop.x + crop.width, crop.y, 1, crop.height } };

        if (!is_all_opaque (sheet, acuity_rect_intersect (all, lines[way])))
          break;
        crop = acuity_rect_unite (crop, lines[way]);
      }
  return crop;
}
