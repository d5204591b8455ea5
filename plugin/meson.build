gegl = dependency('gegl-0.4', include_type: 'system')

plug_in_dir = get_option('plug-in-dir')
if plug_in_dir == ''
  plug_in_dir = dependency('gimp-3.0').get_variable('gimplibdir') / 'plug-ins'
endif
gegl_dir = get_option('gegl-dir')
if gegl_dir == ''
  gegl_dir = gegl.get_variable('pluginsdir')
endif

buffers = declare_dependency(
  link_with: static_library('buffers', 'buffer.c', dependencies: [core, gegl]),
  dependencies: [cuda, gegl],
)

plug_in = executable(
  'acuity',
  'devices.c',
  'edit.c',
  'filter.c',
  'layers.c',
  'main.c',
  'procedure.c',
  'progress.c',
  'align/align.c',
  'align/marks.c',
  'align/move.c',
  'align/roster.c',
  'batch/batch.c',
  'batch/command.c',
  'batch/each.c',
  'batch/inputs.c',
  'batch/ledger.c',
  'batch/options.c',
  'batch/picture.c',
  'batch/series.c',
  'convolve/convolve.c',
  'keypoints/keypoints.c',
  'keypoints/show.c',
  'keypoints/subject.c',
  'photo/denoise-photo.c',
  'render/denoise-render.c',
  'render/export-passes.c',
  'render/export.c',
  'render/frames.c',
  'render/guides.c',
  'render/light.c',
  'render/open-passes.c',
  'render/passes.c',
  'stack/layers.c',
  'stack/stack.c',
  dependencies: [buffers, ui, exr, dependency('lcms2')],
  install: true,
  install_dir: plug_in_dir / 'acuity',
)

install_data('batch/acuity-batch', install_dir: get_option('bindir'))

subdir('gegl')
