#!/bin/sh

test_description='trace2 says what a process waited for'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-regions.sh

# With the tree target on, reads and writes that cannot wait are not timed.
sane_unset GIT_TRACE2_TREE GIT_TRACE2_TREE_LIVE

# Wait until "trace" has a line that matches, so that a delay which follows
# falls within the traced process however slowly that starts.
await_event () {
	for i in $(test_seq 600)
	do
		grep "$1" trace >/dev/null 2>&1 && return
		sleep 1
	done
	return 1
}

test_expect_success 'setup' '
	test-tool genrandom seed 2000000 >big &&
	git add big &&
	test_commit one
'

test_expect_success 'fsync is timed, if there is any' '
	echo a | traced env GIT_TEST_FSYNC=1 git -c core.fsync=all hash-object -w --stdin &&
	test_grep "\"timer\".*\"category\":\"wait\",\"name\":\"fsync\",\"intervals\":1," trace &&
	test_grep "\"key\":\"fsync-us\"" trace &&
	echo b | traced git -c core.fsync=none hash-object -w --stdin &&
	test_grep ! "\"category\":\"wait\",\"[a-z]*\":\"fsync" trace
'

test_expect_success 'a held lock is timed and named' '
	if test_have_prereq REFFILES
	then
		locked=.git/refs/heads/held
	else
		locked=.git/reftable/tables.list
	fi &&
	test_when_finished "rm $locked.lock" &&
	>$locked.lock &&
	rm trace &&
	test_must_fail env GIT_TRACE2_EVENT="$(pwd)/trace" \
		git -c core.filesRefLockTimeout=200 -c reftable.lockTimeout=200 \
		update-ref refs/heads/held HEAD 2>err &&
	test_grep -E "File exists|cannot lock references" err &&
	test_grep "\"key\":\"lock-path\",\"value\":\".*${locked#.git}\"" trace &&
	test $(trace_datum wait lock-us) -ge 150000
'

test_expect_success 'peer: a slow reader of a pack' '
	rm -f trace &&
	echo HEAD | traced git pack-objects --revs --stdout |
	{ await_event write-pack-file && sleep 2 && cat >pack; } &&
	test $(trace_datum wait output-us) -ge 500000
'

test_expect_success 'peer: a pack on disk is no wait for output' '
	echo HEAD | traced git pack-objects --revs on-disk &&
	test_grep ! output-us trace
'

test_expect_success 'peer: a client that is slow to ask' '
	rm -f trace &&
	{ await_event cmd_name && sleep 2 && printf 0000; } |
	traced git upload-pack . >out &&
	test $(trace_datum wait input-us) -ge 500000
'

test_expect_success 'idle: waiting for a line of input' '
	test_write_lines a b c >paths &&
	traced git check-attr --stdin text <paths &&
	test_grep "\"name\":\"input\",\"intervals\":4," trace &&
	test_grep "\"name\":\"idle\",\"intervals\":4," trace &&
	traced git check-attr text a &&
	test_grep ! "\"name\":\"idle\"" trace
'

test_done
