#!/bin/sh

test_description='time that a trace leaves unexplained, in percent, rounded up

Each figure is the worst among the server-side processes of a workload.
Run with -v to see them all.
'

. ./perf-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-workloads.sh

test_perf_default_repo

test_expect_success 'setup' '
	setup_workloads . 50000
'

for workload in $workloads
do
	test_size "$workload: dark time in %" '
		prepare_workload $workload >&2 &&
		rm -f trace &&
		(
			GIT_TRACE2_EVENT="$PWD/trace" &&
			GIT_TRACE2_EVENT_NESTING=100 &&
			export GIT_TRACE2_EVENT GIT_TRACE2_EVENT_NESTING &&
			run_workload $workload --quiet
		) &&
		"$PERL_PATH" "$TEST_DIRECTORY"/perf/p0211/dark-time.perl trace
	'
done

test_done
