#!/bin/sh

test_description='git trace2 diff'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

# gc <sid> <microseconds in "up"> <in "down"> <label of a third region>
gc () {
	tree_record "$1" gc 0 10000 "\"nodes\":[[\"r\",0,0,$2,null,0,\"up\"],
		[\"r\",0,4000,$3,null,0,\"down\"],[\"r\",0,8000,500,null,0,\"$4\"]]"
}

test_expect_success 'setup' '
	gc a 1000 4000 old >before &&
	gc a 1500 1000 new >after &&
	gc b 2500 1000 new >>after
'

test_expect_success 'times are compared per call' '
	git trace2 diff before after >out &&
	sed -e "/calls$/d" -e "/^$/d" out >actual &&
	sed "s/^_/ /" >expect <<-\EOF &&
	Slower per call:
	   1.00 ms   2.00 ms   +100.0%        1 > 2       gc: a/up
	Faster per call:
	   4.00 ms   1.00 ms    -75.0%        1 > 2       gc: a/down
	Unchanged:
	   10.0 ms   10.0 ms     +0.0%        1 > 2       gc
	Only after:
	_        -  0.500 ms         -        0 > 2       gc: a/new
	Only before:
	  0.500 ms         -         -        1 > 0       gc: a/old
	EOF
	test_cmp expect actual
'

test_expect_success JQ 'as JSON' '
	test_json ".rows[] | [.name, .verdict, .before.per_call_us, .after.per_call_us] | row" \
		diff --json before after <<-\EOF
	a/up slower 1000 2000
	a/down faster 4000 1000
	gc same 10000 10000
	a/new new null 500
	a/old gone 500 null
	EOF
'

test_expect_success 'as a flame graph, red where slower and blue where faster' '
	git trace2 diff --format=svg -o out.svg before after &&
	test_grep "a/up (.*+100.0% per call.*hsl(4,85%,60%)" out.svg &&
	test_grep "a/down (.*-75.0% per call.*hsl(215,85%,60%)" out.svg &&
	test_grep "gc (.*+0.0% per call.*hsl(215,85%,92%)" out.svg &&
	test_grep "a/new (.*; new)" out.svg
'

test_expect_success 'both inputs are needed' '
	test_expect_code 129 git trace2 diff before &&
	test_expect_code 1 git trace2 diff before missing >out &&
	test_must_be_empty out
'

# pack_record <mode> <CPU time> <wait for the disk> <facts>
pack_record () {
	tree_record a pack-objects 0 900000 "\"ru\":[$2,0,0,0,0,0,0,0,0],
		\"data\":[[0,0,0,\"mode\",\"$1\"]],\"facts\":{$4},
		\"waits\":[[0,0,0,0,0,0,0,$3]]" |
	sed "s/\"cats\":\[\"a\"\]/\"cats\":[\"pack-objects\"]/"
}

test_expect_success 'CPU time, states and facts that have changed' '
	pack_record bitmap 100000 0 "\"packs\":10,\"bitmap\":\"yes\",\"shallow\":\"no\"" >fast &&
	pack_record walk 500000 300000 "\"packs\":11,\"bitmap\":\"no\",\"commits_parsed\":70" >slow &&
	git trace2 diff fast slow >out &&
	sed -n "s/^  pack-objects: //p" out >actual &&
	cat >expect <<-\EOF &&
	bitmap went from yes to no
	mode went from bitmap to walk
	cpu went from 100 ms to 500 ms
	the wait for disk went from 0.000 ms to 300 ms
	commits_parsed went from 0 to 70
	EOF
	test_cmp expect actual &&
	git trace2 diff --json fast slow >json &&
	test_grep "\"name\":\"pack-objects/mode\",\"before\":\"bitmap\",\"after\":\"walk\"" json &&
	git trace2 diff slow slow >out &&
	test_grep ! "went from" out
'

test_done
