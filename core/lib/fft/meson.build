core_sources += files('fftw-plans.c')
