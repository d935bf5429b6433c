#!/bin/sh

test_description='joining the samples of perf to a trace'

. ./test-lib.sh

header () {
	echo "# event : name = cpu-clock, , { sample_period, sample_freq } = 500, freq = 1$1"
}

# sample <comm> <pid/tid> <time> <function>...: innermost first
sample () {
	echo "$1 $2  $3:    1000000 cpu-clock: " &&
	shift 3 &&
	for function
	do
		printf "\t          36a60d %s+0x1f (/usr/bin/git)\n" "$function" || return 1
	done &&
	echo
}

# Join the samples on standard input, with a header, into "actual".
join_samples () {
	{
		header ", use_clockid = 1, clockid = 1" &&
		cat
	} >samples &&
	git trace2 export --format=folded --perf=samples "${1:-trace}" >actual 2>err
}

# The repack runs from 100 s to 110 s on the monotonic clock.
test_expect_success 'setup' '
	tr -d "\n" >trace <<-\EOF &&
	{"tree":1,"sid":"20260101T000000.000000Z-H0-P00000064/20260101T000002.000000Z-H0-P00000065",
	"pid":101,"argv":["git","pack-objects"],"cmd":"pack-objects","from":[0],
	"t":[1767225602000000,102000000,4000000],"exit":0,"cats":["c"],"nodes":[
	["r",0,0,2000000,0,0,"search"],["t",1,100000,1800000,0,"worker",102],
	["r",2,500000,500000,0,0,"window"],["r",0,2000000,1500000,0,0,"write"]]}
	EOF
	echo >>trace &&
	tr -d "\n" >>trace <<-\EOF &&
	{"tree":1,"sid":"20260101T000000.000000Z-H0-P00000064",
	"pid":100,"argv":["git","repack"],"cmd":"repack",
	"t":[1767225600000000,100000000,10000000],"exit":0,"cats":["c"],"nodes":[
	["r",0,1000000,6000000,0,0,"pack"],
	["c",1,1900000,4200000,0,"?",["git","pack-objects"],0,101,0],
	["c",0,7000000,1000000,0,"hook:after",["hooks/after"],1,110,0],
	["r",0,8000000,900000,0,0,"often",{"n":9,"min":1,"max":1,"end":9000000}],
	["r",0,9000000,2000,0,0,"seldom",{"n":2,"min":1,"max":1,"end":9900000}]]}
	EOF
	echo >>trace &&
	git trace2 verify trace
'

test_expect_success 'a sample goes under the region that was open' '
	{
		sample git 100/100 100.500000 start main &&
		sample git 100/100 101.500000 prepare main &&
		sample git 101/101 104.500000 longest_match deflate main &&
		sample git 101/101 105.499999 longest_match deflate main &&
		sample git 101/101 105.500001 finish main
	} | join_samples &&
	cat >expect <<-\EOF &&
	repack;c/pack;main;prepare 1000
	repack;c/pack;pack-objects;c/write;main;deflate;longest_match 2000
	repack;c/pack;pack-objects;main;finish 1000
	repack;main;start 1000
	EOF
	test_cmp expect actual &&
	test_must_be_empty err
'

test_expect_success 'a worker goes under the region that started it' '
	{
		sample git 101/102 102.200000 sort start_thread &&
		sample git 101/102 102.700000 try_delta start_thread &&
		sample git 101/103 103.900000 early start_thread &&
		sample git 101/103 104.100000 late start_thread
	} | join_samples &&
	cat >expect <<-\EOF &&
	repack;c/pack;pack-objects;c/search;start_thread;early 1000
	repack;c/pack;pack-objects;c/search;start_thread;late 1000
	repack;c/pack;pack-objects;c/search;worker;c/window;start_thread;try_delta 1000
	repack;c/pack;pack-objects;c/search;worker;start_thread;sort 1000
	EOF
	test_cmp expect actual
'

test_expect_success 'a broken stack keeps its command and region' '
	{
		sample git 101/101 104.500000 malloc &&
		echo "git 101/101 104.600000: 1000000 cpu-clock:" &&
		printf "\t%s\n" "ffffffff817eaf3c may_open ([kernel.kallsyms])" \
			"20b1d [unknown] (/lib/libz.so.1)" "0 [unknown] ([unknown])"
	} | join_samples &&
	cat >expect <<-\EOF &&
	repack;c/pack;pack-objects;c/write;(broken stack);[libz.so.1];may_open_[k] 1000
	repack;c/pack;pack-objects;c/write;(broken stack);malloc 1000
	EOF
	test_cmp expect actual
'

test_expect_success 'a stack is whole without the symbols of libc' '
	{
		echo "git 101/102 102.200000: 1000000 cpu-clock:" &&
		printf "\t%s\n" "1fd0 sort (/usr/bin/git)" "891f5 [unknown] (/lib/libc.so.6)"
	} | join_samples &&
	test_grep ";worker;\[libc.so.6\];sort 1000" actual
'

test_expect_success 'start-up and exit belong to the process' '
	{
		sample git 100/100 99.999000 load main &&
		sample git 100/100 110.300000 unmap main
	} | join_samples &&
	test_write_lines "repack;main;load 1000" "repack;main;unmap 1000" >expect &&
	test_cmp expect actual
'

test_expect_success 'programs with no record go under what started them' '
	{
		echo "git 100/100 107.000100: PERF_RECORD_FORK(110:110):(100:100)" &&
		sample after 110/110 107.100000 parse main &&
		echo "after 110/110 107.200000: PERF_RECORD_FORK(111:111):(110:110)" &&
		sample grep 111/111 107.300000 match main &&
		sample "Web Content 2" 500/501 107.300000 paint main &&
		sample swapper 0/0 107.400000 idle &&
		sample cron 101/101 900.000000 same_pid main
	} | join_samples &&
	cat >expect <<-\EOF &&
	(untraced);Web Content_2;main;paint 1000
	(untraced);cron;main;same_pid 1000
	repack;hook:after;after;main;parse 1000
	repack;hook:after;grep;main;match 1000
	EOF
	test_cmp expect actual
'

test_expect_success 'folded repeats get what is likely theirs, with a warning' '
	{
		sample git 100/100 108.500000 likely main &&
		sample git 100/100 109.500000 unlikely main
	} | join_samples &&
	cat >expect <<-\EOF &&
	repack;c/often;main;likely 1000
	repack;main;unlikely 1000
	EOF
	test_cmp expect actual &&
	test_grep "100% of the samples is a guess" err
'

test_expect_success 'other fields, other events, and no stacks' '
	join_samples <<-\EOF &&
	       git   100 [001]   100.500000123:     77777 cycles:ppp:      7f98bb618801 one+0x1 (/usr/bin/git)
	       git   100 [001]   100.600000123:     250000 cpu-clock:u:      7f98bb618801 two+0x1 (/usr/bin/git)
	EOF
	cat >expect <<-\EOF &&
	repack;(broken stack);one 2000
	repack;(broken stack);two 250
	EOF
	test_cmp expect actual
'

test_expect_success 'a file with CRLF, a byte order mark or spaces for tabs reads the same' '
	sample git 101/101 104.500000 deflate main | join_samples &&
	mv actual expect &&
	{
		printf "\357\273\277" &&
		tr "\t" " " <samples | append_cr
	} >saved &&
	git trace2 export --format=folded --perf=saved trace >actual &&
	test_cmp expect actual
'

test_expect_success 'names stay text' '
	sample git 100/100 100.500000 "$(printf "a<b>;\377\033")" main | join_samples &&
	test_line_count = 1 actual &&
	test_grep "^repack;main;a<b>[^;]* 1000\$" actual &&
	git trace2 flamegraph --perf=samples trace >svg &&
	test_grep "a&lt;b&gt;" svg &&
	tr -d "\377\033" <svg >clean &&
	test_cmp svg clean
'

test_expect_success 'a header that names another clock is refused' '
	for clock in "" ", use_clockid = 1, clockid = 11"
	do
		header "$clock" >samples &&
		sample git 100/100 100.500000 main >>samples &&
		test_must_fail git trace2 flamegraph --perf=samples trace >out 2>err &&
		test_must_be_empty out &&
		test_grep "samples:1: .*another clock" err &&
		test_grep "perf record -k CLOCK_MONOTONIC" err || return 1
	done
'

test_expect_success 'with no header, the times must fit' '
	sample git 100/100 100.500000 main >samples &&
	git trace2 export --format=folded --perf=samples trace >out 2>err &&
	test_line_count = 1 out &&
	test_grep "lacks its header" err &&
	for time in 111.000000 5000.000000
	do
		sample git 100/100 $time main >samples &&
		test_must_fail git trace2 export --format=folded --perf=samples trace 2>err &&
		test_grep "another clock" err &&
		test_grep "perf record -k CLOCK_MONOTONIC" err || return 1
	done
'

test_expect_success 'what is not from perf script is refused' '
	printf "PERFILE2h\0\0\0" >perf.data &&
	test_must_fail git trace2 flamegraph --perf=perf.data trace 2>err &&
	test_grep "perf.data:1: .*perf script" err &&
	! { sample git 100/100 100.500000 main && echo junk; } | join_samples &&
	test_grep "samples:5: " err &&
	test_must_fail git trace2 flamegraph --perf=missing trace 2>err &&
	test_grep missing err
'

test_expect_success 'a last line that was cut short loses only itself' '
	{ sample git 100/100 100.500000 main && printf "git 100/1"; } | join_samples &&
	echo "repack;main 1000" >expect &&
	test_cmp expect actual
'

test_expect_success 'only stacks can be joined' '
	test_must_fail git trace2 export --format=json --perf=samples trace 2>err &&
	test_grep -e "--perf" err
'

test_done
