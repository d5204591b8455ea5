/* Threads. They are kept for a while between jobs, and compute in the default floating-point mode.
 */
#pragma once

#include <glib.h>

/* Rounds to the nearest, and flushes nothing to zero, on this thread. */
void acuity_use_default_arithmetic (void);

typedef void (*AcuityRangeFunc) (int start, int end, gpointer data);

/* Cuts [0, count) into at most `threads` ranges, runs `func` on each, and waits for them. The
 * calling thread takes the first, and then any that no thread can be made for. Calls may nest. */
void acuity_parallel (int threads, int count, AcuityRangeFunc func, gpointer data);

typedef struct AcuityThread AcuityThread;

/* Runs `func` on another thread, or returns NULL if none can be made. */
AcuityThread *acuity_thread_start (AcuityRangeFunc func, int start, int end, gpointer data);
void acuity_thread_join (AcuityThread *thread);
