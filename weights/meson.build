network_files = custom_target(
  input: files(
    'deblur.net', 'deblur-edges.net', 'deblur-kernel.net',
    'photo-best.net', 'photo-fast.net', 'photo-meter.net',
    'render.net',
  ),
  output: 'files.c',
  command: [embed, '@OUTPUT@', 'acuity_network_files', '@INPUT@'],
)
