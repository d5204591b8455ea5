gegl = dependency('gegl-0.4', include_type: 'system')

plug_in_dir = get_option('plug-in-dir')
if plug_in_dir == ''
  plug_in_dir = dependency('gimp-3.0').get_variable('gimplibdir') / 'plug-ins'
endif
gegl_dir = get_option('gegl-dir')
if gegl_dir == ''
  gegl_dir = gegl.get_variable('pluginsdir')
endif

# What the plug-in and the module both have. The digest is made again whenever the core changes.
fingerprint = custom_target(
  output: 'build.c',
  command: [find_program('shared/fingerprint.py'), '@OUTPUT@', meson.project_source_root()],
  depends: core_library,
  depend_files: files('shared/channel.c', 'shared/channel.h', 'shared/workshop.c', 'shared/workshop.h'),
)
if not is_windows
  listener = static_library('listener', 'shared/listener.c', dependencies: core)
endif
shared = declare_dependency(
  link_with: static_library(
    'shared', 'shared/buffer.c', 'shared/channel.c', 'shared/workshop.c', fingerprint,
    link_with: listener,
    dependencies: [core, gegl],
  ),
  dependencies: [core, gegl],
)

fronts = configure_file(
  input: registry_template,
  output: 'registry.c',
  configuration: {
    'HEADER': 'plugin/procedure.h',
    'TYPE': 'AcuityFront',
    'LIST': 'acuity_fronts',
    'NAMES': 'acuity_' + '_front, acuity_'.join(filters) + '_front',
    'ADDRESSES': '&acuity_' + '_front, &acuity_'.join(filters) + '_front',
  },
)

subdir('batch')

plug_in = executable(
  'acuity',
  fronts,
  is_windows ? manifest : [],
  'devices.c',
  'door.c',
  'edit.c',
  'filter.c',
  'layers.c',
  'main.c',
  'procedure.c',
  'progress.c',
  'session.c',
  'shown.c',
  'align/align.c',
  'align/confined.c',
  'align/marks.c',
  'align/move.c',
  'align/roster.c',
  'align/unaligned.c',
  batch_sources,
  'convolve/convolve.c',
  'convolve/source.c',
  'deblur/deblur.c',
  'keypoints/keypoints.c',
  'keypoints/show.c',
  'photo/denoise-photo.c',
  'render/denoise-render.c',
  'render/export-passes.c',
  'render/export.c',
  'render/frames.c',
  'render/guides.c',
  'render/light.c',
  'render/open-passes.c',
  'render/passes.c',
  'render/still.c',
  'stack/ask.c',
  'stack/groups.c',
  'stack/layers.c',
  'stack/raise.c',
  'stack/retouch.c',
  'stack/stack.c',
  'stitch/hint.c',
  'stitch/parts.c',
  'stitch/stitch.c',
  link_with: lifeline,
  dependencies: [exr, shared, ui, dependency('lcms2')],
  win_subsystem: 'windows',
  install: true,
  install_dir: plug_in_dir / 'acuity',
)

if not is_windows
  # Static, since the AppImage of GIMP 3.2 has its own libraries preloaded into whatever it starts.
  executable('starter', 'starter.c', link_args: '-static', build_by_default: get_option('portable'))
endif

subdir('gegl')
