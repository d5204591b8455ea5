core_sources += files('bands.c', 'blend.c', 'pieces.c', 'pointwise.c', 'settings.c', 'stack.c', 'widen.c')

# Every loop is written in whole vectors, so it may fuse operations.
fused_sources += files('cpu-bytes.c', 'cpu-stages.c')
