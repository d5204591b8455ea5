#include "core/filters/stack/bands.h"

#include "core/filters/stack/supply.h"

#include <float.h>

#define LEVELS ACUITY_STACK_LEVELS
#define MARGIN ACUITY_STACK_MARGIN

typedef struct
{
  AcuityStackPass pass;
  const AcuityPlaced *reduced;
  const AcuitySurface *coarse;
} Bands;

/* The images of one tile. */
typedef struct
{
  const Bands *bands;
  AcuityStackRoom room;
  int colors;

  AcuityStackSupply supply;
  AcuityImage survey;
  AcuityImage coverage[LEVELS + 1];                     /* Of all layers. */
  AcuityImage levels[LEVELS + 1], straight[LEVELS + 1]; /* Of one. */
  AcuityImage detail[LEVELS], sums[LEVELS], blended[LEVELS];
} Work;

static Work
work_new (const AcuityPlan *plan, AcuityLane *lane, AcuityRect tile)
{
  return (Work){ (const Bands *)plan, acuity_stack_room (lane, tile), plan->format->channels - 1 };
}

/* Both passes take these first, so that a lane's memory suits both. */
static void
take_blended (Work *work)
{
  for (int level = 0; level < LEVELS; level++)
    work->blended[level] = acuity_stack_take (&work->room, level, acuity_stack_sums_margin (level),
                                              work->colors + 1);
}

/* From `coarser`, if there is one, down through whatever sums there are. */
static void
collapse (const Work *work, AcuityImage coarser, AcuityImage alpha, gboolean is_finished,
          const AcuityTile *tile)
{
  const AcuityStackPass *pass = &work->bands->pass;

  for (int level = LEVELS - 1; level >= 0; level--)
    {
      AcuityStackCollapseArgs args
          = { work->blended[level], work->sums[level], .lowest = -FLT_MAX, .highest = FLT_MAX };

      args.coarser = acuity_stack_trim (&work->room, coarser, level + 1,
                                        acuity_stack_sums_margin (level) / 2 + 1);
      if (level == 0 && !pass->is_reduced)
        {
          args.alpha = alpha;
          if (is_finished && pass->settings->mode == ACUITY_STACK_EXPOSURE)
            {
              args.lowest = 0;
              args.highest = 1;
            }
        }
      acuity_stack_stages (work->room.lane->backend)->collapse (work->room.lane, &args);
      coarser = args.to;
    }
  acuity_stack_pack (pass, work->room.lane, coarser, tile);
}

/* ---- Splitting ---- */

static void
take_for_split (Work *work, const AcuityPiece *pieces)
{
  take_blended (work);
  work->supply = acuity_stack_supply_take (&work->bands->pass, &work->room, pieces, MARGIN (0));
  work->survey = acuity_stack_take (&work->room, 0, MARGIN (0), ACUITY_SURVEY_PLANES);
  work->coverage[0] = acuity_planes (work->survey, ACUITY_SURVEY_COVERAGE, 1);
  work->levels[0]
      = acuity_stack_take (&work->room, 0, MARGIN (0), ACUITY_LEVEL_COLOR + work->colors);
  for (int level = 0; level < LEVELS; level++)
    {
      work->coverage[level + 1] = acuity_stack_take (&work->room, level + 1, MARGIN (level + 1), 1);
      work->levels[level + 1] = acuity_stack_take (&work->room, level + 1, MARGIN (level + 1),
                                                   ACUITY_LEVEL_COLOR + work->colors);
      work->straight[level + 1]
          = acuity_stack_take (&work->room, level + 1, MARGIN (level + 1), work->colors + 1);
      work->detail[level] = acuity_stack_take (
          &work->room, level, acuity_stack_sums_margin (level) + 2, work->colors + 2);
      work->sums[level] = acuity_stack_take (&work->room, level, acuity_stack_sums_margin (level),
                                             work->colors + 1);
    }
}

static AcuityStackLayerArgs
layer_args (const Work *work, AcuityImage to)
{
  const AcuityStackSettings *settings = work->bands->pass.settings;

  return (AcuityStackLayerArgs){ to, work->survey, .mode = settings->mode,
                                 .brightness = (float)settings->brightness };
}

static void
survey (Work *work)
{
  const AcuityStackStages *stages = acuity_stack_stages (work->room.lane->backend);
  AcuityStackLayerArgs args = layer_args (work, work->survey);

  stages->clear (work->room.lane, &(AcuityStackClearArgs){ work->survey });
  for (int turn = 0; turn < acuity_stack_count (&work->bands->pass); turn++)
    if (acuity_stack_supply_get (&work->supply, turn, &args.source))
      stages->survey (work->room.lane, &args);
  for (int level = 0; level < LEVELS; level++)
    stages->reduce (work->room.lane, &(AcuityStackReduceArgs){ work->coverage[level + 1],
                                                               .from = work->coverage[level] });
}

/* Fusion's broad tone must not lean to one layer just because aligning left the others with empty
 * borders. */
static float
strictness (const AcuityStackPass *pass)
{
  return pass->is_reduced && pass->settings->mode == ACUITY_STACK_EXPOSURE ? 3 : 12;
}

static void
add_band (const Work *work, int level)
{
  const AcuityStackStages *stages = acuity_stack_stages (work->room.lane->backend);
  const int margin = acuity_stack_sums_margin (level) + 2;
  const gboolean is_top = level == LEVELS - 1 && !work->bands->reduced;

  stages->reduce (work->room.lane,
                  &(AcuityStackReduceArgs){ work->levels[level + 1], work->straight[level + 1],
                                            work->levels[level] });
  stages->detail (
      work->room.lane,
      &(AcuityStackDetailArgs){
          work->detail[level], acuity_stack_trim (&work->room, work->levels[level], level, margin),
          acuity_stack_trim (&work->room, work->straight[level + 1], level + 1, margin / 2 + 1),
          acuity_stack_trim (&work->room, work->coverage[level + 1], level + 1, margin / 2 + 1),
          strictness (&work->bands->pass), is_top });
  stages->add (
      work->room.lane,
      &(AcuityStackAddArgs){ work->sums[level], work->detail[level],
                             acuity_stack_trim (&work->room, work->levels[level], level,
                                                acuity_stack_sums_margin (level)),
                             work->bands->pass.settings->mode == ACUITY_STACK_FOCUS && !is_top });
}

/* Writes this tile's part of the last level. The tiles at the sink's edges write the fringe. */
static void
keep_reduced (const Work *work, const AcuityImage *image, const AcuityPlaced *to)
{
  const AcuitySurface *sink = work->bands->pass.sink;
  const int fringe = ACUITY_STACK_FRINGE;
  const AcuityRect tile = work->room.tile;
  const AcuityRect held = acuity_stack_tile_at (&work->room, LEVELS, MARGIN (LEVELS));
  const AcuityRect place
      = { to->x - fringe, to->y - fringe, to->surface->width, to->surface->height };
  AcuityMargins edges = { fringe * (tile.x == 0), fringe * (tile.y == 0),
                          fringe * (tile.x + tile.width >= sink->width),
                          fringe * (tile.y + tile.height >= sink->height) };
  AcuityRect part = acuity_rect_intersect (
      acuity_rect_grow (acuity_stack_tile_at (&work->room, LEVELS, 0), edges), place);
  AcuityImage from;

  if (part.width == 0 || part.height == 0)
    return;
  from = acuity_stack_view (
      image, 0, image->planes,
      (AcuityRect){ part.x - held.x, part.y - held.y, part.width, part.height });
  part.x -= place.x;
  part.y -= place.y;
  acuity_pack_from (work->room.lane, &from, to->format, acuity_surface_peek (to->surface, part));
}

static void
add_layer (Work *work, int turn)
{
  const int layer = acuity_stack_supply_layer (&work->bands->pass, turn);
  AcuityStackLayerArgs args = layer_args (work, work->levels[0]);
  AcuityImage weight = acuity_planes (work->levels[LEVELS], ACUITY_LEVEL_WEIGHT, 1);

  if (!acuity_stack_supply_get (&work->supply, turn, &args.source))
    return;
  acuity_stack_stages (work->room.lane->backend)->seed (work->room.lane, &args);
  for (int level = 0; level < LEVELS; level++)
    add_band (work, level);
  if (work->bands->reduced)
    {
      const AcuityPlaced *reduced = &work->bands->reduced[(gsize)2 * layer];

      keep_reduced (work, &work->straight[LEVELS], &reduced[0]);
      keep_reduced (work, &weight, &reduced[1]);
    }
}

static void
split_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  Work work = work_new (plan, lane, tile->rect);
  AcuityImage alpha;

  take_for_split (&work, tile->pieces);
  survey (&work);
  for (int level = 0; level < LEVELS; level++)
    acuity_stack_stages (plan->backend)->clear (lane, &(AcuityStackClearArgs){ work.sums[level] });
  for (int turn = 0; turn < acuity_stack_count (&work.bands->pass); turn++)
    add_layer (&work, turn);
  alpha = acuity_planes (work.survey, ACUITY_SURVEY_ALPHA, 1);
  collapse (&work, (AcuityImage){ 0 }, acuity_stack_trim (&work.room, alpha, 0, 0), FALSE, tile);
}

static gsize
split_bytes (const AcuityPlan *plan, int width, int height)
{
  Work work = work_new (plan, NULL, (AcuityRect){ 0, 0, width, height });

  take_for_split (&work, NULL);
  return work.room.bytes;
}

gboolean
acuity_stack_split (AcuityStackPass pass, const AcuityPlaced *reduced, const AcuityJob *job,
                    GError **error)
{
  pass.plan.margins = acuity_margins_all (acuity_stack_supply_margin (&pass, MARGIN (0)));
  pass.plan.scratch_bytes = split_bytes;
  pass.plan.compute = split_tile;
  return acuity_stack_pass_run_on_levels (&(Bands){ pass, reduced }.pass, job, error);
}

/* ---- Joining ---- */

static void
take_for_join (Work *work)
{
  take_blended (work);
  work->sums[0] = acuity_stack_take (&work->room, 0, 0, work->colors + 1);
  work->straight[LEVELS]
      = acuity_stack_take (&work->room, LEVELS, ACUITY_STACK_FRINGE, work->colors + 1);
}

/* Unpacking multiplies the details by alpha, which makes them weighted sums again. */
static void
join_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  Work work = work_new (plan, lane, tile->rect);
  AcuityRect above = acuity_stack_tile_at (&work.room, LEVELS, ACUITY_STACK_FRINGE);
  AcuityImage details;

  take_for_join (&work);
  details = acuity_stack_view (&work.sums[0], 0, work.colors + 1,
                               (AcuityRect){ 0, 0, tile->rect.width, tile->rect.height });
  above.x += ACUITY_STACK_FRINGE;
  above.y += ACUITY_STACK_FRINGE;
  acuity_unpack_into (lane, plan->inputs->format, tile->pieces->pixels, &details);
  acuity_unpack_into (lane, plan->inputs->format, acuity_surface_peek (work.bands->coarse, above),
                      &work.straight[LEVELS]);
  collapse (&work, work.straight[LEVELS], acuity_planes (details, work.colors, 1), TRUE, tile);
}

static gsize
join_bytes (const AcuityPlan *plan, int width, int height)
{
  Work work = work_new (plan, NULL, (AcuityRect){ 0, 0, width, height });

  take_for_join (&work);
  return work.room.bytes;
}

gboolean
acuity_stack_join (AcuityStackPass pass, const AcuitySurface *coarse, const AcuityJob *job,
                   GError **error)
{
  pass.plan.scratch_bytes = join_bytes;
  pass.plan.compute = join_tile;
  return acuity_stack_pass_run_on_levels (&(Bands){ pass, .coarse = coarse }.pass, job, error);
}
