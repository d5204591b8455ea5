#include "cuda/driver.h"

#include "core/error.h"

#include <gmodule.h>

AcuityDriver acuity_driver;

/* After so many, a card is not tried again. */
#define MOST_FAULTS 3

static GMutex lock; /* Held while starting, stopping and loading kernels. */
static int state = ACUITY_BACKEND_COLD;
static int holders, faults;
static char *why_absent;
static int device, multiprocessors;
static void *context;
static GHashTable *modules; /* For each fatbin that is loaded. */

static const char *
result_text (CuResult result)
{
  const char *text = NULL;

  acuity_driver.error_string (result, &text);
  return text ? text : _ ("unknown error");
}

/* Takes `reason`; only the first is kept. */
static void
give_up (char *reason)
{
  if (!g_atomic_pointer_compare_and_exchange (&why_absent, NULL, reason))
    g_free (reason);
  g_atomic_int_set (&state, ACUITY_BACKEND_ABSENT);
}

/* Returns why it failed, or NULL. */
static char *
load_library (void)
{
#define ENTRY(member, symbol, parameters) { #symbol, offsetof (AcuityDriver, member) },
  static const struct
  {
    const char *symbol;
    gsize offset;
  } entries[] = { ACUITY_DRIVER_CALLS (ENTRY) };
  GModule *library;

  if (!acuity_cuda_modules[0].name)
    return g_strdup (
        _ ("This build of Acuity has no CUDA kernels; build it again with nvcc on the PATH."));
  library = g_module_open (ACUITY_DRIVER_LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  if (!library)
    return g_strdup_printf (_ ("No NVIDIA driver was found (%s), so CUDA cannot be used."),
                            ACUITY_DRIVER_LIBRARY);
  for (gsize i = 0; i < G_N_ELEMENTS (entries); i++)
    if (!g_module_symbol (library, entries[i].symbol,
                          G_STRUCT_MEMBER_P (&acuity_driver, entries[i].offset)))
      return g_strdup_printf (_ ("The NVIDIA driver is too old for CUDA here: it lacks %s."),
                              entries[i].symbol);
  return NULL;
}

static CuResult
load_module (const char *kernel, void **module)
{
  gconstpointer fatbin = acuity_embedded_find (acuity_cuda_modules, kernel);
  CuResult result;

  if (g_hash_table_lookup_extended (modules, fatbin, NULL, module))
    return CU_SUCCESS;
  result = fatbin ? acuity_driver.load_module (module, fatbin) : CU_NOT_FOUND;
  if (result == CU_SUCCESS)
    g_hash_table_insert (modules, (gpointer)fatbin, *module);
  return result;
}

static void
drop_context (void)
{
  if (context)
    acuity_driver.destroy_context (g_steal_pointer (&context));
  g_clear_pointer (&modules, g_hash_table_unref);
}

/* Returns the error of a card that is only full: it may have room the next time. */
static GError *
start (void)
{
  char *reason = load_library ();
  gboolean has_context;
  void *module;
  CuResult result;

  if (reason)
    {
      give_up (reason);
      return NULL;
    }
  modules = g_hash_table_new (NULL, NULL);
  result = acuity_driver.init (0);
  result = result ? result : acuity_driver.device (&device, 0);
  result = result ? result
                  : acuity_driver.attribute (&multiprocessors, CU_MULTIPROCESSOR_COUNT, device);
  result
      = result ? result : acuity_driver.create_context (&context, CU_CONTEXT_BLOCKING_SYNC, device);
  has_context = result == CU_SUCCESS;
  /* A new context is current. Every job needs these kernels, and all have code for the same cards.
   */
  if (has_context)
    result = acuity_driver_leave (load_module ("pixels.", &module));
  else
    context = NULL;
  if (result == CU_SUCCESS)
    {
      g_atomic_int_set (&state, ACUITY_BACKEND_READY);
      return NULL;
    }
  drop_context ();
  if (result == CU_OUT_OF_MEMORY)
    return acuity_driver_failure (result);
  give_up (g_strdup_printf (
      has_context ? _ ("Acuity's CUDA kernels do not load on this GPU and driver: %s.")
                  : _ ("CUDA found no usable NVIDIA GPU: %s."),
      result_text (result)));
  return NULL;
}

gboolean
acuity_driver_hold (GError **error)
{
  G_MUTEX_AUTO_LOCK (&lock, locker);
  GError *failure = acuity_driver_get_state () == ACUITY_BACKEND_COLD ? start () : NULL;

  if (acuity_driver_get_state () == ACUITY_BACKEND_ABSENT)
    failure = g_error_new_literal (ACUITY_ERROR, ACUITY_ERROR_NO_GPU,
                                   g_atomic_pointer_get (&why_absent));
  if (failure)
    g_propagate_error (error, failure);
  else
    acuity_driver_hold_again ();
  return failure == NULL;
}

void
acuity_driver_hold_again (void)
{
  g_atomic_int_inc (&holders);
}

void
acuity_driver_let_go (void)
{
  g_atomic_int_add (&holders, -1);
}

void
acuity_driver_stop (void)
{
  G_MUTEX_AUTO_LOCK (&lock, locker);

  if (!context || g_atomic_int_get (&holders) > 0)
    return;
  drop_context ();
  faults += why_absent != NULL;
  if (faults >= MOST_FAULTS)
    return;
  g_clear_pointer (&why_absent, g_free);
  g_atomic_int_set (&state, ACUITY_BACKEND_COLD);
}

AcuityBackendState
acuity_driver_get_state (void)
{
  return g_atomic_int_get (&state);
}

char *
acuity_driver_describe (GError **error)
{
  char name[256] = "";
  size_t bytes = 0;
  int major = 0;
  int minor = 0;
  int version = 0;

  if (!acuity_driver_hold (error))
    return NULL;
  acuity_driver.device_name (name, sizeof name - 1, device);
  acuity_driver.device_memory (&bytes, device);
  acuity_driver.attribute (&major, CU_COMPUTE_CAPABILITY_MAJOR, device);
  acuity_driver.attribute (&minor, CU_COMPUTE_CAPABILITY_MINOR, device);
  acuity_driver.driver_version (&version);
  acuity_driver_let_go ();
  return g_strdup_printf (_ ("%s (%d GiB, sm_%d%d, CUDA %d.%d)"), name,
                          (int)(((bytes >> 29) + 1) / 2), major, minor, version / 1000,
                          version % 1000 / 10);
}

int
acuity_driver_count_multiprocessors (void)
{
  return multiprocessors;
}

/* Where the context cannot be entered, the call fails for the lack of one. */
static _Thread_local gboolean failed_to_enter;

void
acuity_driver_enter (void)
{
  failed_to_enter = acuity_driver.push_context (context) != CU_SUCCESS;
}

CuResult
acuity_driver_leave (CuResult result)
{
  void *popped;

  if (!failed_to_enter)
    acuity_driver.pop_context (&popped);
  failed_to_enter = FALSE;
  return result;
}

CuResult
acuity_driver_find_kernel (const char *name, void **function)
{
  G_MUTEX_AUTO_LOCK (&lock, locker);
  void *module;
  CuResult result = load_module (name, &module);

  return result ? result : acuity_driver.find_function (function, module, strchr (name, '.') + 1);
}

GError *
acuity_driver_failure (CuResult result)
{
  if (result != CU_OUT_OF_MEMORY)
    give_up (
        g_strdup_printf (_ ("CUDA is not used since the GPU failed: %s."), result_text (result)));
  return g_error_new (ACUITY_ERROR, ACUITY_ERROR_GPU, _ ("CUDA reported: %s."),
                      result_text (result));
}
