#!/bin/sh

test_description='Throughput and memory of git trace2 collect

Fifty writers send the records of a real fetch from the test repository, as fast
as the collector takes them. It counts every command, on one core; the writers
get the others. On a busy machine, see the rate by CPU time.'

. ./perf-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-export.sh

test_perf_default_repo

test_lazy_prereq COLLECT '
	test -r /proc/self/schedstat && taskset -c 0 true &&
	git trace2 collect -h | grep -e --socket
'

writers=50
rounds=${GIT_PERF_0213_ROUNDS:-1000}
cores=$(getconf _NPROCESSORS_ONLN)
other_cores=$((cores > 1))-$((cores - 1))
own=git_trace2_collector

test_expect_success COLLECT 'record a fetch' '
	git init --bare client.git &&
	git -C client.git fetch --depth=1 \
		--upload-pack="GIT_TRACE2_PARENT_SID= GIT_TRACE2_TREE=\"$PWD/fetch.trace\" git upload-pack" \
		"file://$PWD" HEAD &&
	test-tool trace2-tree validate fetch.trace &&
	test_line_count = 2 fetch.trace
'

test_size 'bytes in a record' --prereq COLLECT '
	echo $(($(wc -c <fetch.trace) / 2))
'

# measure <collector option>...: write the figures to files of their names.
measure () {
	records=$((writers * rounds * 2)) &&
	rm -f metrics kept* || return
	taskset -c 0 git trace2 collect --socket=socket --metrics=metrics \
		--metrics-interval=100ms "$@" &
	collector_pid=$!
	test_when_finished kill_collector &&
	test_atexit kill_collector &&
	wait_until test -f metrics &&

	start=$(date +%s%6N) &&
	taskset -c $other_cores test-tool trace2-writers socket $writers "$rounds" fetch.trace &&
	wait_until test_metric metrics ${own}_records_total $records &&
	echo $((records * 1000000 / ($(date +%s%6N) - start))) >wall-rate &&
	read -r cpu_ns rest </proc/$collector_pid/schedstat &&
	echo $((records * 1000000000 / cpu_ns)) >cpu-rate &&
	awk '/^VmHWM:/ { print $2 * 1024 }' /proc/$collector_pid/status >memory &&

	stop_endpoint &&
	stop_collector &&
	awk -v sent=$records '/^git_command_duration_seconds_count/ { sent -= $2 }
		END { print sent }' metrics >lost
}

report () {
	test_size "$1: records a second" --prereq COLLECT 'cat wall-rate'
	test_size "$1: records a CPU second" --prereq COLLECT 'cat cpu-rate'
	test_size "$1: peak memory" --prereq COLLECT 'cat memory'
	test_size "$1: records lost" --prereq COLLECT 'cat lost'
}

test_expect_success COLLECT 'keep and send 1%' '
	start_endpoint &&
	measure --keep-share=0.01 --output=kept --otlp="$url" --retry-for=0s
'
report 'send 1%'

test_expect_success COLLECT 'keep and send 1%, to an endpoint that hangs' '
	start_endpoint hang &&
	measure --keep-share=0.01 --output=kept --otlp="$url" --retry-for=0s
'
report 'endpoint hangs'

test_expect_success COLLECT 'write all to a file' '
	measure --output=kept --max-files=2 &&
	test-tool trace2-tree validate kept
'
report 'write all'

test_done
