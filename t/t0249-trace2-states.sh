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

# The delay starts with the first line, so it falls within the writer's life
# however slowly that starts.
read_slowly () {
	read -r first && sleep 2 && cat >/dev/null
}

# Keep the core $core busy until the end of the test.
compete_for_core () {
	core=$(taskset -c -p $$ | sed "s/.*[ ,-]//") &&
	for _ in 1 2 3
	do
		taskset -c "$core" test-tool trace2-tree run spin 20000 &
		test_when_finished "kill $! || :" || return 1
	done
}

test_expect_success 'a slow child, in the region that waited for it' '
	traced test-tool trace2-tree run enter a/before spin 5 leave a/before \
		enter a/waits run "sleep 1" leave a/waits &&
	holds . child 500 &&
	holds ".children[1]" child 500 &&
	jq -e "(.states_inferred | index(\"child\")) and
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
	{ echo HEAD && eventually has_lines 1 answer && sleep 2; } |
	traced git cat-file --batch-check >answer &&
	holds . input 500 &&
	jq -e ".states_inferred | index(\"input\") | not" json
'

test_expect_success 'writing to a file is not waiting for a reader' '
	test_seq -f "$(git rev-parse HEAD) %d" 10000 >requests &&
	{ cat requests && eventually has_lines 10000 answers && sleep 1; } |
	traced git cat-file --batch-check="%(rest)" >answers &&
	git trace2 export tree >json &&
	jq -e ".states | .input > 0 and (.output // 0) == 0" json
'

test_expect_success SCHEDSTAT,PIPE 'nor is writing to a pipe that has room' '
	mkfifo never-full &&
	exec 9<>never-full &&
	test_when_finished "exec 9>&-" &&
	{ cat requests && head -n 10000 <&9 >answers && sleep 1; } |
	traced git cat-file --batch-check="%(rest)" >&9 &&
	git trace2 export tree >json &&

	# The writes are much of the running time. A few of them may really sleep,
	# for the lock on the pipe, or be taken to after a sleep just before.
	jq -e ".states | .input > 0 and (.output // 0) < .running / 10" json
'

test_expect_success 'a reader that holds up timed writes' '
	traced git cat-file --batch-check="%(objectname) %(rest)" <requests |
	read_slowly &&
	holds . output 500 &&
	jq -e ".states_inferred | index(\"output\") | not" json
'

test_expect_success REFFILES 'a lock' '
	>.git/refs/heads/held.lock &&
	test_expect_code 128 traced git -c core.filesRefLockTimeout=600 \
		update-ref refs/heads/held HEAD &&
	holds . lock 300
'

test_expect_success SCHEDSTAT 'a slow reader of buffered output' '
	test_seq 50000 >long &&
	{ traced git diff --no-index /dev/null long || :; } | read_slowly &&
	holds . output 500 &&
	jq -e ".states_inferred | index(\"output\")" json
'

test_expect_success SCHEDSTAT 'even if that is noticed only at exit' '
	set -- $(test_seq 5000 | sed s/.*/HEAD/) &&
	traced git rev-parse "$@" | read_slowly &&
	holds . output 500
'

test_expect_success PIPE 'but not if the output is a file, and closed by then' '
	mkfifo names &&
	{ { sleep 1 && echo late; } >names & } &&
	traced git hash-object -w long names >out &&
	holds . other 200
'

test_expect_success SCHEDSTAT 'others that want the same core' '
	compete_for_core &&
	traced taskset -c $core test-tool trace2-tree run spin 200 &&
	holds . run_queue 200 &&

	# What a shell has waited for before its exec is not ours.
	traced taskset -c $core "$SHELL_PATH" -c "
		i=0 && while test \$i -lt 200000; do i=\$((i + 1)); done &&
		exec test-tool trace2-tree run sleep 300" &&
	holds . other 200
'

# forget <file>: take it out of the page cache.
forget () {
	dd if=/dev/null of="$1" oflag=nocache conv=notrunc,fdatasync count=0
}

# Only some file systems let go of their pages, and count what they read.
test_lazy_prereq COLD '
	test-tool genrandom seed 1000000 >file &&
	forget file &&
	GIT_TRACE2_TREE="$(pwd)/tree" git hash-object file &&
	git trace2 export tree | jq -e ".usage.blocks_in > 1000"
'

reads_wait_for_disk () {
	for object in cold/.git/objects/??/*
	do
		chmod +w "$object" &&
		forget "$object" || return 1
	done &&
	traced git -C cold cat-file --batch --buffer <cold.names >copy &&
	git trace2 export tree >json &&
	jq -c .states json &&
	jq -e ".states | .disk > 0 and .disk >= .other" json
}

# One large file will not do: reading ahead hides nearly all waits for a fast disk.
test_expect_success COLD 'objects that are not in memory' '
	git init cold &&
	for i in $(test_seq 150)
	do
		echo "$i" >"cold/$i" || return 1
	done &&
	test_seq 150 | git -C cold hash-object -w --stdin-paths >cold.names &&

	# These waits are a few milliseconds in all. On a busy machine, a wait for
	# a core from before the exec can be taken for them, so try again.
	{ reads_wait_for_disk || reads_wait_for_disk || reads_wait_for_disk; }
'

test_expect_success COLD,PIPE 'one read from the disk does not explain a long sleep' '
	echo small >small &&
	forget small &&
	rm -f names &&
	mkfifo names &&
	{ { sleep 2 && echo late; } >names & } &&
	traced git hash-object small names >out &&
	holds . other 500 &&
	jq -e ".usage.blocks_in > 0" json
'

test_expect_success COLD,PERL_TEST_HELPERS 'nor do many, if there was a server to wait for' '
	cat >server.perl <<-\EOF &&
	use IO::Socket::INET;
	alarm 600;
	my $socket = IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1) or die;
	print $socket->sockport, "\n";
	close STDOUT;
	my $client = $socket->accept;
	select(undef, undef, undef, 0.7);
	print $client "0000";
	1 while <$client>;
	EOF
	for i in $(test_seq 100)
	do
		echo "[a]b=$i" >part$i &&
		forget part$i &&
		printf "[include]path=%s\n" "$(pwd)/part$i" || return 1
	done >parts &&
	"$PERL_PATH" server.perl | {
		read -r port &&
		traced git -c include.path="$(pwd)/parts" ls-remote "git://127.0.0.1:$port/a"
	} &&
	holds . other 350 &&
	jq -e ".usage.blocks_in >= 800" json
'

# Run a command in a mount namespace with an empty /proc.
without_proc () {
	unshare -Urm "$SHELL_PATH" -c 'mount -t tmpfs none /proc && exec "$@"' sh "$@"
}

# The sanitizers need /proc themselves.
test_lazy_prereq HIDE_PROC '
	without_proc git version 2>err &&
	! grep Sanitizer err
'

test_expect_success SCHEDSTAT,COLD,HIDE_PROC 'without /proc, a wait for a core is not put down to the disk' '
	compete_for_core &&
	test-tool genrandom seed 8000000 >random &&
	forget small &&
	mkdir live &&
	rm tree &&
	without_proc env GIT_TRACE2_TREE="$(pwd)/tree" GIT_TRACE2_TREE_LIVE="$(pwd)/live" \
		GIT_TRACE2_TREE_PROFILE=true taskset -c $core git hash-object -w small random >actual &&
	git hash-object small random >expect &&
	test_cmp expect actual &&
	holds . other 100 &&
	jq -e ".usage.blocks_in > 0 and .states.other > 10 * (.states.disk // 0)" json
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
