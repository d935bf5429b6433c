#!/bin/sh

test_description='the report of "make perf-account"'

. "$TEST_DIRECTORY"/test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

if ! test_have_prereq JQ
then
	skip_all='skipping tests of the report, jq is not available'
	test_done
fi

report () {
	(
		here=$PWD &&
		cd "$PROJECT_DIR" &&
		BUILD=$here contrib/perf/account-report.sh
	)
}

# The wait for a hook has an activity, and the time of "git unknown" has none.
test_expect_success 'time that has an activity meets the goals' '
	mkdir bin perf-account &&
	ln -s "$GIT_BUILD_DIR/bin-wrappers/git" bin/git &&
	test_write_lines "p0001-a complete" "p0002-b cut" "p0003-c skipped" \
		>perf-account/scripts &&
	cat >perf-account/p0001-a.tree <<-\EOF &&
	d0 | main | start       | | 0.0  |      | | git commit
	d0 | main | child_start | | 0.0  |      | | [ch0] class:hook hook:pre-commit argv:[hook]
	d0 | main | child_exit  | | 10.0 | 10.0 | | [ch0] pid:2 code:0
	d0 | main | atexit      | | 10.0 |      | | code:0
	EOF
	report >out &&
	test_grep "ran to their end: 1 of 3" out &&
	test_grep "cut: p0002" out &&
	test_grep "skipped: p0003" out &&
	test_grep " 0% (goal: 5%, met)" out
'

test_expect_success 'one slow command without one is named' '
	tree_record a unknown 0 200000 >perf-account/p0002-b.tree &&
	test_expect_code 1 report >out &&
	test_grep "goal: 5%, met" out &&
	test_grep "1 of 2 (goal: none, MISSED)" out &&
	test_grep "of 200 ms: unknown in p0002-b" out
'

test_expect_success 'quick commands count for the whole' '
	for i in $(test_seq 20)
	do
		tree_record a$i unknown 0 90000 || return 1
	done >perf-account/p0002-b.tree &&
	test_expect_code 1 report >out &&
	test_grep "goal: 5%, MISSED" out &&
	test_grep "goal: none, met" out
'

test_done
