#include "core/filters/stitch/membrane.h"

#include "core/memory.h"

/* With this weight, a node's own band counts half. */
#define HALF_TRUST 0.75F
#define TOP_SIDE 4

gsize
acuity_node_index (const AcuitySheet *sheet, int frame, int x, int y)
{
  const AcuityRect nodes = sheet->patches[frame].nodes;
  const int period = sheet->chart.width >> sheet->node_shift;
  const int beside = (period - nodes.width) / 2;

  x -= nodes.x;
  if (sheet->chart.closes)
    x = acuity_modulo (x + beside, period) - beside;
  return (gsize)CLAMP (y - nodes.y, 0, nodes.height - 1) * nodes.width
         + CLAMP (x, 0, nodes.width - 1);
}

gsize
acuity_node_of_cell (const AcuitySheet *sheet, int frame, int x, int y)
{
  const int cells = 1 << (sheet->node_shift - sheet->shift);

  return acuity_node_index (sheet, frame, (x + cells / 2) >> (sheet->node_shift - sheet->shift),
                            (y + cells / 2) >> (sheet->node_shift - sheet->shift));
}

AcuityPull *
acuity_membrane_new (const AcuityPatch *patch, GError **error)
{
  return acuity_host_allocate_zeros ((2 * acuity_count_nodes (patch) + 64) * sizeof (AcuityPull),
                                     error);
}

/* The coarser levels follow the sums in memory, and start as 0. */
static void
spread (AcuityPull *sums, int width, int height)
{
  const int half_width = (width + 1) / 2;
  const int half_height = (height + 1) / 2;
  AcuityPull *coarse = sums + (gsize)width * height;

  if (MAX (width, height) > TOP_SIDE)
    {
      for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
          for (int c = 0; c < 4; c++)
            coarse[y / 2 * half_width + x / 2].at[c] += sums[y * width + x].at[c];
      spread (coarse, half_width, half_height);
    }
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      {
        const AcuityPull *near = &coarse[y / 2 * half_width + x / 2];
        const int across = CLAMP (x / 2 + x % 2 * 2 - 1, 0, half_width - 1) - x / 2;
        const int down = (CLAMP (y / 2 + y % 2 * 2 - 1, 0, half_height - 1) - y / 2) * half_width;
        AcuityPull *own = &sums[y * width + x];

        for (int c = 0; c < 3; c++)
          {
            const float broad = (9 * near->at[c] + 3 * (near[across].at[c] + near[down].at[c])
                                 + near[across + down].at[c])
                                / 16;

            own->at[c] = (own->at[c] + HALF_TRUST * broad) / (own->at[3] + HALF_TRUST);
          }
      }
}

void
acuity_membrane_settle (const AcuityPatch *patch, AcuityPull *sums)
{
  spread (sums, patch->nodes.width, patch->nodes.height);
}
