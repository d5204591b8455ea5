support = declare_dependency(
  link_with: static_library('support', 'reference.c', 'render-scene.c', 'support.c', dependencies: core),
  dependencies: core,
)

programs = {}
foreach name : ['device', 'fallback', 'filters', 'format', 'memory', 'tiler']
  wraps = name == 'filters' ? ['-Wl,--wrap=g_try_malloc,--wrap=g_thread_try_new'] : []
  programs += {name: executable('test-' + name, 'test-@0@.c'.format(name), link_args: wraps, dependencies: support)}
endforeach

subdir('convolve')
subdir('render')
subdir('sift')
subdir('align')
subdir('stack')
subdir('stitch')
subdir('network')
subdir('photo')
subdir('deblur')

# One test asks for more memory than there is.
sanitizers = {'ASAN_OPTIONS': 'allocator_may_return_null=1:abort_on_error=1'}
without_cuda_cases = [
  'align', 'align-local', 'deblur-kernels', 'device', 'format', 'parse', 'photo-noise', 'presets', 'roles', 'steady',
]

foreach name, program : programs
  if name != 'fallback'
    test(name, program, env: sanitizers, suite: 'core', protocol: 'tap', timeout: 900)
  endif
  # The loader passes over any driver in a build that has no kernels.
  if nvcc.found() and name not in without_cuda_cases
    test(
      name + '-emulated',
      program,
      args: name == 'fallback' ? [] : ['-p', '/cuda'],
      env: sanitizers + {'LD_LIBRARY_PATH': emulator_dir, 'ACUITY_REQUIRE_GPU': '1'},
      depends: emulator,
      suite: 'core',
      protocol: 'tap',
      timeout: 900,
    )
  endif
endforeach
