#!/bin/sh
# Print the path of the newest snapshot of Git's "next" that Debian has.
#
# No checksum can be pinned for it, so the signature of the suite has to vouch
# for it, unlike for the sources that fetch.sh takes.

set -eu
. contrib/lib.sh
. contrib/source/apt.sh

cure="Or name a snapshot of your own: GIT_TARBALL=<file> or GIT_CHECKOUT=<folder>"
archive=$(apt_archive)
test -n "$archive" || die "apt is not set up for a Debian archive." "$cure"
apt_open "$BUILD/apt/next" "deb-src $archive experimental main" ||
die "cannot read or verify Debian's experimental suite:" "$(tail -n 5 "$apt_state/log")" \
    "A newer debian-archive-keyring may help." "$cure"

newest=0
for release in $(apt_private apt-cache showsrc --only-source git 2>/dev/null |
	awk '$1 == "Version:" && $2 ~ /[+~]next/ { print $2 }')
do
	! dpkg --compare-versions "$release" gt "$newest" || newest=$release
done
test "$newest" != 0 || die "Debian's experimental suite has no snapshot of next." "$cure"

# apt keeps a file that is there already, if it has the right checksum.
mkdir -p "${DOWNLOADS:=$BUILD/downloads}"
cd "$DOWNLOADS"
apt_private apt-get source --download-only --tar-only --only-source "git=$newest" \
	>>"$apt_state/log" 2>&1 ||
die "cannot download Git $newest from Debian:" "$(tail -n 5 "$apt_state/log")" "$cure"

upstream=${newest#*:}
upstream=${upstream%-*}
say "Debian's newest snapshot of next is $upstream"
echo "$(pwd)/git_$upstream".orig.tar.*[!c]
