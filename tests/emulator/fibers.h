/* Coroutines, which are made at their first turn and never end. */
#pragma once

#define MAX_FIBERS 1024
#define FIBER_STACK_BYTES (64 << 10)

/* Returns when that fiber yields. */
void fiber_resume (unsigned index, void (*run) (void));
void fiber_yield (unsigned index);
