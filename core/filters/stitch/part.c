#include "core/filters/stitch/part.h"

#include "core/filters/align/resample.h"
#include "core/filters/align/stages.h"
#include "core/filters/stitch/gains.h"
#include "core/filters/stitch/mend.h"

/* Where no frame fills a cell, each that has any of it may stand in. */
#define STAND_IN_SAY 0.1F
/* In pixels: how far from a seam the fine bands are still mixed, to the eye. */
#define BLEND_REACH 16
/* A mesh's straight lines are off by about its side squared, over four times the focal length. */
#define MESH_ERROR 0.02

/* ---- Maps ---- */

static AcuityImage
upload (AcuityLane *lane, const float *values, AcuityRect size, int channels)
{
  const AcuityFormat floats
      = { .pixel_bytes = channels * (int)sizeof (float), .channels = channels };
  const AcuityImage image = acuity_lane_image (lane, size.width, size.height, channels);

  acuity_unpack_into (lane, &floats,
                      (AcuityPixels){ (guint8 *)values, (gsize)size.width * floats.pixel_bytes },
                      &image);
  return image;
}

/* Those between whose centres the area lies. */
static AcuityRect
cells_of (const AcuityPart *part)
{
  return acuity_rect_widen (acuity_rect_shrink (part->area, part->sheet->shift), 1);
}

static AcuityStackMap
map_of (const AcuityPart *part, AcuityLane *lane, const float *values, AcuityRect cells)
{
  const int side = 1 << part->sheet->shift;

  return (AcuityStackMap){ upload (lane, values, cells, 1), side,
                           2 * (part->area.x - cells.x * side) + 1 - side,
                           2 * (part->area.y - cells.y * side) + 1 - side };
}

static float
say_at (const AcuityPart *part, int x, int y)
{
  if (acuity_sheet_owner (part->sheet, x, y) == part->frame)
    return 1;
  return acuity_sheet_cell (part->sheet, part->frame, x, y).cover != ACUITY_COVERS_NOTHING
                 && !acuity_sheet_is_whole (part->sheet, x, y)
             ? STAND_IN_SAY
             : 0;
}

gboolean
acuity_part_has_say (const AcuityPart *part)
{
  const AcuityRect cells = cells_of (part);

  if (!acuity_sheet_meet (part->sheet, cells, part->sheet->patches[part->frame].box))
    return FALSE;
  for (int y = cells.y; y < cells.y + cells.height; y++)
    for (int x = cells.x; x < cells.x + cells.width; x++)
      if (say_at (part, x, y) > 0)
        return TRUE;
  return FALSE;
}

AcuityStackMap
acuity_part_say (const AcuityPart *part, AcuityLane *lane)
{
  const AcuityRect cells = cells_of (part);
  g_autofree float *values = g_new (float, (gsize)cells.width *cells.height);

  for (int y = 0; y < cells.height; y++)
    for (int x = 0; x < cells.width; x++)
      values[y * cells.width + x] = say_at (part, cells.x + x, cells.y + y);
  return map_of (part, lane, values, cells);
}

AcuityStackMap
acuity_part_mask (const AcuityPart *part, AcuityLane *lane)
{
  const int reach = (BLEND_REACH >> part->sheet->shift) + 1;
  const AcuityRect cells = acuity_rect_widen (cells_of (part), reach);
  const int count = cells.width * cells.height;
  g_autofree float *values = g_new (float, count);

  /* What is not opaque would show twice, since the panorama lies under the layers. */
  for (int i = 0; i < count; i++)
    {
      const int x = cells.x + i % cells.width;
      const int y = cells.y + i / cells.width;

      values[i] = acuity_sheet_owner (part->sheet, x, y) != part->frame
                  || !acuity_sheet_is_whole (part->sheet, x, y);
    }
  acuity_values_spread (values, cells.width, cells.height, reach);
  for (int i = 0; i < count; i++)
    values[i] = 1 - values[i];
  return map_of (part, lane, values, cells);
}

/* ---- Pixels ---- */

float
acuity_part_stretch (const AcuitySheet *sheet, int frame)
{
  const AcuityStitchScene *scene = sheet->scene;

  return acuity_lanczos_stretch (acuity_camera_density (&scene->shots[frame].camera, scene->is_flat)
                                 / sheet->chart.scale);
}

/* Its nodes are for g_free(). */
static AcuityMesh
mesh_new (const AcuityPart *part, int width)
{
  const AcuityCamera *camera = &part->sheet->scene->shots[part->frame].camera;
  const double side = sqrt (MESH_ERROR * 4 * camera->radius);
  const int shift = (int)CLAMP (log2 (side), 2, 4);
  const AcuityRect area = part->area;
  const AcuityRect nodes = acuity_rect_grow (
      acuity_rect_shrink ((AcuityRect){ area.x, area.y, width, area.height }, shift),
      (AcuityMargins){ 0, 0, 1, 1 });
  AcuityOffset *places = g_new (AcuityOffset, (gsize)nodes.width * nodes.height);

  acuity_chart_trace (&part->sheet->chart, camera, nodes, 1 << shift, places);
  acuity_mend_apply (part->sheet, part->frame, nodes, shift, places);
  return (AcuityMesh){ places,
                       nodes.width,
                       nodes.height,
                       area.x - nodes.x * (1 << shift),
                       area.y - nodes.y * (1 << shift),
                       shift };
}

AcuityRect
acuity_part_footprint (const AcuityPart *part)
{
  const AcuityRect whole = part->sheet->scene->shots[part->frame].rect;
  const AcuityMesh mesh = mesh_new (part, part->area.width);
  g_autofree const AcuityOffset *nodes = mesh.nodes;
  AcuityOffset low = { 1e7F, 1e7F };
  AcuityOffset high = { -1e7F, -1e7F };
  AcuityRect rect;

  for (const AcuityOffset *at = nodes; at < nodes + (gsize)mesh.width * mesh.height; at++)
    {
      low = (AcuityOffset){ at->x < low.x ? at->x : low.x, at->y < low.y ? at->y : low.y };
      high = (AcuityOffset){ at->x > high.x ? at->x : high.x, at->y > high.y ? at->y : high.y };
    }
  rect = acuity_rect_intersect (whole, (AcuityRect){ (int)low.x - 2, (int)low.y - 2,
                                                     (int)high.x - (int)low.x + 4,
                                                     (int)high.y - (int)low.y + 4 });
  if (rect.width == 0 || rect.height == 0)
    return (AcuityRect){ 0 };
  return acuity_rect_widen (
      rect, (int)ceilf (ACUITY_LOBES * acuity_part_stretch (part->sheet, part->frame)) + 1);
}

static void
warp (const AcuityPart *part, AcuityLane *lane, const AcuityFormat *format,
      const AcuityPiece *piece, const AcuityImage *to)
{
  const AcuityRect whole = part->sheet->scene->shots[part->frame].rect;
  const AcuityWarp args = {
    acuity_lane_image (lane, piece->rect.width, piece->rect.height, format->channels),
    *to,
    piece->rect.x,
    piece->rect.y,
    .width = whole.width,
    .height = whole.height,
    .stretch = acuity_part_stretch (part->sheet, part->frame),
    .lanczos = acuity_lanczos (),
    .mesh = mesh_new (part, acuity_round_up (to->width, ACUITY_ROW_GROUP)),
  };

  acuity_unpack_into (lane, format, piece->pixels, &args.from);
  acuity_align_stages (lane->backend)->warp (lane, &args);
  g_free ((gpointer)args.mesh.nodes);
}

static void
tone (const AcuityPart *part, AcuityLane *lane, const AcuityImage *to)
{
  const AcuitySheet *sheet = part->sheet;
  const int spacing = 1 << sheet->node_shift;
  const AcuityRect nodes = acuity_rect_grow (acuity_rect_shrink (part->area, sheet->node_shift),
                                             (AcuityMargins){ 0, 0, 3, 1 });
  g_autofree AcuityGain *gains = g_new (AcuityGain, (gsize)nodes.width * nodes.height);

  for (int y = 0; y < nodes.height; y++)
    for (int x = 0; x < nodes.width; x++)
      gains[y * nodes.width + x] = acuity_gain_at (sheet, part->frame, nodes.x + x, nodes.y + y);
  acuity_stitch_stages (lane->backend)
      ->tone (lane, &(AcuityStitchToneArgs){ *to, upload (lane, gains->at, nodes, 3),
                                             part->area.x - nodes.x * spacing,
                                             part->area.y - nodes.y * spacing, sheet->node_shift,
                                             (float)sheet->scene->shoulder,
                                             sheet->scene->shots[part->frame].thumb.is_bounded });
}

void
acuity_part_draw (const AcuityPart *part, AcuityLane *lane, const AcuityFormat *format,
                  const AcuityPiece *piece, const AcuityImage *to)
{
  const guint mark = acuity_lane_mark (lane);

  warp (part, lane, format, piece, to);
  tone (part, lane, to);
  acuity_lane_rewind (lane, mark);
}
