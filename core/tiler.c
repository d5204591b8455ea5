/* Who reads, computes and writes which tile, and when. */
#include "core/error.h"
#include "core/parallel.h"
#include "core/tiler-private.h"

typedef struct
{
  const AcuityPlan *plan;
  const AcuitySurface *sink;
  const AcuityJob *job;

  GArray *tiles;
  AcuityBudget budget;

  int next_tile, tiles_done;
  GError *error;
  GAsyncQueue *to_compute, *to_write;
} Run;

/* Points the tile's pieces at their surfaces' own memory, or reads them into `memory`, which has
 * the budget's `input_bytes`. */
static void
read_tile (const Run *run, AcuityTile *tile, guint8 *memory)
{
  const AcuityPlan *plan = run->plan;

  tile->pieces = (gpointer)memory;
  memory += acuity_whole_lines (plan->n_inputs * sizeof (AcuityPiece));
  for (int i = 0; i < plan->n_inputs; i++)
    {
      const AcuityPlaced *input = &plan->inputs[i];
      const AcuitySurface *surface = input->surface;
      AcuityPiece *piece = &tile->pieces[i];
      AcuityRect own = acuity_plan_needs (plan, tile->rect, i);

      if (plan->padding == ACUITY_PAD_CLIP && run->sink)
        own = acuity_rect_intersect (own, acuity_surface_rect (run->sink, 0, 0));
      if (plan->padding == ACUITY_PAD_CLIP)
        own = acuity_rect_intersect (own, acuity_surface_rect (surface, input->x, input->y));
      *piece = (AcuityPiece){ own };
      if (own.width == 0 || own.height == 0)
        continue;
      own.x -= input->x;
      own.y -= input->y;
      piece->pixels = acuity_surface_peek (surface, own);
      if (piece->pixels.data)
        continue;
      piece->pixels = (AcuityPixels){ memory, (gsize)own.width * surface->pixel_bytes };
      acuity_surface_read_padded (surface, own, plan->padding, piece->pixels);
      memory += acuity_whole_lines (piece->pixels.stride * own.height);
    }
}

/* ---- Progress and failure ---- */

/* Takes `error`; only the first is kept. */
static void
fail (Run *run, GError *error)
{
  if (!g_atomic_pointer_compare_and_exchange (&run->error, NULL, error))
    g_error_free (error);
}

static gboolean
should_go_on (Run *run)
{
  if (g_cancellable_is_cancelled (run->job->cancellable))
    fail (run, acuity_error_new_cancelled ());
  return g_atomic_pointer_get (&run->error) == NULL;
}

static gboolean
lane_is_well (Run *run, const AcuityLane *lane)
{
  if (!acuity_lane_ok (lane))
    fail (run, g_error_copy (lane->error));
  return acuity_lane_ok (lane);
}

static void
count_tile (Run *run, gboolean on_calling_thread)
{
  int done = g_atomic_int_add (&run->tiles_done, 1) + 1;

  if (on_calling_thread)
    acuity_job_report (run->job, (double)done / run->tiles->len);
}

static AcuityLane *
acquire_lane (Run *run)
{
  AcuityLane *lane = acuity_lane_acquire (run->plan->backend);

  lane->threads = run->budget.lane_threads;
  lane->cancellable = run->job->cancellable;
  lane_is_well (run, lane);
  return lane;
}

static gboolean
take_tile (Run *run, AcuityRect *tile)
{
  guint index = (guint)g_atomic_int_add (&run->next_tile, 1);

  if (index >= run->tiles->len)
    return FALSE;
  *tile = g_array_index (run->tiles, AcuityRect, index);
  return TRUE;
}

/* ---- Surfaces that any thread may use: each worker reads, computes and writes ---- */

static void
work_alone (int worker, int unused, gpointer data)
{
  Run *run = data;
  g_autoptr (AcuityLane) lane = acquire_lane (run);
  AcuityTile tile = { 0 };

  while (should_go_on (run) && take_tile (run, &tile.rect))
    {
      guint8 *memory = acuity_lane_host_buffer (lane, ACUITY_HOST_INPUT, run->budget.input_bytes);
      gboolean must_write = FALSE;

      if (run->sink)
        {
          tile.output = acuity_surface_peek (run->sink, tile.rect);
          must_write = tile.output.data == NULL;
        }
      if (must_write)
        tile.output = acuity_lane_host_pixels (lane, ACUITY_HOST_OUTPUT, tile.rect.width,
                                               tile.rect.height, run->sink->pixel_bytes);
      if (!lane_is_well (run, lane))
        return;
      read_tile (run, &tile, memory);
      acuity_tile_compute (run->plan, lane, &tile);
      if (!lane_is_well (run, lane))
        return;
      if (must_write)
        run->sink->write (tile.rect, tile.output, run->sink->data);
      count_tile (run, worker == 0);
    }
}

/* ---- Other surfaces: the calling thread reads and writes, and workers compute ---- */

typedef struct
{
  AcuityTile tile;
  guint8 *memory; /* For the pieces, and then the output. */
} Parcel;

static void
parcel_free (gpointer data)
{
  Parcel *parcel = data;

  acuity_host_release (parcel->memory);
  g_free (parcel);
}

static Parcel *
parcel_new (Run *run)
{
  const AcuityBudget *budget = &run->budget;
  GError *error = NULL;
  guint8 *memory = acuity_host_allocate (budget->input_bytes + budget->output_bytes, &error);
  Parcel *parcel;

  if (!memory)
    {
      fail (run, error);
      return NULL;
    }
  parcel = g_new0 (Parcel, 1);
  parcel->memory = memory;
  return parcel;
}

/* Points the output at the sink's own memory, or at the parcel's. */
static void
aim_output (const Run *run, Parcel *parcel)
{
  if (!run->sink)
    return;
  parcel->tile.output = acuity_surface_peek (run->sink, parcel->tile.rect);
  if (!parcel->tile.output.data)
    parcel->tile.output = (AcuityPixels){ parcel->memory + run->budget.input_bytes,
                                          (gsize)run->budget.tile_width * run->sink->pixel_bytes };
}

static void
compute_parcels (int start, int end, gpointer data)
{
  Run *run = data;
  g_autoptr (AcuityLane) lane = acquire_lane (run);
  gpointer item;

  /* The run itself is the signal to stop. */
  while ((item = g_async_queue_pop (run->to_compute)) != run)
    {
      if (should_go_on (run))
        acuity_tile_compute (run->plan, lane, item);
      lane_is_well (run, lane);
      g_async_queue_push (run->to_write, item);
    }
}

/* Writes whatever is finished; otherwise reads ahead; otherwise waits. */
static void
carry_parcels (Run *run)
{
  int under_way = 0;

  for (gboolean more = TRUE; more || under_way > 0;)
    {
      gboolean may_read = more && under_way < run->budget.max_parcels;
      Parcel *parcel
          = may_read ? g_async_queue_try_pop (run->to_write) : g_async_queue_pop (run->to_write);

      if (parcel)
        {
          under_way--;
          if (should_go_on (run))
            {
              if (run->sink && !acuity_surface_peek (run->sink, parcel->tile.rect).data)
                run->sink->write (parcel->tile.rect, parcel->tile.output, run->sink->data);
              count_tile (run, TRUE);
            }
        }
      else
        parcel = parcel_new (run);

      more = parcel && should_go_on (run) && take_tile (run, &parcel->tile.rect);
      if (more)
        {
          read_tile (run, &parcel->tile, parcel->memory);
          aim_output (run, parcel);
          under_way++;
          g_async_queue_push (run->to_compute, parcel);
        }
      else if (parcel)
        parcel_free (parcel);
    }
}

static void
work_in_relay (Run *run)
{
  AcuityThread **workers = g_newa (AcuityThread *, run->budget.lanes);
  int count = 0;

  while (count < run->budget.lanes
         && (workers[count] = acuity_thread_start (compute_parcels, 0, 1, run)))
    count++;
  if (count > 0)
    carry_parcels (run);
  else
    work_alone (0, 1, run);
  for (int i = 0; i < count; i++)
    g_async_queue_push (run->to_compute, run);
  for (int i = 0; i < count; i++)
    acuity_thread_join (workers[i]);
}

gboolean
acuity_tiler_run (const AcuityPlan *plan, const AcuitySurface *sink, const AcuityRect *rects,
                  int n_rects, const AcuityJob *job, GError **error)
{
  g_autoptr (GArray) tiles = g_array_new (FALSE, FALSE, sizeof (AcuityRect));
  g_autoptr (GAsyncQueue) to_compute = g_async_queue_new ();
  g_autoptr (GAsyncQueue) to_write = g_async_queue_new ();
  Run run = { plan, sink, job, tiles, .to_compute = to_compute, .to_write = to_write };
  gboolean any_thread = !sink || sink->any_thread;

  for (int i = 0; i < plan->n_inputs; i++)
    any_thread &= plan->inputs[i].surface->any_thread;
  run.budget = acuity_budget_cut (plan, job, rects, n_rects, tiles);
  if (any_thread)
    acuity_parallel (run.budget.lanes, run.budget.lanes, work_alone, &run);
  else
    work_in_relay (&run);

  if (run.error)
    g_propagate_error (error, run.error);
  return run.error == NULL;
}
