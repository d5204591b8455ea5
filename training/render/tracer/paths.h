/* One path, with a light sample at each bounce, and the guides as renderers write them. */
#pragma once

#include "shapes.h"
#include "surfaces.h"

struct Pixel
{
  Vec color;
  float alpha;
  Vec albedo, normal;
  float depth;
};

BOTH Vec
emitted (const Lamp &lamp, Vec way)
{
  return lamp.light * saturate ((-dot (way, lamp.facing) - lamp.cone) * 25);
}

/* One less the cosine of the cone that a round lamp fills. */
BOTH float
cap_of (const Lamp &lamp, Vec from)
{
  const float sine_squared
      = fminf (lamp.radius * lamp.radius / dot (lamp.centre - from, lamp.centre - from), 1);

  return sine_squared / (1 + sqrtf (1 - sine_squared));
}

BOTH float
lamp_density (const Lamp &lamp, const Ray &ray, float distance)
{
  const Vec quarter = cross (lamp.across, lamp.along);

  return lamp.odds
         / (lamp.radius > 0 ? 2 * PI * cap_of (lamp, ray.from)
                            : (4 * fabsf (dot (quarter, ray.way)) + 1e-9F) / (distance * distance));
}

BOTH float
power_share (float own, float other)
{
  return 1 / (1 + other * other / (own * own));
}

struct Path
{
  const Scene &scene;
  const uint8_t *photos;
  Sampler sampler;
  Pixel &sums;
  Ray ray = {};
  Vec weight = { 1, 1, 1 };
  float density = 0; /* Of the last direction, where a light sample could have found it. */
  int bounce = 0;
  bool has_guides = false;

  BOTH void
  add (Vec light, int bounces)
  {
    light = light * weight * (bounces > 1 ? scene.indirect : scene.direct);
    if (bounces > 1 && dot (light, grey (1)) > 3 * scene.clamp)
      light = light * (3 * scene.clamp / dot (light, grey (1)));
    if (dot (light, grey (1)) < 1e8F)
      sums.color = sums.color + light;
  }

  BOTH void
  add_emission (Vec light, float share)
  {
    add (light * share, bounce);
    if (!has_guides)
      sums.albedo
          = sums.albedo + weight * light * fminf (1, scene.guide_light / (largest (light) + 1e-9F));
  }

  BOTH void
  set_guides (Vec albedo, Vec normal)
  {
    if (!has_guides)
      {
        sums.albedo = sums.albedo + albedo * weight;
        sums.normal = sums.normal + normal;
      }
    has_guides = true;
  }

  BOTH float
  fog_share (Vec at) const
  {
    return scene.fog_scale > 0 ? saturate (5 * fields (at * scene.fog_scale).x - 2.2F) : 1;
  }

  /* Where the ray is scattered before `limit`, or FAR. */
  BOTH float
  meet_fog (const Ray &through, float limit)
  {
    float at;
    float leave;

    span_of_ball (through.from - scene.fog_centre, through.way, scene.fog_radius, at, leave);
    for (at = fmaxf (at, 0); at < fminf (leave, limit);)
      {
        const Vec luck = sampler.next ();

        at -= logf (1 - luck.x) / scene.fog_density;
        if (at < fminf (leave, limit) && luck.y < fog_share (through.from + through.way * at))
          return at;
      }
    return FAR;
  }

  BOTH float
  fog_passes (const Ray &through, float limit, float luck) const
  {
    float enter;
    float leave;

    span_of_ball (through.from - scene.fog_centre, through.way, scene.fog_radius, enter, leave);
    enter = fmaxf (enter, 0);

    const float length = fminf (leave, limit) - enter;

    return length > 0 ? expf (-length * scene.fog_density
                              * fog_share (through.from + through.way * (enter + luck * length)))
                      : 1;
  }

  /* In fog there is no surface. */
  BOTH void
  sample_lamps (const Surface &surface, bool is_fog, Vec luck)
  {
    const Lamp *lamp = scene.lamps;
    Ray shadow = ray;
    float own = 1 / (4 * PI);

    for (; luck.z >= lamp->odds && lamp < scene.lamps + scene.n_lamps - 1; lamp++)
      luck.z -= lamp->odds;

    const Vec offset = lamp->centre - ray.from;

    shadow.way
        = lamp->radius > 0
              ? off_axis (unit (offset), 1 - luck.x * cap_of (*lamp, ray.from), luck.y)
              : unit (offset + lamp->across * (2 * luck.x - 1) + lamp->along * (2 * luck.y - 1));

    const float distance = meet_lamp (*lamp, shadow);
    const Vec light = emitted (*lamp, shadow.way)
                      * (is_fog ? grey (own) : reflected (surface, ray.way * -1, shadow.way, own));

    if (distance < FAR && largest (light) > 0)
      {
        const float chosen = lamp_density (*lamp, shadow, distance);
        const int blocker = meet_things (scene, shadow, distance, true).thing;
        const float passes = blocker < 0 ? 1 : 1 - scene.things[blocker].material.opacity;

        add (light
                 * (passes * fog_passes (shadow, distance, luck.z / lamp->odds)
                    * power_share (chosen, own) / chosen),
             bounce + 1);
      }
  }

  /* Returns whether one ends the path. */
  BOTH bool
  meet_lamps (float limit)
  {
    for (const Lamp *lamp = scene.lamps; lamp < scene.lamps + scene.n_lamps; lamp++)
      {
        const float distance = bounce > 0 || lamp->is_seen ? meet_lamp (*lamp, ray) : FAR;

        if (distance < limit)
          {
            add_emission (emitted (*lamp, ray.way),
                          density > 0 ? power_share (density, lamp_density (*lamp, ray, distance))
                                      : 1);
            sums.depth += bounce ? 0 : distance;
            if (lamp->is_seen)
              {
                set_guides (grey (0), unit (ray.from + ray.way * distance - lamp->centre));
                return true;
              }
          }
      }
    return false;
  }

  BOTH void
  meet_sky ()
  {
    Vec light = blend (scene.horizon, scene.zenith, saturate (2 * ray.way.z));

    if (scene.sky_photo >= 0)
      light = light
              * photo_at (photos, scene.sky_photo,
                          atan2f (ray.way.y, ray.way.x) * (2 * PHOTO_SIDE / PI), -600 * ray.way.z)
              * 3;
    if (bounce == 0 && scene.is_cut_out)
      sums.alpha -= 1;
    else
      add_emission (light, 1);
  }

  /* Its normal faces the ray. */
  BOTH Surface
  surface_at (const Thing &thing, Vec normal, bool &is_inside) const
  {
    const Material &material = thing.material;
    const Vec *axes = thing.axes;
    const Vec offset = ray.from - thing.centre - thing.motion * ray.time;
    const Vec at = Vec{ dot (unit (axes[0]), offset), dot (unit (axes[1]), offset),
                        dot (unit (axes[2]), offset) }
                       * material.scale
                   + Vec{ 0.13F, 0.37F, 0.29F };
    const float share = material.texture == PLAIN || material.texture == PHOTO
                            ? 0
                            : pattern_at (material.texture, at);
    const float roughness
        = material.roughness + share * (material.other_roughness - material.roughness);
    Vec color = blend (material.color, material.other_color, share);
    Vec bent;

    normal = unit (axes[0] * normal.x + axes[1] * normal.y + axes[2] * normal.z);
    is_inside = dot (normal, ray.way) > 0;
    bent = material.facets > 0 ? unit (floors (normal * material.facets + 0.5F)) : normal;
    if (material.bump > 0)
      bent = unit (bent + (fields (at * 1.7F) - 0.5F) * material.bump
                   + normal * (share * material.bump));
    normal
        = (dot (bent, ray.way) * dot (normal, ray.way) > 0 ? bent : normal) * (is_inside ? -1 : 1);
    if (material.texture == PHOTO)
      color
          = photo_at (photos, material.photo, 30 * (at.x + 0.6F * at.y), 30 * (at.z + 0.8F * at.y))
            * 0.9F;
    return { material.finish,
             normal,
             color,
             fmaxf (roughness * roughness, 1e-3F),
             bounce ? 1 : scene.diffuse,
             bounce ? 1 : scene.glossy };
  }

  /* Returns whether the path goes on. */
  BOTH bool
  scatter (const Hit &hit, Vec luck, Vec lamp_luck)
  {
    const bool is_fog = hit.thing < 0;
    const Material &material = scene.things[is_fog ? 0 : hit.thing].material;
    bool is_inside = false;
    Surface surface = { MATTE, ray.way * -1, scene.fog_color, 1, 1, 1 };

    if (!is_fog)
      surface = surface_at (scene.things[hit.thing], hit.normal, is_inside);
    if (!is_fog && material.glow > 0)
      add_emission (surface.color * material.glow, 1);
    if (!((surface.finish == METAL || surface.finish == GLASS) && surface.width < scene.mirror))
      set_guides (surface.finish == GLOSSY
                      ? blend (surface.color, grey (1),
                               sheen (-dot (surface.normal, ray.way)) * (1 - material.roughness))
                      : surface.color,
                  surface.normal);
    if (bounce == 0 && scene.is_uncolored)
      surface.color = grey (1);
    if (surface.finish == GLASS)
      {
        ray.way = refract (surface, ray.way * -1, is_inside ? material.index : 1 / material.index,
                           luck);
        weight = weight
                 * (dot (ray.way, surface.normal) < 0 ? blend (surface.color, grey (1), 0.5F)
                                                      : grey (1))
                 * surface.glossy;
        density = 0;
        return true;
      }
    if (surface.finish == WAX) /* Light leaves somewhere else, and one colour has led it there. */
      {
        const Vec lead = corner (1 << (int)(3 * luck.z));

        weight = weight * blend (grey (1), lead * 3, 0.6F);
        ray.from
            = ray.from + surface.normal * 0.02F
              + cross (surface.normal, sampler.next () - 0.5F) * dot (lead, { 0.3F, 0.15F, 0.08F });
      }
    if (is_fog)
      weight = weight * surface.color;
    sample_lamps (surface, is_fog, lamp_luck);

    const Vec view = ray.way * -1;

    ray.way = is_fog ? off_axis (view, 1 - 2 * luck.x, luck.y) : reflect (surface, view, luck);
    density = 1 / (4 * PI);
    if (!is_fog)
      {
        const Vec share = reflected (surface, view, ray.way, density);

        weight = weight * share / density;
      }
    return density > 0;
  }

  BOTH void
  trace (float x, float y, int size)
  {
    const Vec film = sampler.next ();
    const Vec lens = sampler.next ();
    const float radius = scene.filter * sqrtf (-2 * logf (1 - 0.995F * film.x));
    const Vec shift = scene.filter > 0
                          ? Vec{ cosf (2 * PI * film.y), sinf (2 * PI * film.y), 0 } * radius
                          : film - 0.5F;
    const Vec aside = off_axis (scene.forward, 0, lens.y) * (scene.aperture * sqrtf (lens.x));
    const Vec aim = scene.forward + scene.right * ((x + shift.x) / (float)size - 0.5F)
                    + scene.down * ((y + shift.y) / (float)size - 0.5F);
    int rough_bounces = 0;

    ray = { scene.eye + aside, unit (aim * scene.focus - aside), lens.z - 0.5F };
    sums.alpha += 1;
    for (int step = 0; step < 12 && rough_bounces < scene.bounces; step++)
      {
        const Vec luck = sampler.next ();
        const Vec lamp_luck = sampler.next ();
        Hit hit = meet_things (scene, ray, FAR, false);
        const float in_fog = meet_fog (ray, hit.distance);

        if (in_fog < FAR)
          hit = { in_fog, -1, {} };
        if (meet_lamps (hit.distance))
          return;
        if (hit.distance >= FAR)
          return meet_sky ();
        ray.from = ray.from + ray.way * hit.distance;
        if (hit.thing >= 0 && scene.things[hit.thing].material.opacity < 1
            && sampler.next ().x > scene.things[hit.thing].material.opacity)
          continue;
        sums.depth += bounce ? 0 : sqrtf (dot (ray.from - scene.eye, ray.from - scene.eye));
        if (!scatter (hit, luck, lamp_luck))
          return;
        bounce++;
        rough_bounces += has_guides && density > 0;

        const float survives = bounce > 1 && has_guides ? saturate (sqrtf (largest (weight))) : 1;

        if (survives < 1 && sampler.next ().x >= survives)
          return;
        weight = weight / survives;
      }
  }
};

BOTH Pixel
trace_pixel (const Scene &scene, const uint8_t *photos, int x, int y, int size, int samples,
             uint32_t seed)
{
  Sampler sampler = sampler_for (scene.pattern, seed, x, y, samples);
  const float share = 1 / (float)samples;
  Pixel sums = {};

  for (int i = 0; i < samples; i++, sampler.index++)
    Path{ scene, photos, sampler, sums }.trace ((float)x, (float)y, size);
  return { sums.color * share, sums.alpha * share, sums.albedo * share, sums.normal * share,
           sums.depth * share };
}
