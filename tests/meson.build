subdir('emulator')
subdir('core')
if not is_windows
  subdir('bench')
endif

if gimp.found()
  subdir('gimp')
  foreach suite : ['gimp', 'gui', 'package']
    test(
      'pytest-' + suite,
      find_program('run-pytest'),
      args: [suite, '--junit-xml', meson.project_build_root() / 'pytest-@0@.xml'.format(suite)],
      env: {
        'ACUITY_BUILD': meson.project_build_root(),
        'MALLOC_PERTURB_': '0',
        'LC_ALL': 'C.UTF-8',
        'LANGUAGE': '',
      },
      # Not the emulator: Meson would put it on the library path, and every test would find a GPU.
      depends: [plug_in, live_filter, recode_exr, scarce, still_clock],
      suite: suite,
      # The longest start first.
      priority: suite == 'package' ? 0 : 1,
      timeout: 3600,
    )
  endforeach
endif
