# shellcheck shell=bash disable=SC2154
# Sourced by scripts that build GIMP and its libraries from Debian's source packages. They set `folder`,
# `prefix` and `typelibs`, and define set_up_meson() and a build_PACKAGE() for each package.

# With lists of its own, apt needs no root.
apt=(apt-get -qq -o Dir::Etc::SourceList="$folder/apt/sources.list" -o Dir::Etc::SourceParts=-
  -o Dir::State::Lists="$folder/apt/lists" -o Dir::Cache="$folder/apt" -o APT::Sandbox::User="$(id -un)")

# list_sources SUITE: on the mirror that this system takes Debian from.
list_sources() {
  local mirror
  # shellcheck disable=SC2016 # apt expands these.
  mirror=$(apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
    sed -nE 's/^(bookworm|trixie) //p' | sed -n 1p)
  mkdir -p "$folder/apt/lists/partial"
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main" >"$folder/apt/sources.list"
  "${apt[@]}" --no-list-cleanup update
  listed=$1
}

# unpack PACKAGE SUITE: the makers' sources, without Debian's patches.
unpack() {
  "${apt[@]}" source --only-source --download-only --tar-only "$1/$2"
  basename ./*.orig.tar.*[z2] | sed 's/\.orig\.tar\..*//' >"$folder/built/$1.partial"
  tar -xf ./*.orig.tar.*[z2] --strip-components=1
}

with_meson() {
  set_up_meson "$@"
  meson install -C _build
}

# build PACKAGE[/SUITE]: once, and quietly unless it fails.
build() {
  local package=${1%/*} suite=trixie status
  local work=$folder/work/$package
  [[ $1 != */* ]] || suite=${1#*/}
  [[ ! -e $folder/built/$package ]] || return 0
  echo "Building $package in $folder." >&2
  [[ ${listed-} == "$suite" ]] || list_sources "$suite"
  rm -rf "$work"
  mkdir -p "$work" "$folder/built"
  set +e
  (
    set -e
    cd "$work"
    unpack "$package" "$suite"
    "build_${package//[-+.]/_}"
  ) &>"$work.log"
  status=$?
  set -e
  if ((status != 0)); then
    tail -n 40 "$work.log" >&2
    echo "$package could not be built. All that it printed is in $work.log" >&2
    exit 1
  fi
  mv "$folder/built/$package"{.partial,}
  rm -rf "$work" "$work.log"
}

# Without its operations' copies for newer processors.
build_gegl() {
  sed -i "s/host_cpu_family == 'x86_64'/false/" operations/*/meson.build
  with_meson --wrap-mode nodownload -D{docs,introspection}=false -D{cairo,lcms,pango,pangocairo}=enabled
}

# build_gimp_console [ABSENT PACKAGE...]: libgimp, gimp-console, Script-Fu, and PNG, JPEG and TIFF files.
# Empty packages stand in for what only other parts need, and stop the program if they are called.
build_gimp_console() {
  local name targets
  mkdir -p absent
  for name in appstream-glib bzip2 libarchive liblzma mypaint-brushes-1.0 \
    poppler-data poppler-glib "$@"; do
    printf '%s\n' brushesdir=/ "Name: $name" Description: "Version: 99" "Cflags: -I$PWD/absent" \
      "Libs: $PWD/absent/libabsent.a" >"absent/$name.pc"
  done
  cp /usr/include/{libappstream-glib/*.h,archive.h,archive_entry.h} absent/
  grep -ohE '\<(as|archive)_\w+' absent/*.h | sort -u | sed 's/.*/void &(void) { __builtin_trap (); }/' |
    "${compiler-cc}" -xc -c - -o absent/absent.o
  "${archiver-ar}" rcs absent/libabsent.a absent/absent.o
  sed -i -E "/^subdir\('(app-tools|devel-docs|docs|extensions|gimp-data\/images\/|libgimp\/tests|modules)'\)/d
    s/^(if not) glib_networking_works$/if false/; s/^(have_gobject_introspection +=).*/\1 false/" meson.build
  sed -i 's/^if not meson.is_cross_build()/if true/' plug-ins/script-fu/meson.build
  set_up_meson -Dpkg_config_path="$PWD/absent${PKG_CONFIG_PATH:+,$PKG_CONFIG_PATH}" -Drelocatable-bundle=yes -Dcheck-update=no \
    -D{libbacktrace,libunwind,print}=false

  meson introspect --installed _build | python3 -c '
import json
for pair in json.loads(input()).items():
    print(*pair, sep="\t")' >installed
  mapfile -t targets < <(grep -oP "^$PWD/_build/\K.*/(de/LC_MESSAGES/gimp30\.mo|libgimp[^/]*\.(dll|so\.[.0-9]{5,})|\
(gimp-console-3\.0|script-fu|file-png|file-jpeg|file-tiff)(\.exe)?)(?=\t)" installed)
  ninja -C _build -k 0 "${targets[@]}"
  while IFS=$'\t' read -r name place; do
    if [[ -f $name && $name != *.@(interp|py|scm) || $name == */init/*.scm ]]; then
      mkdir -p "${place%/*}"
      cp -P "$name" "$place"
    fi
  done <installed
  # Script-Fu reads its constants from these, which Debian 13's GIMP has.
  cp -r "$typelibs" "$prefix/lib/"
}
