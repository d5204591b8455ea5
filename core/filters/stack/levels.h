/* The images of one tile, at the levels of a pyramid. Each has just the margin that later stages
 * need, so that none of them meets a border. */
#pragma once

#include "core/filters/stack/pieces.h"

#define ACUITY_STACK_LEVELS 3
#define ACUITY_STACK_SCALE (1 << ACUITY_STACK_LEVELS)
/* Doubling needs two pixels beside a band's sums, their energy two more, and the level above that
 * half as many plus one. Halving needs twice a margin plus two. */
#define ACUITY_STACK_MARGIN(level) ((5 << (ACUITY_STACK_LEVELS - (level))) - 2)

typedef struct
{
  AcuityLane *lane; /* Without one, images are only counted. */
  AcuityRect tile;  /* In whole pixels of the last level. */
  gsize bytes;
} AcuityStackRoom;

static inline AcuityStackRoom
acuity_stack_room (AcuityLane *lane, AcuityRect tile)
{
  tile.width = acuity_round_up (tile.width, ACUITY_STACK_SCALE);
  tile.height = acuity_round_up (tile.height, ACUITY_STACK_SCALE);
  return (AcuityStackRoom){ lane, tile };
}

/* Defines a plan's scratch_bytes(): what `take` takes, given the pass, a room and any more. */
#define ACUITY_STACK_DEFINE_SCRATCH_BYTES(take, ...)                                               \
  static gsize scratch_bytes (const AcuityPlan *plan, int width, int height)                       \
  {                                                                                                \
    AcuityStackRoom room = acuity_stack_room (NULL, (AcuityRect){ 0, 0, width, height });          \
                                                                                                   \
    take ((const AcuityStackPass *)plan, &room, ##__VA_ARGS__);                                    \
    return room.bytes;                                                                             \
  }

static inline AcuityRect
acuity_stack_tile_at (const AcuityStackRoom *room, int level, int margin)
{
  const AcuityRect tile = room->tile;

  return (AcuityRect){ (tile.x >> level) - margin, (tile.y >> level) - margin,
                       (tile.width >> level) + 2 * margin, (tile.height >> level) + 2 * margin };
}

static inline AcuityImage
acuity_stack_take_sized (AcuityStackRoom *room, int width, int height, int planes)
{
  room->bytes += acuity_image_bytes (width, height, planes);
  return room->lane ? acuity_lane_image (room->lane, width, height, planes)
                    : (AcuityImage){ NULL, width, height, planes };
}

static inline AcuityImage
acuity_stack_take (AcuityStackRoom *room, int level, int margin, int planes)
{
  const AcuityRect size = acuity_stack_tile_at (room, level, margin);

  return acuity_stack_take_sized (room, size.width, size.height, planes);
}

/* A view of an image of this level with a narrower margin. */
static inline AcuityImage
acuity_stack_trim (const AcuityStackRoom *room, AcuityImage image, int level, int margin)
{
  AcuityRect part = acuity_stack_tile_at (room, level, margin);

  part.x = part.y = (image.width - part.width) / 2;
  return acuity_image_crop (image, part);
}

static inline AcuityImage
acuity_stack_last_plane (AcuityImage image)
{
  return acuity_planes (image, image.planes - 1, 1);
}

/* Doubling needs two pixels beside a band's sums. */
static inline int
acuity_stack_sums_margin (int level)
{
  return level > 0 ? 2 : 0;
}
