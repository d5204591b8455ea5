#include "core/tiler.h"

#include "core/error.h"
#include "core/parallel.h"

/* More lanes than this do not fill the bus to a card any better. */
#define MAX_GPU_LANES 8

/* A tile on its way between the calling thread and a worker. */
typedef struct
{
  AcuityRect tile;
  AcuityPixels input, output;
} Parcel;

typedef struct
{
  const AcuityPlan *plan;
  const AcuitySurface *source, *sink;
  const AcuityJob *job;

  GArray *tiles;
  int tile_width, tile_height;
  int lanes, max_parcels;

  int next_tile, tiles_done;
  GError *error;
  GAsyncQueue *to_compute, *to_write;
} Run;

/* ---- Sizes ---- */

typedef struct
{
  gsize input, output; /* In the stored format. */
  gsize floats;        /* For babl. */
  gsize device;
} TileBytes;

static TileBytes
tile_bytes (const AcuityPlan *plan, int width, int height)
{
  const AcuityFormat *format = plan->format;
  AcuityRect padded = acuity_rect_grow ((AcuityRect){ 0, 0, width, height }, plan->margins);
  gsize padded_pixels = (gsize)padded.width * padded.height;
  gsize transfer = padded_pixels * acuity_format_transfer_bytes (format);

  return (TileBytes){
    .input = padded_pixels * format->pixel_bytes,
    .output = (gsize)width * height * format->pixel_bytes,
    .floats = format->to_float ? transfer : 0,
    .device = acuity_image_bytes (padded.width, padded.height, format->channels)
              + plan->scratch_bytes (plan, width, height)
              + (plan->backend->is_gpu ? 2 * transfer : 0),
  };
}

static gsize
lane_host_bytes (const Run *run, TileBytes bytes)
{
  return bytes.input + bytes.output + bytes.floats
         + (run->plan->backend->is_gpu ? 0 : bytes.device);
}

static gsize
lanes_that_fit (const Run *run)
{
  TileBytes bytes = tile_bytes (run->plan, run->tile_width, run->tile_height);
  gsize lanes = run->job->host_cap / lane_host_bytes (run, bytes);

  return run->plan->backend->is_gpu ? MIN (lanes, run->job->card_cap / bytes.device) : lanes;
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

static void
choose_tile_size (Run *run)
{
  const AcuityPlan *plan = run->plan;
  const AcuityMargins *margins = &plan->margins;
  int width = run->job->tile_width ? run->job->tile_width : plan->tile_width;
  int height = run->job->tile_height ? run->job->tile_height : plan->tile_height;

  run->tile_width = acuity_round_up (MIN (width, run->sink->width), plan->align_width);
  run->tile_height = acuity_round_up (MIN (height, run->sink->height), plan->align_height);
  while (lanes_that_fit (run) == 0
         && (halve (&run->tile_height, plan->align_height, margins->top + margins->bottom)
             || halve (&run->tile_width, plan->align_width, margins->left + margins->right)))
    ;
}

/* What the lanes leave of the cap holds tiles that are read ahead, as while a GPU starts. */
static void
choose_lanes (Run *run)
{
  TileBytes bytes = tile_bytes (run->plan, run->tile_width, run->tile_height);
  gsize cap = run->job->host_cap;
  gsize lanes = MIN ((gsize)run->job->threads, MIN (lanes_that_fit (run), run->tiles->len));
  gsize spare;

  if (run->plan->backend->is_gpu)
    lanes = MIN (lanes, MAX_GPU_LANES);
  run->lanes = (int)MAX (lanes, 1);
  spare
      = (cap - MIN (cap, run->lanes * lane_host_bytes (run, bytes))) / (bytes.input + bytes.output);
  if (run->plan->backend->get_state () == ACUITY_BACKEND_READY)
    spare = MIN (spare, (gsize)run->lanes + 1);
  run->max_parcels = run->lanes + (int)MIN (spare, run->tiles->len);
}

void
acuity_rect_cut (AcuityRect rect, int cell_width, int cell_height, GArray *parts)
{
  if (rect.width <= 0 || rect.height <= 0)
    return;
  for (int y = rect.y - rect.y % cell_height; y < rect.y + rect.height; y += cell_height)
    for (int x = rect.x - rect.x % cell_width; x < rect.x + rect.width; x += cell_width)
      {
        AcuityRect part
            = acuity_rect_intersect (rect, (AcuityRect){ x, y, cell_width, cell_height });

        g_array_append_val (parts, part);
      }
}

/* ---- One tile ---- */

static void
convert (const Babl *fish, AcuityPixels from, AcuityPixels to, const AcuityImage *size)
{
  for (int y = 0; y < size->height; y++)
    babl_process (fish, from.data + y * from.stride, to.data + y * to.stride, size->width);
}

static AcuityPixels
host_pixels (AcuityLane *lane, AcuityHostBuffer which, int width, int height, gsize pixel_bytes)
{
  gsize stride = width * pixel_bytes;

  return (AcuityPixels){ acuity_lane_host_buffer (lane, which, stride * height), stride };
}

/* Where the back end finds or leaves the pixels that are, or will be, in `stored`. */
static AcuityPixels
transfer_pixels (AcuityLane *lane, const AcuityFormat *format, AcuityPixels stored,
                 const AcuityImage *size)
{
  if (!format->to_float)
    return stored;
  return host_pixels (lane, ACUITY_HOST_FLOATS, size->width, size->height,
                      acuity_format_transfer_bytes (format));
}

static void
compute_band (const AcuityPlan *plan, AcuityLane *lane, const Parcel *parcel)
{
  const AcuityFormat *format = plan->format;
  AcuityRect padded = acuity_rect_grow (parcel->tile, plan->margins);
  AcuityImage input;
  AcuityImage result;
  AcuityPixels pixels;

  acuity_lane_rewind (lane, 0);
  input = acuity_lane_image (lane, padded.width, padded.height, format->channels);
  pixels = transfer_pixels (lane, format, parcel->input, &input);
  if (!acuity_lane_ok (lane))
    return;
  if (format->to_float)
    convert (format->to_float, parcel->input, pixels, &input);
  plan->backend->unpack (lane, pixels, format, &input);

  result = plan->compute (plan, lane, &input, parcel->tile);

  pixels = transfer_pixels (lane, format, parcel->output, &result);
  if (!acuity_lane_ok (lane))
    return;
  plan->backend->pack (lane, &result, format, pixels);
  if (format->from_float)
    convert (format->from_float, pixels, parcel->output, &result);
}

static void
compute_tile (const AcuityPlan *plan, AcuityLane *lane, const Parcel *parcel)
{
  int step = plan->band_height ? plan->band_height : parcel->tile.height;

  for (int y = 0; y < parcel->tile.height; y += step)
    {
      Parcel band = *parcel;

      band.tile.y += y;
      band.tile.height = MIN (step, parcel->tile.height - y);
      band.input.data += y * band.input.stride;
      band.output.data += y * band.output.stride;
      compute_band (plan, lane, &band);
    }
}

static void
read_tile (const Run *run, const Parcel *parcel)
{
  acuity_surface_read_padded (run->source, acuity_rect_grow (parcel->tile, run->plan->margins),
                              run->plan->padding, parcel->input);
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

  if (on_calling_thread && run->job->progress)
    run->job->progress ((double)done / run->tiles->len, run->job->progress_data);
}

static AcuityLane *
acquire_lane (Run *run)
{
  AcuityLane *lane = acuity_lane_acquire (run->plan->backend);

  lane->threads = MAX (run->job->threads / run->lanes, 1);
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
  gsize pixel_bytes = run->plan->format->pixel_bytes;
  Parcel parcel;

  while (should_go_on (run) && take_tile (run, &parcel.tile))
    {
      AcuityRect tile = parcel.tile;
      AcuityRect padded = acuity_rect_grow (tile, run->plan->margins);
      AcuityPixels in_source = acuity_surface_peek (run->source, padded);
      AcuityPixels in_sink = acuity_surface_peek (run->sink, tile);

      parcel.input = in_source.data ? in_source
                                    : host_pixels (lane, ACUITY_HOST_INPUT, padded.width,
                                                   padded.height, pixel_bytes);
      parcel.output = in_sink.data ? in_sink
                                   : host_pixels (lane, ACUITY_HOST_OUTPUT, tile.width, tile.height,
                                                  pixel_bytes);
      if (!lane_is_well (run, lane))
        return;
      if (!in_source.data)
        read_tile (run, &parcel);
      compute_tile (run->plan, lane, &parcel);
      if (!lane_is_well (run, lane))
        return;
      if (!in_sink.data)
        run->sink->write (tile, parcel.output, run->sink->data);
      count_tile (run, worker == 0);
    }
}

/* ---- Other surfaces: the calling thread reads and writes, and workers compute ---- */

static void
parcel_free (gpointer data)
{
  Parcel *parcel = data;

  acuity_host_release (parcel->input.data);
  g_free (parcel);
}

static Parcel *
parcel_new (Run *run)
{
  TileBytes bytes = tile_bytes (run->plan, run->tile_width, run->tile_height);
  GError *error = NULL;
  guint8 *memory = acuity_host_allocate (bytes.input + bytes.output, &error);
  gsize pixel_bytes = run->plan->format->pixel_bytes;
  int margins = run->plan->margins.left + run->plan->margins.right;
  Parcel *parcel;

  if (!memory)
    {
      fail (run, error);
      return NULL;
    }
  parcel = g_new (Parcel, 1);
  parcel->input = (AcuityPixels){ memory, (run->tile_width + margins) * pixel_bytes };
  parcel->output = (AcuityPixels){ memory + bytes.input, run->tile_width * pixel_bytes };
  return parcel;
}

static void
compute_parcels (Run *run)
{
  g_autoptr (AcuityLane) lane = acquire_lane (run);
  gpointer item;

  /* The run itself is the signal to stop. */
  while ((item = g_async_queue_pop (run->to_compute)) != run)
    {
      if (should_go_on (run))
        compute_tile (run->plan, lane, item);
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
      gboolean may_read = more && under_way < run->max_parcels;
      Parcel *parcel
          = may_read ? g_async_queue_try_pop (run->to_write) : g_async_queue_pop (run->to_write);

      if (parcel)
        {
          under_way--;
          if (should_go_on (run))
            {
              run->sink->write (parcel->tile, parcel->output, run->sink->data);
              count_tile (run, TRUE);
            }
        }
      else
        parcel = parcel_new (run);

      more = parcel && should_go_on (run) && take_tile (run, &parcel->tile);
      if (more)
        {
          read_tile (run, parcel);
          under_way++;
          g_async_queue_push (run->to_compute, parcel);
        }
      else if (parcel)
        parcel_free (parcel);
    }
  for (int i = 0; i < run->lanes; i++)
    g_async_queue_push (run->to_compute, run);
}

static void
work_in_relay (int worker, int unused, gpointer data)
{
  if (worker == 0)
    carry_parcels (data);
  else
    compute_parcels (data);
}

gboolean
acuity_tiler_run (const AcuityPlan *plan, const AcuitySurface *source, const AcuitySurface *sink,
                  const AcuityRect *rects, int n_rects, const AcuityJob *job, GError **error)
{
  g_autoptr (GArray) tiles = g_array_new (FALSE, FALSE, sizeof (AcuityRect));
  g_autoptr (GAsyncQueue) to_compute = g_async_queue_new ();
  g_autoptr (GAsyncQueue) to_write = g_async_queue_new ();
  Run run = { plan, source, sink, job, tiles, .to_compute = to_compute, .to_write = to_write };

  choose_tile_size (&run);
  for (int i = 0; i < n_rects; i++)
    acuity_rect_cut (rects[i], run.tile_width, run.tile_height, tiles);
  choose_lanes (&run);

  if (source->any_thread && sink->any_thread)
    acuity_parallel (run.lanes, run.lanes, work_alone, &run);
  else
    acuity_parallel (run.lanes + 1, run.lanes + 1, work_in_relay, &run);

  if (run.error)
    g_propagate_error (error, run.error);
  return run.error == NULL;
}
