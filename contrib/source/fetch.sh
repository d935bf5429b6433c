#!/bin/sh
# usage: fetch.sh [--optional] <name> <version>
#
# Print the path of a pinned tarball, taken from the cache, from Debian's
# source packages or from upstream. Only a file with the pinned checksum ever
# enters the cache, so an interrupted run leaves nothing to clean up.
#
# With --optional the caller has another choice, so failing is no error.

set -eu
. contrib/lib.sh
. contrib/source/apt.sh

optional=
if test "$1" = --optional
then
	optional=yes
	shift
fi
name=$1 version=$2
read -r sum url <<EOF
$(awk -v n="$name" -v v="$version" '$1 == n && $2 == v { print $3, $4 }' contrib/source/pins)
EOF
test -n "$url" || die "$name $version is not in contrib/source/pins"

mkdir -p "${DOWNLOADS:=$BUILD/downloads}"
cache=$(cd "$DOWNLOADS" && pwd)
case ${url##*/} in
"$name"-*) tarball=$cache/${url##*/} ;;
*) tarball=$cache/$name-$version.tar.gz ;;
esac

is_pinned () {
	test -f "$1" || return 1
	actual=$(sha256sum <"$1" | cut -d' ' -f1)
	test "$actual" = "$sum" && return 0
	say "warning: ignoring $1: its SHA-256 is" "    $actual, not" "    $sum"
	return 1
}

accept () {
	is_pinned "$1" && mv "$1" "$tarball"
}

# The signature of a suite newer than this machine's keyring cannot be
# checked, and a mirror's index may have expired. Neither matters: the pinned
# checksum vouches for the file.
from_suite () {
	apt_open "$BUILD/apt/$2" "deb-src [trusted=yes check-valid-until=no] $1 $2 main" ||
	return 1
	for release in $(apt_private apt-cache showsrc --only-source "$name" 2>/dev/null |
		awk -v sum="$sum" '$1 == "Version:" { v = $2 } $1 == sum { print v }')
	do
		(
			cd "$scratch" &&
			apt_private apt-get source --download-only --tar-only \
				--only-source "$name=$release" >>"$apt_state/log" 2>&1
		) && accept "$(echo "$scratch"/*.orig.tar.*[!c])" && return 0
		say "Debian's $2 lists $name $release, but the download failed."
		rm -f "$scratch"/*.tar.*
	done
	return 1
}

# Releases move from suite to suite, and an index may list a file that is gone.
from_debian () {
	test -n "$archive" || return 1
	for suite in ${DEBIAN_SUITES:-sid forky trixie-backports testing \
		stable-backports stable experimental oldstable-backports oldstable}
	do
		from_suite "$archive" "$suite" && return 0
	done
	say "No Debian suite has $name $version."
	return 1
}

from_upstream () {
	test "$url" != - &&
	curl --fail --silent --show-error --location --connect-timeout 20 \
		--speed-limit 1000 --speed-time 60 -o "$scratch/download" "$url" &&
	accept "$scratch/download"
}

give_up () {
	test -n "$optional" ||
	die "cannot get $name $version from Debian or from upstream ($url)" \
	    "Run make again, or put the file at $tarball"
	test "$url" = - ||
	say "note: cannot get $name $version from Debian or from upstream ($url);" \
	    "a copy at $tarball would do."
	exit 1
}

if ! is_pinned "$tarball"
then
	archive=$(apt_archive)
	test -n "$archive" || test "$url" != - || give_up
	say "Fetching $name $version"
	scratch=$(mktemp -d "$cache/partial.XXXXXX")
	trap 'rm -rf "$scratch"' EXIT
	trap 'exit 130' HUP INT TERM
	from_debian || from_upstream || give_up
fi
echo "$tarball"
