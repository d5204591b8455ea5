#include "tests/emulator/fibers.h"

#include <glib.h>

#ifdef G_OS_WIN32
#include <windows.h>

static void *fibers[MAX_FIBERS];
static void *scheduler;

static void WINAPI
start (void *run)
{
  ((void (*) (void))run) ();
}

void
fiber_resume (unsigned index, void (*run) (void))
{
  if (!fibers[index])
    fibers[index] = CreateFiberEx (0, FIBER_STACK_BYTES, 0, start, (void *)run);
  scheduler = IsThreadAFiber () ? GetCurrentFiber () : ConvertThreadToFiber (NULL);
  SwitchToFiber (fibers[index]);
}

void
fiber_yield (unsigned index)
{
  SwitchToFiber (scheduler);
}
#else
#include <ucontext.h>

/* For __builtin_setjmp(), which unlike swapcontext() makes no system call. */
typedef void *Place[5];

static struct
{
  Place place;
  gpointer stack;
} fibers[MAX_FIBERS];

static Place scheduler;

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

static __attribute__ ((noinline)) void
start (unsigned index, void (*run) (void))
{
  static ucontext_t context;

  getcontext (&context);
  context.uc_stack = (stack_t){ .ss_sp = fibers[index].stack = g_malloc (FIBER_STACK_BYTES),
                                .ss_size = FIBER_STACK_BYTES };
  makecontext (&context, run, 0);
  setcontext (&context);
}

void
fiber_resume (unsigned index, void (*run) (void))
{
  if (fibers[index].stack)
    swap (scheduler, fibers[index].place);
  else if (!__builtin_setjmp (scheduler))
    start (index, run);
}

void
fiber_yield (unsigned index)
{
  swap (fibers[index].place, scheduler);
}
#endif
