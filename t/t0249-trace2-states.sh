#!/bin/sh

test_description='the wall time of a process splits into states'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-tree.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

if ! test_have_prereq JQ
then
	skip_all='jq is not available'
	test_done
fi

test_lazy_prereq SCHEDSTAT '
	test -r /proc/self/io && taskset -p $$ &&
	read -r ran rest </proc/self/schedstat && test "$ran" != 0
'

# holds <node> <state> <ms>: the states add up, and that one has at least so
# much. Of the waits that a busy machine does not add to, it is the longest.
holds () {
	git trace2 export tree >json &&
	jq -c "$1 | .wall_us, .states, .states_inferred" json &&
	jq -e --arg state "$2" "$1 |
		(.states | add) == .wall_us and .states[\$state] >= $3 * 1000 and
		(.states | del(.running, .run_queue) | [.[]] | max) <= .states[\$state]
	" json
}

test_expect_success 'a slow child, in the region that waited for it' '
	traced test-tool trace2-tree run enter a/before spin 5 leave a/before \
		enter a/waits run "sleep 1" leave a/waits &&
	holds . child 500 &&
	holds ".children[1]" child 500 &&
	jq -e ".states_inferred == [\"child\"] and
		(.children[0].states.child // 0) == 0" json &&
	cp tree child.tree
'

test_expect_success PTHREADS 'workers, and what they wait for' '
	traced test-tool trace2-tree run threads 1 worker sleep 400 end &&
	holds . threads 200 &&
	holds ".children[0]" other 200
'

test_expect_success 'a sleep that nothing explains' '
	traced test-tool trace2-tree run sleep 400 &&
	holds . other 200
'

test_expect_success 'an idle helper' '
	test_commit one &&
	{ echo HEAD && sleep 2; } | traced git cat-file --batch-check &&
	holds . input 500 &&
	jq -e ".states_inferred | index(\"input\") | not" json
'

test_expect_success REFFILES 'a lock' '
	>.git/refs/heads/held.lock &&
	test_expect_code 128 traced git -c core.filesRefLockTimeout=600 \
		update-ref refs/heads/held HEAD &&
	holds . lock 300
'

test_expect_success SCHEDSTAT 'a slow reader of buffered output' '
	test_seq 50000 >long &&
	{ traced git diff --no-index /dev/null long || :; } | { sleep 2 && cat >/dev/null; } &&
	holds . output 500 &&
	jq -e ".states_inferred | index(\"output\")" json
'

test_expect_success SCHEDSTAT 'even if that is noticed only at exit' '
	set -- $(test_seq 5000 | sed s/.*/HEAD/) &&
	traced git rev-parse "$@" | { sleep 2 && cat >/dev/null; } &&
	holds . output 500
'

test_expect_success SCHEDSTAT 'others that want the same core' '
	core=$(taskset -c -p $$ | sed "s/.*[ ,-]//") &&
	for i in 1 2 3
	do
		taskset -c $core test-tool trace2-tree run spin 20000 &
		test_when_finished "kill $! || :" || return 1
	done &&
	traced taskset -c $core test-tool trace2-tree run spin 200 &&
	holds . run_queue 200 &&

	# What a shell has waited for before its exec is not ours.
	traced taskset -c $core "$SHELL_PATH" -c "
		i=0 && while test \$i -lt 200000; do i=\$((i + 1)); done &&
		exec test-tool trace2-tree run sleep 300" &&
	holds . other 200
'

# Only some file systems let go of their pages, and count what they read.
test_lazy_prereq COLD '
	test-tool genrandom seed 1000000 >file &&
	dd if=/dev/null of=file oflag=nocache conv=notrunc,fdatasync count=0 &&
	GIT_TRACE2_TREE="$(pwd)/tree" git hash-object file &&
	git trace2 export tree | jq -e ".usage.blocks_in > 1000"
'

test_expect_success COLD 'a pack that is not in memory' '
	test-tool genrandom seed 20000000 >large &&
	blob=$(git -c core.bigFileThreshold=1 -c core.compression=0 hash-object -w large) &&
	pack=$(echo .git/objects/pack/*.pack) &&
	chmod +w "$pack" &&
	dd if=/dev/null of="$pack" oflag=nocache conv=notrunc,fdatasync count=0 &&
	traced git cat-file blob $blob >copy &&
	git trace2 export tree >json &&
	jq -e ".states | .disk > 0 and .disk >= .other" json
'

test_expect_success 'work beside a child that idles is the parent'\''s own' '
	traced test-tool trace2-tree run start "while ! test -f spun; do sleep 1; done" \
		spin 300 touch spun wait &&
	git trace2 export tree >json &&
	jq -e ".self_us >= 250000 and
		(.children[0] | .self_us <= .wall_us - 200000)" json
'

test_expect_success 'regions that follow each other closely share the CPU time' '
	traced test-tool trace2-tree run repeat 200 enter a/spin spin 1 leave a/spin end &&
	git trace2 export tree >json &&
	jq -e ".children[0].cpu_us >= 150000 and
		.children[0].cpu_us <= .cpu_us + 25000" json
'

test_expect_success 'show and report have them' '
	git trace2 show child.tree >out &&
	test_grep "waits:.* child ~" out &&
	git trace2 report child.tree >out &&
	test_grep "^ running run_queue disk" out &&
	echo true | test_json "[.rows[].states.child] | max >= 500000" report --json child.tree
'

test_expect_success 'so do metrics, fields and spans' '
	git trace2 export --format=prometheus child.tree >out &&
	test_grep "^git_command_state_seconds_total{.*state=\"child\"} [01]" out &&
	echo true | test_json ".[\"states.child_us\"] >= 500000" export --format=fields child.tree &&
	git trace2 export --format=otlp child.tree >out &&
	test_grep "git.state.child_us" out
'

test_expect_success 'a record without waits has no states' '
	git trace2 export "$TEST_DIRECTORY"/t0240/version-1.tree >json &&
	test_grep wall_us json &&
	test_grep ! states json
'

test_done
