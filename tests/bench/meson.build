executable('time-core', 'time-core.c', dependencies: support)
executable('render-core', 'render-core.c', dependencies: [support, exr])
executable('speeds', 'speeds.c', dependencies: support)
executable('filter-pixels', 'filter-pixels.c', dependencies: core)
