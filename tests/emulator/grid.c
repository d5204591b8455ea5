/* A block's threads are coroutines, which take turns from one barrier to the next. */
#include "tests/emulator/grid.h"

#include "tests/emulator/fibers.h"

#include <glib.h>
#include <time.h>

Index threadIdx, blockIdx, gridDim;

static gboolean running[MAX_FIBERS];
static void (*current_kernel) (const void *);
static const void *current_arguments;

void __syncthreads (void); // NOLINT(bugprone-reserved-identifier): CUDA's name.

void
__syncthreads (void)
{
  fiber_yield (threadIdx.x);
}

static void
run_fiber (void)
{
  for (;;)
    {
      current_kernel (current_arguments);
      running[threadIdx.x] = FALSE;
      __syncthreads ();
    }
}

static void
run_block (unsigned threads)
{
  for (unsigned i = 0; i < threads; i++)
    running[i] = TRUE;
  for (unsigned waiting = threads; waiting > 0;)
    {
      waiting = 0;
      for (unsigned i = 0; i < threads; i++)
        {
          threadIdx.x = i;
          fiber_resume (i, run_fiber);
          waiting += running[i];
        }
      if (waiting != 0 && waiting != threads)
        g_error ("Only %u of %u threads reached a barrier", waiting, threads);
    }
}

double
emulator_run_grid (void (*kernel) (const void *), const void *arguments, Index grid,
                   unsigned threads)
{
  static GMutex lock;
  G_MUTEX_AUTO_LOCK (&lock, locker);
  const clock_t start = clock ();

  g_assert (threads <= MAX_FIBERS && grid.x > 0 && grid.y - 1 < 65535 && grid.z - 1 < 65535);
  current_kernel = kernel;
  current_arguments = arguments;
  gridDim = grid;
  for (blockIdx.z = 0; blockIdx.z < grid.z; blockIdx.z++)
    for (blockIdx.y = 0; blockIdx.y < grid.y; blockIdx.y++)
      for (blockIdx.x = 0; blockIdx.x < grid.x; blockIdx.x++)
        run_block (threads);
  return (double)(clock () - start) / CLOCKS_PER_SEC;
}
