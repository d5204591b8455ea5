executable('stitch-frames', 'stitch-frames.c', dependencies: core)

programs += {'stitch': executable('test-stitch', 'test-stitch.c', dependencies: sift_support)}
