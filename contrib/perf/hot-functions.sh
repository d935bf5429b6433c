#!/bin/sh
# Write contrib/build/hot-functions afresh: the functions that run in the short
# commands of p0210's mix with everything on, those that most commands use first.

set -eu
. contrib/lib.sh
isolate_git

work=$BUILD/hot-functions
git=$BUILD/bin/git
rm -rf "$work"
mkdir -p "$work/input" "$work/live" "$work/counts"

"$git" clone -q --bare "${GIT_PERF_REPO:-$BUILD/demo/sample.git}" "$work/server.git"
cd "$work/server.git"
"$git" commit-graph write --reachable --no-progress

# One command of each shape is enough, and Valgrind is slow.
perl "$top/t/perf/p0210/mix.perl" "$work/input" |
awk '$1 != "fetch" && $1 != "clone" && !seen[$1, $4, substr($5, 1, 2) == "--" ? $5 : ""]++' \
	>"$work/commands"
echo "traced HOME=$work GIT_PROTOCOL=version=2 GIT_TRACE2_TREE=$work/records" \
	"GIT_TRACE2_TREE_LIVE=$work/live GIT_TRACE2_TREE_PROFILE=true" \
	"valgrind -q --tool=callgrind --compress-strings=no" \
	"--callgrind-out-file=$work/counts/%p $git" >"$work/variants"
"$BUILD/git/t/helper/test-tool" paired-runs 1 "$work/variants" "$work/commands" >/dev/null

nm --defined-only "$git" | awk '$2 ~ /^[tT]$/ { sub(/\..*/, "", $3); print $3 }' |
LC_ALL=C sort -u >"$work/ours"
for counts in "$work"/counts/*
do
	sed -n 's/^fn=\([A-Za-z0-9_]*\).*/\1/p' "$counts" | LC_ALL=C sort -u |
	LC_ALL=C comm -12 - "$work/ours"
done >"$work/used"

{
	echo '# Written by "make hot-functions", for contrib/build/layout.sh.'
	LC_ALL=C sort "$work/used" | uniq -c | LC_ALL=C sort -k1,1nr -k2 | awk '{ print $2 }'
} >"$top/contrib/build/hot-functions"
