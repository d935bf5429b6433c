#!/bin/sh
# usage: debian-13.sh
#
# Do in a bare Debian 13 what a new user does: clone the last commit, run
# "make demo" and "make deb", install the package, and follow the README and the
# manual. It needs root, and keeps three systems in build/ports/debian-13/:
#
#   bare     what debootstrap gives
#   builder  a copy that builds; a second run builds only what has changed
#   server   a new copy for each run, which has nothing of the build but the
#            package, so that a missing dependency shows

set -eu
. contrib/lib.sh
. contrib/source/apt.sh

suite=trixie
systems=$BUILD/ports/debian-13
project=/root/project

# Mounts and processes end with these namespaces, however the command ends.
apart () {
	unshare --mount --pid --fork --kill-child --mount-proc "$@"
}

# inside <system> <shell command>
inside () {
	# shellcheck disable=SC2016
	apart sh -ec '
		mount --bind "$1" "$1"
		mount -t proc proc "$1/proc"
		mount -t tmpfs -o mode=755 tmpfs "$1/run"
		mount -t devpts -o newinstance,ptmxmode=666 devpts "$1/dev/pts"
		exec chroot "$1" env -i HOME=/root LANG=C.UTF-8 JOBS="$3" \
			PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin \
			DEBIAN_FRONTEND=noninteractive sh -ec "$2"
	' sh "$systems/$1" "$2" "${JOBS-}"
}

bootstrap () {
	archive=$(apt_archive)
	test -n "$archive" || die "apt is not set up for Debian's archive here"
	contrib/source/packages.sh debootstrap
	say "Installing Debian 13 in $systems/bare"
	rm -rf "$systems" && mkdir -p "$systems"
	apart debootstrap --variant=minbase "$suite" "$systems/new" "$archive" \
		>"$systems/debootstrap.log" 2>&1 ||
	die "debootstrap failed:" "$(tail -n 5 "$systems/debootstrap.log")"

	# Reach the archive in the way that this machine does.
	cp /etc/hosts "$systems/new/etc/hosts"
	apt-config dump Acquire::http::Proxy Acquire::https::Proxy \
		Acquire::Check-Date Acquire::Check-Valid-Until \
		>"$systems/new/etc/apt/apt.conf.d/from-outside"
	# The network is this machine's, so no package may start a server.
	printf '#!/bin/sh\nexit 101\n' >"$systems/new/usr/sbin/policy-rc.d"
	chmod +x "$systems/new/usr/sbin/policy-rc.d"
	inside new 'apt-get update && apt-get clean' >>"$systems/debootstrap.log"
	mv "$systems/new" "$systems/bare"
}

# copy_bare <system>
copy_bare () {
	rm -rf "${systems:?}/$1" "$systems/new"
	cp -a "$systems/bare" "$systems/new"
	mv "$systems/new" "$systems/$1"
}

test "$(id -u)" = 0 || die "debootstrap and chroot need root"
isolate_git

test -d "$systems/bare" || bootstrap
test -d "$systems/builder" || copy_bare builder

test -d "$systems/builder$project" || git init -q -b main "$systems/builder$project"
git -C "$systems/builder$project" fetch -q "$top" HEAD
git -C "$systems/builder$project" reset -q --hard FETCH_HEAD
inside builder "
	command -v make >/dev/null || apt-get install -y make
	cd $project
	make demo
	make deb
"

copy_bare server
mkdir -p "$systems/server$project/build"
git archive HEAD README.md Documentation contrib | tar -x -C "$systems/server$project"
cp -R "$systems/builder$project/build/dist" "$systems/server$project/build"
: >"$systems/server/etc/disposable-system"
inside server "cd $project && contrib/ports/debian-13-server.sh"
