#!/bin/sh

test_description='git trace2 report'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

test_expect_success 'setup' '
	test_seq 100 | sed "s/.*/$(tree_record "s&" fetch 0 777 "\"ru\":[2,1],
		\"nodes\":[[\"r\",0,0,&00,1,0,\"b\"]],
		\"data\":[[1,&50,0,\"c\",1],[0,&00,0,\"c\",1]]" | sed s/777/\\\&000/)/" >trace &&
	tree_record failed gc 0 900000 "\"exit\":1,\"repo\":\"/srv/a.git\",
		\"nodes\":[[\"r\",0,0,1000,null,0,\"b\",{\"n\":10,\"min\":20,\"max\":580,\"open\":1}]]" >>trace &&
	tree_record killed gc 0 100 "\"signal\":9" >>trace
'

test_expect_success 'the table' '
	git trace2 report --slowest=2 trace >actual &&
	sed "s/^_/ /" >expect <<-\EOF &&
	Commands: 102, of which failed: 2

	     count     total      self       cpu       p50       p95       p99       max failed killed
	       100   5.05 s    4.54 s   0.300 ms   50.0 ms   95.0 ms   99.0 ms    100 ms      0      0  fetch
	       100    505 ms    505 ms  0.100 ms   5.00 ms   9.50 ms   9.90 ms   10.0 ms      0      0    a/b
	_        2    900 ms    899 ms         -  0.100 ms    900 ms    900 ms    900 ms      1      1  gc
	_       10   1.00 ms   1.00 ms         -  0.050 ms  0.580 ms  0.580 ms  0.580 ms      1      0    a/b

	Data, and the median share of its process'\''s time at which each first appears:
	       100     10.0%  fetch: a/c

	CPU time of all commands: 0.300 ms
	    100.0%  fetch
	     33.3%  fetch: a/b

	Slowest commands:
	    900 ms  failed  gc in /srv/a.git [failed]
	    100 ms  s100  fetch

	Processes whose outcome was not "ok":
	_        1  killed     gc
	_        1  negative   gc
	EOF
	test_cmp expect actual
'

test_expect_success JQ 'as JSON' '
	test_json "(.rows[0], .data[0] | tojson), (.slowest | length, .[0].sid)" \
		report --json trace <<-\EOF
	{"command":"fetch","kind":"process","name":"fetch","count":100,"total_us":5050000,"self_us":4545000,"cpu_us":300,"p50_us":50000,"p95_us":95000,"p99_us":99000,"max_us":100000,"failed":0,"killed":0,"busy_us":5050000,"cpu_share":1,"outcomes":{"ok":100}}
	{"command":"fetch","name":"a/c","count":100,"median_share":0.1}
	10
	failed
	EOF
'

test_expect_success JQ 'sorting' '
	filter="[.rows[].command] | row" &&
	echo "gc gc fetch fetch" | test_json "$filter" report --format=json --sort=max trace &&
	echo "fetch fetch gc gc" | test_json "$filter" report --format=json --sort=name trace &&
	test_must_fail git trace2 report --sort=size trace 2>err &&
	test_grep "cannot sort by" err
'

test_expect_success JQ 'percentiles of many values are within 1%' '
	test_seq 30000 | sed "s/.*/$(tree_record "&" log 0 777 | sed s/777/\\\&00/)/" >many &&
	test_json ".rows[0] | .max_us,
		(.p50_us / 1500000, .p95_us / 2850000, .p99_us / 2970000 | . > 0.99 and . < 1.01)" \
		report --json many <<-\EOF
	3000000
	true
	true
	true
	EOF
'

test_expect_success JQ 'the number of rows is bounded' '
	test_seq 8200 | sed "s/.*/$(tree_record "&" "c&" 0 3)/" >many &&
	test_json ".rows | [length, .[0].name, .[0].count] | row" report --json many <<-\EOF
	8193 (other) 8
	EOF
'

test_expect_success 'processes below the root and hooks have rows' '
	git trace2 report "$logs/hook-runs-git.event" >out &&
	test_grep " 9.27 ms .*    hook:pre-commit$" out &&
	test_grep "0  stripspace$" out
'

test_expect_success 'an empty input is an error' '
	test_expect_code 1 git trace2 report </dev/null >out 2>err &&
	test_must_be_empty out &&
	test_grep "the input is empty" err
'

test_expect_success 'shares of the CPU time, and only the largest rows' '
	{
		tree_record a gc 0 9000 "\"ru\":[6000,0,0,0,0,0,0,0,0],\"nodes\":[
			[\"r\",0,0,5000,4000,0,\"large\"],[\"r\",0,5000,100,100,0,\"small\"]]" &&
		tree_record b log 0 2000 "\"ru\":[1000,1000,0,0,0,0,0,0,0]"
	} >shares &&
	git trace2 report shares >out &&
	test_grep "^CPU time of all commands: 8.00 ms" out &&
	test_grep "75.0%  gc$" out &&
	test_grep "50.0%  gc: a/large$" out &&
	git trace2 report -n 2 --slowest=0 shares >out &&
	test_grep a/large out &&
	test_grep ! -e a/small -e log out &&
	git trace2 report --json shares >json &&
	test_grep "\"cpu_us\":8000.*\"cpu_share\":0.7500" json
'

test_done
