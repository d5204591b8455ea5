#include "core/filters/stack/agree.h"

#include <float.h>

#define TOP ACUITY_STACK_LEVELS
#define MARGIN(level) (((ACUITY_STACK_AGREE_MARGIN + 2) >> (level)) - 2)

#define TRUST_MARGIN 2

/* Its energy has two more pixels than its trust, and below the top it is halved first. */
static int
band_margin (int band)
{
  return band == TOP ? TRUST_MARGIN + 2 : 2 * (TRUST_MARGIN + 2) + 2;
}

AcuityStackAgreement
acuity_stack_agreement_take (const AcuityStackPass *pass, AcuityStackRoom *room)
{
  const int colors = acuity_stack_colors (pass);
  AcuityStackAgreement self
      = { *room, acuity_stack_mode_is_bracket (pass->settings->mode), acuity_stack_count (pass) };

  for (int band = 0; band <= TOP; band++)
    {
      self.levels[band] = acuity_stack_take (room, band, MARGIN (band), colors + 1);
      self.bands[band] = acuity_stack_take (room, band, band_margin (band), colors + 1);
      self.sums[band] = acuity_stack_take (room, band, acuity_stack_sums_margin (band), colors + 1);
      self.trust[band] = acuity_stack_take (room, acuity_stack_trust_level (band), TRUST_MARGIN, 3);
      if (band < TOP)
        self.energy[band] = acuity_stack_take (room, band + 1, TRUST_MARGIN + 2, 1);
    }
  return self;
}

void
acuity_stack_agreement_start (const AcuityStackAgreement *self)
{
  AcuityLane *lane = self->room.lane;

  for (int band = 0; band <= TOP; band++)
    acuity_stack_stages (lane->backend)
        ->clear (lane, &(AcuityStackClearArgs){ self->sums[band], 1 });
}

static void
split (const AcuityStackAgreement *self, int band)
{
  const AcuityStackRoom *room = &self->room;
  const AcuityStackStages *stages = acuity_stack_stages (room->lane->backend);
  const int margin = band_margin (band);
  AcuityStackBandArgs args
      = { self->bands[band], acuity_stack_trim (room, self->levels[band], band, margin) };

  if (band < TOP)
    {
      stages->halve (room->lane,
                     &(AcuityStackBandArgs){ self->levels[band + 1], self->levels[band] });
      args.coarser = acuity_stack_trim (room, self->levels[band + 1], band + 1, margin / 2 + 1);
    }
  stages->band (room->lane, &args);
  if (band < TOP)
    stages->halve (room->lane,
                   &(AcuityStackBandArgs){ self->energy[band], acuity_stack_last_plane (args.to) });
}

/* What a burst's other layers share against the guide adds up, so the more there are, the sooner
 * each must give way. A bracket's frames differ in their finest detail, by shake and by the
 * camera's denoising; but what moved shows in the coarser bands too. */
void
acuity_stack_agreement_weigh (const AcuityStackAgreement *self, const AcuityStackLimits *limits)
{
  for (int band = 0; band <= TOP; band++)
    split (self, band);
  for (int band = TOP; band >= 0; band--)
    {
      AcuityStackWeighArgs args = {
        self->trust[band],
        band < TOP ? self->energy[band] : acuity_stack_last_plane (self->bands[band]),
        limits[band],
        self->is_bracket ? 4 : 1.5F * sqrtf ((float)self->count),
        .leniency = 8,
        .is_smooth = band < TOP,
      };

      if (self->is_bracket && band + 1 < TOP)
        args.coarser = self->trust[band + 1];
      acuity_stack_stages (self->room.lane->backend)->weigh (self->room.lane, &args);
    }
}

void
acuity_stack_agreement_admit (const AcuityStackAgreement *self)
{
  const AcuityStackRoom *room = &self->room;

  for (int band = 0; band <= TOP; band++)
    {
      const int margin = acuity_stack_sums_margin (band);
      AcuityStackAdmitArgs args
          = { self->sums[band], acuity_stack_trim (room, self->bands[band], band, margin),
              .trust = acuity_stack_trim (room, self->trust[band], acuity_stack_trust_level (band),
                                          band == TOP ? margin : margin / 2 + 1),
              .is_top = band == TOP };

      if (!self->is_bracket)
        args.coverage
            = acuity_stack_trim (room, acuity_stack_last_plane (self->levels[band]), band, margin);
      acuity_stack_stages (room->lane->backend)->admit (room->lane, &args);
    }
}

AcuityImage
acuity_stack_agreement_finish (const AcuityStackAgreement *self)
{
  const AcuityStackRoom *room = &self->room;

  for (int band = TOP; band >= 0; band--)
    {
      AcuityStackCollapseArgs args
          = { self->sums[band], self->sums[band], .lowest = -FLT_MAX, .highest = FLT_MAX };

      if (band < TOP)
        args.coarser = acuity_stack_trim (room, self->sums[band + 1], band + 1,
                                          acuity_stack_sums_margin (band) / 2 + 1);
      acuity_stack_stages (room->lane->backend)->collapse (room->lane, &args);
    }
  return self->sums[0];
}
