recode_exr = executable('recode-exr', 'recode-exr.cc', dependencies: openexr)
scarce = shared_module('scarce', 'scarce.c', override_options: ['b_sanitize=none'])
still_clock = shared_module('still-clock', 'still-clock.c', override_options: ['b_sanitize=none'])
