#include "core/lib/fft/fftw-plans.h"

#include <fftw3.h>

/* FFTW_ESTIMATE picks the same algorithm every time. Measured plans would not give the same bytes.
 */
static gpointer
plan_new (int size, gboolean wide)
{
  const unsigned flags = FFTW_ESTIMATE | FFTW_DESTROY_INPUT;
  gpointer from = g_aligned_alloc (size, sizeof (fftw_complex), 64);
  gpointer to = g_aligned_alloc (size, sizeof (fftw_complex), 64);
  gpointer plan = wide ? (gpointer)fftw_plan_dft_1d (size, from, to, FFTW_FORWARD, flags)
                       : (gpointer)fftwf_plan_dft_1d (size, from, to, FFTW_FORWARD, flags);

  g_aligned_free (from);
  g_aligned_free (to);
  return plan;
}

gpointer
acuity_fftw_plan (int size, gboolean wide)
{
  static GMutex lock; /* The planner is not thread-safe. */
  static GHashTable *plans;
  G_MUTEX_AUTO_LOCK (&lock, locker);
  gpointer key = GINT_TO_POINTER (2 * size + wide);

  if (!plans)
    plans = g_hash_table_new (NULL, NULL);
  if (!g_hash_table_contains (plans, key))
    g_hash_table_insert (plans, key, plan_new (size, wide));
  return g_hash_table_lookup (plans, key);
}
