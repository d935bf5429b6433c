#!/bin/sh
# usage: packages.sh <group>...
#
# Install the Debian packages that contrib/source/packages lists for the
# groups, or say what to install where we may not. On a system without apt, only
# say so, in the names that contrib/source/package-names has for it.

set -eu
. contrib/lib.sh

wanted=$(for group
do
	sed -n "s/^${group}[[:space:]]\{1,\}//p" contrib/source/packages
done | tr ' ' '\n' | sort -u | xargs)
test -n "$wanted" || die "no packages are listed for '$*'"

# dpkg can be installed anywhere, so first ask the system what it is.
package_manager () {
	case " $(sed -n -E 's/^ID(_LIKE)?=//p' "${OS_RELEASE:-/etc/os-release}" 2>/dev/null |
		tr "\"'\n" '   ') " in
	*' fedora '* | *' rhel '*) echo dnf && return ;;
	*' alpine '*) echo apk && return ;;
	esac
	if command -v dpkg-query >/dev/null && command -v apt-get >/dev/null
	then
		echo apt
	elif command -v dnf >/dev/null
	then
		echo dnf
	elif command -v apk >/dev/null
	then
		echo apk
	fi
}

# names_of <Debian package>: print nothing if we do not know them.
names_of () {
	awk -v name="$1" -v manager="$manager" '$1 == name && manager != "" {
		print (manager == "dnf" ? $2 : $3)
	}' contrib/source/package-names | tr ',' ' '
}

is_installed () {
	case $manager in
	dnf) rpm -q --whatprovides "$1" ;;
	apk) apk info -e "$1" ;;
	esac >/dev/null 2>&1
}

list_missing () {
	missing='' unknown=''
	for package in $wanted
	do
		names=$(names_of "$package")
		test -n "$names" || unknown="$unknown $package"
		for name in $names
		do
			test "$name" = - || is_installed "$name" || missing="$missing $name"
		done
	done
	case $manager in
	dnf) install='dnf install' ;;
	apk) install='apk add' ;;
	esac
	test -z "$missing" ||
	printf '%s\n' "Some packages are missing; as root, run:" "    $install$missing"
	test -z "$unknown" ||
	printf '%s\n' "Make sure that you have this system's equivalents of Debian's:" "   $unknown"
}

# What the user has installed by other means will do, so go on unless a program
# is plainly absent. Do not repeat the list at each step of each build.
advise () {
	advice=$(list_missing)
	for program in $wanted
	do
		case $program in
		gcc) program=${CC:-cc} ;;
		cmake | curl | git | meson | patch | perl) ;;
		*) continue ;;
		esac
		command -v "${program%% *}" >/dev/null ||
		die "there is no ${program%% *} on the PATH" "$advice"
	done
	test -n "$advice" || return 0
	marker=$BUILD/packages-noted
	for package in $wanted
	do
		grep -qsxF "$package" "$marker" && continue
		say "$advice"
		# shellcheck disable=SC2086
		printf '%s\n' $wanted >>"$marker"
		return
	done
}

manager=$(package_manager)
if test "$manager" != apt
then
	advise
	exit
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
die "some packages are missing; as root, run:" "$cure"

say "Installing packages: $missing"
log=$BUILD/packages.log
# One unreachable third-party source fails the update but not the install.
$as_root apt-get update >"$log" 2>&1 || :
# shellcheck disable=SC2086
$as_root DEBIAN_FRONTEND=noninteractive apt-get install -y \
	-o DPkg::Lock::Timeout=300 --no-install-recommends $missing >>"$log" 2>&1 ||
die "could not install them:" "$(tail -n 5 "$log")" "As root, run:" "$cure"
