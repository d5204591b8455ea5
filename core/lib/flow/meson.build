core_sources += files(
  'calm.c',
  'dense.c',
  'field.c',
  'flow.c',
  'grid.c',
  'measure.c',
  'patch.c',
  'plane.c',
  'search.c',
  'sieve.c',
  'smooth.c',
)
