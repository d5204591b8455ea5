/* Where rays meet things and lamps. */
#pragma once

#include "scene.h"

struct Ray
{
  Vec from, way;
  float time;
};

struct Hit
{
  float distance;
  int thing;  /* Or -1. */
  Vec normal; /* In the thing's own cube. */
};

/* Where `from + t way` lies within `radius` of the origin. It is empty if `enter` is over `leave`.
 */
BOTH void
span_of_ball (Vec from, Vec way, float radius, float &enter, float &leave)
{
  const float speed = dot (way, way) + 1e-20F;
  const float middle = -dot (from, way) / speed;
  const Vec nearest = from + way * middle;
  const float half = (radius * radius - dot (nearest, nearest)) / speed;

  enter = half > 0 ? middle - sqrtf (half) : FAR;
  leave = half > 0 ? middle + sqrtf (half) : -FAR;
}

/* The small shape of one cell, for a ray in units of cells. */
BOTH float
meet_in_cell (const Thing &thing, Vec cell, Vec from, Vec way, Vec &normal)
{
  const uint32_t bits = cell_bits (cell);
  const uint32_t own = thing.shape == STRANDS ? cell_bits ({ cell.x, cell.y, 99 }) : stir (bits);
  const Vec place = (fractions (bits) - 0.5F) * (1 - 2 * thing.width) + 0.5F;
  const Vec flat = { 1, 1, 0 };
  Vec middle = (cell + 0.5F) / thing.cells * 2 - 1;
  float enter;
  float leave;

  if (fraction (own) > thing.fill || dot (middle, middle) > 0.55F + 0.6F * fraction (own << 8))
    return FAR;
  from = from - cell;
  if (thing.shape == STRANDS)
    {
      const Vec slant
          = (fractions (cell_bits (cell + Vec{ 0, 0, 1 })) - 0.5F) * (1 - 2 * thing.width) + 0.5F
            - place;

      from = (from - place - slant * from.z) * flat;
      way = (way - slant * way.z) * flat;
    }
  else
    from = from - place;
  if (thing.shape == LEAVES)
    {
      normal = fractions (own) - 0.5F;
      enter = -dot (from, normal) / dot (way, normal);
      middle = from + way * enter;
      return dot (middle, middle) < thing.width * thing.width ? enter : FAR;
    }
  span_of_ball (from, way, thing.width, enter, leave);
  normal = from + way * enter;
  return enter;
}

BOTH float
meet_crowd (const Thing &thing, Vec from, Vec way, float enter, float leave, Vec &normal)
{
  from = (from + 1) * thing.cells * 0.5F;
  way = way * thing.cells * 0.5F;

  const Vec steps = { copysignf (1, way.x), copysignf (1, way.y), copysignf (1, way.z) };
  const Vec pace = grey (1) / (sizes (way) + 1e-9F);
  Vec cell = floors (from + way * (enter + 1e-4F));
  Vec walls = sizes (cell + (steps + 1) * 0.5F - from) * pace;

  for (int i = 0; i < 96 && enter < leave; i++)
    {
      const float wall = least (walls);
      const float distance = meet_in_cell (thing, cell, from, way, normal);
      const Vec axis = wall == walls.x   ? Vec{ 1, 0, 0 }
                       : wall == walls.y ? Vec{ 0, 1, 0 }
                                         : Vec{ 0, 0, 1 };

      if (distance > enter && distance <= wall)
        {
          normal = normal * thing.cells;
          return distance;
        }
      enter = wall;
      cell = cell + axis * steps;
      walls = walls + axis * pace;
    }
  return FAR;
}

BOTH float
meet_thing (const Thing &thing, Vec offset, Vec towards, float limit, Vec &normal)
{
  const float clearance = 1e-3F;
  const Vec *axes = thing.axes;
  const Vec from = { dot (axes[0], offset), dot (axes[1], offset), dot (axes[2], offset) };
  const Vec way = { dot (axes[0], towards), dot (axes[1], towards), dot (axes[2], towards) };
  const Vec pace = grey (1) / (way + 1e-12F);
  const Vec first = from * pace * -1 - sizes (pace);
  const Vec last = from * pace * -1 + sizes (pace);
  const Vec round = { 1, 1, thing.shape == ROD ? 0.0F : 1.0F };
  float enter = largest (first);
  float leave = least (last);

  if (thing.shape == BALL || thing.shape == ROD)
    {
      span_of_ball (from * round, way * round, 1, enter, leave);
      enter = fmaxf (enter, first.z);
      leave = fminf (leave, last.z);
    }
  if (enter > leave || leave < clearance || enter > limit)
    return FAR;
  if (thing.shape >= PEBBLES)
    return meet_crowd (thing, from, way, fmaxf (enter, clearance), fminf (leave, limit), normal);

  const float distance = enter > clearance ? enter : leave;
  const Vec at = from + way * distance;
  const float side = largest (sizes (at));

  if (thing.shape == BOX)
    normal = at
             * Vec{ (float)(fabsf (at.x) == side), (float)(fabsf (at.y) == side),
                    (float)(fabsf (at.z) == side) };
  else
    normal = thing.shape == ROD && fabsf (at.z) > 0.9999F ? Vec{ 0, 0, at.z } : at * round;
  return distance;
}

/* The first thing, or for a shadow any. */
BOTH Hit
meet_things (const Scene &scene, const Ray &ray, float limit, bool is_shadow)
{
  Hit hit = { limit, -1, {} };

  for (int i = 0; i < scene.n_things && !(is_shadow && hit.thing >= 0); i++)
    {
      const Thing &thing = scene.things[i];
      const Vec offset = ray.from - thing.centre - thing.motion * ray.time;
      const float ahead = fmaxf (-dot (offset, ray.way), 0);
      Vec normal = {};

      if (dot (offset, offset) - ahead * ahead > thing.bound * thing.bound)
        continue;

      const float distance = meet_thing (thing, offset, ray.way, hit.distance, normal);

      if (distance < hit.distance)
        hit = { distance, i, normal };
    }
  return hit;
}

BOTH float
meet_lamp (const Lamp &lamp, const Ray &ray)
{
  const Vec offset = ray.from - lamp.centre;
  float enter;
  float leave;

  if (lamp.radius > 0)
    span_of_ball (offset, ray.way, lamp.radius, enter, leave);
  else
    {
      enter = -dot (offset, lamp.facing) / dot (ray.way, lamp.facing);

      const Vec at = offset + ray.way * enter;

      if (!(fabsf (dot (at, lamp.across)) < dot (lamp.across, lamp.across)
            && fabsf (dot (at, lamp.along)) < dot (lamp.along, lamp.along)))
        return FAR;
    }
  return enter > 1e-3F ? enter : FAR;
}
