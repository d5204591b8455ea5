core_sources += files(
  'alpha.c',
  'denoise.c',
  'noise.c',
  'settings.c',
  'steps.c',
  'survey.c',
  'tables.c',
)
unfused_sources += files('cpu-pixels.c')
fused_sources += files('cpu-collaborate.c', 'cpu-match.c')
