core_libraries = [
  gio,
  dependency('babl-0.1', include_type: 'system'),
  cc.find_library('m', required: false),
]
foreach fftw : ['fftw3f', 'fftw3']
  # By name, since its package would bring the static libm along.
  core_libraries += get_option('portable') ? cc.find_library(fftw, static: true) : dependency(fftw)
endforeach

instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mfma'],
  }
endif

# Loops that the compiler vectorises must round alike in their vector and scalar parts, or a pixel
# would depend on its place in a tile. So only those written in vectors may fuse operations.
stage_sources = [{
  'off': files(
    'cpu/stages.c',
    'cpu/pixels.c',
    'convolve/cpu-fft.c',
    'convolve/cpu-response.c',
    'convolve/cpu-rgba.c',
  ),
  'fast': files('convolve/cpu-direct.c'),
}]
filter_sources = []

subdir('render')
subdir('sift')
subdir('align')
subdir('stack')
subdir('photo')

stage_libraries = []
foreach name, flags : instruction_sets
  foreach contraction : ['off', 'fast']
    sources = []
    foreach group : stage_sources
      sources += group[contraction]
    endforeach
    stage_libraries += static_library(
      'stages-@0@-@1@'.format(name, contraction),
      sources,
      c_args: flags + [
        '-DACUITY_ISA=' + name,
        '-ffp-contract=' + contraction,
        '-fno-math-errno',
        '-fno-trapping-math',
      ],
      include_directories: top,
      dependencies: core_libraries,
    )
  endforeach
endforeach

core = declare_dependency(
  link_with: static_library(
    'core',
    'device.c',
    'draft.c',
    'error.c',
    'format.c',
    'lane.c',
    'median.c',
    'parallel.c',
    'params.c',
    'surface.c',
    'tiler.c',
    'tiler-budget.c',
    'tiler-parcel.c',
    'cpu/cpu.c',
    'cpu/fftw-plans.c',
    'convolve/convolve.c',
    'convolve/correlator.c',
    'convolve/kernel.c',
    'convolve/method.c',
    'convolve/parse.c',
    'convolve/parse-array.c',
    'convolve/parse-table.c',
    'convolve/parse-values.c',
    'convolve/picture.c',
    'convolve/presets.c',
    'convolve/settings.c',
    'convolve/weights.c',
    filter_sources,
    link_whole: stage_libraries,
    include_directories: top,
    dependencies: core_libraries,
  ),
  include_directories: top,
  dependencies: core_libraries,
)

subdir('exr')
