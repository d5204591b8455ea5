executable('time-core', 'time-core.c', dependencies: support)
