/* Makes up a scene from a seed, on the host. */
#pragma once

#include "scene.h"

#include <initializer_list>

struct Composer
{
  uint32_t state;
  int n_photos;
  Scene scene = {};

  float
  even (float low, float high)
  {
    return low + (high - low) * fraction (stir (state += 0x9E3779B9U));
  }
  /* Each doubling is as likely as any other. */
  float
  between (float low, float high)
  {
    return expf (even (logf (low), logf (high)));
  }
  bool
  chance (float share)
  {
    return even (0, 1) < share;
  }
  int
  below (int count)
  {
    return (int)even (0, (float)count - 1e-3F);
  }
  Vec
  any_way ()
  {
    const float height = even (-1, 1);
    return off_axis ({ 0, 0, 1 }, height, even (0, 1));
  }
  Vec
  somewhere (float height)
  {
    return { even (-1.8F, 1.8F), even (-1.3F, 2.2F), height };
  }

  template <typename Value>
  Value
  one_of (std::initializer_list<Value> values)
  {
    return values.begin ()[below ((int)values.size ())];
  }

  Vec
  color (float low = 0.02F, float high = 0.9F)
  {
    const Vec plain = grey (even (low, high));
    const Vec vivid = { even (low, high), even (low, high), even (low, high) };

    return blend (plain, vivid, even (0, 1));
  }

  Material
  material (Finish finish)
  {
    const bool is_clear = finish == GLASS;
    Material made = { finish, PLAIN,
                      color (is_clear          ? 0.5F
                             : finish == METAL ? 0.3F
                                               : 0.02F,
                             0.95F) };

    if (chance (0.2F) && !is_clear)
      made.color = made.color * made.color;
    made.other_color = is_clear || chance (0.15F) ? made.color : color ();
    made.roughness = (is_clear && chance (0.7F)) || chance (0.1F)
                         ? 0
                         : between (0.06F, is_clear ? 0.35F : 0.65F);
    made.other_roughness = chance (0.3F) && !is_clear ? between (0.05F, 0.8F) : made.roughness;
    if (chance (0.6F) && !is_clear)
      made.texture = one_of ({ CHECKS, CLOUDS, CLOUDS, VEINS, BRICKS, SPOTS, PHOTO, PHOTO, PHOTO });
    made.scale = chance (0.2F) ? between (30, 200) : between (1.2F, 30);
    made.bump = chance (0.25F) ? between (0.08F, 1.5F) : 0;
    made.opacity = 1;
    made.index = even (1.2F, 1.8F);
    made.photo = below (n_photos);
    return made;
  }

  Thing &
  add (Shape shape, Vec centre, Vec size, Vec up, const Material &paint)
  {
    const Vec side = off_axis (up, 0, size.x > 2.9F || size.y > 2.9F ? 0 : even (0, 1));
    Thing &thing = scene.things[scene.n_things < MOST_THINGS ? scene.n_things++ : MOST_THINGS - 1];

    thing = { centre,
              {},
              shape == BALL ? largest (size) * 1.01F : sqrtf (dot (size, size)),
              shape,
              { side / size.x, cross (up, side) / size.y, up / size.z },
              {},
              0,
              0,
              paint };
    return thing;
  }

  void
  add_walls (bool indoors)
  {
    const float floor = scene.is_cut_out ? even (1, 2.5F) : 30;
    const Vec up = { 0, 0, 1 };

    if (!scene.is_cut_out || chance (0.6F))
      add (BOX, { 0, 0, -0.1F }, { floor, floor, 0.1F }, up,
           material (one_of ({ MATTE, MATTE, GLOSSY, GLOSSY, GLOSSY, METAL })));
    for (const Vec normal : { Vec{ 0, 1, 0 }, Vec{ 1, 0, 0 }, Vec{ -1, 0, 0 }, up })
      if (chance (indoors ? 0.92F : scene.is_cut_out ? 0 : 0.15F))
        {
          Material paint = material (one_of ({ MATTE, MATTE, GLOSSY }));

          paint.texture = chance (0.5F) ? PLAIN : paint.texture;
          paint.color = color (0.2F);
          add (BOX, normal * 3.4F, { 7, 7, 0.1F }, normal, paint);
        }
  }

  void
  add_crowd (Shape shape, Vec centre, float size, Material paint)
  {
    const float across = floorf (between (shape == STRANDS ? 5 : 3, shape == STRANDS ? 60 : 18));
    const Vec up = chance (0.4F) ? Vec{ 0, 0, 1 } : any_way ();

    if (shape == STRANDS && chance (0.6F))
      paint.finish = METAL, paint.roughness = paint.other_roughness = even (0.2F, 0.6F);
    for (int i = shape == STRANDS ? below (3) : 0; i >= 0; i--)
      {
        Thing &thing
            = add (shape, centre, grey (size), unit (up + any_way () * (0.4F * (float)i)), paint);

        thing.cells = { across, across, shape == STRANDS ? floorf (between (3, 12)) : across };
        thing.fill = even (0.3F, 1);
        thing.width = shape == STRANDS ? between (0.04F, 0.3F) : even (0.15F, 0.5F);
      }
  }

  void
  add_things ()
  {
    const float glass = one_of ({ 0.0F, 0.1F, 0.2F, 0.5F });
    const float crowds = one_of ({ 0.0F, 0.1F, 0.2F, 0.4F });
    const float speed = chance (0.15F) ? between (0.05F, 0.8F) : 0;

    for (int i = (int)between (4, 24); i > 0; i--)
      {
        const float size = between (0.12F, 0.7F);
        const Vec centre = somewhere (size * between (0.8F, 2.5F));
        const Vec squash
            = { chance (0.3F) ? between (0.02F, 1) : 1, chance (0.3F) ? between (0.05F, 1) : 1,
                chance (0.3F) ? between (0.2F, 3) : 1 };
        Material paint = material (chance (glass) ? GLASS
                                                  : one_of ({ MATTE, MATTE, GLOSSY, GLOSSY, GLOSSY,
                                                              GLOSSY, METAL, METAL, METAL, WAX }));

        paint.opacity = chance (0.04F) && paint.finish != GLASS ? even (0.15F, 0.8F) : 1;
        paint.glow = chance (0.03F) ? between (0.5F, 8) : 0;
        paint.facets = chance (0.15F) ? between (1, 5) : 0;
        if (chance (crowds))
          add_crowd (one_of ({ PEBBLES, LEAVES, STRANDS, STRANDS }), centre, 0.3F + size, paint);
        else
          add (one_of ({ BALL, BALL, BOX, ROD }), centre, squash * size,
               chance (0.5F) ? Vec{ 0, 0, 1 } : any_way (), paint);
        scene.things[scene.n_things - 1].motion = any_way () * (chance (0.5F) ? speed : 0);
      }
  }

  void
  add_lamp (bool indoors)
  {
    const bool is_sun = chance (indoors ? 0.08F : 0.35F);
    Lamp &lamp = scene.lamps[scene.n_lamps++];
    const float size = between (0.03F, 1);
    float area = PI * size * size;

    lamp.centre = { even (-2.8F, 2.8F), even (-3.5F, 2.8F), even (1.2F, 3) };
    lamp.facing = unit (somewhere (indoors && chance (0.2F) ? 4 : 0) - lamp.centre);
    lamp.odds = between (0.3F, 3);
    if (chance (0.5F) && !is_sun)
      {
        lamp.across = off_axis (lamp.facing, 0, even (0, 1)) * size;
        lamp.along = cross (lamp.facing, lamp.across) * 0.8F;
      }
    else
      {
        lamp.radius = fminf (size, 0.4F);
        lamp.cone = chance (0.3F) ? even (0.7F, 0.96F) : -2;
        area = PI * lamp.radius * lamp.radius;
      }
    if (is_sun)
      {
        lamp.centre = lamp.facing * -100;
        lamp.radius = between (0.8F, 10);
        area = PI * lamp.radius * lamp.radius / 1000;
      }
    lamp.light = color (0.5F, 1) * (between (3, 40) / area);
    lamp.is_seen = chance (0.15F) && !is_sun;
  }

  void
  add_light (bool indoors, bool is_night)
  {
    const float sky = between (0.05F, 1.2F) * (is_night ? 0.08F : 1);
    float odds = 0;

    for (int i = one_of ({ 1, 1, 2, 2, 3, 4 }); i > 0; i--)
      add_lamp (indoors);
    for (int i = is_night || chance (0.15F) ? 1 + below (12) : 0; i > 0; i--)
      scene.lamps[scene.n_lamps++]
          = { somewhere (even (0.2F, 2)) + Vec{ 0, even (0, indoors ? 1 : 4), 0 },
              color (0.2F, 1) * between (8, 400),
              {},
              {},
              {},
              between (0.012F, 0.08F),
              -2,
              between (0.03F, 0.5F),
              true };
    for (int i = 0; i < scene.n_lamps; i++)
      odds += scene.lamps[i].odds;
    for (int i = 0; i < scene.n_lamps; i++)
      {
        scene.lamps[i].odds /= odds;
        scene.lamps[i].light
            = scene.lamps[i].light * (is_night && !scene.lamps[i].is_seen ? 0.3F : 1);
      }
    scene.zenith = color (0.3F, 1) * sky;
    scene.horizon = chance (0.5F) ? scene.zenith : color (0.3F, 1) * sky;
    scene.sky_photo = chance (0.4F) ? below (n_photos) : -1;
  }

  void
  add_fog ()
  {
    const bool is_haze = chance (0.5F);

    scene.fog_centre = somewhere (0.8F);
    scene.fog_radius = is_haze ? even (3, 7) : between (0.5F, 1.4F);
    scene.fog_density = is_haze ? between (0.02F, 0.3F) : between (0.8F, 8);
    scene.fog_scale = chance (is_haze ? 0.2F : 0.7F) ? between (1, 5) : 0;
    scene.fog_color = color (0.4F, 0.95F);
  }

  /* Narrow views stand for parts of large frames. */
  void
  add_camera (bool is_night)
  {
    const float view = between (0.16F, 1.1F);
    const Thing &subject = scene.things[scene.n_things - 1];
    const Vec target
        = view < 0.4F ? subject.centre + any_way () * (0.7F * subject.bound) : Vec{ 0, 0.3F, 0.6F };

    scene.eye = { even (-2.5F, 2.5F), -4.2F, even (0.4F, 2.8F) };
    scene.forward = unit (target - scene.eye);
    scene.right = unit (cross (scene.forward, Vec{ 0, 0, 1 } + any_way () * 0.15F)) * view;
    scene.down = cross (scene.forward, scene.right);
    scene.focus = sqrtf (dot (target - scene.eye, target - scene.eye)) * even (0.75F, 1.1F);
    scene.aperture = chance (is_night ? 0.8F : 0.22F) ? between (0.03F, 0.3F) * sqrtf (view) : 0;
    scene.filter = chance (0.7F) ? 0.42F : one_of ({ 0.0F, 0.0F, 0.01F, 0.3F, 0.35F, 0.5F, 0.6F });
  }

  /* Mostly as Cycles does it. */
  void
  choose_renderer ()
  {
    const bool is_pass = chance (0.1F);

    scene.pattern = one_of ({ WHITE, SOBOL, SOBOL, BLUE, BLUE, BLUE, BLUE, BLUE });
    scene.bounces = one_of ({ 2, 3, 3, 4, 5 });
    scene.clamp = one_of ({ 3.0F, 10.0F, 10.0F, 10.0F, 10.0F, 1e4F, 1e4F });
    scene.mirror = one_of ({ 0.0F, 0.006F, 0.006F, 0.006F, 0.03F });
    scene.guide_light = one_of ({ 0.0F, 1.0F, 1e4F, 1e4F, 1e4F, 1e4F, 1e4F });
    scene.diffuse = (float)(!is_pass || chance (0.6F));
    scene.glossy = (float)(!is_pass || scene.diffuse == 0);
    scene.direct = (float)(!is_pass || chance (0.6F));
    scene.indirect = (float)(!is_pass || scene.direct == 0 || chance (0.4F));
    scene.is_uncolored = is_pass && chance (0.7F);
  }

  Scene
  compose ()
  {
    const bool indoors = chance (0.45F);
    const bool is_night = chance (0.1F);

    scene.is_cut_out = !indoors && chance (0.4F);
    add_walls (indoors);
    add_things ();
    add_light (indoors, is_night);
    if (chance (0.13F))
      add_fog ();
    add_camera (is_night);
    choose_renderer ();
    return scene;
  }
};
