/* A stand-in for NVIDIA's driver that runs Acuity's kernels on the processor. It checks their logic
 * and the code around them where there is no GPU, and says nothing about races or speed.
 *
 * EMULATOR_FAULT=CALL:N:RESULT makes the Nth use of a call, and all later ones, return RESULT. With
 * :LAST after that, only those up to that one do. EMULATOR_TRACE prints a line for each context.
 * EMULATOR_LAUNCHES=time prints each launch's kernel, blocks and seconds; with =count, none runs.
 */
#include "cuda/driver.h"
#include "tests/emulator/grid.h"

#include <gmodule.h>

/* The definitions must match what the loader expects. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): these are declarators.
#define DECLARE(member, symbol, parameters) CuResult symbol parameters;
ACUITY_DRIVER_CALLS (DECLARE)

enum
{
  CU_INVALID_VALUE = 1,
  CU_INVALID_CONTEXT = 201,
};

static GModule *self;
static gboolean has_context;
static int blocks;              /* Of memory, that are not yet freed. */
static _Thread_local int depth; /* Of the stack of contexts. */

static CuResult
fault (const char *call)
{
  static int uses;
  g_auto (GStrv) parts
      = g_strsplit (g_getenv ("EMULATOR_FAULT") ? g_getenv ("EMULATOR_FAULT") : "::", ":", 4);
  int use = g_str_equal (parts[0], call) ? g_atomic_int_add (&uses, 1) + 1 : 0;

  if (use == 0 || use < g_ascii_strtoll (parts[1], NULL, 10)
      || (parts[3] && use > g_ascii_strtoll (parts[3], NULL, 10)))
    return CU_SUCCESS;
  return (CuResult)g_ascii_strtoll (parts[2], NULL, 10);
}

static CuResult
enter (const char *call)
{
  return depth > 0 ? fault (call) : CU_INVALID_CONTEXT;
}

CuResult
cuInit (unsigned flags)
{
  return fault (G_STRFUNC);
}

CuResult
cuGetErrorString (CuResult result, const char **text)
{
  *text = result == CU_OUT_OF_MEMORY ? "out of memory" : "emulated fault";
  return CU_SUCCESS;
}

CuResult
cuDriverGetVersion (int *version)
{
  *version = 12000;
  return CU_SUCCESS;
}

CuResult
cuDeviceGet (int *device, int ordinal)
{
  *device = ordinal;
  return CU_SUCCESS;
}

CuResult
cuDeviceGetName (char *name, int size, int device)
{
  g_strlcpy (name, "Emulator", size);
  return CU_SUCCESS;
}

CuResult
cuDeviceTotalMem_v2 (size_t *bytes, int device)
{
  *bytes = (size_t)4 << 30;
  return CU_SUCCESS;
}

CuResult
cuDeviceGetAttribute (int *value, int attribute, int device)
{
  *value = attribute == CU_MULTIPROCESSOR_COUNT ? 3 : 0; /* As the smallest cards have. */
  return CU_SUCCESS;
}

CuResult
cuCtxCreate_v2 (void **context, unsigned flags, int device)
{
  CuResult result = fault (G_STRFUNC);

  g_assert (flags == CU_CONTEXT_BLOCKING_SYNC && !has_context);
  *context = &blocks;
  has_context = result == CU_SUCCESS;
  depth += has_context;
  if (has_context && g_getenv ("EMULATOR_TRACE"))
    g_printerr ("emulator: created a context\n");
  return result;
}

CuResult
cuCtxDestroy_v2 (void *context)
{
  g_assert (has_context && depth == 0 && g_atomic_int_get (&blocks) == 0);
  has_context = FALSE;
  return CU_SUCCESS;
}

CuResult
cuCtxPushCurrent_v2 (void *context)
{
  g_assert (has_context && depth == 0);
  depth++;
  return CU_SUCCESS;
}

CuResult
cuCtxPopCurrent_v2 (void **context)
{
  g_assert (depth == 1);
  depth--;
  return CU_SUCCESS;
}

CuResult
cuModuleLoadData (void **module, const void *image)
{
  *module = self = g_module_open (ACUITY_DRIVER_LIBRARY, G_MODULE_BIND_LOCAL);
  return enter (G_STRFUNC);
}

CuResult
cuModuleGetFunction (void **function, void *module, const char *name)
{
  *function = (void *)g_intern_string (name);
  return g_module_symbol (module, name, &(void *){ NULL }) ? enter (G_STRFUNC) : CU_NOT_FOUND;
}

/* New memory is all NaN, so that reading what nothing wrote shows in the result. */
static CuResult
allocate (const char *call, void **memory, size_t bytes)
{
  CuResult result = bytes > 0 ? enter (call) : CU_INVALID_VALUE;

  if (result == CU_SUCCESS)
    {
      *memory = memset (g_aligned_alloc (bytes, 1, 256), 0xFF, bytes);
      g_atomic_int_inc (&blocks);
    }
  return result;
}

CuResult
cuMemAlloc_v2 (CuAddress *memory, size_t bytes)
{
  void *block = NULL;
  CuResult result = allocate (G_STRFUNC, &block, bytes);

  *memory = GPOINTER_TO_SIZE (block);
  return result;
}

CuResult
cuMemFree_v2 (CuAddress memory)
{
  return cuMemFreeHost (GSIZE_TO_POINTER (memory));
}

CuResult
cuMemAllocHost_v2 (void **memory, size_t bytes)
{
  return allocate (G_STRFUNC, memory, bytes);
}

CuResult
cuMemFreeHost (void *memory)
{
  g_assert (depth > 0);
  g_aligned_free (memory);
  g_atomic_int_add (&blocks, -1);
  return CU_SUCCESS;
}

CuResult
cuMemcpyHtoDAsync_v2 (CuAddress to, const void *from, size_t bytes, void *stream)
{
  memcpy (GSIZE_TO_POINTER (to), from, bytes);
  return enter (G_STRFUNC);
}

CuResult
cuMemcpyDtoHAsync_v2 (void *to, CuAddress from, size_t bytes, void *stream)
{
  memcpy (to, GSIZE_TO_POINTER (from), bytes);
  return enter (G_STRFUNC);
}

CuResult
cuMemsetD8Async (CuAddress to, unsigned char value, size_t bytes, void *stream)
{
  memset (GSIZE_TO_POINTER (to), value, bytes);
  return enter (G_STRFUNC);
}

CuResult
cuStreamCreate (void **stream, unsigned flags)
{
  *stream = NULL;
  return enter (G_STRFUNC);
}

CuResult
cuStreamDestroy_v2 (void *stream)
{
  return CU_SUCCESS;
}

CuResult
cuStreamSynchronize (void *stream)
{
  return enter (G_STRFUNC);
}

CuResult
cuLaunchKernel (void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream,
                void **arguments, void **extra)
{
  const gboolean fits = grid_x > 0 && grid_y > 0 && grid_z > 0 && MAX (grid_y, grid_z) < 1 << 16;
  CuResult result = fits ? enter (G_STRFUNC) : CU_INVALID_VALUE;
  const char *report = g_getenv ("EMULATOR_LAUNCHES");
  double seconds = 0;
  void *kernel;

  if (result == CU_SUCCESS && g_strcmp0 (report, "count") != 0
      && g_module_symbol (self, function, &kernel))
    seconds = emulator_run_grid (kernel, arguments[0], (Index){ grid_x, grid_y, grid_z }, block_x);
  if (report)
    g_printerr ("emulator: %s, %u blocks, %.0f us\n", (char *)function, grid_x * grid_y * grid_z,
                1e6 * seconds);
  return result;
}
