live_filter = shared_module(
  'acuity',
  'door.c',
  'guests.c',
  'ledger.c',
  'live.c',
  'module.c',
  'properties.c',
  'rendering.c',
  'upkeep.c',
  'upstream.c',
  name_prefix: '',
  dependencies: [shared, dependency('cairo')],
  install: true,
  install_dir: gegl_dir / 'acuity',
)

# It looks for the catalogues beside itself.
catalogue_dir = get_option('prefix') / plug_in_dir / 'acuity' / 'locale'
install_emptydir(catalogue_dir)
install_symlink('locale', pointing_to: catalogue_dir, install_dir: gegl_dir / 'acuity')
