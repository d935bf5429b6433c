#!/bin/sh

test_description='git trace2 show'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh
. "$TEST_DIRECTORY"/lib-terminal.sh

test_expect_success 'a tree across processes' '
	{
		tree_record a/b repack 1000 400000 "\"from\":[0],\"signal\":15,\"ru\":[7000,0,5632],
			\"nodes\":[[\"r\",0,0,400000,50,0,\"write\",{\"open\":1,\"msg\":\"x\"}]]" &&
		tree_record a gc 0 2000000 "\"argv\":[\"/bin/git\",\"gc\",\"a b\"],\"repo\":\"/srv/a.git\",
			\"nodes\":[[\"c\",0,900,500000,null,\"?\",[\"git\",\"repack\"],0,9,143],
			[\"r\",0,600000,3000,20,0,\"read\",{\"n\":3}],
			[\"c\",0,700000,1000,null,\"hook:pre-auto-gc\",[\"h\"],1,9,1]],
			\"data\":[[2,0,0,\"objects\",12,3,36]],\"errors\":[[0,0,\"no \\u001b[2J\"]],
			\"timers\":[[0,0,\"fsync\",2,1500,1,1]],\"dropped\":{\"data\":4}"
	} >trace &&
	git trace2 show trace >actual &&
	sed "s/^_/ /" >expect <<-\EOF &&
	sid a
	2026-12-25 04:00:00 +0000 in /srv/a.git
	      wall       cpu  share
	   2.00 s          - 100.0%  gc [data dropped: 4]  git gc '\''a b'\''
	_                              timer a/fsync x2 = 1.50 ms
	_                              error: no \x1b[2J
	    400 ms   7.00 ms  20.0%    repack (5.5 MiB) [killed by signal 15] [cancelled]
	    400 ms  0.050 ms  20.0%      a/write (x) [unfinished]
	   3.00 ms  0.020 ms   0.1%    a/read x3
	_                                a/objects = 12 (last of 3, sum 36)
	   1.00 ms         -   0.1%    hook:pre-auto-gc [exit 1]  h
	EOF
	test_cmp expect actual
'

test_expect_success 'what was inferred is marked' '
	git trace2 show "$logs" >out &&
	test_grep "rev-parse \[parent ambiguous\]" out &&
	test_grep "upload-pack \[parent inferred\]" out &&
	test_grep "fetch \[brief log: starts are estimated\]" out &&
	test_grep "pack-objects \[no end: killed, or still running\]" out
'

test_expect_success 'color follows --color and color.ui' '
	git trace2 show --color trace >raw &&
	test_decode_color <raw >out &&
	test_grep "<BOLD;GREEN>repack<RESET>.*<RED> \[killed" out &&
	git -c color.ui=always trace2 show trace >actual &&
	test_cmp raw actual &&
	git -c color.ui=always trace2 show --no-color trace >actual &&
	test_cmp expect actual
'

test_expect_success TTY 'a terminal gets the pager, unless pager.trace2 is off' '
	test_terminal env GIT_PAGER="cat >paged" git trace2 show --no-color trace &&
	test_cmp expect paged &&
	rm paged &&
	test_terminal env GIT_PAGER="cat >paged" git -c pager.trace2=false trace2 show trace &&
	test_path_is_missing paged
'

test_expect_success !MINGW 'a status file that is locked is running' '
	mkdir live &&
	GIT_TRACE2_TREE="$PWD/final" GIT_TRACE2_TREE_LIVE="$PWD/live" \
	test-tool trace2-tree run enter a/now \
		run "GIT_TRACE2_TREE=0 GIT_TRACE2_TREE_LIVE= git trace2 show live >out" &&
	test_grep "\[running\]" out &&
	test_grep "a/now \[unfinished\]" out
'

test_done
