#!/bin/sh

test_description='the collector feeds a real Prometheus through node_exporter'

. "$TEST_DIRECTORY"/test-lib.sh
. "$PROJECT_DIR"/contrib/interop/lib.sh

# Three clones, one of them shallow; a push; a refused push; a failed fetch.
serve_clients () {
	upload=$(served upload-pack "af_unix:$socket") &&
	receive=$(served receive-pack "af_unix:$socket") &&
	rm -rf a b c &&
	git clone -q --no-local -u "$upload" server.git a &&
	git clone -q --no-local -u "$upload" server.git b &&
	git clone -q --no-local -u "$upload" --depth=1 server.git c &&
	test_commit -C a "$1-a" &&
	test_commit -C b "$1-b" &&
	git -C a push --receive-pack="$receive" origin "HEAD:refs/heads/$1" &&
	test_must_fail git -C b push --receive-pack="$receive" origin HEAD:refs/heads/forbidden &&
	test_must_fail git -C a fetch --upload-pack="$upload" missing.git
}

test_panels () {
	jq -r ".panels[].targets[]?.expr" "$monitoring/dashboard.json" >templates &&
	sed -e "s/\$__rate_interval/10m/g" -e "s/\$instance/$node/g" -e "s/\$command/.*/g" \
		templates >queries &&
	test_line_count "=" "$(grep -c timeseries "$monitoring/dashboard.json")" queries &&
	while read -r expression
	do
		echo "$expression" &&
		query "$expression" || return 1
	done <queries
}

test_expect_success 'start Prometheus and node_exporter' '
	setup_server &&
	mkdir textfiles live &&
	start_prometheus textfiles &&
	test_loopback_only
'

test_expect_success 'serve clones and pushes' '
	start_server collector git trace2 collect --socket="$socket" --output=kept --keep-failed \
		--live=live --metrics=textfiles/git.prom --metrics-interval=200ms &&
	first_collector=$! &&
	wait_until test -f textfiles/git.prom &&

	# A rate needs a value from before.
	serve_clients first &&
	wait_until test_query git_trace2_collector_commands_total 6 &&
	serve_clients second &&
	wait_until test_query git_trace2_collector_commands_total 12
'

test_expect_success 'the counts are right' '
	test_query node_textfile_scrape_error 0 &&
	test_query "git_command_duration_seconds_count{command=\"upload-pack\"}" 8 &&
	test_query "git_command_duration_seconds_count{command=\"receive-pack\"}" 4 &&
	test_query "git_command_cpu_seconds_count{command=\"pack-objects\"}" 6 &&
	test_query "git_pack_objects_stage_duration_seconds_count{stage=\"write-pack-file\"}" 6 &&
	test_query "sum(git_command_failures_total{command=\"upload-pack\"})" 2 &&
	test_query "git_hook_failures_total{hook=\"pre-receive\"}" 2 &&
	test_query "git_hook_duration_seconds_bucket{hook=\"pre-receive\",le=\"0.25\"}" 0 &&
	test_query "git_hook_duration_seconds_count{hook=\"pre-receive\"}" 4 &&
	test_query git_trace2_collector_kept_commands_total 2 &&
	test_query "sum(git_trace2_collector_dropped_total)" 0 &&

	# 50 commits have 150 objects, the last alone 52, and a push adds 3.
	test_query "git_pack_objects_statistics_sum{type=\"written-objects-total\"}" \
		$((2 * 150 + 52 + 2 * 153 + 52))
'

test_expect_success 'every query of the dashboard has data' '
	test_panels &&
	sed -n "s/.*label_values(\(.*\), \(.*\)).*/\1{\2!=\"\"}/p" "$monitoring/dashboard.json" >queries &&
	test_line_count = 2 queries &&
	while read -r expression
	do
		query "$expression" || return 1
	done <queries
'

test_expect_success 'every metric that an alert names exists' '
	# A hook has a gauge only while it runs.
	mkfifo go &&
	{
		GIT_TRACE2_TREE_LIVE="$(pwd)/live" \
			test-tool trace2-tree run hook slow "cat go" &
	} &&
	test_when_finished "echo >go" &&
	wait_until query git_hook_oldest_running_seconds &&
	grep -oE "(git|node)_[a-z0-9_]+_(total|count|bucket|seconds)" "$monitoring/alerts.yml" >names &&
	for name in $(sort -u names)
	do
		query $name || return 1
	done &&
	query "node_textfile_mtime_seconds{file=~\"(.*/)?git[.]prom\"}"
'

test_expect_success 'the dashboard works across a switch of --gitaly' '
	kill $first_collector &&
	wait $first_collector &&
	start_server gitaly git trace2 collect --socket="$socket" --gitaly \
		--live=live --metrics=textfiles/git.prom --metrics-interval=200ms &&
	wait_until test_query git_trace2_collector_commands_total 0 &&
	serve_clients third &&
	wait_until test_query git_trace2_collector_commands_total 6 &&
	serve_clients fourth &&
	wait_until test_query git_trace2_collector_commands_total 12 &&
	test_panels &&

	# The objects of both collectors count.
	objects="{type=\"written-objects-total\"}[10m]" &&
	panel=$(grep gitaly_pack_objects_stats queries) &&
	query "$panel > on (type) rate(git_pack_objects_statistics_sum$objects)" &&
	query "$panel > on (type) rate(gitaly_pack_objects_stats_sum$objects)"
'

test_expect_success 'promtool accepts the metrics' '
	promtool check metrics <textfiles/git.prom &&
	git trace2 export --format=prometheus --gitaly "$export_lib"/*.trace >gitaly.prom &&
	promtool check metrics <gitaly.prom
'

test_expect_success 'promtool accepts the rules, and they fire when they should' '
	promtool check rules "$monitoring/alerts.yml" &&
	promtool test rules "$interop/alerts-test.yml"
'

test_expect_success 'the command line of the systemd unit works' '
	start_unit &&
	test -S "$unit_socket"
'

test_done
