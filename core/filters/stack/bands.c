/* Every level of a tile has just the margin that the next one needs, so no stage meets a border. */
#include "core/filters/stack/bands.h"

#include <float.h>

#define LEVELS ACUITY_STACK_LEVELS
/* Doubling needs two pixels beside a band's sums, their energy two more, and the level above that
 * half as many plus one. Halving needs twice a margin plus two. */
#define SUMS_MARGIN 2
#define MARGIN(level) ((5 << (LEVELS - (level))) - 2)

#define TILE_SIDE 512
/* With its margins, a tile that starts here meets the fewest of GIMP's own. */
#define TILE_CORNER 64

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
  AcuityLane *lane;
  AcuityRect tile; /* Rounded up to whole pixels of the last level. */
  int colors;
  gsize bytes; /* Without a lane, images are only counted. */

  AcuityImage pixels, mask, survey;
  AcuityImage coverage[LEVELS + 1];                     /* Of all layers. */
  AcuityImage levels[LEVELS + 1], straight[LEVELS + 1]; /* Of one. */
  AcuityImage detail[LEVELS], sums[LEVELS], blended[LEVELS];
} Work;

static Work
work_new (const AcuityPlan *plan, AcuityLane *lane, AcuityRect tile)
{
  tile.width = acuity_round_up (tile.width, ACUITY_STACK_SCALE);
  tile.height = acuity_round_up (tile.height, ACUITY_STACK_SCALE);
  return (Work){ (const Bands *)plan, lane, tile, plan->format->channels - 1 };
}

static AcuityRect
tile_at (const Work *work, int level, int margin)
{
  AcuityRect tile = work->tile;

  return (AcuityRect){ (tile.x >> level) - margin, (tile.y >> level) - margin,
                       (tile.width >> level) + 2 * margin, (tile.height >> level) + 2 * margin };
}

static AcuityImage
take (Work *work, int level, int margin, int planes)
{
  AcuityRect size = tile_at (work, level, margin);

  work->bytes += acuity_image_bytes (size.width, size.height, planes);
  return work->lane ? acuity_lane_image (work->lane, size.width, size.height, planes)
                    : (AcuityImage){ 0 };
}

/* A view of an image of this level with a narrower margin. */
static AcuityImage
trim (const Work *work, const AcuityImage *image, int level, int margin)
{
  AcuityRect part = tile_at (work, level, margin);

  part.x = part.y = (image->width - part.width) / 2;
  return acuity_stack_view (image, 0, image->planes, part);
}

static AcuityImage
plane_of (const AcuityImage *image, int plane)
{
  return acuity_stack_view (image, plane, 1, (AcuityRect){ 0, 0, image->width, image->height });
}

static int
sums_margin (int level)
{
  return level > 0 ? SUMS_MARGIN : 0;
}

/* Both passes take these first, so that a lane's memory suits both. */
static void
take_blended (Work *work)
{
  for (int level = 0; level < LEVELS; level++)
    work->blended[level] = take (work, level, sums_margin (level), work->colors + 1);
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

      args.coarser = trim (work, &coarser, level + 1, sums_margin (level) / 2 + 1);
      if (level == 0 && !pass->is_reduced)
        {
          args.alpha = alpha;
          if (is_finished && pass->settings->mode == ACUITY_STACK_EXPOSURE)
            {
              args.lowest = 0;
              args.highest = 1;
            }
        }
      acuity_stack_stages (work->lane->backend)->collapse (work->lane, &args);
      coarser = args.to;
    }
  coarser = acuity_image_crop (coarser, (AcuityRect){ 0, 0, tile->rect.width, tile->rect.height });
  acuity_pack_from (work->lane, &coarser, pass->plan.format, tile->output);
}

static gboolean
run (Bands *bands, const AcuityJob *job, GError **error)
{
  AcuityPlan *plan = &bands->pass.plan;
  int corner = plan->margins.left > 0 ? TILE_CORNER : 0;

  plan->blocks = (AcuityRect){ corner, corner, ACUITY_STACK_SCALE, ACUITY_STACK_SCALE };
  plan->tile_height = TILE_SIDE;
  plan->tile_width = acuity_stack_pixel_bytes (&bands->pass) > 128 ? TILE_SIDE / 2 : TILE_SIDE;
  return acuity_stack_pass_run (&bands->pass, job, error);
}

/* ---- Splitting ---- */

static void
take_for_split (Work *work)
{
  take_blended (work);
  work->pixels = take (work, 0, MARGIN (0), work->colors + 1);
  work->mask = take (work, 0, MARGIN (0), 1);
  work->survey = take (work, 0, MARGIN (0), ACUITY_SURVEY_PLANES);
  work->coverage[0] = plane_of (&work->survey, ACUITY_SURVEY_COVERAGE);
  work->levels[0] = take (work, 0, MARGIN (0), ACUITY_LEVEL_COLOR + work->colors);
  for (int level = 0; level < LEVELS; level++)
    {
      work->coverage[level + 1] = take (work, level + 1, MARGIN (level + 1), 1);
      work->levels[level + 1]
          = take (work, level + 1, MARGIN (level + 1), ACUITY_LEVEL_COLOR + work->colors);
      work->straight[level + 1] = take (work, level + 1, MARGIN (level + 1), work->colors + 1);
      work->detail[level] = take (work, level, sums_margin (level) + 2, work->colors + 2);
      work->sums[level] = take (work, level, sums_margin (level), work->colors + 1);
    }
}

static AcuityStackLayerArgs
unpack_layer (const Work *work, const AcuityPiece *pieces, int layer, AcuityImage to)
{
  const AcuityStackPass *pass = &work->bands->pass;

  return (AcuityStackLayerArgs){ to, work->survey,
                                 acuity_stack_unpack (pass, work->lane, pieces, layer,
                                                      tile_at (work, 0, MARGIN (0)), &work->pixels,
                                                      &work->mask),
                                 pass->settings->mode, (float)pass->settings->brightness };
}

static void
survey (const Work *work, const AcuityPiece *pieces)
{
  const AcuityStackStages *stages = acuity_stack_stages (work->lane->backend);

  stages->clear (work->lane, &(AcuityStackClearArgs){ work->survey });
  for (int layer = 0; layer < acuity_stack_count (&work->bands->pass); layer++)
    if (acuity_stack_has_piece (pieces, layer))
      {
        AcuityStackLayerArgs args = unpack_layer (work, pieces, layer, work->survey);

        stages->survey (work->lane, &args);
      }
  for (int level = 0; level < LEVELS; level++)
    stages->reduce (work->lane, &(AcuityStackReduceArgs){ work->coverage[level + 1],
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
  const AcuityStackStages *stages = acuity_stack_stages (work->lane->backend);
  const int margin = sums_margin (level) + 2;
  const gboolean is_top = level == LEVELS - 1 && !work->bands->reduced;

  stages->reduce (work->lane,
                  &(AcuityStackReduceArgs){ work->levels[level + 1], work->straight[level + 1],
                                            work->levels[level] });
  stages->detail (work->lane,
                  &(AcuityStackDetailArgs){
                      work->detail[level], trim (work, &work->levels[level], level, margin),
                      trim (work, &work->straight[level + 1], level + 1, margin / 2 + 1),
                      trim (work, &work->coverage[level + 1], level + 1, margin / 2 + 1),
                      strictness (&work->bands->pass), is_top });
  stages->add (work->lane, &(AcuityStackAddArgs){
                               work->sums[level], work->detail[level],
                               trim (work, &work->levels[level], level, sums_margin (level)),
                               work->bands->pass.settings->mode == ACUITY_STACK_FOCUS && !is_top });
}

/* Writes this tile's part of the last level. The tiles at the sink's edges write the fringe. */
static void
keep_reduced (const Work *work, const AcuityImage *image, const AcuityPlaced *to)
{
  const AcuitySurface *sink = work->bands->pass.sink;
  const int fringe = ACUITY_STACK_FRINGE;
  const AcuityRect tile = work->tile;
  const AcuityRect held = tile_at (work, LEVELS, MARGIN (LEVELS));
  const AcuityRect place
      = { to->x - fringe, to->y - fringe, to->surface->width, to->surface->height };
  AcuityMargins edges = { fringe * (tile.x == 0), fringe * (tile.y == 0),
                          fringe * (tile.x + tile.width >= sink->width),
                          fringe * (tile.y + tile.height >= sink->height) };
  AcuityRect part
      = acuity_rect_intersect (acuity_rect_grow (tile_at (work, LEVELS, 0), edges), place);
  AcuityImage from;

  if (part.width == 0 || part.height == 0)
    return;
  from = acuity_stack_view (
      image, 0, image->planes,
      (AcuityRect){ part.x - held.x, part.y - held.y, part.width, part.height });
  part.x -= place.x;
  part.y -= place.y;
  acuity_pack_from (work->lane, &from, to->format, acuity_surface_peek (to->surface, part));
}

static void
add_layer (const Work *work, const AcuityPiece *pieces, int layer)
{
  AcuityStackLayerArgs args = unpack_layer (work, pieces, layer, work->levels[0]);
  AcuityImage weight = plane_of (&work->levels[LEVELS], ACUITY_LEVEL_WEIGHT);

  acuity_stack_stages (work->lane->backend)->seed (work->lane, &args);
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
  const AcuityPiece *pieces = tile->pieces;
  Work work = work_new (plan, lane, tile->rect);
  AcuityImage alpha;

  take_for_split (&work);
  survey (&work, pieces);
  for (int level = 0; level < LEVELS; level++)
    acuity_stack_stages (plan->backend)->clear (lane, &(AcuityStackClearArgs){ work.sums[level] });
  for (int layer = 0; layer < acuity_stack_count (&work.bands->pass); layer++)
    if (acuity_stack_has_piece (pieces, layer))
      add_layer (&work, pieces, layer);
  alpha = plane_of (&work.survey, ACUITY_SURVEY_ALPHA);
  collapse (&work, (AcuityImage){ 0 }, trim (&work, &alpha, 0, 0), FALSE, tile);
}

static gsize
split_bytes (const AcuityPlan *plan, int width, int height)
{
  Work work = work_new (plan, NULL, (AcuityRect){ 0, 0, width, height });

  take_for_split (&work);
  return work.bytes;
}

gboolean
acuity_stack_split (AcuityStackPass pass, const AcuityPlaced *reduced, const AcuityJob *job,
                    GError **error)
{
  pass.plan.margins = acuity_margins_all (MARGIN (0));
  pass.plan.scratch_bytes = split_bytes;
  pass.plan.compute = split_tile;
  return run (&(Bands){ pass, reduced }, job, error);
}

/* ---- Joining ---- */

static void
take_for_join (Work *work)
{
  take_blended (work);
  work->sums[0] = take (work, 0, 0, work->colors + 1);
  work->straight[LEVELS] = take (work, LEVELS, ACUITY_STACK_FRINGE, work->colors + 1);
}

/* Unpacking multiplies the details by alpha, which makes them weighted sums again. */
static void
join_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  Work work = work_new (plan, lane, tile->rect);
  AcuityRect above = tile_at (&work, LEVELS, ACUITY_STACK_FRINGE);
  AcuityImage details;

  take_for_join (&work);
  details = acuity_stack_view (&work.sums[0], 0, work.colors + 1,
                               (AcuityRect){ 0, 0, tile->rect.width, tile->rect.height });
  above.x += ACUITY_STACK_FRINGE;
  above.y += ACUITY_STACK_FRINGE;
  acuity_unpack_into (lane, plan->inputs->format, tile->pieces->pixels, &details);
  acuity_unpack_into (lane, plan->inputs->format, acuity_surface_peek (work.bands->coarse, above),
                      &work.straight[LEVELS]);
  collapse (&work, work.straight[LEVELS], plane_of (&details, work.colors), TRUE, tile);
}

static gsize
join_bytes (const AcuityPlan *plan, int width, int height)
{
  Work work = work_new (plan, NULL, (AcuityRect){ 0, 0, width, height });

  take_for_join (&work);
  return work.bytes;
}

gboolean
acuity_stack_join (AcuityStackPass pass, const AcuitySurface *coarse, const AcuityJob *job,
                   GError **error)
{
  pass.plan.scratch_bytes = join_bytes;
  pass.plan.compute = join_tile;
  return run (&(Bands){ pass, .coarse = coarse }, job, error);
}
