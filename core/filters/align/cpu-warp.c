/* Lanczos resampling on the processor. One row of a pixel's taps is one vector. */
#include "core/filters/align/cpu-warp.h"

#include "core/lib/flow/field.h"

#define RUN 64

typedef float Taps __attribute__ ((vector_size (ACUITY_TAPS * 4), aligned (4), may_alias));
typedef float Four __attribute__ ((vector_size (16), aligned (4), may_alias));

/* Adds neighbours, within each half of the two vectors. */
#define ADD_PAIRS(a, b)                                                                            \
  (__builtin_shufflevector (a, b, 0, 2, 8, 10, 4, 6, 12, 14)                                       \
   + __builtin_shufflevector (a, b, 1, 3, 9, 11, 5, 7, 13, 15))

ACUITY_ALWAYS_INLINE void
sample (const AcuityWarp *warp, int planes, guint x, guint y, float sums[4])
{
  const float *down = warp->lanczos->weights[y % ACUITY_PHASES];
  const Taps across = *(const Taps *)warp->lanczos->weights[x % ACUITY_PHASES];
  const float *first = acuity_row (&warp->from, 0, y / ACUITY_PHASES - (ACUITY_LOBES - 1))
                       + (x / ACUITY_PHASES - (ACUITY_LOBES - 1));
  Taps columns[4] = { { 0 } };
  Taps halves[3];

  ACUITY_UNROLL
  for (int c = 0; c < planes; c++)
    {
      const float *row = first + c * warp->from.plane_size;

      ACUITY_UNROLL
      for (int j = 0; j < ACUITY_TAPS; j++)
        columns[c] += down[j] * *(const Taps *)(row + j * warp->from.pitch);
      columns[c] *= across;
    }
  halves[0] = ADD_PAIRS (columns[0], columns[1]);
  halves[1] = ADD_PAIRS (columns[2], columns[3]);
  halves[2] = ADD_PAIRS (halves[0], halves[1]);
  *(Four *)sums = __builtin_shufflevector (halves[2], halves[2], 0, 1, 2, 3)
                  + __builtin_shufflevector (halves[2], halves[2], 4, 5, 6, 7);
}

static inline void
follow_mesh (const AcuityMesh *mesh, int left, int y, AcuityOffset places[RUN])
{
  const int first = left + mesh->x;

  for (int i = 0, node = first >> mesh->shift; i < RUN; node++)
    {
      const AcuityOffset before = acuity_mesh_down (mesh, node, y);
      const AcuityOffset after = acuity_mesh_down (mesh, node + 1, y);

      for (const int end = MIN (RUN, ((node + 1) << mesh->shift) - first); i < end; i++)
        places[i] = acuity_mesh_between (mesh, before, after, first + i);
    }
}

ACUITY_ALWAYS_INLINE void
put_spot (AcuityWarpSpot spot, int *across, int *down, float *coverage)
{
  *across = spot.x;
  *down = spot.y;
  *coverage = spot.coverage;
}

/* A run is always whole, so that every pixel takes the same instructions. */
ACUITY_ALWAYS_INLINE void
warp_run (const AcuityWarp *warp, int planes, int left, int y)
{
  const gboolean has_mesh = warp->mesh.nodes != NULL;
  int across[RUN];
  int down[RUN];
  float coverage[RUN];
  float sums[RUN][4] = { { 0 } };
  AcuityOffset by[RUN] = { { 0 } };

  if (has_mesh)
    follow_mesh (&warp->mesh, left, y, by);
  else if (warp->field.nudges)
    acuity_field_row (&warp->field, warp->to_x + left, warp->to_y + y, RUN, by);
  for (int i = 0; has_mesh && i < RUN; i++)
    put_spot (acuity_warp_spot_at (warp, by[i].x, by[i].y), &across[i], &down[i], &coverage[i]);
  for (int i = 0; !has_mesh && i < RUN; i++)
    put_spot (acuity_warp_spot (warp, left + i, y, by[i]), &across[i], &down[i], &coverage[i]);
  for (int i = 0; i < MIN (RUN, warp->to.width - left); i++)
    if (coverage[i] > 0 && warp->stretch == 1)
      sample (warp, planes, across[i], down[i], sums[i]);
  for (int i = 0; i < MIN (RUN, warp->to.width - left); i++)
    if (coverage[i] > 0 && (warp->stretch != 1 || !acuity_warp_is_finite (sums[i])))
      acuity_warp_sample (warp, (AcuityWarpSpot){ across[i], down[i] }, sums[i]);
  ACUITY_INDEPENDENT
  for (int i = 0; i < RUN; i++)
    acuity_warp_store (warp, planes, left + i, y, sums[i], coverage[i]);
}

static void
warp_rows (int start, int end, gpointer data)
{
  const AcuityWarp warp = *(const AcuityWarp *)data;

  G_STATIC_ASSERT (ACUITY_ROW_GROUP % RUN == 0);
  for (int x = 0; x < warp.to.width; x += RUN)
    for (int y = start; y < end; y++)
      switch (warp.from.planes)
        {
        case 1:
          warp_run (&warp, 1, x, y);
          break;
        case 2:
          warp_run (&warp, 2, x, y);
          break;
        case 3:
          warp_run (&warp, 3, x, y);
          break;
        default:
          warp_run (&warp, 4, x, y);
        }
}

void
acuity_cpu_warp (AcuityLane *lane, const AcuityWarp *warp)
{
  acuity_cpu_rows (lane, warp->to.height, warp_rows, (gpointer)warp);
}
