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
  'cuda',
  'driver.c',
  'grid.c',
  emulated_kernels,
  soversion: 1,
  c_args: '-fvisibility=default',
  cpp_args: ['-fno-strict-aliasing'],
  override_options: ['b_sanitize=none', 'optimization=2'],
  include_directories: top,
  dependencies: [core.partial_dependency(compile_args: true), gio],
)
emulator_dir = meson.current_build_dir()
