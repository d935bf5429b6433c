#!/bin/sh
# shellcheck disable=SC1091,SC2016,SC2034,SC2154

test_description='the share of the CPU time of a real Gitaly that tracing takes'

. "$TEST_DIRECTORY"/test-lib.sh
. "$PROJECT_DIR"/contrib/gitaly-test/lib.sh
. "$PROJECT_DIR"/contrib/gitaly-test/workload.sh

# Sample Gitaly, the collector and all that they start, but not the clients. perf
# runs its command once it is ready, and stops when that ends.
start_perf () {
	mkfifo finished || return
	perf record -q -g -e cpu-clock -F 4000 -o perf.data -p "$gitaly_pid,$unit_pid" -- \
		sh -c ': >sampling && cat finished' &
	perf_pid=$!
	test_atexit 'stop_process perf_pid || :'
	wait_until test -f sampling
}

stop_perf () {
	: >finished &&
	wait "$perf_pid" &&
	perf_pid=
}

# On a server it is below /run, which is a tmpfs too.
keep_live_folder_in_memory () {
	in_memory=$(mktemp -d /dev/shm/live.XXXXXX) &&
	test_atexit "rm -rf '$in_memory'" &&
	mkdir -p "${unit_live%/*}" &&
	ln -s "$in_memory" "$unit_live"
}

test_expect_success 'setup' '
	start_gitlab &&
	make_healthy_storage
'

test_expect_success 'sample an ordinary day' '
	start_afresh &&
	restore_healthy_storage &&
	keep_live_folder_in_memory &&
	start_collector_unit &&
	start_gitaly &&
	collector=$unit_pid &&
	start_perf &&
	ordinary_day &&
	stop_perf &&
	stop_servers &&
	test_grep "^git_command_outcomes_total" "$metrics"
'

test_expect_success 'count the samples' '
	perf script -i perf.data -F comm,pid,ip,sym,dso --no-inline >stacks &&
	awk -v collector="$collector" -f "$PROJECT_DIR/contrib/gitaly-test/cost.awk" \
		stacks >"$built/cost.txt"
'

test_done
