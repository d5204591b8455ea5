/* Threads. */
#pragma once

#include <glib.h>

typedef void (*AcuityRangeFunc) (int start, int end, gpointer data);

/* Cuts [0, count) into at most `threads` ranges, runs `func` on all at once, and waits for them.
 * The calling thread takes the first. Calls may nest. */
void acuity_parallel (int threads, int count, AcuityRangeFunc func, gpointer data);
