#include "core/lib/fft/fftw-plans.h"

#include "core/error.h"
#include "core/memory.h"

#include <fftw3.h>

/* FFTW_ESTIMATE picks the same algorithm every time. Measured plans would not give the same bytes.
 */
static gpointer
plan_new (int size, gboolean wide, GError **error)
{
  const unsigned flags = FFTW_ESTIMATE | FFTW_DESTROY_INPUT;
  acuity_autorelease fftw_complex *from = acuity_host_allocate (sizeof *from * 2 * size, error);
  gpointer plan;

  if (!from)
    return NULL;
  plan = wide ? (gpointer)fftw_plan_dft_1d (size, from, from + size, FFTW_FORWARD, flags)
              : (gpointer)fftwf_plan_dft_1d (size, (gpointer)from, (gpointer)(from + size),
                                             FFTW_FORWARD, flags);
  if (!plan)
    g_set_error (error, ACUITY_ERROR, ACUITY_ERROR_MEMORY,
                 _ ("FFTW could not plan a transform of %d points."), size);
  return plan;
}

gpointer
acuity_fftw_plan (int size, gboolean wide, GError **error)
{
  static GMutex lock; /* The planner is not thread-safe. */
  static GHashTable *plans;
  G_MUTEX_AUTO_LOCK (&lock, locker);
  gpointer key = GINT_TO_POINTER (2 * size + wide);
  gpointer plan;

  if (!plans)
    {
      plans = g_hash_table_new (NULL, NULL);
#ifdef ACUITY_SHARES_FFTW
      fftw_make_planner_thread_safe ();
      fftwf_make_planner_thread_safe ();
#endif
    }
  plan = g_hash_table_lookup (plans, key);
  if (!plan && (plan = plan_new (size, wide, error)))
    g_hash_table_insert (plans, key, plan);
  return plan;
}
