core_sources += files(
  'arena.c',
  'harvest.c',
  'masks.c',
  'pass.c',
  'pyramid.c',
  'sift.c',
  'thin.c',
)

# Histograms may fuse operations: their loops are whole vectors, counted from the point.
unfused_sources += files('cpu-detect.c', 'cpu-images.c')
fused_sources += files('cpu-blur.c', 'cpu-histograms.c')
