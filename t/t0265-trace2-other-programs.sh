#!/bin/sh

test_description='git trace2 reads what other programs write, or wrap in their JSON'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

if ! test_have_prereq JQ
then
	skip_all='skipping tests of other programs, jq is not available'
	test_done
fi

# Each filter wraps a line of the trace, which is its input as a string.
while read -r name filter
do
	test_expect_success "events and records inside the JSON of $name" '
		for log in "$logs/hook-runs-git.event" "$logs/version-1.tree"
		do
			git trace2 export "$log" >expect &&
			jq -Rc "$filter" "$log" >wrapped &&
			git trace2 export wrapped >actual 2>err &&
			test_cmp expect actual &&
			test_must_be_empty err || return 1
		done
	'
done <<\EOF
Docker {log: (. + "\n"), stream: "stderr", time: "2026-01-01T00:00:00Z"}
journald {__CURSOR: "s=1", _PID: "7", MESSAGE: ("remote: " + .)}
a-cloud {insertId: "x", resource: {labels: {}}, jsonPayload: fromjson}
a-batch {records: [{id: 1}, {id: 2, message: .}]}
two-layers {textPayload: ({log: .} | tojson)}
one-that-copies {message: ., event: {original: .}}
one-that-parses {message: ., parsed: fromjson}
EOF

test_expect_success 'a long line that Docker has cut into pieces' '
	tree_record a gc 0 100 "\"argv\":[\"$(test_seq 9000 | tr -d "\n")\"]" >long &&
	git trace2 export long >expect &&
	jq -Rc "(. + \"\n\") as \$line | range(0; length; 16384) |
		{log: \$line[.:. + 16384]}" long >pieces &&
	test_line_count = 3 pieces &&
	git trace2 export pieces >actual &&
	test_cmp expect actual
'

test_expect_success 'their own values are no trace, but a torn line is damage' '
	cat >others <<-\EOF &&
	{"msg":"login","context":{"event":"login","sid":"1234"}}
	{"log":"{\"level\":\"info\",\"ms"}
	{"log":"{\"event\":\"exit\",\"sid\":\"a\",\"co"}
	EOF
	test_expect_code 1 git trace2 verify others >out 2>err &&
	test_counts out commands=0 other-lines=2 bad-lines=1 &&
	test_grep "others:3: the line is cut short" err
'

# event <sid> <thread> <time after 04:00> <type> [<more members>]
event () {
	printf '{"event":"%s","sid":"%s","thread":"%s","time":"2026-12-25T04:00:%s"%s}\n' \
		"$4" "$1" "$2" "$3" "${5:+,$5}"
}

test_expect_success 'a wrapper that reports no children, and errors under new sids' '
	tool=wrap-20261225T040000Z-P00000009 &&
	{
		event $tool/$(sid_of 10) main 01.000000Z start "\"t_abs\":0,\"argv\":[\"git\",\"gc\"]" &&
		event $tool/$(sid_of 10) main 02.000000Z atexit "\"t_abs\":1,\"code\":0" &&
		event $tool/$tool-2 MainThread 02.500000+00:00 error "\"msg\":\"too slow\"" &&
		event $tool MainThread 00+00:00 version &&
		event $tool MainThread 00.1+00:00 start "\"argv\":[\"wrap\"]" &&
		event $tool Thread-3 02.7+00:00 data "\"key\":\"sync/jobs\",\"value\":\"4\"" &&
		event $tool MainThread 02.8+00:00 data-json "\"key\":\"sync/all\",\"value\":\"[1]\"" &&
		event $tool MainThread 03+00:00 exit "\"t_abs\":3,\"code\":0"
	} >wrapper &&
	git trace2 verify wrapper >out &&
	test_counts out commands=1 processes=2 killed=0 ambiguous-links=0 &&
	cat >want <<-\EOF &&
	wrap 3000000 ok {"sync/jobs":4,"sync/all":"[1]"} too slow
	gc 1000000 ok null null
	EOF
	filter="nodes | [.name, .wall_us, .outcome, .data, .errors[0]] | row" &&
	test_json "$filter" export wrapper <want &&
	git trace2 export --format=tree -o records wrapper &&
	test_json "$filter" export records <want
'

test_expect_success 'a tool with no exit is still killed' '
	sed "\$d" wrapper >cut &&
	git trace2 verify cut >out &&
	test_counts out killed=1
'

test_expect_success 'a helper whose tasks move from thread to thread' '
	tool=0a1b2c3d-1111-4222-8333-444444444444 &&
	{
		event $tool AppMain 00.0000000+00:00 start "\"t_abs\":0,\"argv\":[\"helper\"]" &&
		event $tool AppMain 01.0000000+00:00 region_enter "\"category\":\"a\",\"label\":\"login\"" &&
		event $tool pool_4 01.5000000+00:00 region_enter "\"category\":\"a\",\"label\":\"probe\"" &&
		event $tool pool_7 02.2500000+00:00 region_leave "\"category\":\"a\",\"label\":\"login\"" &&
		event $tool AppMain 04.0000000+00:00 region_leave "\"category\":\"a\",\"label\":\"probe\"" &&
		event $tool pool_7 09.0000000+00:00 exit "\"t_abs\":9,\"code\":0"
	} >helper &&
	test_json "nodes | [.name, .wall_us, .unfinished] | row" export helper <<-\EOF
	helper 9000000 null
	a/login 1250000 null
	pool_4 2500000 null
	a/probe 2500000 null
	EOF
'

test_expect_success 'times in any zone, with any number of decimals' '
	{
		event a main 00.5+02:00 start &&
		event b main 00-0130 start &&
		event c main 00.123456789Z start
	} >zones &&
	test_json ".unix_us - 1798171200000000" export zones <<-\EOF
	-7199500000
	5400000000
	123456
	EOF
'

test_done
