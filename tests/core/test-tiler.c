/* The tiler's promises about threads, progress, cancelling and memory. */
#include "core/backend.h"
#include "core/error.h"
#include "tests/core/reference.h"

/* A layer that has no memory: it reads as mid-grey, and checks what is written to it. */
typedef struct
{
  GThread *owner;
  gsize pixels_written;
  double progress;
  GCancellable *cancel_halfway;
} Layer;

static void
read_grey (AcuityRect rect, AcuityPixels pixels, gpointer data)
{
  const Layer *layer = data;

  g_assert_true (g_thread_self () == layer->owner);
  for (int y = 0; y < rect.height; y++)
    memset (pixels.data + y * pixels.stride, 128, (gsize)rect.width * 4);
}

static void
write_grey (AcuityRect rect, AcuityPixels pixels, gpointer data)
{
  Layer *layer = data;

  g_assert_true (g_thread_self () == layer->owner);
  g_assert_cmpint (pixels.data[(rect.height - 1) * pixels.stride + (gsize)rect.width * 4 - 2], ==,
                   128);
  layer->pixels_written += (gsize)rect.width * rect.height;
}

static void
note_progress (double fraction, gpointer data)
{
  Layer *layer = data;

  g_assert_true (g_thread_self () == layer->owner);
  g_assert_cmpfloat (fraction, >, layer->progress);
  layer->progress = fraction;
  if (fraction >= 0.5)
    g_cancellable_cancel (layer->cancel_halfway);
}

static gboolean
blur (Layer *layer, const AcuityBackend *backend, int kernel_size, AcuityRect area, AcuityJob *job,
      GError **error)
{
  AcuitySurface surface = { 19000, 12700, 4, read_grey, write_grey, layer };
  g_autoptr (AcuityKernel) kernel = kernel_new_random (kernel_size, kernel_size, 0.0, FALSE);

  layer->owner = g_thread_self ();
  job->progress = note_progress;
  job->progress_data = layer;
  return convolve_surface (kernel, default_settings (), ACUITY_METHOD_CHEAPEST,
                           (AcuityLayer){ &surface, babl_format ("R'G'B'A u8") }, &surface, area,
                           backend, job, error);
}

static void
test_calling_thread (void)
{
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (4);
  Layer layer = { 0 };

  g_assert_true (
      blur (&layer, acuity_cpu_backend (), 3, (AcuityRect){ 77, 5, 1500, 700 }, &job, NULL));
  g_assert_cmpuint (layer.pixels_written, ==, (gsize)1500 * 700);
  g_assert_cmpfloat (layer.progress, ==, 1.0);
}

static void
test_cancel (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (4);
  g_autoptr (GError) error = NULL;
  Layer layer = { .cancel_halfway = cancellable };

  job.cancellable = cancellable;
  g_assert_false (
      blur (&layer, acuity_cpu_backend (), 3, (AcuityRect){ 0, 0, 2048, 1024 }, &job, &error));
  g_assert_error (error, ACUITY_ERROR, ACUITY_ERROR_CANCELLED);
  g_assert_cmpuint (layer.pixels_written, ==, (gsize)1024 * 1024);
}

/* ---- A back end that counts another's memory ---- */

static struct
{
  const AcuityBackend *inner;
  GMutex lock;
  GHashTable *sizes;
  gsize now, peak;
} meter;

static gpointer
metered_allocate (AcuityLane *lane, gsize bytes)
{
  gpointer memory = meter.inner->allocate (lane, bytes);
  G_MUTEX_AUTO_LOCK (&meter.lock, locker);

  g_hash_table_insert (meter.sizes, memory, GSIZE_TO_POINTER (bytes));
  meter.now += bytes;
  meter.peak = MAX (meter.peak, meter.now);
  return memory;
}

static void
metered_release (gpointer memory)
{
  G_MUTEX_AUTO_LOCK (&meter.lock, locker);

  meter.now -= GPOINTER_TO_SIZE (g_hash_table_lookup (meter.sizes, memory));
  meter.inner->release (memory);
}

/* With -m slow, on 240 megapixels and under the caps that GIMP gets. */
static void
test_memory_cap (const AcuityBackend *backend)
{
  const gsize spectrum = (gsize)16 << 20;
  AcuityBackend metered = *backend;
  g_autoptr (GHashTable) sizes = g_hash_table_new (NULL, NULL);
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (64);
  Layer layer = { 0 };

  meter.inner = backend;
  meter.sizes = sizes;
  meter.peak = 0;
  metered.allocate = metered_allocate;
  metered.release = metered_release;
  if (!g_test_slow ())
    job.host_cap = job.card_cap = (gsize)150 << 20;

  g_assert_true (
      blur (&layer, &metered, 255,
            g_test_slow () ? (AcuityRect){ 0, 0, 19000, 12700 } : (AcuityRect){ 0, 0, 3000, 1500 },
            &job, NULL));
  g_assert_true (job.used == &metered);
  acuity_memory_give_back ();
  g_test_message ("Peak: %d MiB", (int)(meter.peak >> 20));
  g_assert_cmpuint (meter.peak, <=, (backend->is_gpu ? job.card_cap : job.host_cap) + spectrum);
  g_assert_cmpuint (meter.now, ==, 0);
}

static gpointer
refuse_to_allocate (AcuityLane *lane, gsize bytes)
{
  return acuity_lane_ok (lane) ? acuity_host_allocate (G_MAXSSIZE / 2, &lane->error) : NULL;
}

static void
test_out_of_host_memory (void)
{
  AcuityBackend starved = *acuity_cpu_backend ();
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (2);
  g_autoptr (GError) error = NULL;
  Layer layer = { 0 };

  starved.allocate = refuse_to_allocate;
  g_assert_false (blur (&layer, &starved, 31, (AcuityRect){ 0, 0, 2000, 2000 }, &job, &error));
  g_assert_error (error, ACUITY_ERROR, ACUITY_ERROR_MEMORY);
  g_assert_cmpuint (layer.pixels_written, ==, 0);
  acuity_memory_give_back ();
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  g_test_add_func ("/calling-thread", test_calling_thread);
  g_test_add_func ("/cancel", test_cancel);
  g_test_add_func ("/out-of-host-memory", test_out_of_host_memory);
  tests_add_for_backends ("memory-cap", test_memory_cap);
  return g_test_run ();
}
