#include "cuda/driver.h"

#include "core/error.h"

#include <gmodule.h>

#ifdef G_OS_WIN32
#define DRIVER_LIBRARY "nvcuda.dll"
#else
#define DRIVER_LIBRARY "libcuda.so.1"
#endif

AcuityDriver acuity_driver;

static GMutex lock; /* Held while starting. */
static int state = ACUITY_BACKEND_COLD;
static char *why_absent;
static int device;
static void *context;
static GPtrArray *modules;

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

  if (!acuity_cuda_modules[0].fatbin)
    return g_strdup (
        _ ("This build of Acuity has no CUDA kernels; build it again with nvcc on the PATH."));
  library = g_module_open (DRIVER_LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  if (!library)
    return g_strdup_printf (_ ("No NVIDIA driver was found (%s), so CUDA cannot be used."),
                            DRIVER_LIBRARY);
  for (gsize i = 0; i < G_N_ELEMENTS (entries); i++)
    if (!g_module_symbol (library, entries[i].symbol,
                          G_STRUCT_MEMBER_P (&acuity_driver, entries[i].offset)))
      return g_strdup_printf (_ ("The NVIDIA driver is too old for CUDA here: it lacks %s."),
                              entries[i].symbol);
  return NULL;
}

static char *
load_kernels (void)
{
  modules = g_ptr_array_new ();
  for (const AcuityCudaModule *entry = acuity_cuda_modules; entry->fatbin; entry++)
    {
      void *module;
      CuResult result = acuity_driver.load_module (&module, entry->fatbin);

      if (result != CU_SUCCESS)
        return g_strdup_printf (_ ("Acuity's CUDA kernels do not load on this GPU and driver: %s."),
                                result_text (result));
      g_ptr_array_add (modules, module);
    }
  return NULL;
}

/* Returns the error of a card that is only full: it may have room the next time. */
static GError *
start (void)
{
  char *reason = load_library ();
  CuResult result;

  if (!reason)
    {
      result = acuity_driver.init (0);
      result = result ? result : acuity_driver.device (&device, 0);
      result = result ? result : acuity_driver.retain_context (&context, device);
      result = result ? result : acuity_driver_enter ();
      if (result == CU_OUT_OF_MEMORY)
        return acuity_driver_failure (result);
      reason = result ? g_strdup_printf (_ ("CUDA found no usable NVIDIA GPU: %s."),
                                         result_text (result))
                      : load_kernels ();
    }
  if (reason)
    give_up (reason);
  else
    g_atomic_int_set (&state, ACUITY_BACKEND_READY);
  return NULL;
}

gboolean
acuity_driver_start (GError **error)
{
  G_MUTEX_AUTO_LOCK (&lock, locker);
  GError *failure = acuity_driver_get_state () == ACUITY_BACKEND_COLD ? start () : NULL;

  if (acuity_driver_get_state () == ACUITY_BACKEND_ABSENT)
    failure = g_error_new_literal (ACUITY_ERROR, ACUITY_ERROR_NO_GPU,
                                   g_atomic_pointer_get (&why_absent));
  if (failure)
    g_propagate_error (error, failure);
  return failure == NULL;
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

  if (!acuity_driver_start (error))
    return NULL;
  acuity_driver.device_name (name, sizeof name - 1, device);
  acuity_driver.device_memory (&bytes, device);
  acuity_driver.attribute (&major, CU_COMPUTE_CAPABILITY_MAJOR, device);
  acuity_driver.attribute (&minor, CU_COMPUTE_CAPABILITY_MINOR, device);
  acuity_driver.driver_version (&version);
  return g_strdup_printf (_ ("%s (%d GiB, sm_%d%d, CUDA %d.%d)"), name,
                          (int)(((bytes >> 29) + 1) / 2), major, minor, version / 1000,
                          version % 1000 / 10);
}

CuResult
acuity_driver_enter (void)
{
  return acuity_driver.set_context (context);
}

CuResult
acuity_driver_find_kernel (const char *name, void **function)
{
  for (guint i = 0; i < modules->len; i++)
    if (g_str_has_prefix (name, acuity_cuda_modules[i].prefix))
      return acuity_driver.find_function (function, modules->pdata[i], strchr (name, '.') + 1);
  return CU_NOT_FOUND;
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
