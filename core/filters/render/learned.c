/* The method `learned`: a network sees the noisy passes, and at its end the regression, which it
 * corrects. */
#include "core/filters/render/steps.h"
#include "core/lib/network/network.h"

/* The formulas read a pixel's neighbours, and mend those from theirs. */
#define FORMULA_REACH 3
/* Of the surroundings whose light is kept. */
#define BALANCE_SIGMA 7.0F
#define BALANCE_REACH 12
#define MARGIN (BALANCE_REACH + FORMULA_REACH)
#define PLANES (ACUITY_LEARNED_PLANES + 2 * ACUITY_BALANCE_PLANES)

static const AcuityNetwork *
network (void)
{
  return acuity_network_find ("render");
}

int
acuity_render_network_reach (const AcuityBackend *backend)
{
  return acuity_network_margin (network (), backend) + MARGIN;
}

int
acuity_render_fitted_reach (const AcuityBackend *backend)
{
  return acuity_network_aside_margin (network (), backend) + BALANCE_REACH + 1;
}

/* For the steps after the network. */
static gsize
room_bytes (int height)
{
  return acuity_workspace_bytes (height + 2 * MARGIN, PLANES);
}

gsize
acuity_render_network_bytes (const AcuityBackend *backend, int width, int height, int threads)
{
  return acuity_network_scratch_bytes (network (), backend, width + 2 * BALANCE_REACH,
                                       height + 2 * BALANCE_REACH, threads)
         + room_bytes (height);
}

static const AcuityLearnArgs *
aimed (AcuityLearnArgs *args, AcuityTensor tensor)
{
  args->tensor = tensor;
  args->area = tensor.rect;
  args->area.x += args->layer.x;
  args->area.y += args->layer.y;
  return args;
}

/* From the network's `output` to the tile of `fitted`. */
static void
conclude (const AcuityWorkspace *whole, gpointer memory, AcuityTensor output, AcuityImage fitted,
          float say, float share)
{
  AcuityWorkspace work = acuity_workspace_around (whole, whole->tile, MARGIN, &fitted);
  AcuityLearnArgs args = { .layer = work.layer, work.passes, fitted, .say = say };

  acuity_workspace_open (&work, PLANES, memory);
  args.learned = acuity_workspace_take (&work, ACUITY_LEARNED_PLANES);
  args.balance = acuity_workspace_take (&work, ACUITY_BALANCE_PLANES);
  work.stages->leave (work.lane, aimed (&args, output));
  work.stages->mirror (work.lane, &(AcuityMirrorArgs){ acuity_workspace_area (&work, BALANCE_REACH),
                                                       work.layer, args.balance });
  acuity_workspace_blur (&work, args.balance, args.balance, BALANCE_SIGMA, BALANCE_REACH, 0);
  work.stages->settle (work.lane, &(AcuitySettleArgs){ work.tile, work.passes, args.learned,
                                                       args.balance, share, fitted });
}

void
acuity_render_correct (const AcuityWorkspace *work, AcuityImage fitted, float say, float share)
{
  const AcuityRenderStages *stages = acuity_render_stages (work->lane->backend);
  const AcuityRect layer = work->layer;
  AcuityRect area = acuity_rect_intersect (acuity_workspace_area (work, BALANCE_REACH), layer);
  AcuityLearnArgs args = { .layer = layer, work->passes, fitted };
  AcuityNetworkPass pass;
  gpointer room;

  area.x -= layer.x;
  area.y -= layer.y;
  room = acuity_network_begin_with_room (
      &pass, network (), work->lane, acuity_round_up (layer.width, network ()->unit),
      acuity_round_up (layer.height, network ()->unit), area, room_bytes (work->tile.height));
  /* A pixel with little alpha borrows the colour of its neighbours. */
  if (acuity_has_alpha (fitted.planes))
    stages->mirror (work->lane,
                    &(AcuityMirrorArgs){ acuity_workspace_area (work, acuity_render_fitted_reach (
                                                                          work->lane->backend)),
                                         layer, fitted });
  stages->enter (work->lane, aimed (&args, pass.input));
  stages->enter_aside (work->lane, aimed (&args, pass.aside));
  acuity_network_run (&pass);
  conclude (work, room, pass.output, fitted, say, share);
}
