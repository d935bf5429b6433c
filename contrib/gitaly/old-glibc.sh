#!/bin/sh
# usage: old-glibc.sh <version of glibc> <version suffix>
#
# Build the bundle for hosts whose glibc is older than this machine's, with
# conda-forge's GCC and its copy of that glibc. The libraries that we link in
# need that compiler too, so this build has a folder of its own.

set -eu
. contrib/lib.sh
. contrib/source/conda.sh

OLD_GLIBC=$1
echo "$OLD_GLIBC" | grep -Eqx '2\.[0-9]+' ||
die "GLIBC is '$OLD_GLIBC'; it must be a version of glibc, such as 2.28"
test -z "${FIPS_MODE-}" ||
die "GLIBC does not go with FIPS_MODE, which needs the host's own OpenSSL" \
    "Build that bundle on the distribution that is to run it."
test "${LIBRARIES-}" != system ||
die "GLIBC does not go with LIBRARIES=system: those need this machine's glibc"

case $(uname -m) in
x86_64) platform=linux-64 ;;
aarch64) platform=linux-aarch64 ;;
*) die "GLIBC works only on x86-64 and AArch64" ;;
esac

dir=$BUILD/glibc-$OLD_GLIBC
tools=$dir/tools
triplet=$(uname -m)-conda-linux-gnu
sysroot=$tools/gcc/$triplet/sysroot
CC=$tools/gcc/bin/$triplet-gcc

# That of RHEL 8. Git uses what the headers offer, so with later ones it would
# ask the host for functions and options that it lacks.
curl_version=7.61.1

install_compiler () {
	conda_create "$tools/gcc" "gcc_impl_$platform=12" "sysroot_$platform=$OLD_GLIBC" &&
	# This GCC would have each program look for libraries in $tools first.
	# Only the linker is to do so, for those that libcurl needs.
	sed -i "s|-rpath $tools/gcc/lib|-rpath-link $tools/curl/lib|" \
		"$tools/gcc/lib/gcc/$triplet"/*/specs
}

# It goes into the compiler's own folders, as Meson writes any other folder of
# a shared library into the programs.
install_curl () {
	conda_create "$tools/curl" "libcurl=$curl_version" &&
	cp -R "$tools/curl/include/curl" "$sysroot/usr/include" &&
	cp -P "$tools/curl"/lib/libcurl.so* "$sysroot/usr/lib" &&
	mkdir "$tools/pkgconfig" &&
	printf '%s\n' 'Name: libcurl' 'Description: libcurl' "Version: $curl_version" \
		'Libs: -lcurl' >"$tools/pkgconfig/libcurl.pc"
}

key="$tools $(cksum <"$0")"
if test "$(cat "$tools/installed" 2>/dev/null)" != "$key"
then
	say "Installing a compiler for glibc $OLD_GLIBC"
	rm -rf "$tools"
	mkdir -p "$tools"
	(install_compiler && install_curl) >"$dir/tools.log" 2>&1 ||
	die "cannot install a compiler for glibc $OLD_GLIBC:" "$(tail -n 10 "$dir/tools.log")"
	echo "$key" >"$tools/installed"
fi

: "${GITALY_BUNDLE:=$BUILD/gitaly}" "${DOWNLOADS:=$BUILD/downloads}"
BUILD=$dir
# Meson must find none of this machine's libraries.
PKG_CONFIG_LIBDIR=$tools/pkgconfig
export OLD_GLIBC GITALY_BUNDLE DOWNLOADS BUILD CC PKG_CONFIG_LIBDIR

make --no-print-directory tree BUILD="$BUILD" DOWNLOADS="$DOWNLOADS"
exec contrib/gitaly/bundle.sh "$2"
