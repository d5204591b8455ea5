# A library of its own, so that the live filter does not load OpenEXR. Its package names the C++
# libraries too, which the linker drops.
openexr = dependency('OpenEXR', version: '>= 3.1.9', static: is_windows, include_type: 'system')
exr = declare_dependency(
  link_with: static_library(
    'exr',
    'header.c', 'open.c', 'passes.c', 'primaries.c', 'read.c',
    'attributes.c', 'outline.c', 'planes.c', 'write.c',
    dependencies: [core, openexr],
  ),
  dependencies: [core, openexr],
)
