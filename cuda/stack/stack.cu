/* The formulas of Stack Layers, with a thread for each pixel. The bus sets their pace. */
#include "core/filters/stack/formulas/pointwise.h"
#include "core/filters/stack/formulas/pyramid.h"
#include "cuda/kernel.h"

#define STACK_KERNEL(name, Args)                                                                   \
  ACUITY_KERNEL (stack_##name, Args, ACUITY_THREADS, 1)                                            \
  {                                                                                                \
    int x;                                                                                         \
    int y;                                                                                         \
                                                                                                   \
    if (acuity_own_pixel (args.to, x, y))                                                          \
      acuity_stack_##name (&args, x, y);                                                           \
  }

ACUITY_STACK_STAGES (STACK_KERNEL)
