#include "core/lib/flow/grid.h"

#include "core/memory.h"

/* From one size to the next: less than 2, so that a false alarm fades. */
#define HAZE_GROWTH 1.6F

AcuityOffset
acuity_offsets_between (const AcuityOffset *offsets, int width, int height, float x, float y)
{
  const float across = CLAMP (x, 0, width - 1);
  const float down = CLAMP (y, 0, height - 1);
  const int left = (int)across;
  const int top = (int)down;
  const int right = MIN (left + 1, width - 1);
  const AcuityOffset *above = offsets + (gsize)top * width;
  const AcuityOffset *below = top + 1 < height ? above + width : above;
  const AcuityFieldCell cell = { { { above[left], above[right] }, { below[left], below[right] } } };

  return acuity_field_within (&cell, across - left, down - top);
}

static void
inherit_rows (int start, int end, gpointer data)
{
  const AcuityNodes *grid = ((const AcuityNodes **)data)[0];
  const AcuityNodes *coarser = ((const AcuityNodes **)data)[1];

  for (int y = start; y < end; y++)
    for (int x = 0; x < grid->width; x++)
      {
        const int parent = coarser ? y / 2 * coarser->width + x / 2 : 0;
        const float haze = coarser ? HAZE_GROWTH * coarser->nodes[parent].haze : 0;
        AcuityOffset flow = { 0, 0 };

        if (coarser)
          {
            flow = acuity_offsets_between (coarser->flow, coarser->width, coarser->height,
                                           x / 2.0F - 0.25F, y / 2.0F - 0.25F);
            if (acuity_offsets_apart (flow, coarser->flow[parent]) > 0.25F)
              flow = coarser->flow[parent];
          }
        grid->flow[y * grid->width + x] = (AcuityOffset){ 2 * flow.x, 2 * flow.y };
        grid->nodes[y * grid->width + x] = (AcuityNode){
          .haze = haze,
          .old_haze = haze,
          .old_flow = grid->flow[y * grid->width + x],
          .was_lost = !coarser || coarser->nodes[parent].is_lost,
        };
      }
}

gboolean
acuity_nodes_init (AcuityNodes *grid, const AcuityPlane pictures[2], const AcuityNodes *coarser,
                   int level, int threads, GError **error)
{
  const int width = acuity_divide_up (pictures->width, ACUITY_FLOW_STRIDE);
  const int height = acuity_divide_up (pictures->height, ACUITY_FLOW_STRIDE);
  const gsize count = (gsize)width * height;

  *grid = (AcuityNodes){ pictures, width, height, threads, level };
  grid->nodes = acuity_host_allocate (
      count * (sizeof *grid->nodes + 2 * sizeof *grid->flow + 2 * sizeof *grid->labels), error);
  if (!grid->nodes)
    return FALSE;
  grid->flow = (AcuityOffset *)(grid->nodes + count);
  grid->spare = grid->flow + count;
  grid->labels = (int *)(grid->spare + count);
  acuity_nodes_share_rows (grid, inherit_rows, (const AcuityNodes *[]){ grid, coarser });
  return TRUE;
}

void
acuity_nodes_clear (AcuityNodes *grid)
{
  g_clear_pointer (&grid->nodes, acuity_host_release);
}
