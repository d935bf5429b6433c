#!/bin/sh
# usage: check.sh [<number of the first mail to build>]
#
# Check the series as a reviewer meets it: applied with "git am" to the bare
# release, one commit at a time.

set -eu
. contrib/lib.sh
. contrib/stack/lib.sh

first=${1:-0}
read_release
work=$BUILD/series-check
log=$BUILD/series-check.log
: >"$log"
unset MAKEFLAGS MAKELEVEL

work_git () {
	as_project git -C "$work" "$@"
}

work_make () {
	make -C "$work/$1" -j"${JOBS:-$(nproc)}" "$2"
}

# step <what> <command>...
step () {
	what=$1
	shift
	"$@" >"$log" 2>&1 || die "$what fails:" "$(tail -n 30 "$log")" "The tree is in $work."
}

# The tests that the last commit adds or changes.
tests_of_commit () {
	work_git diff-tree -r --name-only HEAD^ HEAD -- t |
	sed -n -e 's|^t/\(t[0-9][0-9][0-9][0-9]\)[-/].*|\1|p' -e 's|^t/unit-tests/u-.*|unit|p' |
	sort -u
}

test ! -e "$work/.git" || work_git am --quit 2>/dev/null || :
contrib/stack/checkout.sh "$work" stock

for mail in "$BUILD"/series/*.patch
do
	name=${mail##*/}
	step "git am $name" work_git am --whitespace=error "$mail"
	test "${name%%-*}" -ge "$first" || continue
	say "$name"
	# Optimized code would add nothing here: "make lint" has its warnings.
	step "building $name" contrib/build/compile.sh "$work" '' '' \
		'DEVELOPER = 1' 'CFLAGS = -O0 -Wall'
	tests=$(tests_of_commit)
	# shellcheck disable=SC2086
	test -z "$tests" ||
	step "testing $name" env TEST_TREE="$work" contrib/check/test.sh $tests
done

test "$(work_git rev-parse 'HEAD^{tree}')" = "$(stack_git rev-parse 'HEAD^{tree}')" ||
die "the series does not give the tree in $tree"

say "Git's own checks"
step 'the build' contrib/build/compile.sh "$work" '' '' 'DEVELOPER = 1' 'CFLAGS = -O0 -Wall'
test -z "$(work_git status --porcelain)" ||
die "the build leaves files that are not ignored:" "$(work_git status --short)"
for target in check-docs check-builtins check-headers
do
	step "make $target" work_make . "$target"
done
step 'make test-lint' work_make t test-lint
step 'make check-meson' work_make t check-meson

# Of the manual, render the pages that are ours or take in a file that we touch.
pages="git.1 git-config.1 $(work_git diff-tree -r --name-only --diff-filter=A "$base" HEAD |
	sed -n 's|^Documentation/\(git[^/]*\)\.adoc$|\1|p' | while read -r page
	do
		sed -n '1s/(\(.\))$/.\1/p' "$work/Documentation/$page.adoc"
	done)"
# Debian's asciidoc runs the first python3 in PATH, and needs Debian's.
PATH=/usr/bin:$PATH
for page in $pages
do
	step "rendering $page" work_make Documentation "$page"
	! grep -i 'warning' "$log" || die "rendering $page gives warnings"
done
say "The series is good."
