executable('time-core', 'time-core.c', dependencies: support)
if gimp.found()
  executable('copy-plug-in', 'copy-plug-in.c', dependencies: gimp)
endif
