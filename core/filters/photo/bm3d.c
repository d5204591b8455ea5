/* The method `bm3d`: what is done to one tile. */
#include "core/filters/photo/method.h"
#include "core/filters/photo/pixel-formulas.h"
#include "core/rect.h"

#define SCALE PHOTO_COARSE_SCALE

static const AcuityPhotoSearch coarse_search = { 4, 4, 8 };

/* One round of matching and filtering. */
typedef struct
{
  AcuityPhotoSearch search;
  const AcuityPhotoTable *tables[2];
  int first_plane;
  float gains[2]; /* Like the tables, for luminance and for colour. */
  float mean_gain;
  int x, y; /* The layer's corner in the images. */
} Round;

static const struct
{
  AcuityPhotoSearch threshold, wiener;
} efforts[] = {
  [ACUITY_PHOTO_BEST] = { { 4, 16, 16 }, { 4, 16, 32 } },
  [ACUITY_PHOTO_FAST] = { { 6, 8, 8 }, { 5, 8, 8 } },
};

static void
tell (AcuityPhotoSetup *setup, const AcuityPhotoNoise *measured,
      const AcuityPhotoSettings *settings)
{
  const AcuityPhotoNoise noise = acuity_photo_noise_to_remove (measured, settings);

  acuity_photo_tables_init (&setup->tables, &noise);
}

/* From a pixel to the far side of a group that has it at its near side. */
static int
reach (AcuityPhotoSearch search)
{
  return 2 * search.radius + PHOTO_BLOCK - 2;
}

static int
margin_of (const AcuityPhotoSetup *setup)
{
  return reach (efforts[setup->quality].threshold) + reach (efforts[setup->quality].wiener)
         + (setup->has_alpha ? PHOTO_MIRROR_REACH : 0)
         + (setup->tables.coarse.deviation > 0 ? SCALE * (reach (coarse_search) + 2) : 0);
}

static gsize
scratch_bytes (const AcuityPhotoSetup *setup, int width, int height)
{
  const int planes = 3 + 3 + 3 + 2 + 4; /* Noisy, pilot, clean, sums, result. */
  const AcuityPhotoSearch wiener = efforts[setup->quality].wiener;
  const int more = 2 * margin_of (setup);
  gsize groups = (gsize)((width + more) / wiener.step + 1) * ((height + more) / wiener.step + 1);

  return acuity_image_bytes (width + more, height + more, planes) + sizeof (AcuityPhotoTables)
         + groups * (wiener.members * sizeof (guint16) + 1);
}

/* Every group that can have a member in `area`. */
static AcuityPhotoGroups
groups_for (AcuityLane *lane, const Round *round, AcuityRect area)
{
  const AcuityPhotoSearch search = round->search;
  const int before = search.radius + PHOTO_BLOCK - 2;
  AcuityPhotoGroups groups = { search, area.x - before, area.y - before };
  gsize count;

  groups.x += acuity_modulo (round->x - groups.x, search.step);
  groups.y += acuity_modulo (round->y - groups.y, search.step);
  groups.columns = acuity_divide_up (area.x + area.width + search.radius - groups.x, search.step);
  groups.rows = acuity_divide_up (area.y + area.height + search.radius - groups.y, search.step);
  count = (gsize)groups.columns * groups.rows;
  groups.places = acuity_lane_scratch (lane, count * (search.members * sizeof (guint16) + 1));
  groups.shades = groups.places ? (guint8 *)(groups.places + count * search.members) : NULL;
  return groups;
}

static void
run_round (AcuityLane *lane, const Round *round, AcuityPhotoFilter filter)
{
  const AcuityPhotoStages *stages = acuity_photo_stages (lane->backend);
  guint mark = acuity_lane_mark (lane);

  filter.groups = groups_for (lane, round, filter.area);
  filter.mean_gain = round->mean_gain;
  stages->match (lane, filter.pilot.data ? &filter.pilot : &filter.noisy, &filter.groups);
  for (filter.plane = round->first_plane; filter.plane < filter.noisy.planes; filter.plane++)
    {
      filter.gain = round->gains[filter.plane > 0];
      stages->collaborate (lane, &filter, round->tables[filter.plane > 0]);
    }
  acuity_lane_rewind (lane, mark);
}

/* Colour blotches are wider than a block, so they are taken from a reduced picture first. */
static void
remove_blotches (AcuityLane *lane, const AcuityPhotoTables *tables, const AcuityImage *noisy,
                 AcuityRect area, int layer_x, int layer_y)
{
  const int x = acuity_modulo (layer_x, SCALE);
  const int y = acuity_modulo (layer_y, SCALE);
  const int width = (noisy->width - x) / SCALE;
  const int height = (noisy->height - y) / SCALE;
  const Round round = { coarse_search,         { NULL, &tables->coarse }, 1, { 0, 9 }, 1.3F,
                        (layer_x - x) / SCALE, (layer_y - y) / SCALE };
  guint mark = acuity_lane_mark (lane);
  AcuityImage before = acuity_lane_image (lane, width, height, 3);
  AcuityImage after = acuity_lane_image (lane, width, height, 3);

  if (!acuity_lane_ok (lane))
    return;
  acuity_photo_stages (lane->backend)->reduce (lane, &(AcuityPhotoPixels){ *noisy, before, x, y });
  run_round (lane, &round,
             (AcuityPhotoFilter){ .noisy = before,
                                  .result = after,
                                  .area = acuity_rect_widen ((AcuityRect){ 0, 0, width, height },
                                                             -reach (coarse_search)) });
  acuity_photo_stages (lane->backend)
      ->correct (lane, &(AcuityPhotoPixels){ after, acuity_image_crop (*noisy, area), area.x - x,
                                             area.y - y, before });
  acuity_lane_rewind (lane, mark);
}

static AcuityImage
denoise (const AcuityPhotoSetup *setup, AcuityLane *lane, const AcuityImage *whole,
         AcuityRect piece, AcuityRect tile)
{
  const AcuityPhotoTables *tables = &setup->tables;
  const int margin = margin_of (setup);
  const AcuityImage part = acuity_image_crop (
      *whole,
      acuity_rect_widen (
          (AcuityRect){ tile.x - piece.x, tile.y - piece.y, tile.width, tile.height }, margin));
  const AcuityImage *input = &part;
  const int planes = acuity_color_channels (input->planes);
  const int x = margin - tile.x;
  const int y = margin - tile.y;
  /* Colour has little fine detail, so it takes a higher threshold than the usual 2.7 deviations. */
  const Round threshold = {
    efforts[setup->quality].threshold, { tables->fine, tables->fine + 1 }, 0, { 7.3F, 11 }, 1, x, y
  };
  const Round wiener = { efforts[setup->quality].wiener,
                         { tables->fine, tables->fine + 1 },
                         0,
                         { 1, 1.4F },
                         1.4F + tables->correlation,
                         x,
                         y };
  const AcuityRect area = { margin, margin, tile.width, tile.height };
  const AcuityRect wider = acuity_rect_widen (area, reach (wiener.search));
  AcuityImage result = acuity_lane_image (lane, tile.width, tile.height, input->planes);
  AcuityImage noisy = acuity_lane_image (lane, input->width, input->height, planes);
  AcuityImage pilot;
  AcuityImage clean;

  acuity_photo_stages (lane->backend)
      ->split (lane, &(AcuityPhotoPixels){ *input, noisy, .exposure = setup->exposure });
  if (tables->coarse.deviation > 0)
    remove_blotches (lane, tables, &noisy, acuity_rect_widen (wider, reach (threshold.search)), x,
                     y);
  pilot = acuity_lane_image (lane, input->width, input->height, planes);
  clean = acuity_lane_image (lane, input->width, input->height, planes);
  run_round (lane, &threshold,
             (AcuityPhotoFilter){ .noisy = noisy, .result = pilot, .area = wider });
  run_round (lane, &wiener,
             (AcuityPhotoFilter){ .noisy = noisy, .pilot = pilot, .result = clean, .area = area });
  acuity_photo_stages (lane->backend)
      ->join (lane, &(AcuityPhotoPixels){ clean,
                                          result,
                                          margin,
                                          margin,
                                          *input,
                                          { tables->clipped_noise[0], tables->clipped_noise[1] },
                                          setup->exposure });
  return result;
}

const AcuityPhotoMethod acuity_photo_bm3d = {
  { 2, 0.4 }, { 0.005, 0.0015 }, { 800, 800 },  ACUITY_PAD_MIRROR,
  tell,       margin_of,         scratch_bytes, denoise,
};
