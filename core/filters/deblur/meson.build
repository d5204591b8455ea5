core_sources += files(
  'climb.c',
  'deblur.c',
  'estimate.c',
  'excess.c',
  'facts.c',
  'fit.c',
  'greys.c',
  'inverse.c',
  'mosaic.c',
  'noise.c',
  'restore.c',
  'round.c',
  'settings.c',
  'spot.c',
  'stars.c',
)
unfused_sources += files('cpu-stages.c')
