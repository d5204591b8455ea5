/* Works out, from the last layer back, what each must compute, and runs them. */
#include "core/lib/network/network.h"
#include "core/lib/network/weights.h"
#include "core/rect.h"

/* Further from every edge than any network reaches, and on every grid. */
#define FAR 4096

/* The pixels along one axis that 3 x 3 taps need, in squares of `side`. A square's first and last
 * pixels read one past it. */
static void
reach (int *start, int *length, int side)
{
  const int end = *start + *length;

  *start -= *start % side ? *start % side : 1;
  *length = (end % side ? acuity_round_up (end, side) : end + 1) - *start;
}

static AcuityRect
needs (const AcuityNetworkStages *stages, const AcuityNetworkLayer *layer, AcuityRect area)
{
  if (layer->kind == NETWORK_DOWN)
    return (AcuityRect){ 2 * area.x, 2 * area.y, 2 * area.width, 2 * area.height };
  if (layer->kind == NETWORK_UP)
    return network_halve (area);
  if (layer->kind == NETWORK_WIDE)
    {
      reach (&area.x, &area.width, stages->square (layer));
      reach (&area.y, &area.height, stages->square (layer));
    }
  return area;
}

/* Sets the steps' rectangles, and the inputs'. */
static void
find_areas (AcuityNetworkPass *pass, const AcuityNetworkStages *stages, int width, int height,
            AcuityRect area)
{
  const AcuityNetwork *network = pass->network;
  AcuityRect wanted[NETWORK_MAX_SLOTS] = { { 0 } };

  wanted[network->layers[network->n_layers - 1].target] = area;
  for (int i = network->n_layers - 1; i >= 0; i--)
    {
      const AcuityNetworkLayer *layer = &network->layers[i];
      const int level = layer->level - (layer->kind == NETWORK_DOWN) + (layer->kind == NETWORK_UP);
      AcuityNetworkStep *step = &pass->steps[i];
      AcuityRect *source = &wanted[layer->source];

      *step = (AcuityNetworkStep){ *layer, .area = wanted[layer->target] };
      step->known = acuity_rect_intersect (needs (stages, layer, step->area),
                                           (AcuityRect){ 0, 0, width >> level, height >> level });
      if (!(layer->flags & NETWORK_ADD))
        wanted[layer->target] = (AcuityRect){ 0 };
      *source = source->width > 0 ? acuity_rect_unite (*source, step->known) : step->known;
      if (layer->source == NETWORK_ASIDE)
        pass->aside = (AcuityTensor){ NULL, *source, layer->inputs };
    }
  pass->input = (AcuityTensor){ NULL, wanted[0], network->layers->inputs };
}

static gsize
tensor_bytes (const AcuityNetworkStages *stages, AcuityRect rect, int channels)
{
  return ((gsize)rect.width * rect.height * channels * stages->value_bytes + 255) / 256 * 256;
}

/* Where each slot starts in one block of memory, then where the spare does, and then its end. */
static void
lay_out (const AcuityNetworkPass *pass, const AcuityNetworkStages *stages, int threads,
         gsize starts[NETWORK_MAX_SLOTS + 2])
{
  gsize sizes[NETWORK_MAX_SLOTS + 1] = {
    tensor_bytes (stages, pass->input.rect, pass->input.channels), [NETWORK_ASIDE] = tensor_bytes (
                                                                       stages, pass->aside.rect,
                                                                       pass->aside.channels)
  };

  for (int i = 0; i < pass->network->n_layers; i++)
    {
      const AcuityNetworkLayer *layer = &pass->steps[i].layer;

      sizes[layer->target]
          = MAX (sizes[layer->target], tensor_bytes (stages, pass->steps[i].area, layer->outputs));
      sizes[NETWORK_MAX_SLOTS]
          = MAX (sizes[NETWORK_MAX_SLOTS], threads * stages->spare_bytes (layer));
    }
  starts[0] = 0;
  for (int i = 0; i <= NETWORK_MAX_SLOTS; i++)
    starts[i + 1] = starts[i] + sizes[i];
}

/* All grids repeat after this many pixels. */
static int
period (const AcuityNetwork *network)
{
  return MAX (2 * network->unit, 8);
}

static int
margin_of (const AcuityNetwork *network, const AcuityBackend *backend, gboolean is_aside)
{
  AcuityNetworkPass pass = { network };
  int margin = 0;

  /* The grids are the same from either side. */
  for (int at = FAR; at < FAR + period (network); at++)
    {
      find_areas (&pass, acuity_network_stages (backend), 2 * FAR, 2 * FAR,
                  (AcuityRect){ at, at, 1, 1 });
      margin = MAX (margin, at - (is_aside ? pass.aside : pass.input).rect.x);
    }
  return margin;
}

int
acuity_network_margin (const AcuityNetwork *network, const AcuityBackend *backend)
{
  return margin_of (network, backend, FALSE);
}

int
acuity_network_aside_margin (const AcuityNetwork *network, const AcuityBackend *backend)
{
  return margin_of (network, backend, TRUE);
}

gsize
acuity_network_scratch_bytes (const AcuityNetwork *network, const AcuityBackend *backend, int width,
                              int height, int threads)
{
  const AcuityNetworkStages *stages = acuity_network_stages (backend);
  const int more = period (network);
  AcuityNetworkPass pass = { network };
  gsize starts[NETWORK_MAX_SLOTS + 2];

  find_areas (&pass, stages, G_MAXINT, G_MAXINT,
              (AcuityRect){ FAR, FAR, width + more, height + more });
  lay_out (&pass, stages, threads, starts);
  return starts[NETWORK_MAX_SLOTS + 1];
}

gpointer
acuity_network_begin_with_room (AcuityNetworkPass *pass, const AcuityNetwork *network,
                                AcuityLane *lane, int width, int height, AcuityRect area,
                                gsize room)
{
  const AcuityNetworkStages *stages = acuity_network_stages (lane->backend);
  AcuityTensor slots[NETWORK_MAX_SLOTS] = { { NULL } };
  gsize starts[NETWORK_MAX_SLOTS + 2];
  guint8 *memory;

  *pass = (AcuityNetworkPass){ network, lane };
  find_areas (pass, stages, width, height, area);
  lay_out (pass, stages, lane->threads, starts);
  memory = acuity_lane_scratch (lane, starts[NETWORK_MAX_SLOTS + 1] + room);
  if (!memory)
    return NULL;
  pass->spare = memory + starts[NETWORK_MAX_SLOTS];
  pass->input.data = memory;
  pass->aside.data = memory + starts[NETWORK_ASIDE];
  slots[0] = pass->input;
  slots[NETWORK_ASIDE] = pass->aside;
  for (AcuityNetworkStep *step = pass->steps; step < pass->steps + network->n_layers; step++)
    {
      const int target = step->layer.target;

      if (!(step->layer.flags & NETWORK_ADD))
        slots[target] = (AcuityTensor){ memory + starts[target], step->area, step->layer.outputs };
      step->from = slots[step->layer.source];
      pass->output = step->to = slots[target];
    }
  return memory + starts[NETWORK_MAX_SLOTS + 1];
}

void
acuity_network_begin (AcuityNetworkPass *pass, const AcuityNetwork *network, AcuityLane *lane,
                      int width, int height, AcuityRect area)
{
  acuity_network_begin_with_room (pass, network, lane, width, height, area, 0);
}

void
acuity_network_run (AcuityNetworkPass *pass)
{
  AcuityLane *lane = pass->lane;
  AcuityNetworkWeights *weights;

  if (!acuity_lane_ok (lane))
    return;
  weights = acuity_network_weights_hold (pass);
  for (int i = 0; i < pass->network->n_layers && acuity_lane_poll (lane); i++)
    acuity_network_stages (lane->backend)->convolve (lane, &pass->steps[i], pass->spare);
  lane->backend->wait (lane);
  acuity_network_weights_let_go (weights);
}
