core_libraries = [
  gio,
  dependency('babl-0.1', include_type: 'system'),
  dependency('gmodule-no-export-2.0'),
  cc.find_library('m', required: false),
]
foreach name : ['fftw3f', 'fftw3']
  # By name, since its package would bring the static libm along.
  folder = dependency(name).get_variable('libdir')
  fftw = cc.find_library(name, dirs: folder, static: true, required: get_option('portable'))
  if not fftw.found()
    # A planner that others in GIMP's process may use too must take a lock.
    fftw = declare_dependency(
      compile_args: '-DACUITY_SHARES_FFTW',
      dependencies: [dependency(name), cc.find_library(name + '_threads')],
    )
  endif
  core_libraries += fftw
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
unfused_sources = files('cpu/pixels.c')
fused_sources = files('cpu/srgb.c')
core_sources = []

foreach name : libraries
  subdir('lib' / name)
endforeach
foreach name : filters
  subdir('filters' / name)
endforeach

registry_template = files('registry.c.in')
registry = configure_file(
  input: registry_template,
  output: 'registry.c',
  configuration: {
    'HEADER': 'core/filter.h',
    'TYPE': 'AcuityFilter',
    'LIST': 'acuity_filters',
    'NAMES': 'acuity_' + '_filter, acuity_'.join(filters) + '_filter',
    'ADDRESSES': '&acuity_' + '_filter, &acuity_'.join(filters) + '_filter',
  },
)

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

core_library = static_library(
  'core',
  'device.c',
  'draft.c',
  'error.c',
  'filter.c',
  'format.c',
  'lane.c',
  'median.c',
  'memory.c',
  'parallel.c',
  'params.c',
  'run.c',
  'surface.c',
  'tile.c',
  'tiler.c',
  'tiler-budget.c',
  'cpu/cpu.c',
  core_sources,
  cuda_sources,
  network_files,
  registry,
  link_whole: stage_libraries,
  include_directories: top,
  dependencies: core_libraries,
)
core = declare_dependency(link_with: core_library, include_directories: top, dependencies: core_libraries)

subdir('lib/exr')
