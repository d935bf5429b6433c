#!/bin/sh
# Draw build/demo/profile.svg: the functions that a repack spends its CPU time
# in, on top of its regions.

set -eu
. contrib/lib.sh
isolate_git
PATH=$BUILD/bin:$PATH

cd "$BUILD/demo"
rm -rf profile.git profile.json profile.svg

git clone -q --bare sample.git profile.git
git trace2 record --profile -o profile.json -- git -C profile.git repack -adFq
git trace2 flamegraph --by=cpu -o profile.svg profile.json
rm -rf profile.git
say "Wrote $BUILD/demo/profile.svg"
