#!/bin/sh
# usage: source.sh <library> <folder>
#
# Unpack a library's source into a new folder, and print where it came from
# and its checksums, as lines for a manifest.
#
# A static library gets no security updates from the system, so the choice is:
# the newest package of the machine's own Debian suite, with its patches; a
# pinned release; and only then an older package of that suite.

set -eu
. contrib/lib.sh
. contrib/source/apt.sh

name=$1 folder=$2
mkdir -p "${DOWNLOADS:=$BUILD/downloads}/libraries"
cache=$(cd "$DOWNLOADS/libraries" && pwd)/$name

# Print the suite's versions of the package, newest first.
own_versions () {
	apt_private apt-cache madison "$name" |
	awk -v name="$name" '$1 == name && $NF == "Sources" && !seen[$3]++ { print $3 }' |
	sort -rV
}

open_own_suite () {
	sources=$(apt_archives | sed 's/.*/deb-src & main/')
	test -n "$sources" && apt_open "$BUILD/apt/own" "$sources"
}

# Here apt checks the archive's signature, and each file against the archive.
from_own_suite () {
	rm -f "$scratch"/*
	if ! (cd "$scratch" && apt_private apt-get source --download-only \
		--only-source "$name=$1" >>"$apt_state/log" 2>&1)
	then
		say "Debian lists $name $1, but the download failed."
		return 1
	fi
	echo "$name $1 (Debian's source package, with its patches)" >"$scratch/origin"
}

from_pins () {
	rm -f "$scratch"/*
	# shellcheck disable=SC2013
	for version in $(awk -v name="$name" '$1 == name { print $2 }' contrib/source/pins)
	do
		tarball=$(contrib/source/fetch.sh --optional "$name" "$version") || continue
		cp "$tarball" "$scratch" &&
		echo "$name $version (pinned release)" >"$scratch/origin"
		return
	done
	return 1
}

fetch () {
	versions=
	! open_own_suite || versions=$(own_versions)
	# shellcheck disable=SC2086
	set -- $versions
	if test $# -gt 0
	then
		from_own_suite "$1" && return
		shift
	fi
	from_pins && return
	for older
	do
		from_own_suite "$older" || continue
		say "warning: $name $older lacks Debian's latest fixes; try 'make update-libraries' later"
		return
	done
	return 1
}

if ! test -d "$cache"
then
	say "Looking for the source of $name"
	scratch=$(mktemp -d "$cache.XXXXXX")
	trap 'rm -rf "$scratch"' EXIT
	trap 'exit 130' HUP INT TERM
	fetch || die "cannot get the source of $name" \
		"Run make again, or use the system's libraries: make LIBRARIES=system"
	(cd "$scratch" && sha256sum -- "$name"*) >"$scratch/sums"
	chmod 755 "$scratch"
	mv -T "$scratch" "$cache" || test -d "$cache"
fi

(cd "$cache" && sha256sum -c sums >/dev/null) ||
die "the download in $cache is damaged; run 'make update-libraries'"

set -- "$cache"/*.dsc
if test -f "$1"
then
	dpkg-source --no-check --no-copy -x "$1" "$folder" >"$folder.log" 2>&1 ||
	die "cannot unpack $1:" "$(cat "$folder.log")"
else
	# The format of pcre2's tarball is too old for some builds of BusyBox's tar.
	mkdir "$folder.unpacked"
	(cd "$folder.unpacked" && cmake -E tar xf "$cache/$name"-*)
	mv "$folder.unpacked"/* "$folder"
	rm -r "$folder.unpacked"
fi
sed 's/^/library: /' "$cache/origin"
sed 's/^/    /' "$cache/sums"
