/* A block's threads are coroutines, which take turns from one barrier to the next. */
#include "tests/emulator/grid.h"

#include <glib.h>
#include <ucontext.h>

#define MAX_THREADS 1024
#define STACK_BYTES ((gsize)64 << 10)

/* For __builtin_setjmp(), which unlike swapcontext() makes no system call. */
typedef void *Place[5];

Index threadIdx, blockIdx, gridDim;

static struct
{
  Place place;
  gpointer stack;
  gboolean running;
} fibers[MAX_THREADS];

static Place scheduler;
static void (*current_kernel) (const void *);
static const void *current_arguments;

static __attribute__ ((noinline, noreturn)) void
jump (Place to)
{
  __builtin_longjmp (to, 1);
}

static __attribute__ ((noinline)) void
swap (Place from, Place to)
{
  if (!__builtin_setjmp (from))
    jump (to);
}

void __syncthreads (void); // NOLINT(bugprone-reserved-identifier): CUDA's name.

void
__syncthreads (void)
{
  swap (fibers[threadIdx.x].place, scheduler);
}

static void
run_fiber (void)
{
  for (;;)
    {
      current_kernel (current_arguments);
      fibers[threadIdx.x].running = FALSE;
      __syncthreads ();
    }
}

static __attribute__ ((noinline)) void
start_fiber (unsigned thread)
{
  static ucontext_t context;

  getcontext (&context);
  context.uc_stack
      = (stack_t){ .ss_sp = fibers[thread].stack = g_malloc (STACK_BYTES), .ss_size = STACK_BYTES };
  makecontext (&context, run_fiber, 0);
  setcontext (&context);
}

static __attribute__ ((noinline)) void
resume (unsigned thread)
{
  threadIdx.x = thread;
  if (fibers[thread].stack)
    swap (scheduler, fibers[thread].place);
  else if (!__builtin_setjmp (scheduler))
    start_fiber (threadIdx.x);
}

static void
run_block (unsigned threads)
{
  for (unsigned i = 0; i < threads; i++)
    fibers[i].running = TRUE;
  for (unsigned waiting = threads; waiting > 0;)
    {
      waiting = 0;
      for (unsigned i = 0; i < threads; i++)
        {
          resume (i);
          waiting += fibers[i].running;
        }
      if (waiting != 0 && waiting != threads)
        g_error ("Only %u of %u threads reached a barrier", waiting, threads);
    }
}

void
emulator_run_grid (void (*kernel) (const void *), const void *arguments, Index grid,
                   unsigned threads)
{
  static GMutex lock;
  G_MUTEX_AUTO_LOCK (&lock, locker);

  g_assert (threads <= MAX_THREADS && grid.x > 0 && grid.y - 1 < 65535 && grid.z - 1 < 65535);
  current_kernel = kernel;
  current_arguments = arguments;
  gridDim = grid;
  for (blockIdx.z = 0; blockIdx.z < grid.z; blockIdx.z++)
    for (blockIdx.y = 0; blockIdx.y < grid.y; blockIdx.y++)
      for (blockIdx.x = 0; blockIdx.x < grid.x; blockIdx.x++)
        run_block (threads);
}
