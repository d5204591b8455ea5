core_sources += files(
  'alpha.c',
  'bm3d.c',
  'denoise.c',
  'learned.c',
  'meter.c',
  'noise.c',
  'settings.c',
  'survey.c',
  'tables.c',
  'traits.c',
)
unfused_sources += files('cpu-pixels.c')
fused_sources += files('cpu-collaborate.c', 'cpu-match.c')
