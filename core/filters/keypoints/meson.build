core_sources += files('cells.c', 'export.c', 'keypoints.c', 'overlay.c', 'patches.c', 'settings.c')
