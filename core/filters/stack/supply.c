#include "core/filters/stack/supply.h"

#define MARGIN ACUITY_STACK_AGREE_MARGIN

static gboolean
mends (const AcuityStackPass *pass)
{
  return pass->facts && pass->settings->deghost
         && acuity_stack_mode_is_bracket (pass->settings->mode);
}

static gboolean
screens (const AcuityStackPass *pass)
{
  return pass->facts && pass->settings->mode == ACUITY_STACK_FOCUS;
}

int
acuity_stack_supply_margin (const AcuityStackPass *pass, int margin)
{
  return mends (pass) ? acuity_round_up (margin, ACUITY_STACK_SCALE) + MARGIN : margin;
}

gboolean
acuity_stack_supply_fills (const AcuityStackPass *pass, int turn)
{
  return mends (pass) && !pass->facts->links[turn].is_alone;
}

int
acuity_stack_supply_layer (const AcuityStackPass *pass, int turn)
{
  return pass->facts ? pass->facts->links[turn].layer : turn;
}

static void
take_for_mending (AcuityStackSupply *self, AcuityStackRoom *room, int margin)
{
  const int colors = acuity_stack_colors (self->pass);
  const int count = acuity_stack_count (self->pass);
  AcuityStackRoom wider
      = { room->lane,
          acuity_rect_widen (room->tile, acuity_round_up (margin, ACUITY_STACK_SCALE)) };

  self->agreement = acuity_stack_agreement_take (self->pass, &wider);
  self->pixels = self->agreement.levels[0];
  self->mask = acuity_stack_take (&wider, 0, MARGIN, 1);
  self->tables = acuity_stack_take_tables (&wider);
  self->reference = acuity_stack_take (&wider, 0, MARGIN, colors + 1);
  self->guide = acuity_stack_take (&wider, 0, MARGIN, colors + 1);
  self->noise = acuity_stack_take (&wider, 0, MARGIN, colors);
  self->extra = acuity_stack_take (&wider, 0, MARGIN, colors);
  self->feather = acuity_stack_take (&wider, ACUITY_STACK_LEVELS, 1, 1);
  for (int i = 0; i < (margin > 0 && count <= ACUITY_STACK_MOST_KEPT ? count : 1); i++)
    self->mended[i] = acuity_stack_take (&wider, 0, 0, colors + 1);
  self->n_kept = margin > 0 && count <= ACUITY_STACK_MOST_KEPT ? 0 : -1;
  room->bytes += wider.bytes;
}

AcuityStackSupply
acuity_stack_supply_take (const AcuityStackPass *pass, AcuityStackRoom *room,
                          const AcuityPiece *pieces, int margin)
{
  AcuityStackSupply self = { pass, pieces, room->lane, acuity_stack_tile_at (room, 0, margin) };

  if (mends (pass))
    {
      take_for_mending (&self, room, margin);
      return self;
    }
  self.pixels = acuity_stack_take (room, 0, margin, acuity_stack_colors (pass) + 1);
  self.mask = acuity_stack_take (room, 0, margin, 1);
  if (screens (pass))
    self.screen = acuity_stack_screen_take (pass, room, self.area);
  return self;
}

static AcuityImage
mended_at (const AcuityStackSupply *self, int turn)
{
  return self->mended[self->n_kept < 0 ? 0 : turn];
}

/* Guides are made pixel by pixel, so that the margin does not grow along the chain. But where a
 * layer ends, the mended one before it is nearer to it than the reference is. */
static void
mend (const AcuityStackSupply *self, int turn)
{
  const AcuityStackStages *stages = acuity_stack_stages (self->lane->backend);
  const AcuityStackLink *link = &self->pass->facts->links[turn];
  const AcuityStackAgreement *agreement = &self->agreement;
  const AcuityStackRoom *room = &agreement->room;
  AcuityStackPredictArgs args = { self->pixels, .next = turn == 0 ? self->reference : self->guide,
                                  self->noise, self->extra, .white = link->guide_white };
  AcuityStackRestoreArgs restore
      = { mended_at (self, turn), acuity_stack_trim (room, args.next, 0, 0) };

  args.source
      = acuity_stack_unpack (self->pass, self->lane, self->pieces, link->layer,
                             acuity_stack_tile_at (room, 0, MARGIN), &self->pixels, &self->mask);
  if (link->is_alone)
    {
      args.next = self->pixels;
      restore.base = acuity_stack_trim (room, args.next, 0, 0);
    }
  else if (turn > 0)
    {
      args.guide = link->starts_anew ? self->reference : self->guide;
      args.tables = acuity_stack_load_tables (self->pass, self->lane, link, self->tables);
    }
  stages->predict (self->lane, &args);
  if (turn > 0 && !link->is_alone)
    {
      const AcuityImage last = acuity_stack_last_plane (agreement->levels[ACUITY_STACK_LEVELS]);

      acuity_stack_agreement_start (agreement);
      acuity_stack_agreement_weigh (agreement, link->limits);
      acuity_stack_agreement_admit (agreement);
      restore.change = acuity_stack_agreement_finish (agreement);
      restore.noise = acuity_stack_trim (room, self->noise, 0, 0);
      restore.extra = acuity_stack_trim (room, self->extra, 0, 0);
      if (!link->starts_anew && !link[-1].is_alone)
        restore.before = mended_at (self, turn - 1);
      restore.tones = args.tables;
      stages->feather (self->lane,
                       &(AcuityStackBandArgs){
                           self->feather, acuity_stack_trim (room, last, ACUITY_STACK_LEVELS, 5) });
      restore.feather = (AcuityStackMap){ self->feather, ACUITY_STACK_SCALE, 2 * ACUITY_STACK_SCALE,
                                          2 * ACUITY_STACK_SCALE };
    }
  stages->restore (self->lane, &restore);
}

gboolean
acuity_stack_supply_get (AcuityStackSupply *self, int turn, AcuityStackSource *source)
{
  const int layer = acuity_stack_supply_layer (self->pass, turn);
  const AcuityRect tile = self->agreement.room.tile;
  AcuityImage mended;

  if (!mends (self->pass))
    {
      *source = acuity_stack_unpack (self->pass, self->lane, self->pieces, layer, self->area,
                                     &self->pixels, &self->mask);
      if (screens (self->pass) && source->inside.width > 0)
        acuity_stack_screen_layer (&self->screen, layer, source);
      return source->inside.width > 0;
    }
  mended = mended_at (self, turn);
  if (turn >= self->n_kept)
    mend (self, turn);
  self->n_kept += turn == self->n_kept;
  *source = acuity_stack_source_of (
      acuity_image_crop (mended, (AcuityRect){ self->area.x - tile.x, self->area.y - tile.y,
                                               self->area.width, self->area.height }));
  return TRUE;
}
