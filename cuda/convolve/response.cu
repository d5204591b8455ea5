/* What follows the weighted sums: window sums, edges and the response. */
#include "cuda/convolve/kernels.h"

/* One thread for each segment of each line; blockIdx counts groups of lines, segments and planes.
 */
ACUITY_KERNEL (window_sum, AcuityWindowArgs, ACUITY_THREADS, 1)
{
  const AcuityWindow window = args.window;
  const int line = (int)(blockIdx.x * ACUITY_THREADS + threadIdx.x);
  const int plane = (int)blockIdx.z;

  if (line >= (window.vertical ? args.to.width : args.to.height))
    return;

  const float *from = window.vertical ? acuity_row (&args.from, plane, 0) + line
                                      : acuity_row (&args.from, plane, line);
  float *to = window.vertical ? acuity_row (&args.to, plane, 0) + line
                              : acuity_row (&args.to, plane, line);
  const size_t from_step = window.vertical ? args.from.pitch : 1;
  const size_t to_step = window.vertical ? args.to.pitch : 1;
  const int segment = (int)blockIdx.y * window.length - window.phase;
  const int first = acuity_max (segment, 0);
  const int end
      = acuity_min (segment + window.length, window.vertical ? args.to.height : args.to.width);
  double sum = 0.0;

  for (int i = segment + window.length - 1; i >= first; i--)
    {
      sum += acuity_term (from[i * from_step], window.term);
      if (i < end)
        to[i * to_step] = (window.add ? to[i * to_step] : 0.0F) + (float)sum;
    }
  sum = 0.0;
  for (int i = segment + 1; i < end; i++)
    {
      sum += acuity_term (from[(i + window.length - 1) * from_step], window.term);
      if (i >= first)
        to[i * to_step] += (float)sum;
    }
}

ACUITY_KERNEL (mend_edges, AcuityMendArgs, ACUITY_THREADS, 1)
{
  int x;
  int y;

  if (acuity_own_pixel (args.edges.sums, x, y))
    acuity_mend_pixel (&args.edges, args.table, x, y);
}

ACUITY_KERNEL (finish, AcuityFinish, ACUITY_THREADS, 1)
{
  const int hmax = args.recipe.response == ACUITY_RESPONSE_HMAX;
  int x;
  int y;

  if (!acuity_own_pixel (args.sums, x, y))
    return;
  if (args.sums.planes < 3)
    acuity_finish_pixel (&args, 1, args.recipe.alpha_rule, hmax, x, y);
  else
    acuity_finish_pixel (&args, 3, args.recipe.alpha_rule, hmax, x, y);
}
