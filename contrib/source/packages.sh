#!/bin/sh
# usage: packages.sh <group>...
#
# Install the Debian packages that contrib/source/packages lists for the
# groups, or say what to install where we may not.

set -eu
. contrib/lib.sh

wanted=$(for group
do
	sed -n "s/^${group}[[:space:]]\{1,\}//p" contrib/source/packages
done | tr ' ' '\n' | sort -u | xargs)
test -n "$wanted" || die "no packages are listed for '$*'"

if ! command -v dpkg-query >/dev/null
then
	marker=$BUILD/packages-noted-$1
	test -e "$marker" ||
	say "This is not a Debian system. Make sure that you have its equivalents of:" \
	    "    $wanted"
	: >"$marker"
	exit 0
fi

# A package that provides the name will do as well as the package itself.
# shellcheck disable=SC2016
present=$(dpkg-query -W -f '${db:Status-Status} ${Package}, ${Provides}\n' |
	sed -n 's/^installed //p' | tr ',' '\n' | awk '{ print $1 }')
# shellcheck disable=SC2086
missing=$(printf '%s\n' $wanted | grep -vxF -e "$present" | xargs)
test -n "$missing" || exit 0

if test -n "${NO_INSTALL-}"
then
	as_root=false
elif test "$(id -u)" = 0
then
	as_root='env'
elif sudo -n true 2>/dev/null || { test -t 0 && command -v sudo >/dev/null; }
then
	as_root='sudo env'
else
	as_root=false
fi

cure="    apt-get install $missing"
test "$as_root" != false ||
die "some Debian packages are missing; as root, run:" "$cure"

say "Installing Debian packages: $missing"
log=$BUILD/packages.log
# One unreachable third-party source fails the update but not the install.
$as_root apt-get update >"$log" 2>&1 || :
# shellcheck disable=SC2086
$as_root DEBIAN_FRONTEND=noninteractive apt-get install -y \
	-o DPkg::Lock::Timeout=300 --no-install-recommends $missing >>"$log" 2>&1 ||
die "could not install them:" "$(tail -n 5 "$log")" "As root, run:" "$cure"
