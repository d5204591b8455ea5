/* time-network NAME cpu|cuda SIDE
 * Prints each layer's time for a tile of the input's size SIDE in the midst of a picture, on one
 * thread, and the multiply-adds a second that a direct sum would need for that. */
#include "core/lib/network/network.h"
#include "core/lib/network/weights.h"
#include "cuda/stream.h"

static void
fill (AcuityLane *lane, const AcuityTensor *tensor)
{
  const gsize count = (gsize)tensor->rect.width * tensor->rect.height * tensor->channels;
  g_autofree guint16 *halves = g_new (guint16, count);

  for (gsize i = 0; i < count; i++)
    halves[i] = (guint16)(0x3000 + (g_random_int () & 0x87FF));
  for (gsize i = 0; i < count && !lane->backend->is_gpu; i++)
    ((float *)tensor->data)[i] = network_widen (halves[i]);
  if (lane->backend->is_gpu)
    ((AcuityTensor *)tensor)->data = acuity_cuda_upload (lane, halves, count * sizeof *halves);
}

static double
time_step (const AcuityNetworkPass *pass, const AcuityNetworkStep *step, int runs)
{
  const gint64 start = g_get_monotonic_time ();

  for (int i = 0; i < runs; i++)
    acuity_network_stages (pass->lane->backend)->convolve (pass->lane, step, pass->spare);
  pass->lane->backend->wait (pass->lane);
  return 1e-6 * (double)(g_get_monotonic_time () - start) / runs;
}

int
main (int argc, char **argv)
{
  if (argc != 4 || !acuity_network_find (argv[1]))
    g_error ("Usage: time-network NAME cpu|cuda SIDE");

  const AcuityNetwork *network = acuity_network_find (argv[1]);
  const gboolean on_card = g_str_equal (argv[2], "cuda");
  const int side = (int)g_ascii_strtoll (argv[3], NULL, 10);
  g_autoptr (AcuityLane) lane
      = acuity_lane_acquire (on_card ? acuity_cuda_backend () : acuity_cpu_backend ());
  AcuityNetworkWeights *weights;
  AcuityNetworkPass pass;
  double total = 0;

  acuity_network_begin (&pass, network, lane, 8192, 8192, (AcuityRect){ 256, 256, side, side });
  weights = acuity_network_weights_hold (&pass);
  g_assert_no_error (lane->error);
  fill (lane, &pass.steps->from);
  for (const AcuityNetworkStep *step = pass.steps; step < pass.steps + network->n_layers; step++)
    {
      const AcuityNetworkLayer *layer = &step->layer;
      const double seconds
          = fmin (time_step (&pass, step, 1), time_step (&pass, step, on_card ? 20 : 1));
      const double sums = (double)step->area.width * step->area.height * layer->inputs
                          * layer->outputs * (layer->kind == NETWORK_UP ? 1 : network_taps (layer));

      g_print ("kind %d, %3d to %3d, %4d wide: %8.3f ms, %8.1f G/s\n", layer->kind, layer->inputs,
               layer->outputs, step->area.width, 1e3 * seconds, 1e-9 * sums / seconds);
      total += seconds;
    }
  g_assert_no_error (lane->error);
  g_print ("%.3f ms\n", 1e3 * total);
  acuity_network_weights_let_go (weights);
  return 0;
}
