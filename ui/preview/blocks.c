#include "ui/preview/blocks.h"

#include "core/memory.h"

#define SIDE ACUITY_BLOCK_SIDE
#define LAST ACUITY_BLOCK_LEVELS
#define UNKNOWN_COLOR 0xFF505050U

struct AcuityBlock
{
  int level;        /* The finest that it has. */
  guint version;    /* The picture's when it came, or 0. */
  guint32 pixels[]; /* The levels from the last on, so that dropping the fine ones moves nothing. */
};

struct AcuityBlocks
{
  AcuityRect whole;
  int columns, rows;
  AcuityBlock **grid;
  gsize bytes, most_bytes;
  guint version;
};

int
acuity_level_for_zoom (double zoom)
{
  int level = 0;

  while (level < LAST && zoom * (2 << level) <= 1)
    level++;
  return level;
}

AcuityRect
acuity_rect_at_level (AcuityRect rect, int level)
{
  const int x = rect.x >> level;
  const int y = rect.y >> level;

  if (rect.width == 0 || rect.height == 0)
    return (AcuityRect){ 0 };
  return (AcuityRect){ x, y, acuity_divide_up (rect.x + rect.width, 1 << level) - x,
                       acuity_divide_up (rect.y + rect.height, 1 << level) - y };
}

/* ---- One block ---- */

/* How many pixels the coarser levels have. */
static gsize
start_of (int level)
{
  return (((gsize)1 << 2 * (LAST - level)) - 1) / 3;
}

static gsize
bytes_from (int level)
{
  return sizeof (AcuityBlock) + start_of (level - 1) * sizeof (guint32);
}

/* The share of the second of two neighbours, by how much of each lies in the picture. */
static float
second_share (int first, int level, int length)
{
  const int size = 1 << level;
  const int inside = CLAMP (length - (first + 1) * size, 0, size);

  return (float)inside / (float)(size + inside);
}

static void
halve (float (*from)[4], float (*to)[4], int level, int width, int height)
{
  const int side = SIDE >> level;

  for (int y = 0; y < side; y += 2)
    for (int x = 0; x < side; x += 2, to++)
      {
        const float across = second_share (x, level, width);
        const float down = second_share (y, level, height);
        float (*upper)[4] = &from[y * side + x];
        float (*lower)[4] = upper + side;

        for (int c = 0; c < 4; c++)
          (*to)[c] = (1 - down) * ((1 - across) * upper[0][c] + across * upper[1][c])
                     + down * ((1 - across) * lower[0][c] + across * lower[1][c]);
      }
}

/* Light is averaged, as the eye does from afar. */
AcuityBlock *
acuity_block_new (const guint8 *pixels, gsize stride, int level, int width, int height,
                  GError **error)
{
  const AcuityRect own = acuity_rect_at_level ((AcuityRect){ 0, 0, width, height }, level);
  const gsize side = SIDE >> level;
  AcuityBlock *block = acuity_host_allocate (bytes_from (level), error);
  guint32 codes[SIDE * SIDE * 4 / 3] = { 0 };
  float light[G_N_ELEMENTS (codes)][4];

  if (!block)
    return NULL;
  block->level = level;
  for (int y = 0; y < own.height; y++)
    memcpy (&codes[start_of (level) + y * side], pixels + y * stride, own.width * sizeof *codes);
  babl_process (babl_fish (ACUITY_SCREEN_FORMAT, "RaGaBaA float"), &codes[start_of (level)],
                light[start_of (level)], (long)(side * side));
  for (int from = level; from < LAST; from++)
    halve (&light[start_of (from)], &light[start_of (from + 1)], from, width, height);
  babl_process (babl_fish ("RaGaBaA float", ACUITY_SCREEN_FORMAT), light, codes,
                (long)start_of (level));
  babl_process (babl_fish (ACUITY_SCREEN_FORMAT, "cairo-ARGB32"), codes, block->pixels,
                (long)start_of (level - 1));
  return block;
}

/* ---- Keeping ---- */

AcuityBlocks *
acuity_blocks_new (int width, int height, gsize most_bytes)
{
  AcuityBlocks *blocks = g_new (AcuityBlocks, 1);

  *blocks = (AcuityBlocks){ { 0, 0, width, height },
                            acuity_divide_up (width, SIDE),
                            acuity_divide_up (height, SIDE),
                            .most_bytes = most_bytes,
                            .version = 1 };
  blocks->grid = g_new0 (AcuityBlock *, (gsize)blocks->columns * blocks->rows);
  return blocks;
}

static AcuityBlock **
slot (const AcuityBlocks *blocks, int column, int row)
{
  return &blocks->grid[(gsize)row * blocks->columns + column];
}

static void
replace (AcuityBlocks *blocks, AcuityBlock **place, AcuityBlock *block)
{
  blocks->bytes -= *place ? bytes_from ((*place)->level) : 0;
  blocks->bytes += block ? bytes_from (block->level) : 0;
  acuity_host_release (*place);
  *place = block;
}

static void
coarsen (AcuityBlocks *blocks, AcuityBlock **place, int level)
{
  AcuityBlock *copy
      = *place && (*place)->level < level ? acuity_host_allocate (bytes_from (level), NULL) : NULL;

  if (!copy)
    return;
  memcpy (copy, *place, bytes_from (level));
  copy->level = level;
  replace (blocks, place, copy);
}

static void
trim (AcuityBlocks *blocks, AcuitySight sight)
{
  for (int level = 1; level <= LAST; level++)
    for (int row = 0; row < blocks->rows && blocks->bytes > blocks->most_bytes; row++)
      for (int column = 0; column < blocks->columns; column++)
        if (level <= sight.level
            || !acuity_rects_meet (sight.rect,
                                   (AcuityRect){ column * SIDE, row * SIDE, SIDE, SIDE }))
          coarsen (blocks, slot (blocks, column, row), level);
}

void
acuity_blocks_take (AcuityBlocks *blocks, AcuityRect rect, AcuityBlock **taken, AcuitySight sight)
{
  const AcuityRect cells = acuity_rect_at_level (rect, LAST);

  for (int row = cells.y; row < cells.y + cells.height; row++)
    for (int column = cells.x; column < cells.x + cells.width; column++, taken++)
      {
        (*taken)->version = (*taken)->level == 0 ? blocks->version : 0;
        replace (blocks, slot (blocks, column, row), g_steal_pointer (taken));
      }
  trim (blocks, sight);
}

void
acuity_blocks_outdate (AcuityBlocks *blocks)
{
  blocks->version++;
}

void
acuity_blocks_empty (AcuityBlocks *blocks)
{
  for (gsize i = 0; i < (gsize)blocks->columns * blocks->rows; i++)
    replace (blocks, &blocks->grid[i], NULL);
}

void
acuity_blocks_free (AcuityBlocks *blocks)
{
  acuity_blocks_empty (blocks);
  g_free ((gpointer)blocks->grid);
  g_free (blocks);
}

/* ---- What is missing ---- */

static int
count_missing (const AcuityBlocks *blocks, AcuityRect cells, int level)
{
  int count = 0;

  for (int row = cells.y; row < cells.y + cells.height; row++)
    for (int column = cells.x; column < cells.x + cells.width; column++)
      {
        const AcuityBlock *block = *slot (blocks, column, row);

        count += !block || block->version != blocks->version || block->level > level;
      }
  return count;
}

double
acuity_blocks_missing (const AcuityBlocks *blocks, AcuitySight sight)
{
  const AcuityRect cells = acuity_rect_at_level (sight.rect, LAST);

  return (double)count_missing (blocks, cells, sight.level) / MAX (cells.width * cells.height, 1);
}

/* From the first missing one of `cells`, as far to the right and then down as all are missing. */
static AcuityRect
first_gap (const AcuityBlocks *blocks, AcuityRect cells, int level)
{
  AcuityRect gap = { cells.x, cells.y, 1, 1 };

  while (count_missing (blocks, (AcuityRect){ cells.x, gap.y, cells.width, 1 }, level) == 0)
    gap.y++;
  while (count_missing (blocks, gap, level) == 0)
    gap.x++;
  while (gap.x + gap.width < cells.x + cells.width
         && count_missing (blocks, (AcuityRect){ gap.x + gap.width, gap.y, 1, 1 }, level))
    gap.width++;
  while (gap.y + gap.height < cells.y + cells.height
         && count_missing (blocks, (AcuityRect){ gap.x, gap.y + gap.height, gap.width, 1 }, level)
                == gap.width)
    gap.height++;
  return gap;
}

/* The sight is cut into equal parts, since a filter's margins would make slivers dear. */
AcuityRect
acuity_blocks_next (const AcuityBlocks *blocks, AcuitySight sight, int side)
{
  const AcuityRect cells = acuity_rect_at_level (sight.rect, LAST);
  const int width = acuity_even_part (MAX (cells.width, 1), side / SIDE);
  const int height = acuity_even_part (MAX (cells.height, 1), side / SIDE);
  double nearest = G_MAXDOUBLE;
  AcuityRect gap = { 0 };

  for (int y = 0; y < cells.height; y += height)
    for (int x = 0; x < cells.width; x += width)
      {
        AcuityRect part = acuity_rect_intersect (
            cells, (AcuityRect){ cells.x + x, cells.y + y, width, height });
        double distance = hypot (2 * x + width - cells.width, 2 * y + height - cells.height);

        if (distance < nearest && count_missing (blocks, part, sight.level) > 0)
          {
            nearest = distance;
            gap = first_gap (blocks, part, sight.level);
          }
      }
  return acuity_rect_intersect (blocks->whole, (AcuityRect){ gap.x * SIDE, gap.y * SIDE,
                                                             gap.width * SIDE, gap.height * SIDE });
}

/* ---- Showing ---- */

/* A block that lacks the level is enlarged. */
static void
copy_row (const AcuityBlock *block, int level, int x, int y, int count, guint32 *to)
{
  const int own = block ? MAX (block->level, level) : level;
  const gsize row = start_of (own) + (gsize)(y >> (own - level)) * (SIDE >> own);

  if (block && own == level)
    memcpy (to, &block->pixels[row + x], count * sizeof *to);
  else
    for (int i = 0; i < count; i++)
      to[i] = block ? block->pixels[row + ((x + i) >> (own - level))] : UNKNOWN_COLOR;
}

void
acuity_blocks_copy (const AcuityBlocks *blocks, const AcuityBlocks *under, AcuitySight sight,
                    guint32 *pixels, gsize pixels_a_row)
{
  const AcuityRect rect = acuity_rect_at_level (sight.rect, sight.level);
  const int side = SIDE >> sight.level;

  for (int y = rect.y; y < rect.y + rect.height; y++, pixels += pixels_a_row)
    for (int x = rect.x, count; x < rect.x + rect.width; x += count)
      {
        const AcuityBlock *block = *slot (blocks, x / side, y / side);

        if (!block && under)
          block = *slot (under, x / side, y / side);
        count = MIN (side - x % side, rect.x + rect.width - x);
        copy_row (block, sight.level, x % side, y % side, count, pixels + x - rect.x);
      }
}
