cuda_sources += files('stages.c')
kernel_sources += files('deblur.cu')
