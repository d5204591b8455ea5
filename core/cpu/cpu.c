#include "core/cpu/cpu.h"

#include "core/cpu/stages.h"
#include "core/error.h"
#include "core/lane.h"

#define MAX_BACKENDS 3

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

static const AcuityBackend *
backend_init (AcuityBackend *backend, const char *name, void (*add_stages) (AcuityBackend *))
{
  *backend = (AcuityBackend){
    .name = name,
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
  static AcuityBackend tables[MAX_BACKENDS];
  static const AcuityBackend *found[MAX_BACKENDS + 1];

  found[0] = backend_init (&tables[0], "baseline", acuity_add_stages_baseline);
#ifdef __x86_64__
  if (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma"))
    found[1] = backend_init (&tables[1], "avx2", acuity_add_stages_avx2);
  if (found[1] && __builtin_cpu_supports ("avx512f") && __builtin_cpu_supports ("avx512bw")
      && __builtin_cpu_supports ("avx512dq") && __builtin_cpu_supports ("avx512vl"))
    found[2] = backend_init (&tables[2], "avx512", acuity_add_stages_avx512);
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
