#!/bin/sh
# usage: account-report.sh
#
# Say how much of the time in the logs of account-record.sh has no activity,
# and fail if that is more than we allow.

set -eu
. contrib/lib.sh
isolate_git

logs=$BUILD/perf-account
test -s "$logs/scripts" || die "there are no logs in $logs; run 'make perf-account'"
git=$BUILD/bin/git

# "explain" has the account of the slow commands, "top" that of all, and the
# fields that of each.
"$git" trace2 explain --json "$logs"/*.tree >"$logs/explain.json"
"$git" trace2 top --group-by=activity --json -n 1000 "$logs"/*.tree >"$logs/top.json"
for log in "$logs"/*.tree
do
	name=${log##*/}
	"$git" trace2 export --format=fields "$log" >"$logs/fields"
	jq -c --arg script "${name%.tree}" \
		'select(.busy_us >= 100000) | .script = $script' "$logs/fields"
done >"$logs/slow.json"
rm "$logs/fields"

jq -nr --argjson all_limit 5 --argjson one_limit 20 \
	--rawfile scripts "$logs/scripts" \
	--slurpfile explain "$logs/explain.json" \
	--slurpfile top "$logs/top.json" \
	--slurpfile slow "$logs/slow.json" \
	-f contrib/perf/account-report.jq >"$logs/report"
cat "$logs/report"
! grep -q MISSED "$logs/report" || die "too much of the time has no activity"
