kernel_sources = files(
  'align/align.cu',
  'convolve/direct.cu',
  'convolve/fft.cu',
  'photo/photo.cu',
  'pixels/pixels.cu',
  'render/render.cu',
  'convolve/response.cu',
  'sift/sift_images.cu',
  'sift/sift_points.cu',
  'stack/stack.cu',
)

nvcc = find_program(get_option('nvcc') == '' ? 'nvcc' : get_option('nvcc'), required: get_option('cuda'))
fatbins = []
if nvcc.found()
  archs = get_option('cuda-archs')
  if archs.length() == 0
    # Machine code runs on later minor versions too, so one for each generation will do.
    known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
    foreach arch : ['52', '60', '75', '80', '90', '120']
      if 'sm_' + arch in known
        archs += arch
      endif
    endforeach
  endif

  # The driver compiles the oldest architecture's PTX for any card that has no machine code here.
  nvcc_flags = ['-gencode=arch=compute_@0@,code=compute_@0@'.format(archs[0])]
  foreach arch : archs
    nvcc_flags += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
  endforeach
  # As GNU extensions, glibc 2.41 declares sinpi and cospi, which clash with those of CUDA 12.
  nvcc_flags += '-U_GNU_SOURCE'
  if get_option('cuda-host-compiler') != ''
    nvcc_flags += ['-ccbin', get_option('cuda-host-compiler')]
  endif
  if get_option('werror')
    nvcc_flags += ['-Werror', 'all-warnings']
  endif

  foreach source : kernel_sources
    fatbins += custom_target(
      input: source,
      output: '@BASENAME@.fatbin',
      depfile: '@BASENAME@.d',
      command: [
        nvcc, '-fatbin', '-std=c++17', '-Wno-deprecated-gpu-targets', nvcc_flags,
        '-I', meson.project_source_root(), '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@',
      ],
    )
  endforeach
  summary('CUDA kernels', 'sm_' + ', sm_'.join(archs))
else
  summary('CUDA kernels', 'none: put nvcc 12.0 or later on the PATH for the GPU path')
endif

embed = find_program('embed.py')
modules = custom_target(input: fatbins, output: 'modules.c', command: [embed, '@OUTPUT@', fatbins])

cuda_host = static_library(
  'cuda-host',
  'align/stages.c',
  'convolve/stages.c',
  'cuda.c',
  'driver.c',
  'photo/stages.c',
  'pixels/stages.c',
  'render/stages.c',
  'sift/stages.c',
  'stack/stages.c',
  'stream.c',
  modules,
  dependencies: [core, dependency('gmodule-no-export-2.0')],
)
cuda = declare_dependency(link_with: cuda_host, dependencies: core)
