batch_sources = files(
  'batch.c',
  'call.c',
  'canvas.c',
  'command.c',
  'each.c',
  'export.c',
  'film.c',
  'guides.c',
  'inputs.c',
  'ledger.c',
  'options.c',
  'picture.c',
  'save.c',
  'scratch.c',
  'series.c',
  'tags.c',
  'formats/boxes.c',
  'formats/formats.c',
  'formats/gif.c',
  'formats/hdr.c',
  'formats/jpeg.c',
  'formats/png.c',
  'formats/rasters.c',
  'formats/tiff.c',
  'formats/webp.c',
  'formats/xcf.c',
)

if not is_windows
  lifeline = static_library('lifeline', 'lifeline.c', dependencies: core)
  install_data('acuity-batch', install_dir: get_option('bindir'))
endif
