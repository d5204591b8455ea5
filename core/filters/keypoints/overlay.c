/* A pixel's colour follows from its distance to the nearest line. So no point's dark edge covers
 * another's line, and the order of the points does not matter. */
#include "core/filters/keypoints/overlay.h"

#include "core/filters/keypoints/cells.h"
#include "core/parallel.h"

/* Half a line's width, in pixels: large circles get bolder ones. */
#define LINE 0.55F
#define LINE_A_SCALE 0.01F
#define EDGE 1.0F
#define EDGE_OPACITY 0.8F

#define MARGIN (LINE + EDGE + 0.5F)
#define CELLS_AT_ONCE 32

static const float line_color[] = { 255, 240, 40 };

typedef struct
{
  const AcuityKeypoints *keypoints;
  const AcuitySiftCells *cells;
  int first_cell;
  guint8 *pixels; /* One whole cell after another. */
} Drawing;

typedef float Distances[ACUITY_SIFT_CELL_SIZE][ACUITY_SIFT_CELL_SIZE];

#define CELL_STRIDE ((gsize)4 * ACUITY_SIFT_CELL_SIZE)
#define CELL_BYTES (CELL_STRIDE * ACUITY_SIFT_CELL_SIZE)

static void
add_point (const AcuityKeypoint *point, AcuityRect cell, Distances distances)
{
  float radius = ACUITY_OVERLAY_RADIUS * point->scale;
  float line = LINE + LINE_A_SCALE * point->scale;
  float cosine = cosf (point->angle);
  float sine = sinf (point->angle);
  AcuityRect square = acuity_keypoint_square (point, radius + line - LINE + MARGIN, cell);

  for (int y = square.y; y < square.y + square.height; y++)
    for (int x = square.x; x < square.x + square.width; x++)
      {
        float dx = x + 0.5F - point->x;
        float dy = y + 0.5F - point->y;
        float along = dx * cosine + dy * sine;
        float across = dy * cosine - dx * sine;
        float beyond = along - CLAMP (along, 0, radius);
        float to_circle = fabsf (sqrtf (dx * dx + dy * dy) - radius);
        float to_tick = sqrtf (beyond * beyond + across * across);
        float *nearest = &distances[y - cell.y][x - cell.x];

        *nearest = MIN (*nearest, MIN (to_circle, to_tick) - line);
      }
}

static void
shade (float distance, guint8 *pixel)
{
  float line = CLAMP (0.5F - distance, 0, 1);
  float edge = EDGE_OPACITY * CLAMP (0.5F + EDGE - distance, 0, 1);
  float alpha = line + (1 - line) * edge;
  float brightness = line > 0 ? line / alpha : 0;

  for (int c = 0; c < 3; c++)
    pixel[c] = (guint8)(line_color[c] * brightness + 0.5F);
  pixel[3] = (guint8)(255 * alpha + 0.5F);
}

static void
draw_cells (int start, int end, gpointer data)
{
  const Drawing *drawing = data;
  g_autofree Distances *distances = g_new0 (Distances, 1);

  for (int i = start; i < end; i++)
    {
      const GArray *list = drawing->cells->points[drawing->first_cell + i];
      AcuityRect cell = acuity_sift_cell_rect (drawing->cells, drawing->first_cell + i);

      if (!list)
        continue;
      for (int y = 0; y < cell.height; y++)
        for (int x = 0; x < cell.width; x++)
          (*distances)[y][x] = MARGIN;
      for (guint j = 0; j < list->len; j++)
        add_point (&drawing->keypoints->points[g_array_index (list, int, j)], cell, *distances);
      for (int y = 0; y < cell.height; y++)
        for (gsize x = 0; x < (gsize)cell.width; x++)
          shade ((*distances)[y][x], drawing->pixels + i * CELL_BYTES + y * CELL_STRIDE + 4 * x);
    }
}

void
acuity_sift_draw_overlay (const AcuityKeypoints *keypoints, const AcuitySurface *sink,
                          const AcuityJob *job)
{
  g_autofree guint8 *pixels = g_malloc_n (CELLS_AT_ONCE, CELL_BYTES);
  g_auto (AcuitySiftCells) cells;
  int total;

  acuity_sift_cells_init (&cells, keypoints, sink->width, sink->height,
                          ACUITY_OVERLAY_RADIUS + LINE_A_SCALE, MARGIN);
  total = cells.columns * cells.rows;
  for (int first = 0; first < total; first += CELLS_AT_ONCE)
    {
      int count = MIN (CELLS_AT_ONCE, total - first);

      acuity_parallel (job->threads, count, draw_cells,
                       &(Drawing){ keypoints, &cells, first, pixels });
      for (int i = 0; i < count; i++)
        if (cells.points[first + i])
          sink->write (acuity_sift_cell_rect (&cells, first + i),
                       (AcuityPixels){ pixels + i * CELL_BYTES, CELL_STRIDE }, sink->data);
      acuity_job_report (job, (double)(first + count) / total);
    }
}
