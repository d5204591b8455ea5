#pragma once

typedef struct
{
  unsigned x, y, z;
} Index;

/* Runs a kernel to its end. One launch runs at a time. */
/* Returns the process's seconds of processor time meanwhile. */
double emulator_run_grid (void (*kernel) (const void *), const void *arguments, Index grid,
                          unsigned threads);
