#!/bin/sh
# usage: test-meson.sh <version suffix> [<test number>...]
#
# Run the unit tests and the test scripts that we add, under Meson.

set -eu
. contrib/lib.sh
. contrib/gitaly/meson.sh
isolate_git

meson_build "$1"
shift

# shellcheck disable=SC2046
test $# -gt 0 || set -- unit $(cd t && echo t[0-9]*.sh)
tests=
for name
do
	case $name in
	unit) tests="$tests unit-tests" ;;
	*)
		found=$(cd "$meson_source/t" && ls "${name%.sh}"*.sh 2>/dev/null) ||
		die "there is no test $name"
		tests="$tests $(echo "$found" | sed 's/\.sh$//')"
		;;
	esac
done
# shellcheck disable=SC2086
exec meson test -C "$meson_output" --no-rebuild --print-errorlogs \
	--num-processes "${JOBS:-$(nproc)}" $tests </dev/null
