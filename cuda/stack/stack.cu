/* The formulas of Stack Layers, with a thread for each pixel. The bus sets their pace. */
#include "core/filters/stack/formulas/focus.h"
#include "core/filters/stack/formulas/guided.h"
#include "core/filters/stack/formulas/pointwise.h"
#include "core/filters/stack/formulas/pyramid.h"
#include "cuda/kernel.h"

#define STACK_KERNEL(name, Args) ACUITY_PIXEL_KERNEL (stack_##name, Args, acuity_stack_##name)

ACUITY_STACK_STAGES (STACK_KERNEL)
