#!/bin/sh
# Run p0210 on our build, and print its exact figures below Git's table.
# ROUNDS is how often the mix is run, and BEFORE the source folder of a further
# build to compare with.

set -eu
. contrib/lib.sh

export GIT_PERF_TRACE2_ROUNDS="${ROUNDS-}" GIT_PERF_TRACE2_BEFORE="${BEFORE-}"
report=$BUILD/git/t/perf/test-results/p0210-trace2-tree.report

rm -f "$report"
PERF_BUILDS=patched=$BUILD/git contrib/perf/run.sh p0210
echo
cat "$report"
say "Each command of the mix is in $report-by-command"
