#!/bin/sh

test_description='tracing does not change how a command ends'

. ./test-lib.sh

sane_unset GIT_TRACE2 GIT_TRACE2_PERF GIT_TRACE2_EVENT GIT_TRACE2_TREE

test_expect_success PTHREADS,!MINGW 'threads that trace leave SIGPIPE alone' '
	for i in $(test_seq 30)
	do
		code=0 &&
		{ GIT_TRACE2_EVENT=/dev/null test-tool trace2-threads || code=$?; } &&
		test_match_signal 13 $code || return 1
	done
'

test_expect_success PIPE,!MINGW 'a reader that has gone away does no harm' '
	mkfifo fifo &&
	(
		exec 8<>fifo 9>fifo 8<&- &&
		GIT_TRACE2_EVENT=9 git version
	)
'

test_expect_success !MINGW 'nor one that goes away in the middle of a line' '
	{
		GIT_TRACE2_EVENT=9 git version "$(printf "%0100000d" 0)" "$(printf "%0100000d" 0)" \
			9>&1 >/dev/null
		echo $? >code
	} | test_copy_bytes 1000 >/dev/null &&
	test "$(cat code)" = 0
'

test_expect_success !MINGW 'nor does a limit on the size of the log' '
	test-tool genzeros 2048 >full &&
	(
		ulimit -f 1 &&
		GIT_TRACE2_EVENT="$(pwd)/full" git version
	) >/dev/null 2>&1 4>&1
'

test_expect_success PTHREADS 'exiting while other threads trace' '
	GIT_TRACE2="$(pwd)/exit.log" test-tool trace2-exit
'

test_expect_success 'bad setting: GIT_TRACE2_REDACT' '
	GIT_TRACE2_REDACT=maybe GIT_TRACE2_EVENT="$(pwd)/log" \
		git -c x.y=z version https://me:secret@example.com 2>err &&
	test_grep "warning: .*GIT_TRACE2_REDACT" err &&
	test_grep ! secret log
'

test_expect_success 'bad setting: a key with no value' '
	printf "[trace2]\n\teventTarget\n" >config &&
	GIT_CONFIG_GLOBAL=config git version 2>err &&
	test_grep "warning: .*trace2.eventtarget" err
'

test_expect_success 'leaving a region that was not entered' '
	GIT_TRACE2_PERF="$(pwd)/unpaired.log" test-tool trace2-unpaired &&
	test_grep "atexit .*code:0" unpaired.log
'

test_done
