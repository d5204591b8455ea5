core_sources += files('network.c', 'pass.c', 'weights.c')
fused_sources += files('cpu-convolve.c')
