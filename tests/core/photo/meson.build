executable('denoise-pixels', 'denoise-pixels.c', dependencies: core)
executable('time-on-card', 'time-on-card.c', dependencies: support)

foreach name : ['photo', 'photo-stages']
  programs += {name: executable('test-' + name, 'test-@0@.c'.format(name), dependencies: support)}
endforeach
