/* Reducing and matching on the processor. */
#include "core/filters/align/cpu-warp.h"
#include "core/filters/align/stages.h"

#define QUERIES_AT_ONCE 8

static void
reduce_rows (int start, int end, gpointer data)
{
  const AcuityReduction reduction = *(const AcuityReduction *)data;

  for (int y = start; y < end; y++)
    for (int x = 0; x < reduction.to.width; x++)
      acuity_row (&reduction.to, 0, y)[x]
          = acuity_reduce_pixel (&reduction, reduction.from.planes, x, y);
}

static void
reduce (AcuityLane *lane, const AcuityReduction *reduction)
{
  acuity_cpu_rows (lane, reduction->to.height, reduce_rows, (gpointer)reduction);
}

/* Products of 16-bit values are what the processor adds up fastest. */
typedef struct
{
  gint16 values[ACUITY_ALIGN_DESCRIPTOR];
} Wide;

typedef struct
{
  AcuityDescriptors queries;
  const Wide *candidates;
  const int *squares;
  int n_candidates;
  AcuityNearest *nearest;
} Search;

/* Returns the squared length. */
static int
widen (AcuityDescriptors list, gsize index, Wide *wide)
{
  const guint8 *bytes = list.bytes + index * ACUITY_ALIGN_DESCRIPTOR;
  int square = 0;

  for (int i = 0; i < ACUITY_ALIGN_DESCRIPTOR; i++)
    {
      wide->values[i] = bytes[i];
      square += bytes[i] * bytes[i];
    }
  return square;
}

static void
search_range (int start, int end, gpointer data)
{
  const Search *search = data;

  for (int first = start; first < end; first += QUERIES_AT_ONCE)
    {
      Wide queries[QUERIES_AT_ONCE];
      int squares[QUERIES_AT_ONCE];
      AcuityNearest nearest[QUERIES_AT_ONCE];

      for (int q = 0; q < QUERIES_AT_ONCE; q++)
        {
          squares[q] = widen (search->queries, MIN (first + q, end - 1), &queries[q]);
          nearest[q] = (AcuityNearest)ACUITY_NO_NEAREST;
        }
      for (int c = 0; c < search->n_candidates; c++)
        {
          int products[QUERIES_AT_ONCE] = { 0 };

          for (int i = 0; i < ACUITY_ALIGN_DESCRIPTOR; i++)
            {
              ACUITY_UNROLL
              for (int q = 0; q < QUERIES_AT_ONCE; q++)
                products[q] += queries[q].values[i] * search->candidates[c].values[i];
            }
          ACUITY_UNROLL
          for (int q = 0; q < QUERIES_AT_ONCE; q++)
            acuity_nearest_offer (&nearest[q], c,
                                  squares[q] + search->squares[c] - 2 * products[q]);
        }
      memcpy (search->nearest + first, nearest,
              MIN (QUERIES_AT_ONCE, end - first) * sizeof *nearest);
    }
}

static void
find_nearest (AcuityLane *lane, AcuityDescriptors queries, AcuityDescriptors candidates,
              AcuityNearest *nearest)
{
  guint mark = acuity_lane_mark (lane);
  Wide *wide = acuity_lane_scratch (lane, candidates.count * sizeof *wide);
  int *squares = acuity_lane_scratch (lane, candidates.count * sizeof *squares);

  for (int c = 0; c < candidates.count && acuity_lane_ok (lane); c++)
    squares[c] = widen (candidates, c, &wide[c]);
  acuity_cpu_rows (lane, queries.count, search_range,
                   &(Search){ queries, wide, squares, candidates.count, nearest });
  acuity_lane_rewind (lane, mark);
}

void
ACUITY_FOR_ISA (acuity_align_fill) (AcuityAlignStages *stages)
{
  *stages = (AcuityAlignStages){ reduce, find_nearest, acuity_cpu_warp };
}
