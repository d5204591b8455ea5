/* Prints what `auto` measures on this machine. The probes' constants are set so that one core with
 * AVX2 and an H100 each give 1. */
#include "core/lane.h"

int
main (void)
{
  const AcuityBackend *backends[]
      = { acuity_cpu_backend (), acuity_cpu_backend (), acuity_cuda_backend () };

  for (gsize i = 0; i < G_N_ELEMENTS (backends); i++)
    {
      g_autoptr (AcuityLane) lane = acuity_lane_acquire (backends[i]);

      lane->threads = i == 1 ? (int)g_get_num_processors () : 1;
      for (int run = 0; run < 3 && acuity_lane_ok (lane); run++)
        {
          AcuitySpeed speed = backends[i]->measure (lane);

          g_print ("%s, %d threads: %.2f times the reference; %.1f GB/s on the bus\n",
                   backends[i]->name, lane->threads, speed.arithmetic, speed.bus / 1e9);
        }
    }
  return 0;
}
