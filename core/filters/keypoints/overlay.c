/* A pixel's colour follows from its distance to the nearest line. So no point's dark edge covers
 * another's line, and the order of the points does not matter. */
#include "core/filters/keypoints/overlay.h"

#include "core/filters/keypoints/cells.h"
#include "core/tiler.h"

/* Half a line's width, in pixels: large circles get bolder ones. */
#define LINE 0.55F
#define LINE_A_SCALE 0.01F
#define EDGE 1.0F
#define EDGE_OPACITY 0.8F

#define MARGIN (LINE + EDGE + 0.5F)

static const float line_color[] = { 255, 240, 40 };

typedef struct
{
  AcuityPlan plan;
  const AcuityKeypoints *keypoints;
  const AcuitySiftCells *cells;
} Drawing;

typedef float Distances[ACUITY_SIFT_CELL_SIZE][ACUITY_SIFT_CELL_SIZE];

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
draw_cell (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const Drawing *drawing = (const Drawing *)plan;
  const AcuityRect cell = tile->rect;
  Distances *distances = acuity_lane_scratch (lane, sizeof *distances);
  gsize count;
  const int *points = acuity_sift_cell_points (drawing->cells, cell, &count);

  if (!distances)
    return;
  for (int y = 0; y < cell.height; y++)
    for (int x = 0; x < cell.width; x++)
      (*distances)[y][x] = MARGIN;
  for (gsize i = 0; i < count; i++)
    add_point (&drawing->keypoints->points[points[i]], cell, *distances);
  for (int y = 0; y < cell.height; y++)
    {
      guint8 *row = memset (tile->output.data + y * tile->output.stride, 0, (gsize)4 * cell.width);

      for (gsize x = 0; x < (gsize)cell.width; x++)
        if ((*distances)[y][x] < 0.5F + EDGE)
          shade ((*distances)[y][x], row + 4 * x);
    }
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  return sizeof (Distances);
}

gboolean
acuity_sift_draw_overlay (const AcuityKeypoints *keypoints, const AcuitySurface *sink,
                          const AcuityJob *job, GError **error)
{
  const int size = ACUITY_SIFT_CELL_SIZE;
  g_autoptr (AcuityFormat) format
      = acuity_format_new (babl_format (ACUITY_OVERLAY_FORMAT), ACUITY_SPACE_PERCEPTUAL);
  g_auto (AcuitySiftCells) cells = { 0 };
  const Drawing drawing
      = { { acuity_cpu_backend (), format, .blocks = { 0, 0, size, size }, .tile_width = size,
            .tile_height = size, .scratch_bytes = scratch_bytes, .compute = draw_cell },
          keypoints,
          &cells };

  return acuity_sift_cells_init (&cells, keypoints, sink->width, sink->height,
                                 ACUITY_OVERLAY_RADIUS + LINE_A_SCALE, MARGIN, error)
         && acuity_tiler_run (&drawing.plan, sink, (gconstpointer)cells.used->data,
                              (int)cells.used->len, job, error);
}
