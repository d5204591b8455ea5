foreach name : ['render', 'render-stages', 'roles']
  programs += {name: executable('test-' + name, 'test-@0@.c'.format(name), dependencies: support)}
endforeach
