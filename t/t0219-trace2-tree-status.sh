#!/bin/sh

test_description='status files of the trace2 tree target'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-tree.sh

live_steps () {
	rm -rf live &&
	mkdir live &&
	GIT_TRACE2_TREE_LIVE="$(pwd)/live" test-tool trace2-tree run "$@"
}

test_expect_success 'a status file shows what is open, and goes at exit' '
	live_steps enter a/done leave a/done enter a/x enter a/y run "cat live/* >status" &&
	expect_tree status <<-\EOF &&
	process trace2-tree live=1
	  region a/x open=1
	    region a/y open=1
	      child 0 ? ["cat live/* >status"] null open=1
	EOF
	test_dir_is_empty live
'

test_expect_success PTHREADS 'it stays after SIGKILL' '
	long=$(printf "%0900d" 0) &&
	dies_of 9 live_steps enter a/$long leave a/$long enter a/x \
		threads 1 worker enter a/y raise 9 end &&
	expect_tree live/* <<-\EOF
	process trace2-tree live=1
	  region a/x open=1
	    thread worker open=1
	      region a/y open=1
	EOF
'

test_expect_success JSON_PP 'it has all that the record would' '
	dies_of 9 live_steps enter a/done data a/key 7 leave a/done \
		timer 1 count 5 timer-start error oops raise 9 &&
	test-tool trace2-tree validate live/* &&
	tree_value live/* "map { \"\$_ \" . @{\$r->{all}{\$_}} } sort keys %{\$r->{all}}" >actual &&
	test_write_lines "counters 1" "data 1" "errors 1" "nodes 1" "timers 2" >expect &&
	test_cmp expect actual
'

test_lazy_prereq TICKS 'test "$(uname -s)" = Linux'

test_expect_success JSON_PP,TICKS 'a process that computes in silence keeps it fresh' '
	dies_of 9 live_steps count 5 spin 600 raise 9 &&
	tree_assert live/* "\$r->{ru}[0] + \$r->{ru}[1] > 240000 && \$r->{ru}[2] && \$r->{all}{counters}"
'

test_expect_success 'one that hangs after many changes is shown where it hangs' '
	dies_of 9 live_steps repeat 5000 enter a/x leave a/x end enter a/y raise 9 &&
	expect_tree live/* <<-\EOF
	process trace2-tree live=1
	  region a/y open=1
	EOF
'

# Stop the steps once with SIGTERM and once with SIGKILL, after so many of them.
# The status must then have the regions, data and counts of the record.
status_is_like_record () {
	length=$1 &&
	shift &&
	dies_of 15 steps fuse "$length" 15 "$@" &&
	dies_of 9 live_steps unpaced fuse "$length" 9 "$@" &&
	test-tool trace2-tree dump tree >record &&
	test-tool trace2-tree dump-all live/* >status &&
	sed 1d record >expect &&
	sed 1d status >actual &&
	test_cmp expect actual &&

	test-tool trace2-tree dump live/* >status &&
	sed -n "s/\\( n=[0-9]*\\)* open=1\$//p" record >expect &&
	sed -n "s/ open=1\$//p" status >actual &&
	test_cmp expect actual
}

test_expect_success 'SIGKILL loses no event, whichever was the last' '
	for seed in 1 2 3 4 5 6
	do
		for length in 7 90 131 1000 1001 1002 4567
		do
			status_is_like_record $length repeat 10000 random $seed 30 end ||
			return 1
		done
	done
'

test_expect_success 'nor when counts gain a digit, or values lose one' '
	for length in $(test_seq 598 606) $(test_seq 5998 6006)
	do
		status_is_like_record $length repeat 10000 enter a/x \
			data a/k 1000 data a/k 0 data a/text same count 1 leave a/x end ||
		return 1
	done
'

test_expect_success 'nor when the tree is full, or regions are left out of order' '
	status_is_like_record 400 repeat 1000 enter a/deep end &&
	status_is_like_record 302 repeat 1000 enter a/x enter a/y leave a/x end
'

test_expect_success 'nor the place, in loops that no store can follow' '
	dies_of 9 live_steps unpaced \
		repeat 20 repeat 60 enter a/r%d leave a/r%d end end enter a/r59 raise 9 &&
	test-tool trace2-tree dump-all live/* >actual &&
	test_grep "a/r59 n=21 open=1" actual &&
	dies_of 9 live_steps repeat 20000 enter a/x data a/k -1 leave a/x end \
		enter a/x raise 9 &&
	test-tool trace2-tree dump-all live/* >actual &&
	test_grep "a/x n=20001 open=1" actual
'

test_expect_success PTHREADS,MAPPED_STATUS 'nor that of another thread' '
	dies_of 9 live_steps threads 1 worker repeat 90000 enter a/x leave a/x end \
		enter a/x raise 9 end &&
	test-tool trace2-tree dump-all live/* >actual &&
	test_grep "a/x n=90001 open=1" actual
'

# Print the name, the count and the number of elements of each timer.
timers_after () {
	dies_of 9 live_steps "$@" raise 9 &&
	tree_value live/* 'map { "$_->[2] $_->[3] " . @$_ } @{$r->{all}{timers}}'
}

test_expect_success JSON_PP 'a timer is shown as running only while it is' '
	timers_after repeat 500 timer 0 end >actual &&
	timers_after timer-start repeat 500 timer 0 end >>actual &&
	test_write_lines "test2 500 7" "test1 1 8" "test2 500 7" >expect &&
	test_cmp expect actual
'

test_lazy_prereq STRACE 'strace -o /dev/null true'

test_expect_success STRACE,MAPPED_STATUS 'repeats are not written one by one' '
	rm -rf live &&
	mkdir live &&
	GIT_TRACE2_TREE_LIVE="$(pwd)/live" strace -o calls -e trace=pwrite64 \
		test-tool trace2-tree run repeat 20000 enter a/x enter a/y \
		data a/k 1 count 1 leave a/y leave a/x end &&
	grep ^pwrite calls >writes &&
	test_line_count -lt 900 writes
'

test_expect_success 'make a commit for helpers to look up' '
	test_commit one
'

test_expect_success JSON_PP,GLIBC 'lines that stdio has read already are not timed' '
	test_seq -f "HEAD %d" 20000 >requests &&
	rm -f tree &&
	GIT_TRACE2_TREE="$(pwd)/tree" git cat-file --batch-check="%(rest)" <requests >actual &&
	test_seq 20000 >expect &&
	test_cmp expect actual &&
	tree_assert tree "grep { \$_->[2] eq q(input) && \$_->[3] < 200 } @{\$r->{timers}}"
'

is_waiting_for_reader () {
	tree_assert live/* 'grep { $_->[2] eq "output" && @$_ == 8 } @{$r->{all}{timers}}' &&
	tree_assert live/* '$r->{all}{counters}[0][3] > 100'
}

test_expect_success JSON_PP,MAPPED_STATUS 'a helper that fills its pipe is shown waiting, and loses nothing' '
	test-tool genrandom seed 100000 >large &&
	large=$(git hash-object -w large) &&
	tree=$(git ls-tree HEAD | sed "s/one.t/$(printf "%070000d" 0)/" | git mktree) &&
	test_seq 1000 | sed "s/.*/HEAD/" >requests &&
	test_write_lines $large $tree HEAD $tree >>requests &&
	git cat-file --batch <requests >expect &&
	rm -rf live &&
	mkdir live &&
	GIT_TRACE2_TREE_LIVE="$(pwd)/live" git cat-file --batch <requests |
	{ eventually is_waiting_for_reader && cat >actual; } &&
	test_cmp_bin expect actual
'

test_expect_success 'a status file that is cut short does no harm, and comes back' '
	loop="repeat 100 enter a/x leave a/x end" &&
	dies_of 9 live_steps enter a/outer $loop truncate-status $loop \
		truncate-status $loop enter a/x raise 9 &&
	expect_tree live/* <<-\EOF
	process trace2-tree live=1
	  region a/outer open=1
	    region a/x open=1
	EOF
'

test_expect_success PERL_TEST_HELPERS,OWN_FAULTS 'any other SIGBUS is still fatal, and recorded' '
	bus=$(perl -MConfig -e "print grep { (split q( ), \$Config{sig_name})[\$_] eq q(BUS) } 1 .. 31") &&
	rm -f tree &&
	dies_of $bus env GIT_TRACE2_TREE="$(pwd)/tree" GIT_TRACE2_TREE_LIVE="$(pwd)/live" \
		test-tool trace2-tree run repeat 100 enter a/x leave a/x end raise $bus &&
	test_grep "\"signal\":$bus," tree
'

test_expect_success PERL_TEST_HELPERS 'with SIGBUS blocked, the file is not mapped but is current' '
	rm -rf live &&
	mkdir live &&
	dies_of 9 env GIT_TRACE2_TREE_LIVE="$(pwd)/live" "$PERL_PATH" -MPOSIX -e "
		sigprocmask(SIG_BLOCK, POSIX::SigSet->new(POSIX::SIGBUS));
		exec @ARGV;
	" test-tool trace2-tree run repeat 100 enter a/x leave a/x end \
		truncate-status enter a/x raise 9 &&
	expect_tree live/* <<-\EOF
	process trace2-tree live=1
	  region a/x open=1
	EOF
'

undeliverable () {
	GIT_TRACE2_TREE="$(pwd)/missing/log" GIT_TRACE2_TREE_LIVE="$(pwd)/live" \
		test-tool trace2-tree run "$@"
}

test_expect_success 'a record that cannot be delivered takes its place' '
	rm -r live &&
	mkdir live &&
	undeliverable &&
	dies_of 15 undeliverable raise 15 &&
	undeliverable exec true &&
	cat live/* >left &&
	expect_tree left <<-\EOF
	process trace2-tree exit=0
	process trace2-tree signal=15
	process trace2-tree exec=["true"]
	EOF
'

test_expect_success 'until the folder has 10,000 files' '
	(cd live && test_seq 9996 | xargs touch) &&
	undeliverable &&
	test_path_is_missing live/git-trace2-discard &&
	undeliverable &&
	test_path_is_file live/git-trace2-discard &&
	dies_of 15 undeliverable raise 15 &&
	ls live >files &&
	test_line_count = 10001 files
'

test_expect_success 'it goes on other signals and on exec' '
	dies_of 15 live_steps raise 15 &&
	test_dir_is_empty live &&
	live_steps exec true &&
	test_dir_is_empty live
'

test_expect_success 'it comes back if the exec fails' '
	dies_of 9 live_steps enter a/x exec no-such-program raise 9 &&
	expect_tree live/*.1 <<-\EOF
	process trace2-tree part=1 live=1
	  region a/x open=1
	EOF
'

test_expect_success 'a process in the background has its own' '
	live_steps daemonize run "cat live/*.1 >status.tmp; mv status.tmp detached" &&
	eventually test -f detached &&
	test-tool trace2-tree dump detached >actual &&
	test_grep "^process trace2-tree part=1 live=1" actual &&
	eventually rmdir live
'

test_expect_success 'it stays valid when much is open' '
	long=$(printf "%01000d" 0) &&
	dies_of 9 live_steps repeat 100 enter a/%d$long end raise 9 &&
	test-tool trace2-tree validate live/* &&
	test $(test_file_size live/*) -le 65536
'

test_expect_success 'a directory that is missing or removed does no harm' '
	rm -f tree &&
	GIT_TRACE2_TREE="$PWD/tree" GIT_TRACE2_TREE_LIVE="$PWD/missing" git version 2>err &&
	test_must_be_empty err &&
	test-tool trace2-tree validate tree &&
	live_steps run "rm -r live" enter a/x leave a/x
'

test_done
