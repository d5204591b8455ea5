#include "core/filters/stitch/sheet.h"

#include "core/filters/stitch/crew.h"
#include "core/filters/stitch/exposure.h"
#include "core/filters/stitch/gains.h"
#include "core/filters/stitch/mend.h"
#include "core/filters/stitch/seams.h"
#include "core/memory.h"

/* Of the cells: for a frame on average, for all frames, and for the canvas. */
#define MOST_CELLS 160e3
#define ALL_CELLS 24e6
#define CANVAS_CELLS 64e6
#define LEAST_NODE_SHIFT 4

gboolean
acuity_sheet_meet (const AcuitySheet *sheet, AcuityRect a, AcuityRect b)
{
  for (int turns = -2; sheet->chart.closes && turns <= 2; turns++)
    if (acuity_rects_meet (a, (AcuityRect){ b.x + turns * sheet->columns, b.y, b.width, b.height }))
      return TRUE;
  return acuity_rects_meet (a, b);
}

static void
spread_line (float *values, int count, gsize step, int reach, float *copy)
{
  for (int i = 0; i < count; i++)
    copy[i] = values[i * step];
  for (int i = 0; i < count; i++)
    {
      float most = copy[i];

      for (int k = MAX (i - reach, 0); k <= MIN (i + reach, count - 1); k++)
        most = MAX (most, copy[k]);
      values[i * step] = most;
    }
}

void
acuity_values_spread (float *values, int width, int height, int reach)
{
  g_autofree float *copy = g_new (float, MAX (width, height));

  for (int y = 0; y < height; y++)
    spread_line (values + (gsize)y * width, width, 1, reach, copy);
  for (int x = 0; x < width; x++)
    spread_line (values + x, height, width, reach, copy);
}

/* From the frame's pixels at its corners, the upper two and the lower two. */
static AcuityCell
cell_new (const AcuityStitchScene *scene, const AcuityShot *shot, const AcuityOffset *upper,
          const AcuityOffset *lower)
{
  const AcuityOffset corners[] = { upper[0], upper[1], lower[0], lower[1] };
  AcuityPoint low = { INFINITY, INFINITY };
  AcuityPoint high = { -INFINITY, -INFINITY };
  AcuityPoint middle = { 0, 0 };
  AcuityCell cell = { { 0 } };
  float color[3];
  double inset;

  for (int k = 0; k < 4; k++)
    {
      low = (AcuityPoint){ MIN (low.x, corners[k].x), MIN (low.y, corners[k].y) };
      high = (AcuityPoint){ MAX (high.x, corners[k].x), MAX (high.y, corners[k].y) };
      middle = (AcuityPoint){ middle.x + corners[k].x / 4, middle.y + corners[k].y / 4 };
    }
  if (isnan (middle.x) || high.x < -1 || high.y < -1 || low.x > shot->rect.width + 1
      || low.y > shot->rect.height + 1)
    return cell;
  cell.cover = acuity_thumb_cover (&shot->thumb, low, high);
  if (MIN (acuity_camera_inset (&shot->camera, low), acuity_camera_inset (&shot->camera, high))
      < 0.5)
    cell.cover = MIN (cell.cover, ACUITY_COVERS_PART);
  inset = acuity_camera_inset (&shot->camera, middle)
          / MIN (shot->camera.centre.x, shot->camera.centre.y);
  cell.depth = (guint8)(255 * CLAMP (inset, 0, 1));
  acuity_thumb_sample (&shot->thumb, middle, color);
  acuity_exposure_apply (scene, shot, middle, color);
  for (int c = 0; c < 3; c++)
    cell.color[c] = (guint16)CLAMP (color[c] * ACUITY_CELL_WHITE, 0, G_MAXUINT16);
  return cell;
}

static gboolean
fill_patch (int frame, gpointer data, GError **error)
{
  const AcuitySheet *sheet = data;
  const AcuityShot *shot = &sheet->scene->shots[frame];
  AcuityPatch *patch = &sheet->patches[frame];
  const AcuityRect box = patch->box;
  const gsize pitch = box.width + 1;
  acuity_autorelease AcuityOffset *corners = NULL;

  if (box.width == 0)
    return TRUE;
  corners = acuity_host_allocate (pitch * (box.height + 1) * sizeof *corners, error);
  if (!corners
      || !(patch->cells
           = acuity_host_allocate (sizeof (AcuityCell) * box.width * box.height, error)))
    return FALSE;
  acuity_chart_trace (&sheet->chart, &shot->camera,
                      (AcuityRect){ box.x, box.y, box.width + 1, box.height + 1 },
                      1 << sheet->shift, corners);
  for (gsize y = 0; y < (gsize)box.height; y++)
    for (gsize x = 0; x < (gsize)box.width; x++)
      patch->cells[y * box.width + x]
          = cell_new (sheet->scene, shot, corners + y * pitch + x, corners + (y + 1) * pitch + x);
  return TRUE;
}

/* With a rim, and no wider than a chart that closes. */
static AcuityRect
box_in (const AcuityChart *chart, AcuityRect bounds, int shift, int rim)
{
  AcuityRect box = acuity_rect_widen (acuity_rect_shrink (bounds, shift), rim);

  if (chart->closes && box.width >= chart->width >> shift)
    return (AcuityRect){ 0, box.y, chart->width >> shift, box.height };
  return box;
}

static void
lay_out (AcuitySheet *sheet)
{
  const AcuityStitchScene *scene = sheet->scene;
  const AcuityChart *chart = &sheet->chart;
  g_autofree AcuityRect *bounds = g_new0 (AcuityRect, scene->count);
  double pixels = 0;
  double frames = 0;
  double needed; /* Of a cell's pixels. */

  for (int i = 0; i < scene->count; i++)
    if (acuity_shot_is_stitched (&scene->shots[i]))
      {
        bounds[i] = acuity_chart_bounds (chart, &scene->shots[i].camera);
        pixels += (double)bounds[i].width * bounds[i].height;
        frames++;
      }
  needed = fmax (pixels / fmin (MOST_CELLS * frames, ALL_CELLS),
                 (double)chart->width * chart->height / CANVAS_CELLS);
  while (1 << 2 * sheet->shift < needed
         && (!chart->closes || chart->width % (2 << sheet->shift) == 0))
    sheet->shift++;
  sheet->node_shift = MAX (sheet->shift, LEAST_NODE_SHIFT);
  sheet->columns = acuity_divide_up (chart->width, 1 << sheet->shift);
  sheet->rows = acuity_divide_up (chart->height, 1 << sheet->shift);
  for (int i = 0; i < scene->count; i++)
    if (acuity_shot_is_stitched (&scene->shots[i]))
      sheet->patches[i] = (AcuityPatch){ box_in (chart, bounds[i], sheet->shift, 2),
                                         .nodes = box_in (chart, bounds[i], sheet->node_shift, 2) };
}

AcuitySheet *
acuity_sheet_new (const AcuityStitchScene *scene, const AcuityChart *chart, gboolean mends,
                  const AcuityJob *whole, GError **error)
{
  g_autoptr (AcuitySheet) sheet = g_new0 (AcuitySheet, 1);
  AcuityStretch stretch = { whole };
  const AcuityJob job = acuity_job_for_stretch (&stretch);
  gsize bytes;

  *sheet = (AcuitySheet){ scene, *chart, .patches = g_new0 (AcuityPatch, scene->count) };
  lay_out (sheet);
  bytes = sizeof *sheet->owners * sheet->columns * sheet->rows;
  sheet->owners = acuity_host_allocate (bytes, error);
  if (!sheet->owners)
    return NULL;
  memset (sheet->owners, ACUITY_NO_OWNER, bytes);
  return acuity_crew_run (&job, scene->count, fill_patch, sheet, error)
                 && acuity_seams_cut (sheet, &job, error) && acuity_gains_solve (sheet, &job, error)
                 && (!mends || acuity_seams_mend (sheet, &job, error))
             ? g_steal_pointer (&sheet)
             : NULL;
}

void
acuity_sheet_free (AcuitySheet *sheet)
{
  for (int i = 0; i < sheet->scene->count; i++)
    {
      acuity_host_release (sheet->patches[i].cells);
      acuity_host_release (sheet->patches[i].gains);
      acuity_host_release (sheet->patches[i].shifts);
    }
  acuity_host_release (sheet->owners);
  g_free (sheet->patches);
  g_free (sheet);
}
