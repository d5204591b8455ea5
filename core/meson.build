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
unfused_sources = files('cpu/stages.c', 'cpu/pixels.c')
fused_sources = []
core_sources = []

foreach name : libraries
  subdir('lib' / name)
endforeach
foreach name : filters
  subdir('filters' / name)
endforeach

stage_libraries = []
foreach name, flags : instruction_sets
  foreach contraction, sources : {'off': unfused_sources, 'fast': fused_sources}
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
    core_sources,
    link_whole: stage_libraries,
    include_directories: top,
    dependencies: core_libraries,
  ),
  include_directories: top,
  dependencies: core_libraries,
)

subdir('lib/exr')
