executable('time-stack', 'time-stack.c', dependencies: support)

programs += {
  'stack': executable('test-stack', 'series.c', 'test-stack.c', dependencies: sift_support),
  'guided': executable('test-guided', 'series.c', 'test-guided.c', dependencies: sift_support),
}
