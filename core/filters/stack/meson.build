core_sources += files(
  'agree.c', 'bands.c', 'blend.c', 'burst.c', 'cells.c', 'depth.c', 'discs.c', 'facts.c', 'focus.c', 'ghosts.c',
  'grid.c', 'links.c', 'mosaic.c', 'noise.c', 'pieces.c', 'pointwise.c', 'radiance.c', 'retouch.c',
  'screen.c', 'settings.c', 'spots.c', 'stack.c', 'supply.c', 'tones.c', 'vetoes.c', 'widen.c',
)

# Every loop is written in whole vectors, so it may fuse operations.
fused_sources += files('cpu-bytes.c', 'cpu-stages.c')
