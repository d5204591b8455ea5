/* Collaborative filtering on the processor. A vector holds a block's row, or half of one. A pixel
 * gets its estimates in the order of their groups, however the work is cut. */
#include "core/filters/photo/cpu-stages.h"

#define WIDTH (ACUITY_LANES == 4 ? 4 : 8)
#define PARTS (PHOTO_BLOCK / WIDTH)        /* Vectors in a row. */
#define VECTORS (PHOTO_BLOCK_AREA / WIDTH) /* In a block. */

typedef float Vector __attribute__ ((vector_size (WIDTH * 4), aligned (4), may_alias));
#define PHOTO_VALUE Vector

#include "core/filters/photo/group-formulas.h"
#include "core/filters/photo/transforms.h"

/* Under this height, a thread's band repeats more of its neighbours' groups than it saves. */
#define FEWEST_ROWS 24

typedef union
{
  Vector vectors[VECTORS];
  float values[PHOTO_BLOCK_AREA];
} __attribute__ ((aligned (64))) Block;

typedef struct
{
  const AcuityPhotoFilter *filter;
  const AcuityPhotoTable *table;
  AcuityImage sums; /* Of the weighted noise, and of the weights. */
} Collaboration;

/* Swaps the parts of two rows that lie across the diagonal from each other. */
#define SWAP(a, b, first, second)                                                                  \
  {                                                                                                \
    const Vector kept = __builtin_shufflevector (a, b, first);                                     \
                                                                                                   \
    (b) = __builtin_shufflevector (a, b, second);                                                  \
    (a) = kept;                                                                                    \
  }
#if WIDTH == 8
#define LOW_SINGLES 0, 8, 1, 9, 4, 12, 5, 13
#define HIGH_SINGLES 2, 10, 3, 11, 6, 14, 7, 15
#define LOW_HALVES 0, 1, 2, 3, 8, 9, 10, 11
#define HIGH_HALVES 4, 5, 6, 7, 12, 13, 14, 15
#else
#define LOW_SINGLES 0, 4, 1, 5
#define HIGH_SINGLES 2, 6, 3, 7
#endif

/* Each square of four by four, and then the squares. */
ACUITY_ALWAYS_INLINE void
transpose (Vector block[VECTORS])
{
  ACUITY_UNROLL
  for (int square = 0; square < VECTORS / 4; square++)
    {
      Vector *rows = &block[square / PARTS * 4 * PARTS + square % PARTS];

      SWAP (rows[0], rows[PARTS + PARTS], LOW_SINGLES, HIGH_SINGLES)
      SWAP (rows[PARTS], rows[PARTS + PARTS + PARTS], LOW_SINGLES, HIGH_SINGLES)
      SWAP (rows[0], rows[PARTS], LOW_SINGLES, HIGH_SINGLES)
      SWAP (rows[PARTS + PARTS], rows[PARTS + PARTS + PARTS], LOW_SINGLES, HIGH_SINGLES)
    }
  ACUITY_UNROLL
  for (gsize i = 0; i < 4; i++)
#if WIDTH == 8
    SWAP (block[i], block[i + 4], LOW_HALVES, HIGH_HALVES)
#else
    {
      const Vector upper = block[2 * i + 1];

      block[2 * i + 1] = block[2 * i + 8];
      block[2 * i + 8] = upper;
    }
#endif
}

/* Leaves the coefficients transposed, which the tables' symmetry allows. */
ACUITY_ALWAYS_INLINE void
transform_block (Block *block, void (*transform) (Vector *, ptrdiff_t))
{
  Vector rows[VECTORS];

  ACUITY_UNROLL
  for (int i = 0; i < VECTORS; i++)
    rows[i] = block->vectors[i];
  for (int part = 0; part < PARTS; part++)
    transform (rows + part, PARTS);
  transpose (rows);
  for (int part = 0; part < PARTS; part++)
    transform (rows + part, PARTS);
  ACUITY_UNROLL
  for (int i = 0; i < VECTORS; i++)
    block->vectors[i] = rows[i];
}

ACUITY_ALWAYS_INLINE void
transform_group (const float *plane, gsize pitch, const gsize *offsets, int members, Block *blocks)
{
  for (int i = 0; i < VECTORS; i++)
    {
      const float *from = plane + i / PARTS * pitch + (gsize)(i % PARTS) * WIDTH;
      Vector stack[PHOTO_MAX_MEMBERS];

      ACUITY_UNROLL
      for (int m = 0; m < members; m++)
        stack[m] = *(const Vector *)(from + offsets[m]);
      photo_haar (stack, members);
      ACUITY_UNROLL
      for (int m = 0; m < members; m++)
        blocks[m].vectors[i] = stack[m];
    }
  for (int m = 0; m < members; m++)
    transform_block (&blocks[m], photo_dct);
}

/* Turns the coefficients into those of the noise, and returns the group's weight. */
ACUITY_ALWAYS_INLINE float
shrink (const AcuityPhotoFilter *filter, const float *variances, const Block *restrict pilots,
        int members, Block *restrict blocks)
{
  Block kept = { 0 };
  Block noise;
  Vector total = { 0 };
  float sum = 0;

  for (int m = 0; m < members; m++)
    {
      if (m < 2)
        for (int i = 0; i < PHOTO_BLOCK_AREA; i++)
          noise.values[i] = variances[i] * (filter->gain * (m ? 1 : filter->mean_gain));
      if (m == 0)
        noise.values[0] = 0;
      for (int i = 0; i < PHOTO_BLOCK_AREA; i++)
        {
          float share = pilots ? photo_wiener (pilots[m].values[i], noise.values[i])
                               : photo_threshold (blocks[m].values[i], noise.values[i]);

          kept.values[i] += share * share;
          blocks[m].values[i] *= 1 - share;
        }
    }
  for (int i = 0; i < VECTORS; i++)
    total += kept.vectors[i];
  for (int i = 0; i < WIDTH; i++)
    sum += total[i];
  return photo_group_weight (sum);
}

/* Adds to the floats from `first` up to `last` of the sums, which are whole rows. */
ACUITY_ALWAYS_INLINE void
aggregate (const AcuityImage *sums, const gsize *offsets, int members, const Block *blocks,
           float weight, gsize first, gsize last)
{
  float *const noise = sums->data;
  float *const weights = sums->data + sums->plane_size;
  const gsize pitch = sums->pitch;

  for (int i = 0; i < VECTORS; i++)
    {
      const gsize start = i / PARTS * pitch + (gsize)(i % PARTS) * WIDTH;
      Vector stack[PHOTO_MAX_MEMBERS];
      Vector taper;

      for (int x = 0; x < WIDTH; x++)
        taper[x] = photo_taper (i % PARTS * WIDTH + x);
      taper *= weight * photo_taper (i / PARTS);
      ACUITY_UNROLL
      for (int m = 0; m < members; m++)
        stack[m] = blocks[m].vectors[i];
      photo_inverse_haar (stack, members);
      ACUITY_UNROLL
      for (int m = 0; m < members; m++)
        if (start + offsets[m] - first < last - first)
          {
            *(Vector *)(noise + start + offsets[m]) += taper * stack[m];
            *(Vector *)(weights + start + offsets[m]) += taper;
          }
    }
}

ACUITY_ALWAYS_INLINE void
filter_row (const Collaboration *work, int row, int top, int bottom, int members)
{
  const AcuityPhotoFilter *filter = work->filter;
  const AcuityPhotoGroups *groups = &filter->groups;
  const gsize pitch = filter->noisy.pitch;

  for (int column = 0; column < groups->columns; column++)
    {
      const gsize group = (gsize)row * groups->columns + column;
      const float *variances = work->table->variance[groups->shades[group]];
      gsize offsets[PHOTO_MAX_MEMBERS];
      Block blocks[PHOTO_MAX_MEMBERS];
      Block pilots[PHOTO_MAX_MEMBERS];
      float weight;

      for (int m = 0; m < members; m++)
        offsets[m]
            = photo_member_offset (groups, column, row, groups->places[group * members + m], pitch);
      transform_group (acuity_row (&filter->noisy, filter->plane, 0), pitch, offsets, members,
                       blocks);
      if (filter->pilot.data)
        {
          transform_group (acuity_row (&filter->pilot, filter->plane, 0), pitch, offsets, members,
                           pilots);
          weight = shrink (filter, variances, pilots, members, blocks);
        }
      else
        weight = shrink (filter, variances, NULL, members, blocks);
      for (int m = 0; m < members; m++)
        transform_block (&blocks[m], photo_inverse_dct);
      aggregate (&work->sums, offsets, members, blocks, weight, top * pitch, bottom * pitch);
    }
}

static void
filter_band (int start, int end, gpointer data)
{
  const Collaboration *work = data;
  const AcuityPhotoFilter *filter = work->filter;
  const AcuityPhotoSearch search = filter->groups.search;
  const int top = filter->area.y + start;
  const int bottom = filter->area.y + end;

  for (int plane = 0; plane < 2; plane++)
    memset (acuity_row (&work->sums, plane, top), 0,
            (end - start) * work->sums.pitch * sizeof (float));
  for (int row = 0; row < filter->groups.rows; row++)
    {
      int y = filter->groups.y + row * search.step;

      if (y + search.radius + PHOTO_BLOCK - 1 <= top || y - search.radius >= bottom)
        continue;
      if (search.members == 32)
        filter_row (work, row, top, bottom, 32);
      else if (search.members == 16)
        filter_row (work, row, top, bottom, 16);
      else
        filter_row (work, row, top, bottom, 8);
    }
  for (int y = top; y < bottom; y++)
    for (int x = filter->area.x; x < filter->area.x + filter->area.width; x++)
      acuity_row (&filter->result, filter->plane, y)[x]
          = acuity_row (&filter->noisy, filter->plane, y)[x]
            - acuity_row (&work->sums, 0, y)[x] / acuity_row (&work->sums, 1, y)[x];
}

void
acuity_photo_collaborate (AcuityLane *lane, const AcuityPhotoFilter *filter,
                          const AcuityPhotoTable *table)
{
  guint mark = acuity_lane_mark (lane);
  Collaboration work
      = { filter, table, acuity_lane_image (lane, filter->noisy.width, filter->noisy.height, 2) };

  acuity_cpu_share (lane, filter->area.height, FEWEST_ROWS, filter_band, &work);
  acuity_lane_rewind (lane, mark);
}
