#!/bin/sh
# usage: compile.sh <source folder> <prefix> <version suffix> [<setting>...]
#
# Build a Git tree with the project's flags and install it below <prefix>,
# unless that is empty. Each setting is a further line of its config.mak.

set -eu
. contrib/lib.sh
. contrib/build/flags.sh

source=$1 prefix=$2 suffix=$3
shift 3
read -r version base <"$BUILD/release"

case ${RUST:=no} in
yes) command -v cargo >/dev/null || contrib/source/packages.sh rust ;;
no) ;;
*) die "RUST is '$RUST'; it must be 'yes' or 'no'" ;;
esac

contrib/libs/build.sh

# Stock Git is what ours is measured against, so it keeps the usual layout.
test -z "$suffix" || order_functions

{
	echo "# Written by contrib/build/compile.sh; your own settings go in the"
	echo "# config.mak at the top of the project."
	echo "GIT_VERSION = $version$suffix"
	# The tip changes with every edit, and would relink every program.
	echo "GIT_BUILT_FROM_COMMIT = $base"
	echo "CFLAGS_APPEND = $git_flags${layout_cflags:+ $layout_cflags}"
	cat contrib/build/git.mak "$libs/git.mak"
	# Git 2.53 has to be asked for Rust; later ones have to be told not to.
	test "$RUST" = no || printf '%s\n' 'NO_RUST =' 'WITH_RUST = YesPlease' \
		"export RUSTFLAGS += -Cforce-frame-pointers=$FRAME_POINTERS"
	echo "-include $top/config.mak"
	test -z "${CC-}" || echo "CC = $CC"
	printf '%s\n' "$@" "${GIT_MAKE_FLAGS-}"
	# Only here are the user's compiler and linker known.
	echo "PROBE = $top/contrib/build/probe.sh"
	cat contrib/build/probe.mak
	test -z "$layout_ldflags" ||
	echo "LDFLAGS_APPEND := \$(LDFLAGS_APPEND) \$(shell" \
		"$top/contrib/build/if-it-links.sh $layout_ldflags \$(CC) \$(LDFLAGS) \$(LDFLAGS_APPEND))"
} | write_if_changed "$source/config.mak"

# Our own command line would override settings of the same name in there.
unset MAKEFLAGS MAKELEVEL GIT_VERSION PREFIX DESTDIR
git_make () {
	make -C "$source" --no-print-directory -j"${JOBS:-$(nproc)}" "$@"
}

# Git's Makefile does not know that its programs depend on our archives.
if test -n "$(find "$libs/git.mak" -newer "$source/GIT-LDFLAGS" 2>/dev/null)"
then
	rm "$source/GIT-LDFLAGS"
fi

git_make all
test -n "$prefix" || exit 0

stamp=$prefix/bin/.installed
if ! test -x "$prefix/bin/git" || ! test -f "$stamp" ||
   test -n "$(find "$source" -maxdepth 1 -type f -newer "$stamp" \
		\( -name 'git*' -o -name config.mak \) | sed 1q)"
then
	check_programs "$source/GIT-CFLAGS" \
		"$source/git" "$source/git-remote-http" "$source/git-http-push"
	git_make -s install DESTDIR="$prefix/install.tmp"
	for folder in libexec share bin
	do
		rm -rf "${prefix:?}/$folder"
		mv "$prefix/install.tmp/usr/local/$folder" "$prefix/$folder"
	done
	rm -rf "$prefix/install.tmp"
	touch "$stamp"
fi
