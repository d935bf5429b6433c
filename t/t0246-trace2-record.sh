#!/bin/sh

test_description='git trace2 record'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

if test_have_prereq MINGW
then
	skip_all='there is no tree target on Windows'
	test_done
fi

test_expect_success 'record replaces the file, and leaves the output alone' '
	mkdir sub &&
	echo old >sub/rec &&
	git -C sub trace2 record -o rec -- git -C .. rev-parse --git-dir >out 2>err &&
	echo .git >expect &&
	test_cmp expect out &&
	test_must_be_empty err &&
	git trace2 verify --command=rev-parse sub/rec >out &&
	test_counts out commands=1 other-lines=0
'

test_expect_success 'record passes on the exit code' '
	test_expect_code 7 git trace2 record -o rec sh -c "git version; git version; exit 7" &&
	git trace2 verify rec >out &&
	test_counts out commands=2 &&
	test_expect_code 127 git trace2 record -o rec ./no-such-program
'

test_expect_success 'record passes on a signal, and still shows the trace' '
	test_expect_code 143 git trace2 record test-tool trace2-tree run raise 15 2>err &&
	test_grep "killed by signal 15" err
'

test_expect_success 'record ignores sampling' '
	GIT_TRACE2_TREE_SAMPLE=0 \
	TRACEPARENT=00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-00 \
		git trace2 record -o rec git version &&
	test_line_count = 1 rec
'

test_expect_success 'record into a folder' '
	mkdir folder &&
	git trace2 record -o folder git version &&
	test_stdout_line_count = 1 ls folder
'

test_expect_success 'record without a file shows the tree and keeps nothing' '
	mkdir tmp &&
	TMPDIR="$PWD/tmp" git trace2 record git version >out 2>err &&
	test_line_count = 1 out &&
	test_grep "100.0%  version" err &&
	test_dir_is_empty tmp
'

test_expect_success 'record says when there was nothing to record' '
	git trace2 record -o rec true 2>err &&
	test_grep "nothing was recorded" err
'

test_done
