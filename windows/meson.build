manifest = import('windows').compile_resources('manifest.rc', depend_files: 'acuity.manifest')

lifeline = static_library('lifeline', 'lifeline.c', dependencies: core)
listener = static_library('listener', 'listener.c', dependencies: [core, cc.find_library('ws2_32')])

# These need none of GIMP's libraries, which are not on the PATH.
standalone = declare_dependency(
  sources: manifest,
  link_with: static_library('standalone', 'account.c', 'files.c', 'gimp.c', 'words.c', include_directories: top),
  link_args: ['-municode', '-lshlwapi', '-luuid'],
  include_directories: top,
)
executable('acuity-batch', 'batch.c', dependencies: standalone, install: true)
foreach name, uninstalls : {'install': 'false', 'uninstall': 'true'}
  executable(
    name + '-acuity', 'setup.c',
    c_args: '-DUNINSTALLS=' + uninstalls,
    dependencies: standalone,
    win_subsystem: 'windows',
  )
endforeach
