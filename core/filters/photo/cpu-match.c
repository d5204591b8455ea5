/* Block matching on the processor. A vector holds the distances of neighbouring candidates. */
#include "core/filters/photo/cpu-stages.h"
#include "core/filters/photo/group-formulas.h"

/* The candidates that are measured at once, in registers. */
#define RUN_VECTORS (ACUITY_LANES == 16 ? 1 : 2)
#define RUN_COLUMNS (RUN_VECTORS * ACUITY_LANES)
#define RUN_ROWS 4

/* Candidates are dealt into this many piles, whose best cards bound the search for the members. */
#define PILES 64
#define RANK_RUN 32

/* GCC for arm64 cannot take an unaligned vector as a parameter. */
typedef int32_t AlignedKeys __attribute__ ((vector_size (ACUITY_LANES * 4)));
typedef int32_t Keys __attribute__ ((vector_size (ACUITY_LANES * 4), aligned (4), may_alias));

typedef struct
{
  const AcuityImage *guide;
  const AcuityPhotoGroups *groups;
} Matching;

ACUITY_ALWAYS_INLINE AlignedKeys
least (AlignedKeys a, AlignedKeys b)
{
  return (a & (a < b)) | (b & ~(a < b));
}

ACUITY_ALWAYS_INLINE void
measure_run (const float *leader, const float *first, gsize pitch, float *distances)
{
  AcuityVector sums[RUN_ROWS][RUN_VECTORS] = { 0 };

  for (int i = 0; i < PHOTO_BLOCK; i++)
    {
      const float *row = first + i;

      ACUITY_UNROLL
      for (int y = 0; y < PHOTO_BLOCK + RUN_ROWS - 1; y++, row += pitch)
        {
          ACUITY_UNROLL
          for (int v = 0; v < RUN_VECTORS; v++)
            {
              AcuityVector pixels = ((const AcuityVector *)row)[v];

              ACUITY_UNROLL
              for (int down = MAX (y - PHOTO_BLOCK + 1, 0); down <= MIN (y, RUN_ROWS - 1); down++)
                {
                  AcuityVector difference = pixels - leader[(y - down) * PHOTO_BLOCK + i];

                  sums[down][v] += difference * difference;
                  ACUITY_IN_REGISTER (sums[down][v]);
                }
            }
        }
    }
  for (int down = 0; down < RUN_ROWS; down++)
    for (int v = 0; v < RUN_VECTORS; v++)
      ((AcuityVector *)(distances + photo_place (0, down)))[v] = sums[down][v];
}

/* The keys of the whole window, row after row with no gaps. */
ACUITY_ALWAYS_INLINE void
measure_window (const float *leader, const float *corner, gsize pitch, int radius, int32_t *keys)
{
  float distances[PHOTO_PLACES];
  const int side = 2 * radius;

  for (int y = 0; y < side; y += RUN_ROWS)
    for (int x = 0; x < side; x += RUN_COLUMNS)
      measure_run (leader, corner + y * pitch + x, pitch, distances + photo_place (x, y));
  for (int y = 0; y < side; y++)
    for (int x = 0; x < side; x++)
      keys[y * side + x] = photo_key (distances[photo_place (x, y)], photo_place (x, y));
  keys[radius * side + radius] = photo_place (radius, radius);
}

/* Sorting would spend its time on branches that nothing can predict. But keys all differ, so a
 * key's rank is the number of keys below it. Works on whole runs. */
ACUITY_ALWAYS_INLINE void
rank (const int32_t *keys, int count, int32_t *ranks)
{
  for (int at = 0; at < count; at += RANK_RUN)
    {
      Keys below[RANK_RUN / ACUITY_LANES] = { 0 };

      for (int i = 0; i < count; i++)
        for (int v = 0; v < RANK_RUN / ACUITY_LANES; v++)
          below[v] -= keys[i] < ((const Keys *)(keys + at))[v];
      memcpy (ranks + at, below, sizeof below);
    }
}

/* The places of the least keys, in order. */
ACUITY_ALWAYS_INLINE void
choose (const int32_t *keys, int count, int members, uint16_t *places)
{
  int32_t best[PILES];
  int32_t finalists[PHOTO_PLACES + RANK_RUN];
  int32_t ranks[PHOTO_PLACES];
  uint16_t ranked[PHOTO_MAX_MEMBERS + 1];
  int piles[PILES];
  unsigned cards[PILES] = { 0 }; /* A bit for each that is within the bound. */
  int n = 0;
  int32_t bound;

  memcpy (best, keys, sizeof best);
  for (int at = PILES; at < count; at += PILES)
    for (int v = 0; v < PILES / ACUITY_LANES; v++)
      ((Keys *)best)[v] = least (((Keys *)best)[v], ((const Keys *)(keys + at))[v]);
  rank (best, PILES, ranks);
  for (int i = 0; i < PILES; i++)
    piles[ranks[i]] = i;

  bound = best[piles[members - 1]];
  for (int at = 0; at < count; at += PILES)
    for (int v = 0; v < PILES / ACUITY_LANES; v++)
      ((Keys *)cards)[v] |= (((const Keys *)(keys + at))[v] <= bound) & (1 << at / PILES);
  for (int i = 0; i < members; i++)
    for (unsigned left = cards[piles[i]]; left; left &= left - 1)
      finalists[n++] = keys[__builtin_ctz (left) * PILES + piles[i]];

  memset (finalists + n, 0, RANK_RUN * sizeof *finalists);
  rank (finalists, n, ranks);
  for (int i = 0; i < n; i++)
    ranked[MIN (ranks[i], members)] = finalists[i] % PHOTO_PLACES;
  memcpy (places, ranked, members * sizeof *places);
}

ACUITY_ALWAYS_INLINE void
match_row (const AcuityImage *guide, const AcuityPhotoGroups *groups, int row, int radius)
{
  const int members = groups->search.members;

  for (int column = 0; column < groups->columns; column++)
    {
      const gsize group = (gsize)row * groups->columns + column;
      const float *corner
          = guide->data + photo_member_offset (groups, column, row, 0, guide->pitch);
      float leader[PHOTO_BLOCK][PHOTO_BLOCK];
      int32_t keys[PHOTO_PLACES];
      float sum = 0;

      for (int y = 0; y < PHOTO_BLOCK; y++)
        {
          float row_sum = 0;

          memcpy (leader[y], corner + (radius + y) * guide->pitch + radius, sizeof leader[y]);
          for (int x = 0; x < PHOTO_BLOCK; x++)
            row_sum += leader[y][x];
          sum += row_sum;
        }
      groups->shades[group] = photo_shade (sum, guide->planes);
      measure_window ((const float *)leader, corner, guide->pitch, radius, keys);
      choose (keys, 4 * radius * radius, members, groups->places + group * members);
    }
}

static void
match_rows (int start, int end, gpointer data)
{
  const Matching *matching = data;

  for (int row = start; row < end; row++)
    if (matching->groups->search.radius == 16)
      match_row (matching->guide, matching->groups, row, 16);
    else if (matching->groups->search.radius == 8)
      match_row (matching->guide, matching->groups, row, 8);
    else
      match_row (matching->guide, matching->groups, row, 4);
}

void
acuity_photo_match (AcuityLane *lane, const AcuityImage *guide, const AcuityPhotoGroups *groups)
{
  acuity_cpu_share (lane, groups->rows, 1, match_rows, &(Matching){ guide, groups });
}
