#!/bin/sh
# Build zlib, pcre2, expat and, if asked, GNU libiconv as static libraries in
# build/libs. Leave there git.mak, which has the settings that make Git use
# them, and manifest, which says what they were made from.

set -eu
. contrib/lib.sh
. contrib/build/flags.sh

: "${ICONV_PREFIX=}" "${ICONV_TARBALL=}"
test -z "$ICONV_PREFIX" || test -z "$ICONV_TARBALL" ||
die "set ICONV_PREFIX or ICONV_TARBALL, not both"
iconv_file=$ICONV_TARBALL
if test -n "$ICONV_PREFIX"
then
	iconv_file=$ICONV_PREFIX/lib/libiconv.a
	test -f "$iconv_file" || iconv_file=$ICONV_PREFIX/lib/libiconv.so
	test -f "$iconv_file" && test -f "$ICONV_PREFIX/include/iconv.h" ||
	die "ICONV_PREFIX: $ICONV_PREFIX lacks include/iconv.h, or lib/libiconv.a or .so"
	ICONV_PREFIX=$(cd "$ICONV_PREFIX" && pwd)
fi
test -z "$iconv_file" || test -f "$iconv_file" ||
die "ICONV_TARBALL: there is no file $iconv_file"

inputs=$({
	echo "$target_cpu $(target_libc) $LIBRARIES $cflags $libs $ICONV_PREFIX"
	grep -v '^git ' contrib/source/pins
	cat contrib/libs/build.sh ${iconv_file:+"$iconv_file"}
} | sha256sum)
test "$inputs" != "$(cat "$libs/inputs" 2>/dev/null)" || exit 0

# The hardening is what Debian gives the shared libraries that these replace.
CFLAGS="$cflags -fPIC -fstack-protector-strong -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2"
export CFLAGS
unset MAKEFLAGS MAKELEVEL DESTDIR
jobs=${JOBS:-$(nproc)}

cmake_configure () {
	cmake -S . -B out -DCMAKE_INSTALL_PREFIX="$libs" -DCMAKE_INSTALL_LIBDIR=lib \
		-DCMAKE_BUILD_TYPE=None -DBUILD_SHARED_LIBS=OFF "$@"
}

cmake_install () {
	cmake --build out -j "$jobs" &&
	cmake --install out
}

build_zlib () {
	./configure --static --prefix="$libs" &&
	make -j"$jobs" libz.a &&
	make install
}

build_pcre2 () {
	# To find a library for its tools would add /usr/include, for any compiler.
	cmake_configure -DPCRE2_SUPPORT_JIT=ON \
		-DPCRE2_SUPPORT_LIBZ=OFF -DPCRE2_SUPPORT_LIBBZ2=OFF \
		-DPCRE2_SUPPORT_LIBREADLINE=OFF -DPCRE2_SUPPORT_LIBEDIT=OFF \
		-DPCRE2_BUILD_PCRE2GREP=OFF -DPCRE2_BUILD_TESTS=OFF &&
	cmake_install
}

build_expat () {
	test ! -d expat || cd expat || return
	cmake_configure -DEXPAT_SHARED_LIBS=OFF -DEXPAT_BUILD_DOCS=OFF \
		-DEXPAT_BUILD_EXAMPLES=OFF -DEXPAT_BUILD_TESTS=OFF -DEXPAT_BUILD_TOOLS=OFF &&
	# Debian's security patches expect the value that autoconf would give.
	sed -i 's/^#define XML_DTD *$/#define XML_DTD 1/' out/expat_config.h &&
	cmake_install
}

build_iconv () {
	./configure --prefix="$libs" --libdir="$libs/lib" \
		--enable-static --disable-shared --disable-nls &&
	make -j"$jobs" &&
	make install
}

build () {
	say "Building $1"
	(cd "$libs/src/$1" && "build_$1") >"$libs/src/$1.log" 2>&1 ||
	die "cannot build $1; $libs/src/$1.log ends:" "$(tail -n 15 "$libs/src/$1.log")"
}

describe_iconv () {
	echo "library: GNU libiconv ($1)"
	echo "    $(sha256sum <"$iconv_file" | cut -d' ' -f1)  ${iconv_file##*/}"
}

git_settings () {
	echo "CC_LD_DYNPATH ="
	if test "$LIBRARIES" = source
	then
		printf '%s = %s\n' ZLIB_PATH "$libs" LIBPCREDIR "$libs" EXPATDIR "$libs"
		# libcurl must go on using the zlib that it was built for.
		echo "BASIC_LDFLAGS += -Wl,--exclude-libs,libz.a"
	fi
	test -n "$iconv_file" || return 0
	printf '%s = %s\n' NEEDS_LIBICONV YesPlease ICONVDIR "$libs"
	test -f "$libs/lib/libiconv.a" ||
	echo "BASIC_LDFLAGS += -Wl,-rpath,$ICONV_PREFIX/lib"
}

contrib/source/packages.sh "$LIBRARIES-libraries"
rm -rf "$libs"
mkdir -p "$libs/src" "$libs/include" "$libs/lib"

if test "$LIBRARIES" = source
then
	for library in zlib pcre2 expat
	do
		contrib/libs/source.sh $library "$libs/src/$library" >>"$libs/manifest"
		build $library
	done
else
	echo "library: zlib, pcre2 and expat (the system's, shared)" >>"$libs/manifest"
fi

if test -n "$ICONV_TARBALL"
then
	mkdir "$libs/src/iconv"
	unpack "$ICONV_TARBALL" "$libs/src/iconv" ||
	die "ICONV_TARBALL: cannot unpack $ICONV_TARBALL"
	build iconv
	describe_iconv "the user's source tarball"
elif test -n "$ICONV_PREFIX"
then
	describe_iconv "the user's own build"
else
	echo "library: iconv (the C library's)"
fi >>"$libs/manifest"
echo "library flags: $CFLAGS" >>"$libs/manifest"

check_frame_pointers "$libs"/lib/lib*.a

# Take these two alone: the prefix may hold another zlib or curl as well.
if test -n "$ICONV_PREFIX"
then
	cp "$ICONV_PREFIX/include/iconv.h" "$libs/include"
	ln -s "$ICONV_PREFIX/lib/${iconv_file##*/}" "$libs/lib"
fi

git_settings >"$libs/git.mak"
echo "$inputs" >"$libs/inputs"
