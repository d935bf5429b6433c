#!/bin/sh
# Choose the Git release to build on, make sure that build/git has it as a
# commit, and write "<version> <commit>" to build/release.

set -eu
. contrib/lib.sh
. contrib/stack/lib.sh

pinned_sum () {
	awk -v v="$1" '$1 == "git" && $2 == v { print $3 }' contrib/source/pins
}

is_imported () {
	stack_git rev-parse -q --verify "refs/releases/$1" >/dev/null
}

# import <id> <tarball>
import () {
	rm -rf "$scratch/release" && mkdir "$scratch/release"
	unpack "$2" "$scratch/release" &&
	test -f "$scratch/release/trace2.c" ||
	die "$2 is not a tarball of Git's source"
	rm -f "$scratch/index"
	index_git --work-tree="$scratch/release" -C "$scratch/release" add -f -A
	import_commit=$(echo "Git $(version_of "$scratch/release")" |
		commit_tree "$(index_git write-tree)")
	stack_git update-ref "refs/releases/$1" "$import_commit"
}

version_of () {
	cat "$1/version" 2>/dev/null || sed -n 's/^DEF_VER=v//p' "$1/GIT-VERSION-GEN"
}

use () {
	commit=$(stack_git rev-parse "refs/releases/$1")
	echo "$(stack_git log -1 --format=%s "$commit" | cut -d' ' -f2) $commit" |
	write_if_changed "$BUILD/release"
	exit
}

# use_pinned <version> [--optional]: returns only if that cannot be had.
use_pinned () {
	sum=$(pinned_sum "$1")
	if ! is_imported "$sum"
	then
		tarball=$(contrib/source/fetch.sh ${2:+"$2"} git "$1") || return 0
		import "$sum" "$tarball"
	fi
	use "$sum"
}

use_tarball () {
	test -f "$1" || die "GIT_TARBALL: there is no file $1"
	sum=$(sha256sum <"$1" | cut -d' ' -f1)
	expected=${GIT_SHA256:-$(pinned_sum "${GIT_VERSION-}")}
	if test -z "$expected" && test -z "${GIT_VERSION-}" &&
	   ! grep -q "^git .* $sum " contrib/source/pins
	then
		die "wrong checksum: $1 is none of the pinned releases; its SHA-256 is" \
		    "    $sum" \
		    "To try another release, name it too: GIT_VERSION=<version>"
	fi
	test "${expected:-$sum}" = "$sum" ||
	die "wrong checksum: the SHA-256 of $1 is" "    $sum, not" "    $expected"
	is_imported "$sum" || import "$sum" "$1"
	use "$sum"
}

use_checkout () {
	id=$(git -C "$1" rev-parse --verify 'HEAD^{tree}') ||
	die "GIT_CHECKOUT: $1 is not a Git repository with a commit"
	if ! is_imported "$id"
	then
		git -C "$1" archive --prefix=git/ -o "$scratch/checkout.tar" HEAD
		import "$id" "$scratch/checkout.tar"
	fi
	use "$id"
}

stack_init
test -z "${GIT_CHECKOUT-}" || use_checkout "$GIT_CHECKOUT"
test -z "${GIT_TARBALL-}" || use_tarball "$GIT_TARBALL"

if test "${GIT_VERSION-}" = next
then
	tarball=$(contrib/source/next.sh)
	use_tarball "$tarball"
elif test -n "${GIT_VERSION-}"
then
	test -n "$(pinned_sum "$GIT_VERSION")" ||
	die "Git $GIT_VERSION is not pinned; say where it is, with" \
	    "    GIT_TARBALL=<file> or GIT_CHECKOUT=<folder>"
	use_pinned "$GIT_VERSION"
	exit 1
fi

use_pinned "$(pinned_release 1)" --optional
say "" "Git $(pinned_release 1) cannot be had from any source: building Git $(pinned_release 2) instead." \
    "Say GIT_VERSION=$(pinned_release 2) to skip the search next time." ""
use_pinned "$(pinned_release 2)"
exit 1
