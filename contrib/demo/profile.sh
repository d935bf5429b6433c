#!/bin/sh
# Draw build/demo/profile.svg: the functions that a repack spends its CPU time
# in, on top of its regions. Where perf cannot run, say why, and succeed.

set -eu
. contrib/lib.sh
isolate_git
PATH=$BUILD/bin:$PATH

cd "$BUILD/demo"
rm -rf profile.git profile.json profile.perf profile.svg

# A Git that is traced, but has next to nothing to do, shows whether perf works.
if ! reason=$(git trace2 record --perf=profile.perf -o profile.json -- git version 2>&1)
then
	say "No profile of functions is drawn:" "$reason"
	rm -f profile.json profile.perf
	exit 0
fi
rm profile.json

git clone -q --bare sample.git profile.git
git trace2 record --perf=profile.perf -o profile.json -- git -C profile.git repack -adFq
git trace2 flamegraph --perf=profile.perf -o profile.svg profile.json
rm -rf profile.git
say "Wrote $BUILD/demo/profile.svg"
