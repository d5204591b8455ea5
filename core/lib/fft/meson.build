core_sources += files('fftw-plans.c', 'whole.c')
