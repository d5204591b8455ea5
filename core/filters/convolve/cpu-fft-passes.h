/* The three passes of a block, for the precision REAL. cpu-fft.c includes this once for each.
 *
 * Two planes travel as the real and imaginary parts of one signal, which a real kernel keeps apart.
 * Only forward transforms are used: the inverse is the conjugate of the transform of the conjugate.
 */

typedef struct
{
  REAL re, im;
} TYPED (Complex);
#define Complex TYPED (Complex)

/* The columns that share a cache line. */
#define GROUP ((int)(64 / sizeof (Complex)))

static void
TYPED (transform_rows) (int start, int end, gpointer data)
{
  const Block *block = data;
  int size = block->spectrum->width;
  Complex *line = g_aligned_alloc (size, sizeof (Complex), 64);

  for (int y = start; y < end; y++)
    {
      const float *re = block->from[0] + y * block->from_pitch;
      const float *im = block->from[1] + y * block->from_pitch;

      for (int x = 0; x < block->from_width; x++)
        line[x] = (Complex){ acuity_finite_or_zero (re[x]),
                             block->paired ? acuity_finite_or_zero (im[x]) : 0.0F };
      memset (line + block->from_width, 0, (size - block->from_width) * sizeof (Complex));
      EXECUTE (block->row_plan, (gpointer)line,
               (gpointer)((Complex *)block->work + y * block->work_pitch));
    }
  g_aligned_free (line);
}

/* conj (line * conj (weights)): the correlation, made ready for the inverse. */
static void
TYPED (multiply) (Complex *restrict line, const Complex *restrict weights, int size)
{
  for (int i = 0; i < size; i++)
    line[i] = (Complex){ line[i].re * weights[i].re + line[i].im * weights[i].im,
                         line[i].re * weights[i].im - line[i].im * weights[i].re };
}

/* With no destination, this ends at the spectrum, which it stores column by column. */
static void
TYPED (filter_columns) (int start, int end, gpointer data)
{
  const Block *block = data;
  int size = block->spectrum->height;
  gsize pitch = (gsize)size + GROUP;
  Complex *columns = g_aligned_alloc (pitch * (GROUP + 1), sizeof (Complex), 64);
  Complex *line = columns + pitch * GROUP;
  REAL scale = (REAL)(1.0 / ((double)block->spectrum->width * size));

  for (gsize x = (gsize)start * GROUP; x < (gsize)end * GROUP; x += GROUP)
    {
      Complex *work = (Complex *)block->work + x;

      for (int y = 0; y < block->from_height; y++)
        {
          __builtin_prefetch (work + (y + PREFETCH_ROWS) * block->work_pitch);
          for (int c = 0; c < GROUP; c++)
            columns[c * pitch + y] = work[y * block->work_pitch + c];
        }

      for (int c = 0; c < GROUP; c++)
        {
          Complex *column = columns + c * pitch;
          Complex *weights = (Complex *)block->spectrum->data + (x + c) * size;

          memset (column + block->from_height, 0, (size - block->from_height) * sizeof (Complex));
          EXECUTE (block->column_plan, (gpointer)column, (gpointer)line);
          if (!block->to[0])
            {
              for (int i = 0; i < size; i++)
                weights[i] = (Complex){ line[i].re * scale, line[i].im * scale };
              continue;
            }
          TYPED (multiply) (line, weights, size);
          EXECUTE (block->column_plan, (gpointer)line, (gpointer)column);
        }

      for (int y = 0; y < block->to_height; y++)
        for (int c = 0; c < GROUP; c++)
          work[y * block->work_pitch + c] = columns[c * pitch + y];
    }
  g_aligned_free (columns);
}

static void
TYPED (restore_rows) (int start, int end, gpointer data)
{
  const Block *block = data;
  Complex *line = g_aligned_alloc (block->spectrum->width, sizeof (Complex), 64);
  gboolean add = block->spectrum->piece.x > 0 || block->spectrum->piece.y > 0;

  for (int y = start; y < end; y++)
    {
      float *restrict re = block->to[0] + y * block->to_pitch;
      float *restrict im = block->to[1] + y * block->to_pitch;

      EXECUTE (block->row_plan, (gpointer)((Complex *)block->work + y * block->work_pitch),
               (gpointer)line);
      for (int x = 0; x < block->to_width; x++)
        re[x] = (add ? re[x] : 0.0F) + (float)line[x].re;
      if (block->paired)
        for (int x = 0; x < block->to_width; x++)
          im[x] = (add ? im[x] : 0.0F) - (float)line[x].im;
    }
  g_aligned_free (line);
}

static void
TYPED (run_passes) (AcuityLane *lane, Block *block)
{
  acuity_cpu_rows (lane, block->from_height, TYPED (transform_rows), block);
  acuity_cpu_rows (lane, block->spectrum->width / GROUP, TYPED (filter_columns), block);
  if (block->to[0])
    acuity_cpu_rows (lane, block->to_height, TYPED (restore_rows), block);
}

#undef Complex
#undef GROUP
#undef REAL
#undef TYPED
#undef EXECUTE
