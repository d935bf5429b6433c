#!/bin/sh
# usage: account-record.sh [<perf test number>...]
#
# Run Git's own perf scripts once on GIT_PERF_REPO, with the tree target and
# the profiler on. Each gets PERF_LIMIT seconds. $BUILD/perf-account/ then has
# a log for each script, and "scripts" says how each of them ended.

set -eu
. contrib/lib.sh
isolate_git

# Some of Git's scripts take their input from the index.
if test -z "${GIT_PERF_REPO-}"
then
	GIT_PERF_REPO=$BUILD/demo/sample.git
	test -f "$GIT_PERF_REPO/index" || git -C "$GIT_PERF_REPO" read-tree HEAD
fi
GIT_PERF_REPO=$(cd "$GIT_PERF_REPO" && pwd)
GIT_PERF_LARGE_REPO=$(cd "${GIT_PERF_LARGE_REPO:-$GIT_PERF_REPO}" && pwd)
GIT_PERF_REPEAT_COUNT=1
GIT_PERF_AGGREGATING_LATER=t
export GIT_PERF_REPO GIT_PERF_LARGE_REPO GIT_PERF_REPEAT_COUNT \
	GIT_PERF_AGGREGATING_LATER
unset MAKEFLAGS MAKELEVEL

cd "$BUILD/git/t/perf"
scripts=
test $# -gt 0 || set -- 'p[0-9]'
for name
do
	# shellcheck disable=SC2086
	found=$(ls ${name%.sh}*.sh 2>/dev/null) || die "there is no perf test $name"
	for script in $found
	do
		# Ours measure tracing, and set its variables themselves.
		test -f "$top/t/perf/$script" || scripts="$scripts $script"
	done
done

logs=$BUILD/perf-account
rm -rf "$logs"
mkdir -p "$logs/output"

for script in $scripts
do
	name=${script%.sh}
	code=0
	GIT_TRACE2_TREE=$logs/$name.tree GIT_TRACE2_TREE_PROFILE=250 \
		timeout -k 5 "${PERF_LIMIT:-120}" "./$script" --no-chain-lint \
		</dev/null >"$logs/output/$name" 2>&1 &

	# "timeout" leaves our process group, so Ctrl-C does not reach it.
	trap 'kill $! && exit 130' INT TERM HUP
	wait $! || code=$?

	# What was cut may write for a moment longer.
	rm -rf "trash directory.$name" 2>/dev/null || :

	case $code in
	0)
		end=complete
		! grep -q '^1\.\.0' "$logs/output/$name" || end=skipped
		;;
	124|137) end="cut" ;;
	*) end=failed ;;
	esac
	echo "$name $end" | tee -a "$logs/scripts" >&2
done
