# shellcheck shell=bash
# Sourced by ./run: finds or makes a system that has GIMP 3, and runs commands in it.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/acuity
root= # The Debian 13 root; empty where the system's own GIMP 3 is used.
nvcc=
cuda_options=()

declare -A debian_packages=(
  [build]="gimp libgimp-3.0-dev libgegl-dev libfftw3-dev gcc g++ libc6-dev meson ninja-build pkgconf
           libopenexr-dev liblcms2-dev gettext python3"
  [test]="python3-pytest python3-pytest-xdist python3-numpy python3-scipy python3-tifffile python3-pil
          locales-all xvfb xauth xdotool fonts-dejavu-core python3-opencv colmap parallel imagemagick"
  [bench]="python3-skimage gmic enblend enfuse hugin-tools"
  [package]="patchelf"
  [prove]="bubblewrap"
  [windows]="clang lld llvm g++-mingw-w64-ucrt64 cmake make autoconf automake libtool libltdl-dev xz-utils"
  [windows_gimp]="bzip2 gperf intltool xsltproc libxml2-utils python3-packaging python3-gi gegl
                  libappstream-glib-dev libarchive-dev librsvg2-dev zip"
  [wine]="wine wine64"
  [lint]="clang-format clang-tidy shellcheck mypy git python3-venv ca-certificates"
)
# What other distributions must have: commands, and libraries as pkg-config names them.
declare -A needed_commands=(
  [build]="gimp-console-3 cc c++ meson ninja pkg-config msgfmt python3"
  [test]="pytest Xvfb xdotool colmap parallel magick"
  [bench]=""
  [lint]="clang-format clang-tidy shellcheck mypy git"
)

say() {
  echo "run: $*" >&2
}

die() {
  say "$@"
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi </dev/null >&2
}

# missing_packages DPKG_FOLDER PACKAGE...
missing_packages() {
  local installed package
  installed=$(dpkg-query --admindir="$1" -W -f '${db:Status-Status} ${Package}\n')
  for package in "${@:2}"; do
    grep -qxF "installed $package" <<<"$installed" || echo "$package"
  done
}

# apt_install ROOT PACKAGE...: ROOT is empty for this system.
apt_install() {
  local enter=() missing
  mapfile -t missing < <(missing_packages "$1/var/lib/dpkg" "${@:2}")
  ((${#missing[@]} > 0)) || return 0
  say "About to install ${1:+into $1}${1:+: }${missing[*]}"
  [[ ! $1 ]] || enter=(bwrap --bind "$1" / --dev /dev --proc /proc --perms 1777 --tmpfs /tmp
    --ro-bind /etc/resolv.conf /etc/resolv.conf --ro-bind /etc/hosts /etc/hosts --cap-add ALL --chdir /)
  enter+=(env DEBIAN_FRONTEND=noninteractive LC_ALL=C.UTF-8 PATH=/usr/sbin:/usr/bin:/sbin:/bin apt-get -q)
  as_root "${enter[@]}" update || say "Some package lists could not be fetched; trying anyway."
  as_root "${enter[@]}" install -y --no-install-recommends "${missing[@]}"
}

apt_has_gimp_3() {
  if [[ $(apt-cache policy gimp) != *Candidate* ]]; then
    say "About to update the package lists."
    as_root apt-get -q update || true
  fi
  LC_ALL=C apt-cache policy libgimp-3.0-dev | grep -q 'Candidate: [0-9]'
}

# make_root FOLDER SUITE PACKAGE...
# It takes its name only when whole, so that an interrupted run is not mistaken for a root.
make_root() {
  local fetching
  say "About to make a root of Debian $2 in $1, with:" "${@:3}"
  apt_install "" mmdebstrap debian-archive-keyring
  # It fetches as this system's apt does: through the same proxy, and with the same checks of a mirror.
  mapfile -t fetching < <(apt-config dump --no-empty Acquire | sed -nE 's/^Acquire::(https?::|Check-)/--aptopt=&/p')
  as_root rm -rf --one-file-system "$1.partial"
  as_root mmdebstrap --variant=apt "${fetching[@]}" --include="${*:3}" "$2" "$1.partial" 2>&1 |
    sed -u '/^W: Download is performed unsandboxed/d' >&2 # Its user _apt cannot enter a home folder.
  as_root mv "$1.partial" "$1"
}

name_what_is_missing() {
  local missing=() group command library
  for group in "$@"; do
    for command in ${needed_commands[$group]}; do
      command -v "$command" >/dev/null || missing+=("$command")
    done
  done
  for library in gimpui-3.0 gegl-0.4 fftw3f fftw3 OpenEXR lcms2; do
    pkg-config --exists "$library" 2>/dev/null || missing+=("$library (development files)")
  done
  ((${#missing[@]} > 0)) || return 0
  say "Please install these with your package manager:"
  printf '  %s\n' "${missing[@]}" >&2
  say "Fedora: dnf install gimp gimp-devel gegl04-devel fftw-devel openexr-devel lcms2-devel gcc-c++ meson gettext"
  say "Arch: pacman -S gimp fftw openexr base-devel meson"
  die "The tests also need pytest, SciPy, tifffile, Pillow, OpenCV, COLMAP, GNU parallel, Xvfb and xdotool."
}

# Whether the work can be done in this system itself, for these groups of packages.
system_will_do() {
  if [[ $* =~ package|windows ]]; then
    # The libraries' versions decide where a release runs, and whether they cross-build.
    grep -qsx VERSION_CODENAME=trixie /etc/os-release
  else
    pkg-config --exists gimp-3.0 2>/dev/null || { [[ ! -d $cache/debian-13 ]] && apt_has_gimp_3; }
  fi
}

# set_up GROUP...
set_up() {
  local packages=() group lock
  if ! command -v apt-get >/dev/null; then
    [[ ! $* =~ package|prove|windows ]] || die "This needs Debian or Ubuntu, to make a Debian root."
    name_what_is_missing "$@"
    return
  fi
  for group in "$@"; do
    read -rd '' -a packages <<<"${packages[*]} ${debian_packages[$group]}" || true
  done
  mkdir -p "$cache"
  exec {lock}>"$cache/lock"
  flock "$lock"
  if system_will_do "$@"; then
    apt_install "" "${packages[@]}"
  else
    root=$cache/debian-13
    apt_install "" bubblewrap
    if [[ ! -d $root ]]; then
      say "This system lacks GIMP 3, or Debian 13 for a release. The work is done in a root of about 1.5 GB."
      make_root "$root" trixie "${packages[@]}"
    fi
    apt_install "$root" "${packages[@]}"
  fi
  exec {lock}>&-
}

# gimp_root FOLDER SUITE: a root that has only GIMP. It is made anew after a week, as suites move on.
gimp_root() {
  local folder=$1 lock
  exec {lock}>"$folder.lock"
  flock "$lock"
  [[ ! -d $folder || $(find "$folder" -maxdepth 0 -ctime -7) ]] || as_root rm -rf --one-file-system "$folder"
  [[ -d $folder ]] || make_root "$folder" "$2" gimp
  exec {lock}>&-
}

# appimage_root FOLDER: Debian 12, in which GIMP 3.0's AppImage is built.
appimage_root() {
  local packages=(gcc g++ meson pkgconf gettext xsltproc libxml2-utils xz-utils patchelf python3-gi libgtk-3-dev
    libgexiv2-dev libjson-glib-dev liblcms2-dev libmypaint-dev libxmu-dev libappstream-glib-dev libarchive-dev
    librsvg2-dev libgirepository1.0-dev libbz2-dev)
  [[ -d $1 ]] || make_root "$1" bookworm "${packages[@]}"
  apt_install "$1" "${packages[@]}"
}

# find_nvcc [12.9]: any nvcc or none; or that version, without fail.
find_nvcc() {
  local conda=$cache/cuda-12.9 home=
  # The nvcc on the PATH may be a link or a wrapper, so it is asked where it lives.
  if [[ $(nvcc --version 2>/dev/null) == *"release ${1:+$1,}"* ]]; then
    home=$(nvcc --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ _HERE_=//p' | head -1) || true
  fi
  # A distribution's nvcc is spread over /usr, which the root hides.
  if [[ $home && ! $root ]]; then
    nvcc=$(command -v nvcc)
  elif [[ $home && ! $home =~ ^/usr/(bin|lib) ]]; then
    nvcc=$(realpath "$home/nvcc")
  elif [[ -f $conda/complete ]] || command -v micromamba >/dev/null; then
    if [[ ! -f $conda/complete ]]; then
      say "There is no usable nvcc${1:+ $1} on the PATH. About to install conda-forge's cuda-nvcc 12.9 in $conda."
      rm -rf "$conda"
      micromamba create -qy -p "$conda" --override-channels -c conda-forge cuda-nvcc=12.9 >&2
      touch "$conda/complete"
    fi
    nvcc=$conda/bin/nvcc
  fi
  if [[ ! $nvcc && ${1-} ]]; then
    die "A release needs CUDA $1, the last with code for the GTX 900 and 10 series. Put its nvcc on the" \
      "PATH (NVIDIA's toolkit, not the distribution's), or micromamba, which fetches it from conda-forge."
  elif [[ ! $nvcc ]]; then
    say "Building for the processor only. For the GPU path, put nvcc 12.0 or later, or micromamba, on the PATH."
  elif [[ $nvcc == "$conda"/* ]]; then
    cuda_options=(-Dcuda-host-compiler="$conda/bin/$(uname -m)-conda-linux-gnu-g++")
  else
    cuda_options=(-Dcuda-host-compiler=)
  fi
  cuda_options+=(-Dnvcc="$nvcc")
}

# The render denoiser's peer, which Debian does not have.
find_oidn() {
  local library=$cache/oidn/lib/libOpenImageDenoise.so
  if [[ ! ${ACUITY_OIDN-} && ! -e $library ]] && command -v micromamba >/dev/null; then
    say "About to install conda-forge's Open Image Denoise in $cache/oidn."
    micromamba create -qy -p "$cache/oidn" --override-channels -c conda-forge openimagedenoise >&2
  fi
  [[ ! -e $library ]] || export ACUITY_OIDN=${ACUITY_OIDN:-$library}
}

# Runs a command with the root's programs and libraries, and this system's files and devices.
inside() {
  if [[ ! $root ]]; then
    "$@"
    return
  fi
  local binds=() path
  for path in /*; do
    case $path in
      /bin | /sbin | /lib* | /etc | /usr) ;;
      *) binds+=(--dev-bind-try "$path" "$path") ;;
    esac
  done
  for path in "$root"/{bin,sbin,lib*}; do
    binds+=(--symlink "$(readlink "$path")" "${path#"$root"}")
  done
  binds+=(--ro-bind "$root/usr" /usr --ro-bind "$root/etc" /etc)
  for path in /etc/{passwd,group,hosts,resolv.conf,ssl/certs}; do
    [[ ! -e $root$path ]] || binds+=(--ro-bind-try "$path" "$path")
  done
  # Of /usr/local, only CUDA and the user's own work: headers there would be found before the root's.
  binds+=(--tmpfs /usr/local)
  for path in "${nvcc%/bin/nvcc}" "${top-}" "$PWD" "$HOME"; do
    [[ $path != /usr/local/* && $path != /usr/src/* ]] || binds+=(--bind "$path" "$path")
  done
  for path in $("${top-}/tools/find-driver" --all); do
    binds+=(--ro-bind "$path" "/usr/local/driver/${path##*/}")
  done
  bwrap "${binds[@]}" --die-with-parent --setenv PATH /usr/bin:/usr/sbin --setenv LD_LIBRARY_PATH /usr/local/driver \
    --unsetenv PYTHONPATH --unsetenv LIBRARY_PATH --unsetenv PKG_CONFIG_PATH "$@"
}
