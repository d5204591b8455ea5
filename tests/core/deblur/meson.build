deblur_scenes = static_library('deblur-scenes', 'scenes.c', dependencies: support)
foreach name : ['deblur', 'deblur-kernels']
  programs += {
    name: executable('test-' + name, 'test-@0@.c'.format(name), link_with: deblur_scenes, dependencies: support),
  }
endforeach
