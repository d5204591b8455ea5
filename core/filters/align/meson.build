core_sources += files(
  'align.c',
  'canvas.c',
  'consensus.c',
  'fit.c',
  'link.c',
  'match.c',
  'matrix.c',
  'patches.c',
  'refine.c',
  'resample.c',
  'series.c',
  'settings.c',
  'study.c',
  'tones.c',
)

unfused_sources += files('cpu-stages.c')
fused_sources += files('cpu-warp.c')
