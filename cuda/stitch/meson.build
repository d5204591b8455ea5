cuda_sources += files('stages.c')
kernel_sources += files('stitch.cu')
