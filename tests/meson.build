subdir('emulator')
subdir('core')
subdir('bench')
