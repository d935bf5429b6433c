#!/bin/sh
# usage: probe.sh <compiler> [<flag>...]
#
# Print a word for each way in which the compiler's target differs from what
# Git's Makefile concludes from uname. probe.mak turns them into settings.
# Nothing that is built here is run, so this works for a cross compiler too.

set -eu

program=$(mktemp)
trap 'rm -f "$program"' EXIT

# has <header> <macro> <compiler> [<flag>...]
has () {
	header=$1 macro=$2
	shift 2
	echo "#include <$header>" | "$@" -E -dM - 2>/dev/null |
	grep "^#define $macro " >/dev/null
}

links_curl () {
	# shellcheck disable=SC2046
	printf '%s\n' '#include <curl/curl.h>' 'int main(void) { return !curl_easy_init(); }' |
	"$@" $(curl-config --cflags) -o "$program" -x c - -x none $(curl-config --libs) 2>/dev/null
}

# Our own libraries link with any compiler, but the machine's libcurl only suits
# the machine's compiler, and seldom a static link.
may_lack_curl () {
	case " $* " in
	*' -static '* | *' -static-pie '*) return 0 ;;
	esac
	test "$("$@" -dumpmachine | cut -d- -f1)" != "$(uname -m)" ||
	{ has limits.h __GLIBC__ cc && ! has limits.h __GLIBC__ "$@"; }
}

has regex.h REG_STARTEND "$@" || echo no-startend
has linux/magic.h TMPFS_MAGIC "$@" || echo no-kernel-headers
if command -v curl-config >/dev/null && may_lack_curl "$@" && ! links_curl "$@"
then
	echo no-curl
fi
