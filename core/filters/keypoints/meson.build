core_sources += files('cells.c', 'export.c', 'outputs.c', 'overlay.c', 'patches.c')
