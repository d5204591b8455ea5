/* The arithmetic of alignment that both devices compile. */
#pragma once

#include "core/filters/align/arguments.h"
#include "core/lib/sift/formulas.h"
#include "core/pixel-formulas.h"

/* ---- The small grey picture in which points are found ---- */

/* Not finite where any of the pixels is hidden. */
ACUITY_FORMULA float
acuity_reduce_pixel (const AcuityReduction *reduction, int channels, int x, int y)
{
  const int step = reduction->step;
  float sum = 0.0F;

  for (int j = 0; j < step; j++)
    for (int i = 0; i < step; i++)
      sum += acuity_sift_luma (acuity_row (&reduction->from, 0, y * step + j) + (x * step + i),
                               reduction->from.plane_size, channels);
  return sum / (float)(step * step);
}

/* ---- Matching ---- */

ACUITY_FORMULA void
acuity_nearest_offer (AcuityNearest *nearest, int index, int distance)
{
  if (distance >= nearest->second_distance)
    return;
  nearest->second_distance = acuity_max (distance, nearest->distance);
  if (distance < nearest->distance)
    {
      nearest->index = index;
      nearest->distance = distance;
    }
}

/* ---- Resampling ---- */

/* A place in the warp's `from`, counted in phases from its first pixel's centre. */
typedef struct
{
  int x, y;
  float coverage; /* At 0, the place means nothing. */
} AcuityWarpSpot;

ACUITY_FORMULA double
acuity_within (double value, double low, double high)
{
  value = value > low ? value : low;
  return value < high ? value : high;
}

/* Places are rounded in the source's own coordinates, so that tiles have no say in them. */
ACUITY_FORMULA AcuityWarpSpot
acuity_warp_spot_at (const AcuityWarp *warp, double x, double y)
{
  const double u = acuity_within (x, -99, 1e6);
  const double v = acuity_within (y, -99, 1e6);
  const int across = (int)rint (u * ACUITY_PHASES);
  const int down = (int)rint (v * ACUITY_PHASES);
  const int inside = acuity_min (acuity_min (across, warp->width * ACUITY_PHASES - across),
                                 acuity_min (down, warp->height * ACUITY_PHASES - down));
  AcuityWarpSpot spot;

  spot.x = across - warp->from_x * ACUITY_PHASES - ACUITY_PHASES / 2;
  spot.y = down - warp->from_y * ACUITY_PHASES - ACUITY_PHASES / 2;
  spot.coverage = acuity_clamp_unit ((float)inside * (1.0F / ACUITY_PHASES) + 0.5F, 0.0F);
  return spot;
}

/* `by` is the field's. */
ACUITY_FORMULA AcuityWarpSpot
acuity_warp_spot (const AcuityWarp *warp, int column, int row, AcuityOffset by)
{
  const double (*m)[3] = warp->back;
  const double x = column + warp->to_x + 0.5 + by.x;
  const double y = row + warp->to_y + 0.5 + by.y;
  const double depth = m[2][0] * x + (m[2][1] * y + m[2][2]);
  const double scale = 1 / (depth > 1e-12 ? depth : 1e-12);

  return acuity_warp_spot_at (warp, (m[0][0] * x + (m[0][1] * y + m[0][2])) * scale,
                              (m[1][0] * x + (m[1][1] * y + m[1][2])) * scale);
}

/* Between two nodes of the mesh, for a pixel that is counted from its first. */
ACUITY_FORMULA AcuityOffset
acuity_mesh_between (const AcuityMesh *mesh, AcuityOffset first, AcuityOffset second, int pixel)
{
  const int side = 1 << mesh->shift;
  const float share = ((float)(pixel & (side - 1)) + 0.5F) / (float)side;

  first.x += (second.x - first.x) * share;
  first.y += (second.y - first.y) * share;
  return first;
}

/* On a column of nodes, at a row of the result. */
ACUITY_FORMULA AcuityOffset
acuity_mesh_down (const AcuityMesh *mesh, int column, int row)
{
  const AcuityOffset *node
      = mesh->nodes + (size_t)((row + mesh->y) >> mesh->shift) * mesh->width + column;

  return acuity_mesh_between (mesh, node[0], node[mesh->width], row + mesh->y);
}

ACUITY_FORMULA AcuityOffset
acuity_mesh_at (const AcuityMesh *mesh, int column, int row)
{
  const int node = (column + mesh->x) >> mesh->shift;

  return acuity_mesh_between (mesh, acuity_mesh_down (mesh, node, row),
                              acuity_mesh_down (mesh, node + 1, row), column + mesh->x);
}

/* The kernel, at a distance in phases. */
ACUITY_FORMULA float
acuity_lanczos_at (const AcuityWarp *warp, int distance)
{
  const int near = (int)rintf (fabsf ((float)distance) / warp->stretch);

  if (near >= ACUITY_LOBES * ACUITY_PHASES)
    return 0.0F;
  return warp->lanczos->weights[near % ACUITY_PHASES][ACUITY_LOBES - 1 - near / ACUITY_PHASES];
}

/* The weighted mean of each plane, for a kernel of any stretch. NaN and Inf do not spread: they go
 * to the places that are nearest to them, and elsewhere the nearest pixel stands in for them. */
ACUITY_FORMULA void
acuity_warp_sample (const AcuityWarp *warp, AcuityWarpSpot spot, float sums[4])
{
  const int reach = (int)ceilf (ACUITY_LOBES * warp->stretch);
  const int left = spot.x / ACUITY_PHASES - reach + 1;
  const int top = spot.y / ACUITY_PHASES - reach + 1;
  float nearest[4] = { 0.0F, 0.0F, 0.0F, 0.0F };
  float total = 0.0F;

  ACUITY_UNROLL
  for (int c = 0; c < 4; c++)
    {
      sums[c] = 0.0F;
      if (c < warp->from.planes)
        nearest[c] = acuity_row (&warp->from, c,
                                 (spot.y + ACUITY_PHASES / 2)
                                     / ACUITY_PHASES)[(spot.x + ACUITY_PHASES / 2) / ACUITY_PHASES];
    }
  for (int y = top; y < top + 2 * reach; y++)
    {
      const float down = acuity_lanczos_at (warp, y * ACUITY_PHASES - spot.y);

      for (int x = left; x < left + 2 * reach; x++)
        {
          const float weight = down * acuity_lanczos_at (warp, x * ACUITY_PHASES - spot.x);

          total += weight;
          ACUITY_UNROLL
          for (int c = 0; c < 4; c++)
            if (c < warp->from.planes)
              {
                const float value = acuity_row (&warp->from, c, y)[x];

                sums[c] += weight * (acuity_is_finite (value) ? value : nearest[c]);
              }
        }
    }
  ACUITY_UNROLL
  for (int c = 0; c < 4; c++)
    sums[c] = acuity_is_finite (nearest[c]) ? sums[c] / total : nearest[c];
}

/* Whether a quicker way to those means has met only numbers, and so is right. */
ACUITY_FORMULA int
acuity_warp_is_finite (const float sums[4])
{
  return acuity_is_finite ((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

/* Takes the alpha out of the sums of the source's `planes`; the result may have one where those
 * have none. Rounding must not leave an opaque pixel a little less so. */
ACUITY_FORMULA void
acuity_warp_store (const AcuityWarp *warp, int planes, int x, int y, const float sums[4],
                   float coverage)
{
  const int colors = acuity_color_channels (planes);
  const float alpha = planes == 4 ? sums[3] : planes == 2 ? sums[1] : 1.0F;
  const float scale = alpha > 1e-5F ? 1.0F / alpha : 0.0F;

  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    if (c < colors)
      acuity_row (&warp->to, c, y)[x] = sums[c] * scale;
  if (colors < warp->to.planes)
    acuity_row (&warp->to, colors, y)[x] = alpha > 0.99999F ? coverage
                                           : alpha > 1e-5F  ? alpha * coverage
                                                            : 0.0F;
}
