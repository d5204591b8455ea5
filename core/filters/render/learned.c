/* The method `learned`: a network sees the noisy passes, and at its end the regression, which it
 * corrects. */
#include "core/filters/render/steps.h"
#include "core/lib/network/network.h"

/* The formulas read a pixel's neighbours, and mend those from theirs. */
#define FORMULA_REACH 3

static const AcuityNetwork *
network (void)
{
  return acuity_network_find ("render");
}

int
acuity_render_network_reach (const AcuityBackend *backend)
{
  return acuity_network_margin (network (), backend) + FORMULA_REACH;
}

int
acuity_render_fitted_reach (const AcuityBackend *backend)
{
  return acuity_network_aside_margin (network (), backend);
}

gsize
acuity_render_network_bytes (const AcuityBackend *backend, int width, int height, int threads)
{
  return acuity_network_scratch_bytes (network (), backend, width, height, threads);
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

void
acuity_render_correct (const AcuityWorkspace *work, AcuityImage fitted, float say, float share)
{
  const AcuityRenderStages *stages = acuity_render_stages (work->lane->backend);
  const AcuityRect layer = work->layer;
  AcuityLearnArgs args = { .layer = layer, work->passes, fitted, .say = say, .share = share };
  AcuityNetworkPass pass;

  acuity_network_begin (&pass, network (), work->lane,
                        acuity_round_up (layer.width, network ()->unit),
                        acuity_round_up (layer.height, network ()->unit),
                        (AcuityRect){ work->tile.x - layer.x, work->tile.y - layer.y,
                                      work->tile.width, work->tile.height });
  stages->enter (work->lane, aimed (&args, pass.input));
  stages->enter_aside (work->lane, aimed (&args, pass.aside));
  acuity_network_run (&pass);
  stages->leave (work->lane, aimed (&args, pass.output));
}
