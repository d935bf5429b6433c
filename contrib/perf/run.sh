#!/bin/sh
# usage: run.sh [<perf test number>...]
#
# Print Git's table of stock against patched. GIT_PERF_REPO names the
# repository to measure on; the other GIT_PERF_* variables work as usual.
# PERF_BUILDS="<name>=<build folder> ..." compares other builds.

set -eu
. contrib/lib.sh

# Some of Git's scripts take their input from the index.
sample=$BUILD/demo/sample.git
test ! -d "$sample" || test -f "$sample/index" ||
(isolate_git && git -C "$sample" read-tree HEAD)

GIT_PERF_REPO=$(cd "${GIT_PERF_REPO:-$sample}" && pwd)
: "${GIT_PERF_LARGE_REPO:=$GIT_PERF_REPO}"
: "${GIT_PERF_TRACE2_STOCK:=$BUILD/stock/git}"
export GIT_PERF_REPO GIT_PERF_LARGE_REPO GIT_PERF_TRACE2_STOCK BUILD

# shellcheck disable=SC2046
test $# -gt 0 || set -- $(cd t/perf && echo p[0-9]*.sh)

# These folders name the columns of the table. They cannot be links, which
# Git's scripts resolve when they read results but not when they write them.
cd "$BUILD/git/t/perf"
mkdir -p build
columns=
for column in ${PERF_BUILDS:-stock=$BUILD/stock/git patched=$BUILD/git}
do
	rm -rf "build/${column%%=*}"
	# A test that is skipped now would show the figure of an earlier run.
	rm -f test-results/*_build_"${column%%=*}".*
	mkdir "build/${column%%=*}"
	ln -s "${column#*=}/bin-wrappers" "build/${column%%=*}"
	columns="$columns build/${column%%=*}"
done

scripts=
for name
do
	found=$(ls "${name%.sh}"*.sh 2>/dev/null) || die "there is no perf test $name"
	scripts="$scripts $found"
done
unset MAKEFLAGS MAKELEVEL
# shellcheck disable=SC2086
exec ./run $columns -- $scripts
