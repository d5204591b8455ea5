# shellcheck shell=bash disable=SC2034,SC2154,SC2164
# Sourced by `libraries`: how each source package is built, and in which order.

for_core=(zlib libffi pcre2 gettext glib2.0 babl fftw3 imath openexr)
# Debian 12's Exiv2 needs no further library.
for_gimp=(lcms2 libpng1.6 libjpeg-turbo tiff freetype libxml2 fontconfig pixman cairo harfbuzz fribidi pango1.0
  gdk-pixbuf at-spi2-core libepoxy gtk+3.0 json-glib gegl json-c libmypaint exiv2/bookworm gexiv2 gimp)

# ---- What a release holds ----

# optimised LICENCE_FILE CMAKE_OPTION...
optimised() {
  install -D -m 644 "$1" "$prefix/share/licenses/$package.txt"
  with_cmake -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS="-w -ffile-prefix-map=$PWD/=" "${@:2}"
}

build_fftw3() {
  local options=(-DBUILD_TESTS=OFF -DDISABLE_FORTRAN=ON -DENABLE_SSE2=ON -DENABLE_AVX=ON)
  # Windows has no memalign().
  echo "#define WITH_OUR_MALLOC 1" >>cmake.config.h.in
  optimised COPYRIGHT "${options[@]}"
  rm -r _build
  optimised COPYRIGHT "${options[@]}" -DENABLE_FLOAT=ON
}

build_imath() { optimised LICENSE.md -DIMATH_INSTALL_PKG_CONFIG=ON; }

# Only OpenEXRCore is used, which is in C.
build_openexr() {
  optimised LICENSE.md -DOPENEXR_{BUILD_TOOLS,INSTALL_EXAMPLES}=OFF -DOPENEXR_INSTALL_PKG_CONFIG=ON -DCMAKE_CXX_FLAGS_RELEASE=
}

build_zlib() {
  install -D -m 644 LICENSE "$prefix/share/licenses/zlib.txt"
  CC=$folder/bin/$triplet-clang AR=llvm-ar RANLIB=llvm-ranlib ./configure --static --prefix="$prefix"
  make -j "$(nproc)" install
}

# ---- What GIMP has ----

build_libffi() { with_configure --disable-{shared,docs,multi-os-directory}; }

build_pcre2() { with_cmake -DPCRE2_BUILD_{PCRE2GREP,TESTS}=OFF; }

build_gettext() {
  cd gettext-runtime/intl
  touch ../config.h # Its Makefile asks for this, and does not use it.
  with_configure --disable-static --enable-threads=windows lt_cv_deplibs_check_method=pass_all
}

build_glib2_0() { with_meson -Dtests=false -Dc_args="-w -DPCRE2_STATIC"; }

build_babl() { with_meson -Dwith-{docs,lcms}=false -Denable-{gir,vapi}=false -Dc_args="-w -O1"; }

build_lcms2() { with_meson; }

build_libpng1_6() { with_cmake -DPNG_{STATIC,TESTS,TOOLS}=OFF; }

build_libjpeg_turbo() { with_cmake -DENABLE_SHARED=OFF -DWITH_{SIMD,TURBOJPEG}=OFF -DCMAKE_INSTALL_LIBDIR="$prefix/lib"; }

build_tiff() { with_cmake -DBUILD_SHARED_LIBS=ON -Dtiff-{tools,tests,contrib,docs}=OFF -Dcxx=OFF; }

build_freetype() { with_meson; }

build_libxml2() {
  with_cmake -DBUILD_SHARED_LIBS=ON -DLIBXML2_WITH_{FTP,HTTP,ICONV,LZMA,PROGRAMS,PYTHON,TESTS,ZLIB}=OFF
}

build_fontconfig() {
  # Its Meson build knows only Expat.
  sed -i -e "s/dependency('expat'/dependency('libxml-2.0'/" -e "/^conf = /a conf.set('ENABLE_LIBXML2', 1)" meson.build
  with_meson
}

build_pixman() { with_meson; }

build_cairo() { with_meson -D{fontconfig,freetype,glib,png,zlib}=enabled; }

build_harfbuzz() { with_cmake -DBUILD_SHARED_LIBS=ON -DHB_BUILD_SUBSET=OFF -DHB_HAVE_{FREETYPE,GDI}=ON; }

build_fribidi() { with_meson -D{bin,docs,tests}=false; }

build_pango1_0() { with_meson -D{cairo,fontconfig,freetype}=enabled -Dbuild-{examples,testsuite}=false; }

build_gdk_pixbuf() { with_meson -Dpng=enabled -D{installed_tests,man,tests}=false -Drelocatable=true; }

build_at_spi2_core() { with_meson -Datk_only=true; }

build_libepoxy() { with_meson -Dtests=false; }

build_gtk_3_0() { with_meson -D{demos,examples,introspection,tests}=false; }

build_json_glib() { with_meson -D{conformance,installed_tests,tests}=false; }

build_json_c() { with_cmake -DBUILD_APPS=OFF -DDISABLE_WERROR=ON; }

build_libmypaint() { with_configure --disable-{i18n,introspection,shared} --without-glib; }

build_exiv2() { with_cmake -DEXIV2_BUILD_{EXIV2_COMMAND,SAMPLES}=OFF -DEXIV2_ENABLE_{XMP,WIN_UNICODE}=OFF; }

build_gexiv2() {
  with_meson -D{introspection,python3,tools,vapi}=false -Dcpp_link_args="-lz -lpsapi -lws2_32 -l:libwinpthread.a"
}

build_gimp() {
  local name
  # Script-Fu gets GLib's own reader of type libraries, under the older one's names.
  mkdir absent
  printf '%s\n' "Name: gi" Description: "Version: 99" "Requires: girepository-2.0" "Cflags: -I$PWD/absent" \
    >absent/gobject-introspection-1.0.pc
  {
    echo '#include <girepository/girepository.h>'
    echo '#define g_irepository_get_default gi_repository_new'
    for name in irepository_{require,get_info,get_n_infos} base_info_{get_attribute,unref} \
      enum_info_get_{n_values,value} value_info_get_value; do
      echo "#define g_$name gi_${name#i}"
    done
  } >absent/girepository.h
  compiler=$folder/bin/$triplet-clang archiver=llvm-ar build_gimp_console librsvg-2.0
  cp "/usr/$triplet/lib/libwinpthread-1.dll" "$prefix/bin/"
}
