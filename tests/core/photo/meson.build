executable('time-on-card', 'time-on-card.c', dependencies: support)

photo_scenes = static_library('photo-scenes', 'scenes.c', dependencies: support)
foreach name : ['photo', 'photo-noise', 'photo-stages']
  programs += {
    name: executable('test-' + name, 'test-@0@.c'.format(name), link_with: photo_scenes, dependencies: support),
  }
endforeach
