cuda_sources += files('stages.c')
kernel_sources += files('sift_images.cu', 'sift_points.cu')
