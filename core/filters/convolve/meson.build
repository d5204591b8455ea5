core_sources += files(
  'convolve.c',
  'correlator.c',
  'kernel.c',
  'method.c',
  'parse.c',
  'parse-array.c',
  'parse-labels.c',
  'parse-table.c',
  'parse-values.c',
  'picture.c',
  'presets.c',
  'settings.c',
  'weights.c',
)
unfused_sources += files('cpu-fft.c', 'cpu-response.c', 'cpu-rgba.c')
fused_sources += files('cpu-direct.c')
