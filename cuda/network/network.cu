/* The engine's kernels. The way of summing goes by the architecture that they are compiled for, and
 * so does the order of the weights. */
#if __CUDA_ARCH__ >= 750
#include "cuda/network/tensor-cores.h"
#else
#include "cuda/network/floats.h"
#endif

ACUITY_KERNEL (network_arrange, AcuityNetworkArrangeArgs, ACUITY_THREADS, 1)
{
  const int set = (int)blockIdx.y;
  const int place = (int)(blockIdx.x * ACUITY_THREADS + threadIdx.x);

  args.to[set * NETWORK_SET * network_depth (&args.layer) + place]
      = arranged_weight (args.layer, set, place);
}

ACUITY_KERNEL (network_wide, AcuityNetworkStep, NETWORK_THREADS, NETWORK_BLOCKS)
{
  Patch patch = {};

  if (!place_patch (args, (int)blockIdx.x, (int)(blockIdx.y * NETWORK_WARPS + threadIdx.x / 32),
                    patch))
    return;
  sum_wide (args, patch);
  store_sums (args, patch);
}

ACUITY_KERNEL (network_pointwise, AcuityNetworkStep, NETWORK_THREADS, NETWORK_BLOCKS)
{
  Patch patch = {};

  if (!place_patch (args, (int)(blockIdx.x * NETWORK_WARPS + threadIdx.x / 32), (int)blockIdx.y,
                    patch))
    return;
  sum_pointwise (args, patch);
  store_sums (args, patch);
}
