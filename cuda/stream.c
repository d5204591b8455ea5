#include "cuda/stream.h"

#include "core/parallel.h"
#include "cuda/driver.h"

#define BAND_ROWS 4 /* Those of a block. */

/* Pinning costs about a millisecond a megabyte, so copies pass through a small buffer. Other lanes
 * keep the bus busy while one fills or empties its own. */
#define PINNED_BYTES ((gsize)2 << 20)
/* For a lane that has this many threads, and so few others to keep the bus busy. */
#define LARGE_PINNED_BYTES ((gsize)8 << 20)
#define MANY_THREADS 4
#define BYTES_A_THREAD 250000

typedef struct
{
  void *stream;
  guint8 *pinned;
  gsize pinned_bytes;
  gsize pinned_used; /* By copies that may still be queued. */
  GHashTable *kernels;
} Stream;

/* Rows in host memory, seen as one run of bytes. */
typedef struct
{
  guint8 *data;
  gsize stride, row_bytes;
} Rows;

static gboolean
check (AcuityLane *lane, CuResult result)
{
  if (result != CU_SUCCESS)
    acuity_lane_fail (lane, acuity_driver_failure (result));
  return acuity_lane_ok (lane);
}

#define CALL(lane, call) check (lane, ACUITY_IN_CONTEXT (call))

/* NULL on a failed lane. */
static Stream *
stream_of (const AcuityLane *lane)
{
  return acuity_lane_ok (lane) ? lane->backend_data : NULL;
}

static void
pin (AcuityLane *lane, Stream *stream, gsize bytes)
{
  if (stream->pinned)
    ACUITY_IN_CONTEXT (acuity_driver.release_pinned (g_steal_pointer (&stream->pinned)));
  stream->pinned_bytes = bytes;
  CALL (lane, acuity_driver.allocate_pinned ((void **)&stream->pinned, bytes));
}

void
acuity_cuda_open_lane (AcuityLane *lane)
{
  Stream *stream;

  if (!acuity_driver_hold (&lane->error))
    return;
  lane->backend_data = stream = g_new0 (Stream, 1);
  stream->kernels = g_hash_table_new (g_str_hash, g_str_equal);
  if (CALL (lane, acuity_driver.create_stream (&stream->stream, CU_STREAM_NON_BLOCKING)))
    pin (lane, stream, PINNED_BYTES);
}

/* Failures are of no more use to anyone here. */
void
acuity_cuda_close_lane (AcuityLane *lane)
{
  Stream *stream = lane->backend_data;

  if (!stream)
    return;
  if (stream->stream)
    {
      ACUITY_IN_CONTEXT (acuity_driver.wait (stream->stream));
      ACUITY_IN_CONTEXT (acuity_driver.destroy_stream (stream->stream));
    }
  if (stream->pinned)
    ACUITY_IN_CONTEXT (acuity_driver.release_pinned (stream->pinned));
  g_hash_table_unref (stream->kernels);
  g_free (stream);
  acuity_driver_let_go ();
}

void
acuity_cuda_wait (AcuityLane *lane)
{
  Stream *stream = stream_of (lane);

  if (stream && CALL (lane, acuity_driver.wait (stream->stream)))
    stream->pinned_used = 0;
}

/* Memory may outlast every lane, so it holds the context too. */
gpointer
acuity_cuda_allocate (AcuityLane *lane, gsize bytes)
{
  CuAddress memory = 0;

  if (!stream_of (lane) || !CALL (lane, acuity_driver.allocate (&memory, bytes)))
    return NULL;
  acuity_driver_hold_again ();
  return GSIZE_TO_POINTER (memory);
}

void
acuity_cuda_release (gpointer memory)
{
  if (!memory)
    return;
  ACUITY_IN_CONTEXT (acuity_driver.release (GPOINTER_TO_SIZE (memory)));
  acuity_driver_let_go ();
}

typedef struct
{
  Rows rows;
  gsize start;
  guint8 *packed;
  gboolean to_rows;
} Copy;

static void
copy_range (int first, int end, gpointer data)
{
  const Copy *copy = data;
  Rows rows = copy->rows;

  for (gsize done = first; done < (gsize)end;)
    {
      gsize column = (copy->start + done) % rows.row_bytes;
      gsize run = MIN (end - done, rows.row_bytes - column);
      guint8 *at = rows.data + (copy->start + done) / rows.row_bytes * rows.stride + column;

      memcpy (copy->to_rows ? at : copy->packed + done, copy->to_rows ? copy->packed + done : at,
              run);
      done += run;
    }
}

/* Moves the bytes [start, start + count) of `rows` to or from `packed`. One core is much slower
 * than the bus, so a lane that has more uses them. */
static void
copy_rows (const AcuityLane *lane, Rows rows, gsize start, gsize count, guint8 *packed,
           gboolean to_rows)
{
  acuity_parallel (MIN (lane->threads, (int)(count / BYTES_A_THREAD)), (int)count, copy_range,
                   &(Copy){ rows, start, packed, to_rows });
}

static Stream *
stream_to_copy (AcuityLane *lane, gsize bytes)
{
  Stream *stream = stream_of (lane);

  if (stream && lane->threads >= MANY_THREADS
      && stream->pinned_bytes < MIN (bytes, LARGE_PINNED_BYTES))
    {
      acuity_cuda_wait (lane);
      pin (lane, stream, LARGE_PINNED_BYTES);
    }
  return acuity_lane_ok (lane) ? stream : NULL;
}

gpointer
acuity_cuda_upload_rows (AcuityLane *lane, const void *from, gsize stride, gsize row_bytes,
                         int rows)
{
  gsize bytes = row_bytes * rows;
  gpointer to = acuity_lane_scratch (lane, bytes);
  Stream *stream = stream_to_copy (lane, bytes);

  for (gsize done = 0; stream && done < bytes; done += stream->pinned_bytes)
    {
      gsize count = MIN (bytes - done, stream->pinned_bytes);
      guint8 *pinned;

      if (stream->pinned_used + count > stream->pinned_bytes)
        acuity_cuda_wait (lane);
      if (!acuity_lane_ok (lane))
        break;
      pinned = stream->pinned + stream->pinned_used;
      stream->pinned_used += count;
      copy_rows (lane, (Rows){ (guint8 *)from, stride, row_bytes }, done, count, pinned, FALSE);
      CALL (lane,
            acuity_driver.upload (GPOINTER_TO_SIZE (to) + done, pinned, count, stream->stream));
    }
  return to;
}

void
acuity_cuda_download_rows (AcuityLane *lane, const void *from, void *to, gsize stride,
                           gsize row_bytes, int rows)
{
  gsize bytes = row_bytes * rows;
  Stream *stream = stream_to_copy (lane, bytes);

  for (gsize done = 0; stream && done < bytes; done += stream->pinned_bytes)
    {
      gsize count = MIN (bytes - done, stream->pinned_bytes);

      /* The stream runs this after the uploads that still need the buffer. */
      CALL (lane, acuity_driver.download (stream->pinned, GPOINTER_TO_SIZE (from) + done, count,
                                          stream->stream));
      acuity_cuda_wait (lane);
      if (!acuity_lane_ok (lane))
        break;
      copy_rows (lane, (Rows){ to, stride, row_bytes }, done, count, stream->pinned, TRUE);
    }
}

void
acuity_cuda_clear (AcuityLane *lane, gpointer memory, gsize bytes)
{
  Stream *stream = stream_of (lane);

  if (stream)
    CALL (lane, acuity_driver.fill (GPOINTER_TO_SIZE (memory), 0, bytes, stream->stream));
}

void
acuity_cuda_launch (AcuityLane *lane, const char *kernel, AcuityGrid grid, int threads,
                    const void *arguments)
{
  Stream *stream = stream_of (lane);
  void *parameters[] = { (void *)arguments };
  void *function;

  if (!stream)
    return;
  function = g_hash_table_lookup (stream->kernels, kernel);
  if (!function)
    {
      if (!CALL (lane, acuity_driver_find_kernel (kernel, &function)))
        return;
      g_hash_table_insert (stream->kernels, (gpointer)kernel, function);
    }
  CALL (lane, acuity_driver.launch (function, grid.x, grid.y, grid.z, threads, 1, 1, 0,
                                    stream->stream, parameters, NULL));
}

double
acuity_cuda_time_bus (AcuityLane *lane)
{
  const int copies = 4;
  const CuAddress to = GPOINTER_TO_SIZE (acuity_lane_scratch (lane, PINNED_BYTES));
  const Stream *stream = stream_of (lane);
  gint64 least = G_MAXINT64;

  for (int run = 0; run < 2 && stream; run++)
    {
      gint64 start = g_get_monotonic_time ();

      for (int i = 0; i < copies; i++)
        CALL (lane, acuity_driver.upload (to, stream->pinned, PINNED_BYTES, stream->stream));
      acuity_cuda_wait (lane);
      least = MIN (least, g_get_monotonic_time () - start + 1);
    }
  return 1e6 * copies * PINNED_BYTES / least;
}

gboolean
acuity_cuda_next_band (AcuityRect *rest, int places, AcuityRect *band)
{
  const int rows = places * acuity_driver_count_multiprocessors () / MAX (rest->width, 1);

  *band = *rest;
  band->height = MIN (acuity_round_up (MAX (rows, 1), BAND_ROWS), rest->height);
  rest->y += band->height;
  rest->height -= band->height;
  return band->height > 0;
}
