/* Layers on the processor. A batch of cells is gathered into matrices, multiplied by the weights,
 * and scattered. A cell is a square of Winograd's, with a matrix for each of its products; or a
 * pixel of the smaller tensor, with one matrix. */
#include "core/lib/network/cpu-product.h"
#include "core/lib/network/cpu-winograd.h"
#include "core/real.h"

#define MOST 6 /* Pixels across the input of a square. */

typedef struct
{
  int side; /* Of a square, or 0. */
  int matrices, inputs, columns;
  gsize matrix_bytes; /* No multiple of a page, so that the matrices use different cache sets. */
} Shape;

typedef struct
{
  const AcuityNetworkStep *step;
  Shape shape;
  AcuityRect cells;
  char *spare;
  int next; /* The first cell that no thread has taken. */
} Work;

/* Larger squares save more, but widen the margins, and the more so the deeper they lie. */
static int
square (const AcuityNetworkLayer *layer)
{
  return layer->level < 2 ? 4 : 2;
}

static Shape
shape_of (const AcuityNetworkLayer *layer)
{
  const int side = layer->kind == NETWORK_WIDE ? square (layer) : 0;
  Shape shape = { side, side ? (side + 2) * (side + 2) : 1,
                  layer->inputs * (layer->kind == NETWORK_DOWN ? 4 : 1),
                  acuity_round_up (layer->outputs * (layer->kind == NETWORK_UP ? 4 : 1), COLUMNS) };

  shape.matrix_bytes = MAX (shape.inputs, shape.columns) / GROUP * sizeof (Panel) + 192;
  return shape;
}

/* ---- Weights ---- */

static size_t
arranged_bytes (const AcuityNetworkLayer *layer)
{
  const Shape shape = shape_of (layer);

  return sizeof (float) * shape.matrices * shape.inputs * shape.columns;
}

static AcuityVector
stored_weights (const AcuityNetworkLayer *layer, int tap, int input, int column)
{
  AcuityVector weights = { 0 };

  if (layer->kind == NETWORK_UP)
    {
      tap = column / layer->outputs;
      column %= layer->outputs;
    }
  if (column < layer->outputs)
    for (int i = 0; i < ACUITY_LANES; i++)
      weights[i] = network_widen (
          layer->halves[((gsize)tap * layer->inputs + input) * layer->outputs + column + i]);
  return weights;
}

typedef struct
{
  const AcuityNetworkLayer *layer;
  AcuityVector *to;
} Arrangement;

static void
arrange_inputs (int start, int end, gpointer data)
{
  const Arrangement *job = data;
  const Shape shape = shape_of (job->layer);
  const int span = shape.side + 2;

  for (int column = 0; column < shape.columns; column += COLUMNS)
    for (int i = 2 * start; i < 2 * end; i++)
      {
        AcuityVector v[MOST * MOST] = { { 0 } };

        for (int tap = 0; tap < (shape.side ? 9 : 1); tap++)
          v[tap / 3 * span + tap % 3]
              = stored_weights (job->layer, tap, i / 2, column + i % 2 * ACUITY_LANES);
        for (gsize row = 0; row < 3 && shape.side; row++)
          winograd_taps (v + row * span, 1, shape.side);
        for (int x = 0; x < span && shape.side; x++)
          winograd_taps (v + x, span, shape.side);
        for (gsize m = 0; m < (gsize)shape.matrices; m++)
          job->to[(m * shape.columns + column) * shape.inputs / ACUITY_LANES + i] = v[m];
      }
}

static void
arrange (AcuityLane *lane, const AcuityNetworkLayer *layer, void *to)
{
  acuity_cpu_share (lane, shape_of (layer).inputs, 16, arrange_inputs, &(Arrangement){ layer, to });
}

/* ---- Cells ---- */

ACUITY_ALWAYS_INLINE AcuityVector *
pixel_at (const AcuityTensor *tensor, int group, int x, int y)
{
  return (AcuityVector *)tensor->data + VECTORS * network_place (tensor, group, x, y);
}

ACUITY_ALWAYS_INLINE gboolean
covers (AcuityRect rect, int x, int y, int side)
{
  return network_holds (rect, x, y) && network_holds (rect, x + side - 1, y + side - 1);
}

ACUITY_ALWAYS_INLINE void
put (AcuityVector *to, AcuityVector sum, int flags)
{
  if (flags & NETWORK_ADD)
    sum += *to;
  *to = flags & NETWORK_RELU ? (AcuityVector)real_max (sum, real_of (0)) : sum;
}

/* One group of the square whose input starts at (x, y). Those at an edge take the same
 * instructions as the rest, and so round alike. */
ACUITY_ALWAYS_INLINE void
gather_square (const AcuityNetworkStep *step, int group, int x, int y, int side, char *to,
               gsize matrix_bytes)
{
  const int span = side + 2;
  AcuityVector padded[MOST * MOST * VECTORS];
  const AcuityVector *from = padded;
  gsize pitch = (gsize)span * VECTORS;

  if (covers (step->known, x, y, span))
    {
      from = pixel_at (&step->from, group, x, y);
      pitch = (gsize)step->from.rect.width * VECTORS;
    }
  else
    for (int i = 0; i < span * span * VECTORS; i++)
      padded[i] = network_holds (step->known, x + i / VECTORS % span, y + i / VECTORS / span)
                      ? pixel_at (&step->from, group, x + i / VECTORS % span,
                                  y + i / VECTORS / span)[i % VECTORS]
                      : (AcuityVector){ 0 };
  for (int part = 0; part < VECTORS; part++, from++, to += sizeof *from)
    {
      AcuityVector v[MOST * MOST];

      ACUITY_UNROLL
      for (gsize row = 0; row < (gsize)span; row++)
        {
          ACUITY_UNROLL
          for (gsize i = 0; i < (gsize)span; i++)
            v[row * span + i] = from[row * pitch + i * VECTORS];
          winograd_inputs (v + row * span, 1, side);
        }
      ACUITY_UNROLL
      for (int column = 0; column < span; column++)
        {
          winograd_inputs (v + column, span, side);
          ACUITY_UNROLL
          for (int i = column; i < span * span; i += span)
            *(AcuityVector *)(to + i * matrix_bytes) = v[i];
        }
    }
}

ACUITY_ALWAYS_INLINE void
scatter_square (const AcuityNetworkStep *step, int group, int x, int y, int side, const char *from,
                gsize matrix_bytes)
{
  const int span = side + 2;
  const int flags = step->layer.flags;
  const gboolean is_whole = covers (step->area, x, y, side);
  AcuityVector *const all = step->to.data;
  const gssize pitch = (gssize)step->to.rect.width * VECTORS;
  const gssize corner = (gssize)network_place (&step->to, group, x, y) * VECTORS;

  for (int part = 0; part < VECTORS; part++, from += sizeof *all)
    {
      AcuityVector v[MOST * MOST];

      ACUITY_UNROLL
      for (int column = 0; column < span; column++)
        {
          ACUITY_UNROLL
          for (int i = column; i < span * span; i += span)
            v[i] = *(const AcuityVector *)(from + i * matrix_bytes);
          winograd_outputs (v + column, span, side);
        }
      ACUITY_UNROLL
      for (gssize row = 0; row < side; row++)
        {
          winograd_outputs (v + row * span, 1, side);
          ACUITY_UNROLL
          for (gssize i = 0; i < side; i++)
            if (is_whole || network_holds (step->area, x + (int)i, y + (int)row))
              put (&all[corner + row * pitch + i * VECTORS + part], v[row * span + i], flags);
        }
    }
}

/* The cells of a batch, and where its matrices are. */
typedef struct
{
  int count;
  int x[BATCH], y[BATCH];
  char *sums, *values; /* A matrix of sums takes the place of the values before its own. */
  gsize matrix_bytes;
} Batch;

ACUITY_ALWAYS_INLINE void
gather_squares (const AcuityNetworkStep *step, const Batch *batch, int side)
{
  for (int group = 0; group < step->layer.inputs / GROUP; group++)
    for (int i = 0; i < batch->count; i++)
      gather_square (step, group, side * batch->x[i] - 1, side * batch->y[i] - 1, side,
                     (char *)((Panel *)batch->values)[group].rows[i], batch->matrix_bytes);
}

ACUITY_ALWAYS_INLINE void
scatter_squares (const AcuityNetworkStep *step, const Batch *batch, int side)
{
  for (int group = 0; group < step->layer.outputs / GROUP; group++)
    for (int i = 0; i < batch->count; i++)
      scatter_square (step, group, side * batch->x[i], side * batch->y[i], side,
                      (const char *)((const Panel *)batch->sums)[group].rows[i],
                      batch->matrix_bytes);
}

static void
gather_pixels (const AcuityNetworkStep *step, const Batch *batch)
{
  const int side = step->layer.kind == NETWORK_DOWN ? 2 : 1;
  Panel *panel = (Panel *)batch->values;

  for (int tap = 0; tap < side * side; tap++)
    for (int group = 0; group < step->layer.inputs / GROUP; group++, panel++)
      for (int i = 0; i < batch->count; i++)
        memcpy (panel->rows[i],
                pixel_at (&step->from, group, side * batch->x[i] + tap % 2,
                          side * batch->y[i] + tap / 2),
                sizeof panel->rows[i]);
}

static void
scatter_pixels (const AcuityNetworkStep *step, const Batch *batch)
{
  const int side = step->layer.kind == NETWORK_UP ? 2 : 1;
  const Panel *panel = (const Panel *)batch->sums;

  for (int tap = 0; tap < side * side; tap++)
    for (int group = 0; group < step->layer.outputs / GROUP; group++, panel++)
      for (int i = 0; i < batch->count; i++)
        {
          const int x = side * batch->x[i] + tap % 2;
          const int y = side * batch->y[i] + tap / 2;

          if (network_holds (step->area, x, y))
            for (int part = 0; part < VECTORS; part++)
              put (pixel_at (&step->to, group, x, y) + part, panel->rows[i][part],
                   step->layer.flags);
        }
}

/* ---- Batches ---- */

static size_t
spare_bytes (const AcuityNetworkLayer *layer)
{
  return (shape_of (layer).matrices + 1) * shape_of (layer).matrix_bytes;
}

/* The copy of the step tells the compiler that no store changes it. */
static void
run_batch (const AcuityNetworkStep *shared, Shape shape, const Batch *batch)
{
  const AcuityNetworkStep step = *shared;

  if (shape.side == 4)
    gather_squares (&step, batch, 4);
  else if (shape.side == 2)
    gather_squares (&step, batch, 2);
  else
    gather_pixels (&step, batch);
  for (gsize m = 0; m < (gsize)shape.matrices; m++)
    multiply ((const Panel *)(batch->values + m * shape.matrix_bytes), batch->count, shape.inputs,
              (const float *)step.weights + m * shape.inputs * shape.columns, shape.columns,
              (Panel *)(batch->sums + m * shape.matrix_bytes));
  if (shape.side == 4)
    scatter_squares (&step, batch, 4);
  else if (shape.side == 2)
    scatter_squares (&step, batch, 2);
  else
    scatter_pixels (&step, batch);
}

static void
run_thread (int thread, int unused, gpointer data)
{
  Work *work = data;
  const AcuityRect cells = work->cells;
  const int total = cells.width * cells.height;
  const gsize bytes = spare_bytes (&work->step->layer);
  Batch batch = { .sums = work->spare + thread * bytes, .matrix_bytes = work->shape.matrix_bytes };

  batch.values = batch.sums + batch.matrix_bytes;
  for (int first; (first = g_atomic_int_add (&work->next, BATCH)) < total;)
    {
      batch.count = MIN (total - first, BATCH);
      for (int i = 0; i < batch.count; i++)
        {
          batch.x[i] = cells.x + (first + i) % cells.width;
          batch.y[i] = cells.y + (first + i) / cells.width;
        }
      if (batch.count % ROWS)
        memset (batch.sums, 0, bytes); /* The rows past the last are multiplied too. */
      run_batch (work->step, work->shape, &batch);
    }
}

static void
convolve (AcuityLane *lane, const AcuityNetworkStep *step, void *spare)
{
  Work work = { step, shape_of (&step->layer), step->area, spare };
  const int side = step->layer.kind == NETWORK_UP ? 2 : work.shape.side;
  int threads;

  for (int i = 1; i < side; i *= 2)
    work.cells = network_halve (work.cells);
  threads = MIN (lane->threads, acuity_divide_up (work.cells.width * work.cells.height, 2 * BATCH));
  acuity_cpu_share (lane, threads, 1, run_thread, &work);
}

void
ACUITY_FOR_ISA (acuity_network_fill) (AcuityNetworkStages *stages)
{
  *stages = (AcuityNetworkStages){ sizeof (float), square,      arranged_bytes,
                                   arrange,        spare_bytes, convolve };
}
