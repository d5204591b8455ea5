core_sources += files(
  'blend.c', 'bundle.c', 'camera.c', 'chart.c', 'crew.c', 'crop.c', 'explain.c', 'exposure.c', 'gains.c',
  'guess.c', 'level.c', 'membrane.c', 'mend.c', 'mincut.c', 'overlap.c', 'paint.c', 'part.c', 'rig.c', 'scene.c', 'seams.c',
  'settings.c', 'sheet.c', 'sketch.c', 'sparse.c', 'stitch.c', 'thumb.c', 'ties.c', 'votes.c',
)

# Every loop is written in whole vectors, so it may fuse operations.
fused_sources += files('cpu-stages.c')
