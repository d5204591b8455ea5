executable('align-frames', 'align-frames.c', dependencies: core)

programs += {
  'align': executable('test-align', 'test-align.c', dependencies: sift_support),
  'align-local': executable('test-local', 'test-local.c', dependencies: sift_support),
  'align-stages': executable('test-align-stages', 'test-align-stages.c', dependencies: support),
}
