#!/bin/sh

test_description='git trace2 flamegraph, and folded stacks'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

test_expect_success 'setup' '
	{
		tree_record a/b pack-objects 110 380 "\"from\":[0],\"ru\":[300,0],
			\"nodes\":[[\"r\",0,0,200,250,0,\"search\"],
			[\"t\",1,0,200,120,\"worker\",8],[\"t\",1,0,150,100,\"worker\",9]]" &&
		tree_record a/c rev-parse 620 50 "\"from\":[1],\"ru\":[30,0]" &&
		tree_record a push 0 1000 "\"ru\":[60,10],\"nodes\":[
			[\"c\",0,100,400,310,\"?\",[\"git\",\"pack-objects\"],0,9,0],
			[\"c\",0,600,100,45,\"hook:pre-push\",[\"h\"],1,9,0],
			[\"c\",0,650,150,5,\"?\",[\"/bin/ssh\",\"host\"],2,9,0]]"
	} >trace
'

test_expect_success 'a Git child is one frame, and waiting is not counted twice' '
	git trace2 export --format=folded trace >actual &&
	cat >expect <<-\EOF &&
	push 400
	push;hook:pre-push 50
	push;hook:pre-push;rev-parse 50
	push;pack-objects 200
	push;pack-objects;a/search;worker 350
	push;ssh 150
	EOF
	test_cmp expect actual
'

test_expect_success 'a child does not count while it only waits to be reaped' '
	{
		tree_record a/b upload-pack 0 300 "\"from\":[0]" &&
		tree_record a clone 0 1000 "\"nodes\":[
			[\"c\",0,0,1000,null,\"?\",[\"git\",\"upload-pack\"],0,9,0],
			[\"r\",0,200,790,null,0,\"index\"]]"
	} >late &&
	git trace2 export --format=folded late >actual &&
	test_write_lines "clone;a/index 790" "clone;upload-pack 310" >expect &&
	test_cmp expect actual
'

test_expect_success 'by CPU, the stacks add up to all that was used' '
	git trace2 export --format=folded --by=cpu trace >actual &&
	cat >expect <<-\EOF &&
	push 70
	push;hook:pre-push 15
	push;hook:pre-push;rev-parse 30
	push;pack-objects 60
	push;pack-objects;a/search 30
	push;pack-objects;a/search;worker 220
	push;ssh 5
	EOF
	test_cmp expect actual
'

test_expect_success 'threads that start before the region in which they work' '
	tree_record a grep 0 1000 "\"ru\":[1100,0],\"waits\":[[4,0,0,0,0,0,0,0,0,480]],
		\"nodes\":[[\"t\",0,100,850,400,\"worker\",8],[\"t\",0,100,850,400,\"worker\",9],
		[\"r\",0,200,200,190,0,\"read\"],[\"r\",0,400,500,820,0,\"search\"]]" >early &&
	git trace2 export --format=folded --by=cpu early >actual &&
	test_write_lines "grep 90" "grep;a/read 190" "grep;a/search 20" \
		"grep;worker 800" >expect &&
	test_cmp expect actual
'

test_expect_success 'threads that outlive their region, in a record without waits' '
	tree_record a fetch 0 1000 "\"ru\":[1000,0],\"nodes\":[
		[\"r\",0,0,100,100,0,\"before\"],[\"r\",0,100,300,300,0,\"start\"],
		[\"t\",2,100,900,450,\"demux\",8],[\"r\",0,400,600,600,0,\"receive\"]]" >outlive &&
	git trace2 export --format=folded --by=cpu outlive >actual &&
	test_write_lines "fetch;a/before 100" "fetch;a/receive 300" "fetch;a/start 150" \
		"fetch;a/start;demux 450" >expect &&
	test_cmp expect actual
'

test_expect_success 'a thread that still runs has CPU time only in its regions' '
	tree_record a grep 0 1000 "\"live\":1,\"ru\":[500,0],\"all\":{\"nodes\":[
		[\"t\",0,100,900,null,\"worker\",8,{\"open\":1,\"running\":1}],
		[\"r\",1,100,400,400,0,\"job\"]]}" >running &&
	git trace2 export --format=folded --by=cpu running >actual &&
	test_write_lines "grep 100" "grep;worker;a/job 400" >expect &&
	test_cmp expect actual
'

test_expect_success 'CPU time from before an exec is not counted again after it' '
	{
		tree_record a shell 0 300 "\"pid\":7,\"ru\":[300,0],\"exec\":[\"git\"]" &&
		tree_record a/b help 300 20 "\"pid\":7,\"ru\":[310,10],\"exec\":[\"git\"]" &&
		tree_record a/b/c version 320 50 "\"pid\":7,\"ru\":[350,20]"
	} >replaced &&
	git trace2 export --format=folded --by=cpu replaced >actual &&
	test_write_lines "shell 300" "shell;help 20" "shell;help;version 50" >expect &&
	test_cmp expect actual &&
	git trace2 export --format=tree replaced >kept &&
	git trace2 export --format=folded --by=cpu kept >actual &&
	test_cmp expect actual
'

test_expect_success 'event logs have no CPU times' '
	test_must_fail git trace2 flamegraph --by=cpu -o none "$logs/brief-fetch.event" 2>err &&
	test_grep "no CPU times" err &&
	test_path_is_missing none
'

test_expect_success 'equal stacks merge, and names cannot break the format' '
	{
		tree_record a "x;y\\n 12" 0 5 &&
		tree_record b "x;y\\n 12" 0 7
	} >odd &&
	git trace2 export --format=folded odd >actual &&
	printf "%s\n" "x:y\\n_12 12" >expect &&
	test_cmp expect actual
'

test_expect_success 'the number of frames is bounded, and no time is lost' '
	test_seq 50010 | sed "s/.*/$(tree_record "&" "c&" 0 3)/" >many &&
	git trace2 export --format=folded many >out &&
	test_line_count = 50001 out &&
	test_grep "^(other) 30$" out
'

test_expect_success 'the picture has a frame of the right kind and width for each' '
	git trace2 flamegraph -o out.svg trace &&
	sed -n "s/^<g class=\"frame \([a-z]*\)\".* data-name=\"\([^\"]*\)\".* width=\"\([0-9]*\).*/\1 \2 \3/p" \
		out.svg >actual &&
	cat >expect <<-\EOF &&
	all all 1180
	process push 1180
	hook hook:pre-push 98
	process rev-parse 49
	process pack-objects 540
	region a/search 344
	thread worker 344
	program ssh 147
	EOF
	test_cmp expect actual &&
	test_grep "run at once stand side by side" out.svg &&
	git trace2 flamegraph trace >stdout.svg &&
	test_cmp out.svg stdout.svg
'

test_expect_success 'traced text stays text' '
	tree_record a "<b>\\\"&\\u0001\\uffff" 0 5 >markup &&
	git trace2 flamegraph markup >out &&
	test_grep -F "<title>&lt;b&gt;&quot;&amp;\\x01\\uffff (" out &&
	test_grep ! "<b>" out
'

# pprof <argument>...: write "profile", and as text its "start" and its "samples".
pprof () {
	git trace2 export --format=pprof "$@" >profile &&
	perl "$TEST_DIRECTORY"/t0243/read-pprof.perl <profile >decoded &&
	sed 3q decoded >start &&
	sed 1,3d decoded >samples
}

# many_stacks <commands> <depth> <padding of names>: each command has 100 regions
# of its own on top of that many that all share. The nth of them takes n us.
many_stacks () {
	awk -v commands="$1" -v depth="$2" -v padding="$3" 'BEGIN {
		for (c = 1; c <= commands; c++) {
			printf "{\"tree\":1,\"sid\":\"s%d\",\"cmd\":\"gc\",\"cats\":[\"a\"],", c
			printf "\"t\":[1798171200000000,0,5050],\"exit\":0,\"ru\":[5050,0],\"nodes\":["
			for (n = 0; n < depth; n++)
				printf "[\"r\",%d,0,5050,5050,0,\"deep\"],", n
			for (n = 1; n <= 100; n++)
				printf "[\"r\",%d,%d,%d,%d,0,\"%d-%d%s\"]%s", depth, n * (n - 1) / 2,
					n, n, c, n, padding, n < 100 ? "," : "]}\n"
		}
	}'
}

test_lazy_prereq PERL_64 'perl -e "exit(~0 <= 0xffffffff)"'

test_expect_success PERL_64 'pprof has wall and CPU time, labels, and the date of all commands' '
	tree_record z gc 5000 2000 "\"ru\":[7,0]" >later &&
	pprof later trace &&
	cat >expect <<-\EOF &&
	types: wall/microseconds cpu/microseconds
	period: 1 cpu/microseconds
	date: 1798171200000000000 7000000
	EOF
	test_cmp expect start &&
	{
		git trace2 export --format=folded later trace | sed "s/\$/ 0 trace_id/" &&
		git trace2 export --format=folded --by=cpu later trace |
		sed "s/ [0-9]*\$/ 0& trace_id/"
	} | sort >expect &&
	sort samples >actual &&
	test_cmp expect actual
'

test_expect_success PERL_64 'pprof by CPU has the folded stacks, in nanoseconds' '
	tree_record y gc 100 200 "\"ru\":[3,0]" >again &&
	pprof --by=cpu later trace again &&
	cat >expect <<-\EOF &&
	types: cpu/nanoseconds
	period: 1 cpu/nanoseconds
	date: 1798171200000000000 7000000
	EOF
	test_cmp expect start &&
	git trace2 export --format=folded --by=cpu later trace again | sed "s/\$/000/" >expect &&
	test_cmp expect samples &&
	test_grep "^gc 10000\$" samples
'

test_expect_success PERL_64 'pprof gives a duration to a command that took no time' '
	tree_record z gc 5 0 >instant &&
	pprof instant &&
	test_grep "^date: 1798171200000005000 1000\$" start
'

test_expect_success 'pprof by CPU writes nothing if the input has no CPU time' '
	GIT_TRACE2_EVENT="$(pwd)/only-events" git version &&
	test_must_fail git trace2 export --format=pprof --by=cpu only-events >profile 2>err &&
	test_grep "no CPU times" err &&
	test_must_be_empty profile
'

while read -r commands depth padding what
do
	test_expect_success PERL_64 "pprof by CPU lumps the lightest of $what" '
		many_stacks $commands $depth $(printf "x%0${padding}d" 0) >many &&
		pprof --by=cpu many &&
		test_line_count -le 16000 samples &&
		test $(test_file_size profile) -lt $((2 * 1024 * 1024)) &&
		echo $((commands * 5050)) >expect &&
		awk "{ sum += \$NF / 1000 } END { print sum }" samples >actual &&
		test_cmp expect actual &&
		grep -e "-100x0* 100000\$" samples >heaviest &&
		test_line_count = $commands heaviest &&
		test_grep ! -q -e "-1x0* " samples &&
		test_grep -q ";(other) " samples
	'
done <<\EOF
170 0 1 many stacks
120 30 120 deep stacks with long names
EOF

test_done
