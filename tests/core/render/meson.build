foreach name : ['render', 'render-stages', 'roles', 'steady']
  programs += {name: executable('test-' + name, 'test-@0@.c'.format(name), dependencies: support)}
endforeach
