#include "core/filters/stitch/sketch.h"

#include "core/filters/stitch/gains.h"
#include "core/filters/stitch/tone.h"
#include "core/memory.h"

static int
frame_at (const AcuitySheet *sheet, int x, int y)
{
  int frame = acuity_sheet_owner (sheet, x, y);

  for (int i = 0; frame == ACUITY_NO_OWNER && i < sheet->scene->count; i++)
    if (acuity_sheet_cell (sheet, i, x, y).cover != ACUITY_COVERS_NOTHING)
      frame = i;
  return frame;
}

static void
draw_cell (const AcuitySheet *sheet, int x, int y, float pixel[4])
{
  const int frame = frame_at (sheet, x, y);
  const AcuityShot *shot = &sheet->scene->shots[MAX (frame, 0)];
  const AcuityPoint at = { (x + 0.5) * (1 << sheet->shift), (y + 0.5) * (1 << sheet->shift) };
  const AcuityPoint node = { at.x / (1 << sheet->node_shift), at.y / (1 << sheet->node_shift) };
  const AcuityPoint own
      = acuity_camera_project (&shot->camera, acuity_chart_ray (&sheet->chart, at));
  float factors[3] = { 0 };

  memset (pixel, 0, 4 * sizeof *pixel);
  if (frame == ACUITY_NO_OWNER || isnan (own.x))
    return;
  for (int k = 0; k < 4; k++)
    {
      const int column = (int)node.x + k % 2;
      const int row = (int)node.y + k / 2;
      const AcuityGain gain = acuity_gain_at (sheet, frame, column, row);

      for (int c = 0; c < 3; c++)
        factors[c]
            += gain.at[c] * (float)((1 - fabs (node.x - column)) * (1 - fabs (node.y - row)));
    }
  pixel[3] = acuity_thumb_sample (&shot->thumb, own, pixel);
  for (int c = 0; c < 3; c++)
    pixel[c] = acuity_tone_apply (pixel[c], factors[c], (float)sheet->scene->shoulder);
}

GBytes *
acuity_sketch_draw (const AcuitySheet *sheet, const Babl *format, GError **error)
{
  const BablModelFlag flags = babl_get_model_flags (acuity_encoded_format (format));
  const Babl *encoded = flags & BABL_MODEL_FLAG_GRAY ? babl_format ("R'G'B'A float")
                        : flags & BABL_MODEL_FLAG_PERCEPTUAL
                            ? babl_format_with_space ("R~G~B~A float", format)
                            : babl_format_with_space ("R'G'B'A float", format);
  const gsize stride = (gsize)4 * sheet->columns;
  g_autofree float *row = g_new (float, stride);
  guint8 *pixels = acuity_host_allocate (stride * sheet->rows, error);

  for (int y = 0; pixels && y < sheet->rows; y++)
    {
      for (int x = 0; x < sheet->columns; x++)
        draw_cell (sheet, x, y, row + (gsize)4 * x);
      babl_process (babl_fish (encoded, "R'G'B'A u8"), row, pixels + y * stride, sheet->columns);
    }
  return pixels ? acuity_host_bytes (pixels, stride * sheet->rows) : NULL;
}
