foreach name : ['convolve', 'convolve-stages', 'parse', 'presets']
  programs += {name: executable('test-' + name, 'test-@0@.c'.format(name), dependencies: support)}
endforeach
