/* The part of the CUDA driver API that Acuity uses, declared here so that the C code builds without
 * the toolkit. */
#pragma once

#include "core/backend.h"
#include "core/embedded.h"

#ifdef G_OS_WIN32
#define ACUITY_DRIVER_LIBRARY "nvcuda.dll"
#else
#define ACUITY_DRIVER_LIBRARY "libcuda.so.1"
#endif

typedef int CuResult;
typedef guint64 CuAddress;

enum
{
  CU_SUCCESS = 0,
  CU_OUT_OF_MEMORY = 2,
  CU_NOT_FOUND = 500,
  CU_STREAM_NON_BLOCKING = 1,
  CU_CONTEXT_BLOCKING_SYNC = 4,
  CU_MULTIPROCESSOR_COUNT = 16,
  CU_COMPUTE_CAPABILITY_MAJOR = 75,
  CU_COMPUTE_CAPABILITY_MINOR = 76,
};

/* F (member, exported symbol, parameters) */
// clang-format off
#define ACUITY_DRIVER_CALLS(F) \
  F (init,            cuInit,                   (unsigned flags)) \
  F (error_string,    cuGetErrorString,         (CuResult result, const char **text)) \
  F (driver_version,  cuDriverGetVersion,       (int *version)) \
  F (device,          cuDeviceGet,              (int *device, int ordinal)) \
  F (device_name,     cuDeviceGetName,          (char *name, int size, int device)) \
  F (device_memory,   cuDeviceTotalMem_v2,      (size_t *bytes, int device)) \
  F (attribute,       cuDeviceGetAttribute,     (int *value, int attribute, int device)) \
  F (create_context,  cuCtxCreate_v2,           (void **context, unsigned flags, int device)) \
  F (destroy_context, cuCtxDestroy_v2,          (void *context)) \
  F (push_context,    cuCtxPushCurrent_v2,      (void *context)) \
  F (pop_context,     cuCtxPopCurrent_v2,       (void **context)) \
  F (load_module,     cuModuleLoadData,         (void **module, const void *image)) \
  F (find_function,   cuModuleGetFunction,      (void **function, void *module, const char *name)) \
  F (allocate,        cuMemAlloc_v2,            (CuAddress *memory, size_t bytes)) \
  F (release,         cuMemFree_v2,             (CuAddress memory)) \
  F (allocate_pinned, cuMemAllocHost_v2,        (void **memory, size_t bytes)) \
  F (release_pinned,  cuMemFreeHost,            (void *memory)) \
  F (upload,          cuMemcpyHtoDAsync_v2,     (CuAddress to, const void *from, size_t bytes, void *stream)) \
  F (download,        cuMemcpyDtoHAsync_v2,     (void *to, CuAddress from, size_t bytes, void *stream)) \
  F (fill,            cuMemsetD8Async,          (CuAddress to, unsigned char value, size_t bytes, void *stream)) \
  F (create_stream,   cuStreamCreate,           (void **stream, unsigned flags)) \
  F (destroy_stream,  cuStreamDestroy_v2,       (void *stream)) \
  F (wait,            cuStreamSynchronize,      (void *stream)) \
  F (launch,          cuLaunchKernel,           (void *function, unsigned grid_x, unsigned grid_y, \
                                                 unsigned grid_z, unsigned block_x, unsigned block_y, \
                                                 unsigned block_z, unsigned shared_bytes, void *stream, \
                                                 void **arguments, void **extra))

typedef struct
{
// NOLINTNEXTLINE(bugprone-macro-parentheses): these are declarators.
#define ACUITY_MEMBER(member, symbol, parameters) CuResult (*member) parameters;
  ACUITY_DRIVER_CALLS (ACUITY_MEMBER)
#undef ACUITY_MEMBER
} AcuityDriver;
// clang-format on

/* Valid once acuity_driver_hold() has succeeded. */
extern AcuityDriver acuity_driver;

/* Loads the driver and creates the context if need be, and keeps that until it is let go. The
 * context is our own: whatever else uses CUDA in GIMP's process is not disturbed by it. */
gboolean acuity_driver_hold (GError **error);
/* For a caller that holds it already. */
void acuity_driver_hold_again (void);
void acuity_driver_let_go (void);
/* Destroys the context, unless it is held. */
void acuity_driver_stop (void);
AcuityBackendState acuity_driver_get_state (void);
char *acuity_driver_describe (GError **error);
/* Of a card that is held. */
int acuity_driver_count_multiprocessors (void);

/* A call in the context, which the caller holds. The thread is left with the context that it had.
 */
#define ACUITY_IN_CONTEXT(call) (acuity_driver_enter (), acuity_driver_leave (call))
void acuity_driver_enter (void);
CuResult acuity_driver_leave (CuResult result);

/* In the context. A file's kernels are loaded when the first of them is asked for. */
CuResult acuity_driver_find_kernel (const char *name, void **function);

/* An ACUITY_ERROR_GPU. Any failure but a lack of memory may have spoilt the context, so the card
 * then counts as absent: until it is stopped, or for good after several such. */
GError *acuity_driver_failure (CuResult result);

/* A fatbin for each .cu file. A build without nvcc has none. */
extern const AcuityEmbedded acuity_cuda_modules[];
