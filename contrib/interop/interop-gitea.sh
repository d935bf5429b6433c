#!/bin/sh

test_description='behind a real Gitea, the alerts are quiet until a hook hangs'

. "$TEST_DIRECTORY"/test-lib.sh
. "$PROJECT_DIR"/contrib/interop/lib.sh
. "$PROJECT_DIR"/contrib/interop/lib-gitea.sh

# No Git is running, and the collector has taken those that were killed.
nothing_runs () {
	ls "$unit_live" >running &&
	test_must_be_empty running
}

# evaluated_after <seconds>: every rule was, and without an error.
evaluated_after () {
	get "http://$prometheus/api/v1/rules" >rules &&
	jq -e --argjson time "$1" '[.data.groups[].rules[] | .health == "ok" and
		(.lastEvaluation[:19] + "Z" | fromdate) > $time] | length > 0 and all' rules
}

# Wait until all that Git has done so far has reached the alerts.
catch_up () {
	wait_until query "node_textfile_mtime_seconds > $(date +%s)" &&
	wait_until evaluated_after "$(date +%s)"
}

# firing <alert> [<label matcher>]
firing () {
	query "ALERTS{alertstate=\"firing\", alertname=\"$1\", ${2-}}"
}

# Write the receive-pack that took the last push to the file "push".
find_kept_push () {
	git trace2 export --format=json "$unit_logs/kept.trace" >kept &&
	jq -e --argjson since "$push_start" 'select(.unix_us >= $since and .name == "receive-pack" and
		(.argv | index("--advertise-refs") | not))' kept >push
}

# test_lasted_as_hung <filter>: of the node that it selects in "push".
test_lasted_as_hung () {
	wall_us=$(jq -e "$1 | .wall_us" push) &&
	echo "hung for $hung_us us, recorded as $wall_us us" &&
	# Or a time of nothing at all would be near enough.
	test "$hung_us" -gt 2000000 &&
	test "$wall_us" -gt $((hung_us - 1000000)) &&
	test "$wall_us" -lt $((hung_us + 1000000))
}

# In a process group of its own: the connection belongs to a helper, which
# would outlive "git push".
start_client () {
	"$PERL_PATH" -e 'setpgrp; exec @ARGV' git -C one push origin main >client.log 2>&1 &
	client=$!
}

stop_client () {
	test -n "$client" || return 0
	kill -s TERM -- "-$client" && wait "$client"
	client=
}

# Gitea kills only receive-pack, and leaves its own script and ours running.
stop_hook () {
	test -s hang.pids || return 0
	read -r parent hook <hang.pids &&
	kill "$parent" "$hook"
}

test_expect_success 'start the collector, Prometheus and Gitea' '
	start_unit &&
	start_prometheus "$unit_textfiles" &&
	start_gitea "af_unix:stream:$unit_socket" "$unit_live" &&
	add_user alice
'

test_expect_success 'push, clone, fetch, browse and merge' '
	post user/repos "{\"name\": \"new\", \"auto_init\": true, \"readme\": \"Default\"}" &&
	post user/repos "{\"name\": \"empty\"}" &&
	visit 200 alice/ new empty &&

	# Twice, because a rate needs a value from before.
	for name in one two
	do
		develop $name &&
		browse $name &&
		pull_request $name &&
		wait_until nothing_runs &&
		catch_up || return 1
	done
'

# From here on a failure does not spoil the tests after it, so let them run.
immediate=

test_expect_success 'that was several hundred commands' '
	query git_trace2_collector_commands_total &&
	test $(cat result) -ge 300
'

test_expect_success 'no alert has been pending or firing' '
	get http://$prometheus/api/v1/query --data-urlencode "query=count_over_time(ALERTS[1h])" >reply &&
	test_jq reply ".data.result[].metric"
'

test_expect_success 'under 2% of the commands were kept' '
	query "git_trace2_collector_kept_commands_total / git_trace2_collector_commands_total" &&
	cat result &&
	jq -e ". < 0.02" result
'

test_expect_success 'push into a hook that hangs' '
	test_atexit "stop_client; stop_hook || :" &&

	# Its name puts it before the hook of Gitea, whose time would add to it.
	write_script gitea/repositories/alice/one.git/hooks/pre-receive.d/0-hang <<-EOF &&
	cd "$PWD" &&
	date +%s%6N >hang.start &&
	echo \$PPID \$\$ >hang.pids &&
	exec sleep 600
	EOF
	change one README.md &&
	push_start=$(date +%s%6N) &&
	start_client &&
	wait_until test -s hang.pids
'

test_expect_success 'GitHookHangs fires while it hangs' '
	wait_until firing GitHookHangs "hook=\"pre-receive\""
'

test_expect_success 'GitProcessesKilled does not fire yet' '
	query up &&
	! firing GitProcessesKilled
'

test_expect_success 'the client gives up, and the push is kept' '
	kill -0 "$client" &&
	hung_us=$(($(date +%s%6N) - $(cat hang.start))) &&
	stop_client &&
	wait_until find_kept_push
'

test_expect_success 'the hook is recorded with the time that it hung' '
	test_lasted_as_hung "recurse(.children[]?) | select(.name == \"hook:pre-receive\")"
'

test_expect_success 'so is receive-pack' '
	test_lasted_as_hung .
'

test_expect_success 'the outcome of receive-pack is "killed"' '
	test_jq push .outcome killed
'

test_expect_success 'GitProcessesKilled fires' '
	wait_until firing GitProcessesKilled
'

test_done
