/* Textures, and how surfaces scatter light. */
#pragma once

#include "scene.h"

BOTH Vec
corner (int i)
{
  return { (float)(i & 1), (float)(i >> 1 & 1), (float)(i >> 2) };
}

/* Three smooth random fields, from 0 to 1. */
BOTH Vec
fields (Vec at)
{
  const Vec cell = floors (at);
  const Vec rest = at - cell;
  const Vec eased = rest * rest * (grey (3) - rest * 2);
  Vec sum = {};

  for (int i = 0; i < 8; i++)
    {
      const Vec weights = sizes (grey (1) - corner (i) - eased);

      sum = sum + fractions (cell_bits (cell + corner (i))) * (weights.x * weights.y * weights.z);
    }
  return sum;
}

BOTH float
pattern_at (Texture texture, Vec at)
{
  const Vec cell = floors (at);
  float nearest = 1;

  if (texture == CHECKS)
    return (float)((int)(cell.x + cell.y + cell.z) & 1);
  if (texture == CLOUDS)
    return saturate (0.5F + 1.8F * (fields (at).x - 0.5F) + fields (at * 3.1F).x - 0.5F);
  if (texture == VEINS)
    return saturate (0.5F + sinf (5 * (at.x + at.z) + 7 * fields (at * 0.6F).x));
  if (texture == BRICKS)
    {
      const float along = 0.5F * (at.x + cell.z);

      return (float)(along - floorf (along) < 0.05F || at.z - cell.z < 0.1F);
    }
  for (int i = 0; i < 8; i++)
    {
      const Vec own = floors (at - 0.5F) + corner (i);
      const Vec offset = own + fractions (cell_bits (own)) * 0.6F + 0.2F - at;

      nearest = fminf (nearest, dot (offset, offset));
    }
  return saturate (4 * nearest - 0.3F);
}

/* Mirrored at its edges, and about linear. */
BOTH Vec
photo_at (const uint8_t *photos, int photo, float u, float v)
{
  const Vec at = { u, v, 0 };
  Vec sum = {};

  for (int i = 0; i < 4; i++)
    {
      const Vec texel = floors (at) + corner (i);
      const Vec weights = grey (1) - sizes (texel - at);
      const int x = ((int)texel.x & PHOTO_SIDE ? ~(int)texel.x : (int)texel.x) & (PHOTO_SIDE - 1);
      const int y = ((int)texel.y & PHOTO_SIDE ? ~(int)texel.y : (int)texel.y) & (PHOTO_SIDE - 1);
      const uint8_t *bytes = photos + 3 * (((size_t)photo * PHOTO_SIDE + y) * PHOTO_SIDE + x);

      sum = sum
            + Vec{ (float)bytes[0], (float)bytes[1], (float)bytes[2] }
                  * (weights.x * weights.y / 255);
    }
  return sum * sum;
}

struct Surface
{
  Finish finish;
  Vec normal, color;
  float width;           /* Of the GGX lobe. */
  float diffuse, glossy; /* What each lobe counts for. */
};

BOTH float
sheen (float cosine)
{
  const float rest = 1 - saturate (cosine);

  return 0.04F + 0.96F * rest * rest * rest * rest * rest;
}

BOTH float
glossy_odds (const Surface &surface, Vec view)
{
  return surface.finish == METAL    ? 1
         : surface.finish == GLOSSY ? fminf (0.05F + sheen (dot (surface.normal, view)), 0.9F)
                                    : 0;
}

BOTH float
unmasked (float cosine, float width)
{
  return 2 * cosine / (cosine + sqrtf (cosine * cosine + width * width * (1 - cosine * cosine)));
}

/* The share of light from `light` that goes to `view`, with its cosine; and the density with which
 * reflect() takes that direction. */
BOTH Vec
reflected (const Surface &surface, Vec view, Vec light, float &density)
{
  const float lit = dot (surface.normal, light);
  const float seen = fmaxf (dot (surface.normal, view), 1e-3F);
  const float odds = glossy_odds (surface, view);
  const Vec half = unit (view + light);
  const Vec tilt = cross (surface.normal, half);
  const float square = surface.width * surface.width;
  const float spread = square + dot (tilt, tilt) * (1 - square);
  const float lobe = square / (PI * spread * spread) * unmasked (seen, surface.width) / (4 * seen);
  const float gloss = surface.glossy * lobe * unmasked (lit, surface.width);
  const float fresnel = sheen (dot (view, half));

  density = lit > 0 ? odds * lobe + (1 - odds) * lit / PI : 0;
  if (lit <= 0)
    return {};
  if (surface.finish == METAL)
    return blend (surface.color, grey (1), fresnel - 0.04F) * gloss;
  return surface.color * (surface.diffuse * lit / PI * (odds > 0 ? 1 - sheen (seen) : 1))
         + (odds > 0 ? fresnel * gloss : 0);
}

/* A facet that `view` sees, by spherical caps (Dupuy and Benyoub, 2023). */
BOTH Vec
facet_for (const Surface &surface, Vec view, Vec luck)
{
  const Vec up = surface.normal;
  const Vec stretched = unit (blend (up * dot (view, up), view, surface.width));
  const float height = dot (stretched, up);
  const Vec facet = stretched + off_axis (up, 1 - luck.x * (1 + height), luck.y);

  return unit (blend (up * dot (facet, up), facet, surface.width));
}

BOTH Vec
reflect (const Surface &surface, Vec view, Vec luck)
{
  if (luck.z >= glossy_odds (surface, view))
    return off_axis (surface.normal, sqrtf (1 - luck.x), luck.y);

  const Vec facet = facet_for (surface, view, luck);

  return facet * (2 * dot (view, facet)) - view;
}

/* Or reflects, by Fresnel's equations. `ratio` is this side's index over the other's. */
BOTH Vec
refract (const Surface &surface, Vec view, float ratio, Vec luck)
{
  const Vec facet = facet_for (surface, view, luck);
  const float in = dot (view, facet);
  const float out = sqrtf (fmaxf (1 - ratio * ratio * (1 - in * in), 0));
  const float across = (ratio * in - out) / (ratio * in + out);
  const float along = (in - ratio * out) / (in + ratio * out);

  if (!(2 * luck.z >= across * across + along * along))
    return facet * (2 * in) - view;
  return unit (facet * (ratio * in - out) - view * ratio);
}
