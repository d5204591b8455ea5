cuda_sources = files('cuda.c', 'driver.c', 'stream.c')
kernel_sources = []
foreach name : ['pixels'] + libraries + filters
  if fs.is_dir(name)
    subdir(name)
  endif
endforeach

nvcc = find_program(get_option('nvcc') == '' ? 'nvcc' : get_option('nvcc'), required: get_option('cuda'))
fatbins = []
if nvcc.found()
  archs = get_option('cuda-archs')
  if archs.length() == 0
    # Machine code runs on later minor versions too, so one for each generation will do. But 8.0
    # has half the arithmetic units of the RTX 30 and 40, and its code is scheduled for that.
    known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
    foreach arch : ['52', '60', '75', '80', '86', '90', '120']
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

modules = custom_target(
  input: fatbins,
  output: 'modules.c',
  command: [embed, '@OUTPUT@', 'acuity_cuda_modules', fatbins],
)

cuda_sources += modules
