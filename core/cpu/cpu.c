#include "core/cpu/stages.h"
#include "core/error.h"
#include "core/lane.h"

#define MAX_BACKENDS 3

/* The probe's rounds on each thread, and those that the reference core does in a second. */
#define PROBE_ROUNDS 500000
#define REFERENCE_ROUNDS 5e8

static AcuityBackendState
get_state (void)
{
  return ACUITY_BACKEND_READY;
}

static char *
describe (GError **error)
{
  return g_strdup_printf (_ ("Processor (%s)"), acuity_cpu_backend ()->name);
}

static void
do_nothing (AcuityLane *lane)
{
}

static gpointer
allocate (AcuityLane *lane, gsize bytes)
{
  return acuity_lane_ok (lane) ? acuity_host_allocate (bytes, &lane->error) : NULL;
}

/* Enough arithmetic at once to fill a core, so that threads which share one count as one. */
static void
probe (int start, int end, gpointer results)
{
  typedef float Four __attribute__ ((vector_size (16)));
  static const volatile float factor = -1;
  Four values[12];
  const float by = factor;

  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    values[i] = (Four){ 1, 2, 3, 4 } + by * (float)i;
  for (int round = 0; round < PROBE_ROUNDS; round++)
#pragma GCC unroll 12
    for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
      values[i] *= by;
  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    ((float *)results)[start] += values[i][0] + values[i][1] + values[i][2] + values[i][3];
}

static AcuitySpeed
measure (AcuityLane *lane)
{
  /* The probe has the plainest instructions. The filters gain this much from the others. */
  static const double gains[] = { 0.45, 1, 1.3 };
  float *results = g_newa0 (float, lane->threads);
  gint64 least = G_MAXINT64;

  for (int run = 0; run < 3; run++)
    {
      gint64 start = g_get_monotonic_time ();

      acuity_parallel (lane->threads, lane->threads, probe, results);
      least = MIN (least, g_get_monotonic_time () - start + 1);
    }
  return (AcuitySpeed){ gains[lane->backend->kind] * lane->threads * PROBE_ROUNDS
                        / (REFERENCE_ROUNDS * 1e-6 * least) };
}

static const AcuityBackend *
backend_init (AcuityBackendKind kind, const char *name, void (*add_stages) (AcuityBackend *))
{
  static AcuityBackend tables[MAX_BACKENDS];
  AcuityBackend *backend = &tables[kind];

  *backend = (AcuityBackend){
    .name = name,
    .kind = kind,
    .measure = measure,
    .get_state = get_state,
    .describe = describe,
    .open_lane = do_nothing,
    .close_lane = do_nothing,
    .wait = do_nothing,
    .allocate = allocate,
    .release = acuity_host_release,
  };
  add_stages (backend);
  return backend;
}

static gpointer
find_backends (gpointer unused)
{
  static const AcuityBackend *found[MAX_BACKENDS + 1];

  found[0] = backend_init (ACUITY_KIND_BASELINE, "baseline", acuity_add_pixel_stages_baseline);
#ifdef __x86_64__
  if (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma"))
    found[1] = backend_init (ACUITY_KIND_AVX2, "avx2", acuity_add_pixel_stages_avx2);
  if (found[1] && __builtin_cpu_supports ("avx512f") && __builtin_cpu_supports ("avx512bw")
      && __builtin_cpu_supports ("avx512dq") && __builtin_cpu_supports ("avx512vl"))
    found[2] = backend_init (ACUITY_KIND_AVX512, "avx512", acuity_add_pixel_stages_avx512);
#endif
  return (gpointer)found;
}

const AcuityBackend *const *
acuity_cpu_backends (void)
{
  static GOnce once = G_ONCE_INIT;

  return (const AcuityBackend *const *)g_once (&once, find_backends, NULL);
}

const AcuityBackend *
acuity_cpu_backend (void)
{
  const AcuityBackend *const *backend = acuity_cpu_backends ();

  while (backend[1] && g_strcmp0 ((*backend)->name, g_getenv ("ACUITY_CPU")) != 0)
    backend++;
  return *backend;
}
