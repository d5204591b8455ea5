/* What a scene holds. */
#pragma once

#include "numbers.h"

constexpr int MOST_THINGS = 40;
constexpr int MOST_LAMPS = 16;
constexpr int PHOTO_SIDE = 512;

/* Each fills the cube from -1 to 1. The last three have one small shape in each cell of a grid. */
enum Shape
{
  BALL,
  BOX,
  ROD,
  PEBBLES,
  LEAVES,
  STRANDS
};
enum Finish
{
  MATTE,
  GLOSSY,
  METAL,
  GLASS,
  WAX
};
enum Texture
{
  PLAIN,
  CHECKS,
  CLOUDS,
  VEINS,
  BRICKS,
  SPOTS,
  PHOTO
};

struct Material
{
  Finish finish;
  Texture texture;
  Vec color, other_color;
  float roughness, other_roughness;
  float scale, bump, opacity, glow, index;
  float facets; /* If not 0, normals are rounded to so many steps, as a coarse mesh has them. */
  int photo;
};

struct Thing
{
  Vec centre, motion;
  float bound;
  Shape shape;
  Vec axes[3]; /* From the world to its own cube. */
  Vec cells;
  float fill, width;
  Material material;
};

struct Lamp
{
  Vec centre, light;
  Vec facing, across, along; /* A panel has the last two as its half sides, and no radius. */
  float radius;
  float cone; /* The cosine at which a spot ends, or -2. */
  float odds; /* Of being chosen. */
  bool is_seen;
};

struct Scene
{
  int n_things, n_lamps;
  Thing things[MOST_THINGS];
  Lamp lamps[MOST_LAMPS];

  Vec eye, forward, right, down;
  float aperture, focus, filter;
  Vec zenith, horizon;
  int sky_photo; /* Or -1. */
  bool is_cut_out;

  Vec fog_centre, fog_color;
  float fog_radius, fog_density, fog_scale;

  Pattern pattern;
  int bounces;
  float clamp;
  float mirror;      /* Guides pass on through what is smoother than this. */
  float guide_light; /* The most emission that the albedo takes. */
  /* For a light pass, what the first surface gives of each. */
  float diffuse, glossy, direct, indirect;
  bool is_uncolored;
};
