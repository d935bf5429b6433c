#!/bin/sh
# usage: lint.sh [--fix] [<file>...]
#
# Check our own files, never Git's. --fix lets the formatters rewrite them.

# The checks are called through check().
# shellcheck disable=SC2317

set -eu
. contrib/lib.sh

source=$BUILD/git
format_mode='--dry-run -Werror'
if test "${1-}" = --fix
then
	format_mode=-i
	shift
fi
everything=
if test $# = 0
then
	everything=yes
	# shellcheck disable=SC2046
	set -- $(git ls-files -co --exclude-standard)
fi
files=$(for file
do
	test ! -f "$file" || echo "$file"
done)

matching () {
	echo "$files" | grep -E "$1" || :
}

status=0
check () {
	say "== $1"
	shift
	"$@" || status=1
}

# Git's style, less what clang-format 14 gets wrong: braces in else-if chains,
# and the indent of directives, which it applies to the bodies of macros too.
clang_format () {
	sed -e '/^RemoveBracesLLVM/d' -e '/^PPIndentWidth/d' -e '/^IndentPPDirectives/d' \
		"$source/.clang-format" >"$BUILD/clang-format"
	# shellcheck disable=SC2086
	matching '\.[ch]$' | xargs -r clang-format --style="file:$BUILD/clang-format" $format_mode
}

clang_tidy () {
	make -s -C "$source" command-list.h config-list.h hook-list.h \
		trace2-assets.h t/unit-tests/clar-decls.h >/dev/null
	matching '^(builtin|trace2|t|oss-fuzz)/.*\.c$|^[^/]*\.c$' | (
		cd "$source" &&
		xargs -r -P"${JOBS:-$(nproc)}" -I{} clang-tidy --quiet \
			--config-file="$top/contrib/check/clang-tidy.yaml" {} -- \
			-std=gnu99 -I. -It/unit-tests -DSHA1_DC -DNO_OPENSSL -DNO_GETTEXT \
			-DHAVE_CLOCK_GETTIME -DHAVE_CLOCK_MONOTONIC -DNO_STRLCPY 2>&1
	) >"$BUILD/clang-tidy.log" && return
	grep -v 'warnings\{0,1\} generated' "$BUILD/clang-tidy.log"
	return 1
}

# A test's body is one single-quoted string, whose variables shellcheck
# cannot follow, and it shares variables with test-lib.sh.
shell_check () {
	tests='^t/|/t-[^/]*\.sh$|/(interop|gitaly)-[^/]*\.sh$'
	matching '\.sh$|^\.ci/run$' | grep -vE "$tests" | xargs -r shellcheck -x -e SC2015 &&
	matching '\.sh$' | grep -E "$tests" |
	xargs -r shellcheck -s sh -e SC1090,SC1091,SC2015,SC2016,SC2034,SC2154
}

includes () {
	matching '^(builtin/|trace2).*\.[ch]$' | xargs -r awk -f contrib/check/includes.awk
}

# The programs that some tests build; the compiler checks their types.
go_format () {
	command -v gofmt >/dev/null || contrib/source/packages.sh go || return
	test "$format_mode" != -i || matching '\.go$' | xargs gofmt -w || return
	matching '\.go$' | xargs gofmt -d >"$BUILD/gofmt.diff" &&
	! grep '' "$BUILD/gofmt.diff"
}

# The scripts and styles of the flame graph and of the page.
web_files () {
	tools=$BUILD/lint-tools
	if ! cmp -s contrib/check/package-lock.json "$tools/installed"
	then
		command -v npm >/dev/null || contrib/source/packages.sh npm
		mkdir -p "$tools" &&
		cp contrib/check/package.json contrib/check/package-lock.json "$tools" &&
		(cd "$tools" && npm ci --silent --ignore-scripts --no-audit --no-fund) &&
		cp contrib/check/package-lock.json "$tools/installed" || return
	fi
	write=
	test "$format_mode" != -i || write=--write
	matching '^trace2/.*\.(js|css)$' |
	xargs "$tools/node_modules/.bin/biome" check --error-on-warnings ${write:+"$write"} &&
	matching '^trace2/.*\.js$' |
	xargs -r "$tools/node_modules/.bin/tsc" --noEmit --allowJs --checkJs --strict \
		--target es2022 --module es2022
}

# Compiles nothing but our files and those that our patches touch.
warnings () {
	read -r _ base <"$BUILD/release"
	contrib/stack/checkout.sh "$BUILD/lint" patched
	sed '/^-include/d' "$source/config.mak" >"$BUILD/lint/config.mak"
	git -C "$BUILD/lint" diff --name-only "$base" HEAD -- '*.c' ':!compat' |
	sed 's/\.c$/.o/' |
	xargs make -s -C "$BUILD/lint" -j"${JOBS:-$(nproc)}" DEVELOPER=1
}

git_test_lint () {
	make -s -C "$source/t" test-lint check-meson
}

unset MAKEFLAGS MAKELEVEL
check clang-format clang_format
check shellcheck shell_check
check includes includes
check clang-tidy clang_tidy
test -z "$(matching '\.go$')" || check gofmt go_format
test -z "$(matching '^trace2/.*\.(js|css)$')" || check 'Biome and tsc' web_files
if test -n "$everything"
then
	check "Git's test-lint" git_test_lint
	check 'DEVELOPER=1' warnings
fi
exit $status
