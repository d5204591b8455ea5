# shellcheck shell=bash
# Sourced by `libraries`: Clang for 64-bit Windows and the Universal C Runtime, as GIMP's own builds use.
# GCC aligns Windows' stack to 16 bytes only, and would spill AVX registers with aligned moves.

triplet=x86_64-w64-mingw32ucrt

# write_toolchain FOLDER: the compilers as commands in FOLDER/bin, and their description for Meson and CMake.
write_toolchain() {
  local prefix=$1/prefix name
  mkdir -p "$1/bin" "$prefix"/{bin,include,lib/pkgconfig}
  for name in clang clang++; do
    # GIMP has neither of GCC's run-time libraries.
    cat >"$1/bin/$triplet-$name" <<END
#!/bin/sh
exec $name --target=$triplet --start-no-unused-arguments -fuse-ld=lld -static-libgcc -static-libstdc++ \\
  -isystem '$prefix/include' -L'$prefix/lib' --end-no-unused-arguments "\$@"
END
    chmod +x "$1/bin/$triplet-$name"
  done
  cat >"$1/meson.ini" <<END
[binaries]
c = '$1/bin/$triplet-clang'
cpp = '$1/bin/$triplet-clang++'
ar = 'llvm-ar'
strip = 'llvm-strip'
windres = '$triplet-windres'
pkg-config = 'pkgconf'

[properties]
pkg_config_libdir = '$prefix/lib/pkgconfig:$prefix/share/pkgconfig'

[host_machine]
system = 'windows'
cpu_family = 'x86_64'
cpu = 'x86_64'
endian = 'little'
END
  cat >"$1/toolchain.cmake" <<END
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER "$1/bin/$triplet-clang")
set(CMAKE_CXX_COMPILER "$1/bin/$triplet-clang++")
set(CMAKE_RC_COMPILER $triplet-windres)
set(CMAKE_FIND_ROOT_PATH "$prefix")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
END
}
