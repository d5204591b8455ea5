add_languages('cpp', native: false)

emulated_kernels = []
foreach source : kernel_sources
  emulated_kernels += configure_file(
    input: 'kernels.cc.in',
    output: fs.stem(source) + '.cc',
    configuration: {'KERNELS': fs.name(fs.parent(source)) / fs.name(source)},
  )
endforeach

# The sanitizers cannot follow the switches between its coroutines.
emulator = shared_library(
  is_windows ? 'nvcuda' : 'cuda',
  'driver.c',
  'fibers.c',
  'grid.c',
  emulated_kernels,
  kwargs: is_windows ? {'name_prefix': ''} : {'soversion': 1},
  c_args: '-fvisibility=default',
  # On Windows, Clang and GCC's library disagree on how a half is returned.
  cpp_args: ['-fno-strict-aliasing'] + (is_windows ? ['-mf16c'] : []),
  override_options: ['b_sanitize=none', 'optimization=2'],
  include_directories: top,
  dependencies: [core.partial_dependency(compile_args: true), gio, dependency('gmodule-no-export-2.0')],
)
emulator_dir = meson.current_build_dir()
