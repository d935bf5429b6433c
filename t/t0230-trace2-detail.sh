#!/bin/sh

test_description='trace2 detail regions and the nesting limit'

. ./test-lib.sh

sane_unset GIT_TRACE2_EVENT_NESTING

# check_events <steps> <expected> [<exit code>]: in the notation of "011regions",
# with the "nesting" field after each step, and "!" for "-" if it is unfinished.
# shellcheck disable=SC2086
check_events () {
	rm -f trace &&
	test_expect_code "${3:-0}" env GIT_TRACE2_EVENT="$(pwd)/trace" \
		test-tool trace2 011regions $1 &&
	test_write_lines $2 >expect &&
	sed -n -e "/\"category\":\"test\"/!d" \
		-e 's/.*"region_enter".*"nesting":\([0-9]*\).*"label":"\([^"]*\)".*/+\2:\1/p' \
		-e 's/.*"region_leave".*"nesting":\([0-9]*\).*"label":"\([^"]*\)","unfinished":true.*/!\2:\1/p' \
		-e 's/.*"region_leave".*"nesting":\([0-9]*\).*"label":"\([^"]*\)".*/-\2:\1/p' \
		-e 's/.*"nesting":\([0-9]*\).*"key":"\([^"]*\)".*/\2:\1/p' \
		trace >actual &&
	test_cmp expect actual
}

test_expect_success 'an ordinary region counts against the limit' '
	check_events "+r1 a +r2 b +r3 -r3 -r2 -r1" \
		"+r1:1 a:2 +r2:2 -r2:2 -r1:1"
'

test_expect_success 'a detail region is limited by its true depth' '
	check_events "+d1 +d2 +d3 -d3 -d2 -d1 +r1 +d2 +d3 -d3 -d2 -r1" \
		"+d1:1 +d2:2 -d2:2 -d1:1 +r1:1 +d2:2 -d2:2 -r1:1"
'

test_expect_success 'data stays with its ordinary region, or the process' '
	check_events "+d1 a +r1 b +d2 c -d2 -r1 -d1" \
		"+d1:1 a:1 +r1:2 b:3 c:3 -r1:2 -d1:1"
'

test_expect_success 'details hide no ordinary region, and reveal none' '
	check_events "+d1 +d2 +d3 +r1 +r2 a +r3 -r3 -r2 -r1 -d3 -d2 -d1" \
		"+d1:1 +d2:2 +r1:3 +r2:4 -r2:4 -r1:3 -d2:2 -d1:1"
'

test_expect_success 'a level is ordinary again once the detail is left' '
	check_events "+d1 -d1 +r1 +r2 a -r2 -r1" \
		"+d1:1 -d1:1 +r1:1 +r2:2 -r2:2 -r1:1"
'

test_expect_success 'die() ends the details that were written, before the exit' '
	check_events "+d1 +d2 +d3 die" "+d1:1 +d2:2 !d2:2 !d1:1" 128 &&
	tail -n 5 trace | cut -d\" -f4 >actual &&
	test_write_lines error region_leave region_leave exit atexit >expect &&
	test_cmp expect actual
'

test_expect_success 'die() ends no ordinary region, nor what is around it' '
	check_events "+r1 +d2 die" "+r1:1 +d2:2 !d2:2" 128 &&
	check_events "+d1 +r2 die" "+d1:1 +r2:2" 128 &&
	check_events "+d1 +r2 -r2 +d3 -d3 die" \
		"+d1:1 +r2:2 -r2:2 +d3:2 -d3:2 !d1:1" 128
'

test_expect_success PTHREADS 'another thread ends the details of the main one, once' '
	check_events "+d1 +d2 thread-exits +r1 -r1 -d2 -d1" \
		"+d1:1 +d2:2 !d2:2 !d1:1 +r1:1 -r1:1" &&
	grep region_leave trace >leaves &&
	test_grep ! -v "\"thread\":\"main\"" leaves
'

test_expect_success 'very deep details unwind cleanly' '
	rm trace &&
	GIT_TRACE2_EVENT="$(pwd)/trace" test-tool trace2 011regions \
		$(test_seq -f +d%d 70) $(test_seq 70 | sed s,^,-d,) +r1 a -r1 &&
	test_grep "\"nesting\":2,.*\"key\":\"a\"" trace
'

test_expect_success 'other targets see a plain region' '
	GIT_TRACE2_PERF="$(pwd)/perf" test-tool trace2 011regions +d1 a -d1 &&
	test_grep "region_enter .*| label:d1" perf &&
	test_grep "data .*| \.\.a:" perf &&
	test_grep "region_leave .*| label:d1" perf
'

test_expect_success 'eventDetail: false leaves the ordinary regions as they were' '
	test_config_global trace2.eventDetail false &&
	check_events "+d1 a +r1 +d2 b +r2 +r3 -r3 -r2 -d2 -r1 die" \
		"a:1 +r1:1 b:2 +r2:2 -r2:2 -r1:1" 128 &&
	test_env GIT_TRACE2_EVENT_DETAIL=1 check_events "+d1 -d1" "+d1:1 -d1:1" &&
	test_env GIT_TRACE2_EVENT_DETAIL=bad check_events "+d1 -d1" "+d1:1 -d1:1"
'

test_expect_success PTHREADS 'eventDetail: false drops threads, timers and counters' '
	test_commit_bulk 5 &&
	git repack -adq &&
	for detail in true false
	do
		GIT_TRACE2_EVENT_DETAIL=$detail GIT_TRACE2_EVENT="$(pwd)/$detail.event" \
		GIT_TRACE2_PERF="$(pwd)/$detail.perf" \
			git index-pack --threads=2 -o $detail.idx .git/objects/pack/*.pack || return 1
	done &&
	for event in region_enter data thread_start thread_exit timer
	do
		test_grep "\"event\":\"$event\"" true.event &&
		test_grep ! "\"event\":\"$event\"" false.event &&
		test_grep "| $event " false.perf || return 1
	done &&
	GIT_TRACE2_EVENT_DETAIL=false GIT_TRACE2_EVENT="$(pwd)/counted" git branch new &&
	test_grep ! "\"category\":\"refs\"" counted
'

test_expect_success PERL_TEST_HELPERS 'eventDetail: false drops the names in the manual, and no others' '
	for from in source manual
	do
		perl "$TEST_DIRECTORY"/t0231/names.perl $from "$TEST_DIRECTORY"/.. >all &&
		sed -e "/^region /d" -e "s,^thread ,&thread/," -e "s/^[a-z]* //" all |
		sort -u >$from || return 1
	done &&
	comm -23 source manual | grep -v "^thread/" >expect &&
	test_file_not_empty expect &&
	sort -u manual expect | while IFS=/ read -r category name
	do
		printf "%s\0" "$category" "$name" 0 || return 1
	done >arguments &&
	GIT_TRACE2_EVENT_DETAIL=false GIT_TRACE2_EVENT="$(pwd)/names" \
		xargs -0 test-tool trace2 006data <arguments &&
	sed -n "s,.*\"category\":\"\(.*\)\".\"key\":\"\(.*\)\".\"value\":\"0\".*,\1/\2,p" \
		names >actual &&
	test_cmp expect actual
'

test_done
