/* The CUDA back end. */
#include "cuda/driver.h"
#include "cuda/pixels/stages.h"
#include "cuda/stream.h"

const AcuityBackend *
acuity_cuda_backend (void)
{
  static const AcuityBackend backend = {
    .name = "cuda",
    .kind = ACUITY_KIND_CUDA,
    .is_gpu = TRUE,
    .get_state = acuity_driver_get_state,
    .describe = acuity_driver_describe,
    .measure = acuity_cuda_measure,
    .stop = acuity_driver_stop,
    .open_lane = acuity_cuda_open_lane,
    .close_lane = acuity_cuda_close_lane,
    .wait = acuity_cuda_wait,
    .allocate = acuity_cuda_allocate,
    .release = acuity_cuda_release,
    .unpack = acuity_cuda_unpack,
    .pack = acuity_cuda_pack,
  };

  return &backend;
}
