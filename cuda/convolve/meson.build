cuda_sources += files('stages.c')
kernel_sources += files('direct.cu', 'fft.cu', 'response.cu')
