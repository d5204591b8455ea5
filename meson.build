project(
  'acuity', 'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 1.1',
  default_options: ['buildtype=release', 'c_std=gnu11', 'cpp_std=gnu++17', 'warning_level=2'],
)

cc = meson.get_compiler('c')
fs = import('fs')
top = include_directories('.')

add_project_arguments(
  '-DGETTEXT_PACKAGE="acuity"',
  '-DG_LOG_DOMAIN="Acuity"',
  '-DACUITY_VERSION="@0@"'.format(meson.project_version()),
  # The live filter is loaded into GIMP and every plug-in: only its entry points may show.
  '-fvisibility=hidden',
  '-Wshadow',
  '-Wmissing-prototypes',
  # Callbacks have fixed signatures, and structures are filled in part on purpose.
  '-Wno-unused-parameter',
  '-Wno-missing-field-initializers',
  language: 'c',
)

is_windows = host_machine.system() == 'windows'
if is_windows
  assert(cc.get_id() == 'clang', 'On Windows, GCC spills AVX registers to a stack that it has not aligned. Use Clang.')
  # MinGW's intrin.h includes a header that Clang has retired. Our pragmas allow vectors, and demand none.
  add_project_arguments('-D_CLANG_DISABLE_CRT_DEPRECATION_WARNINGS', '-Wno-pass-failed', language: 'c')
endif

# GIMP's process may hold another FFTW, with a planner of its own: neither may see the other.
add_project_link_arguments(cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'), language: 'c')
if get_option('portable')
  # Assertions name their files from the top of the project, and not from build/release.
  add_project_arguments('-ffile-prefix-map=../../=', language: 'c')
endif
if get_option('portable') and not is_windows
  # GIMP 3.0's AppImage has GLib 2.74. What Acuity takes from later ones lies in their headers alone.
  add_project_arguments(
    '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
    '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
    '-DGLIB_DISABLE_DEPRECATION_WARNINGS',
    language: 'c',
  )
endif

gio = dependency('gio-2.0', version: '>= 2.80')
gimp = dependency('gimpui-3.0', required: get_option('gimp'), include_type: 'system')

# The folders of core/filters, in the order in which the batch lists them, and those of core/lib.
filters = ['convolve', 'deblur', 'photo', 'render', 'keypoints', 'align', 'stack', 'stitch']
libraries = ['fft', 'flow', 'network', 'sift']

embed = find_program('tools/embed.py')
subdir('weights')
subdir('cuda')
subdir('core')
if is_windows
  subdir('windows')
endif
if gimp.found()
  subdir('ui')
  subdir('plugin')
  # Read so that a new language configures the build again, which gettext() does not see to.
  fs.read('po/LINGUAS')
  subdir('po')
endif
if not get_option('portable')
  subdir('tests')
endif
