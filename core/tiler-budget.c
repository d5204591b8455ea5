/* Tile sizes and lane counts that keep a job under its caps and within the process's budget. */
#include "core/tiler-private.h"

/* More lanes than this do not fill the bus to a card any better. */
#define MAX_GPU_LANES 8

typedef struct
{
  gsize input, output; /* In the stored format. */
  gsize floats;        /* For babl. */
  gsize device;
} TileBytes;

static TileBytes
tile_bytes (const AcuityPlan *plan, int width, int height)
{
  const gsize area = (gsize)width * height;
  gsize most_moved = plan->format ? area * acuity_format_transfer_bytes (plan->format) : 0;
  TileBytes bytes = {
    .input = acuity_whole_lines (plan->n_inputs * sizeof (AcuityPiece)),
    .output = plan->format ? area * plan->format->pixel_bytes : 0,
    .floats = plan->format && plan->format->to_float ? most_moved : 0,
    .device = plan->scratch_bytes (plan, width, height),
  };

  bytes.input += acuity_whole_lines (plan->piece_bytes);
  for (int i = 0; !plan->piece_bytes && i < plan->n_inputs; i++)
    {
      const AcuityPlaced *input = &plan->inputs[i];
      AcuityRect piece = acuity_plan_needs (plan, (AcuityRect){ 0, 0, width, height }, i);
      gsize pixels;
      gsize moved;

      if (plan->padding == ACUITY_PAD_CLIP)
        piece = (AcuityRect){ 0, 0, MIN (piece.width, input->surface->width),
                              MIN (piece.height, input->surface->height) };
      else
        bytes.device += acuity_image_bytes (piece.width, piece.height, input->format->channels);
      pixels = (gsize)piece.width * piece.height;
      moved = pixels * acuity_format_transfer_bytes (input->format);
      bytes.input += acuity_whole_lines (pixels * input->format->pixel_bytes);
      bytes.floats = MAX (bytes.floats, input->format->to_float ? moved : 0);
      most_moved = MAX (most_moved, moved);
    }
  bytes.device += plan->backend->is_gpu ? 2 * most_moved : 0;
  return bytes;
}

static gsize
lane_host_bytes (const AcuityPlan *plan, TileBytes bytes)
{
  return bytes.input + bytes.output + bytes.floats + (plan->backend->is_gpu ? 0 : bytes.device);
}

static gsize
lanes_that_fit (const AcuityPlan *plan, const AcuityJob *job, TileBytes bytes)
{
  gsize lanes = job->host_cap / lane_host_bytes (plan, bytes);

  return plan->backend->is_gpu ? MIN (MIN (lanes, job->card_cap / bytes.device), MAX_GPU_LANES)
                               : lanes;
}

int
acuity_plan_tiles_that_fit (const AcuityPlan *plan, const AcuityJob *job)
{
  return (int)lanes_that_fit (plan, job, tile_bytes (plan, plan->tile_width, plan->tile_height));
}

/* Under the size of its margins, a smaller tile saves little memory and costs much time. */
static gboolean
halve (int *length, int alignment, int margins)
{
  int half = acuity_round_up (*length / 2, alignment);

  if (half >= *length || half < MAX (margins, 1))
    return FALSE;
  *length = half;
  return TRUE;
}

static AcuityRect
choose_grid (const AcuityPlan *plan, const AcuityJob *job)
{
  const AcuityMargins *margins = &plan->margins;
  AcuityRect grid = plan->blocks;

  grid.width = acuity_round_up (job->tile_width ? job->tile_width : plan->tile_width, grid.width);
  grid.height
      = acuity_round_up (job->tile_height ? job->tile_height : plan->tile_height, grid.height);
  while (lanes_that_fit (plan, job, tile_bytes (plan, grid.width, grid.height)) == 0
         && (halve (&grid.height, plan->blocks.height, margins->top + margins->bottom)
             || halve (&grid.width, plan->blocks.width, margins->left + margins->right)))
    ;
  return grid;
}

static AcuityJob
within_budget (AcuityJob job)
{
  job.host_cap = MIN (job.host_cap, acuity_memory_room (ACUITY_POOL_HOST));
  job.card_cap = MIN (job.card_cap, acuity_memory_room (ACUITY_POOL_CARD));
  return job;
}

AcuityBudget
acuity_budget_cut (const AcuityPlan *plan, const AcuityJob *wish, const AcuityRect *rects,
                   int n_rects, GArray *tiles)
{
  const AcuityJob allowed = within_budget (*wish);
  const AcuityJob *job = &allowed;
  AcuityRect grid = choose_grid (plan, job);
  AcuityBudget budget = { .tile_width = 1, .tile_height = 1 };
  TileBytes bytes;
  gsize lanes;
  gsize spare;

  for (int i = 0; i < n_rects; i++)
    acuity_rect_cut (rects[i], grid, tiles);
  for (guint i = 0; i < tiles->len; i++)
    {
      budget.tile_width = MAX (budget.tile_width, g_array_index (tiles, AcuityRect, i).width);
      budget.tile_height = MAX (budget.tile_height, g_array_index (tiles, AcuityRect, i).height);
    }
  bytes = tile_bytes (plan, budget.tile_width, budget.tile_height);
  lanes = MIN (lanes_that_fit (plan, job, bytes), MIN ((guint)job->threads, tiles->len));
  lanes = MAX (lanes, 1);
  budget.lane_threads = MAX (job->threads / (int)lanes, 1);
  if (plan->shares_tiles && !plan->backend->is_gpu)
    {
      /* Where fewer tiles fit than there are threads, none of those is left idle. */
      budget.lane_threads = MAX (acuity_divide_up (job->threads, (int)lanes), 1);
      lanes = acuity_divide_up (job->threads, budget.lane_threads);
    }

  /* What the lanes leave of the cap holds tiles that are read while a GPU starts. */
  spare = job->host_cap - MIN (job->host_cap, lanes * lane_host_bytes (plan, bytes));
  spare /= bytes.input + bytes.output;
  spare = MIN (spare, plan->backend->get_state () == ACUITY_BACKEND_READY ? lanes + 1 : tiles->len);

  budget.input_bytes = bytes.input;
  budget.output_bytes = bytes.output;
  budget.lanes = (int)lanes;
  budget.max_parcels = (int)(lanes + spare);
  return budget;
}

void
acuity_rect_cut (AcuityRect rect, AcuityRect grid, GArray *parts)
{
  AcuityRect cell = grid;

  if (rect.width <= 0 || rect.height <= 0)
    return;
  for (cell.y = rect.y - acuity_modulo (rect.y - grid.y, grid.height);
       cell.y < rect.y + rect.height; cell.y += grid.height)
    for (cell.x = rect.x - acuity_modulo (rect.x - grid.x, grid.width);
         cell.x < rect.x + rect.width; cell.x += grid.width)
      {
        AcuityRect part = acuity_rect_intersect (rect, cell);

        g_array_append_val (parts, part);
      }
}
