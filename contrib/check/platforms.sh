#!/bin/sh
# usage: platforms.sh [windows | musl | aarch64 | 32-bit | minimal | no-atomics]...
#
# Compile each source that the series adds or changes as Git's own CI would
# on other platforms, with warnings as errors. Nothing is linked or run.

set -eu
. contrib/lib.sh
. contrib/build/flags.sh
. contrib/stack/lib.sh

read_release
contrib/libs/build.sh
source=$BUILD/platforms
contrib/stack/checkout.sh "$source" patched
echo "PROBE = $top/contrib/build/probe.sh" | cat - contrib/build/probe.mak >"$source/config.mak"
# Without curl, Git's Makefile has no rule for its http.c and remote-curl.c.
objects=$(stack_git diff-tree -r --name-only "$base" HEAD |
	sed -n -e '/^http\.c$/d' -e '/^remote-curl\.c$/d' -e 's/\.c$/.o/p')
unset MAKEFLAGS MAKELEVEL GIT_VERSION

# compile <setting>...
compile () {
	# shellcheck disable=SC2086
	make -s -k -C "$source" -j"${JOBS:-$(nproc)}" DEVELOPER=1 \
		CFLAGS="-fsyntax-only -I$libs/include" COMPUTE_HEADER_DEPENDENCIES=no \
		NO_CURL=1 NO_GETTEXT=1 NO_ICONV=1 NO_OPENSSL=1 NO_RUST=1 "$@" $objects
}

test $# -gt 0 || set -- windows musl aarch64 32-bit minimal no-atomics
for platform
do
	say "Compiling for $platform"
	case $platform in
	windows) compile CC=x86_64-w64-mingw32-gcc uname_S=MINGW uname_R=3 MSYSTEM=MINGW64 ;;
	musl) compile CC=musl-gcc ;;
	aarch64) compile CC=aarch64-linux-gnu-gcc ;;
	32-bit) compile CC=i686-linux-gnu-gcc ;;
	# Without threads, Git's own code leaves parameters unused.
	minimal) compile NO_PTHREADS=1 NO_UNIX_SOCKETS=1 CFLAGS_APPEND=-Wno-unused-parameter ;;
	no-atomics) compile CFLAGS_APPEND=-U__ATOMIC_RELAXED ;;
	*) die "there is no platform '$platform'" ;;
	esac
done
