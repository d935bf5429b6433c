#!/bin/sh

test_description='Git samples its own stacks'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-tree.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

if ! test_have_prereq JQ
then
	skip_all='jq is not available'
	test_done
fi

test_lazy_prereq PROFILER '
	build_can_sample
'

profiled () {
	traced env GIT_TRACE2_TREE_PROFILE=1000 "$@"
}

stacks () {
	git trace2 export --format=folded --by=cpu "$@" >folded
}

# total [<pattern>]: of the stacks.
total () {
	grep -e "${1-.}" folded | awk '{ sum += $NF } END { print sum + 0 }'
}

# ThreadSanitizer holds a signal back until the stack that it interrupted is
# gone. The profiler still runs there, for the races.
unless_tsan () {
	test -n "$TSAN_OPTIONS" || "$@"
}

# fake <sid> <CPU time> <calls>
fake () {
	printf '{"tree":1,"sid":"%s","pid":1,"cmd":"x","t":[1,0,9000],"exit":0,' "$1" &&
	printf '"ru":[%s,0,0,0,0,0,0,0,0],"profile":{"period":52000,"before":100,' "$2" &&
	printf '"calls":[%s],"functions":["main","a","b"]}}\n' "$3"
}

test_expect_success 'it is off by default, and a bad rate is harmless' '
	traced git version &&
	test_grep ! "\"profile\":" tree &&
	traced env GIT_TRACE2_TREE_PROFILE=fast git version 2>err &&
	test_grep "ignoring .fast. for .GIT_TRACE2_TREE_PROFILE" err &&
	GIT_TRACE2_TREE="$(pwd)/tree" GIT_TRACE2_TREE_PROFILE=1001 git trace2 status >out &&
	test_grep "no samples: trace2.treeProfile is not" out &&
	test_must_fail git trace2 record --profile=fast -- git version
'

test_expect_success PROFILER 'stacks are whole, through zlib, and need no binary' '
	test-tool genrandom seed 10000000 >large &&
	mkdir bin &&
	cp "$GIT_BUILD_DIR/git" bin/git &&
	profiled bin/git hash-object -w large &&
	rm bin/git &&
	stacks tree &&
	unless_tsan test_grep "^hash-object;main;cmd_main;.*cmd_hash_object;.*;deflate" folded &&
	unless_tsan test $(total "^hash-object;main;") -gt $((10 * $(total "broken stack"))) &&
	total | test_json .cpu_us export tree &&
	git trace2 show tree >out &&
	test_grep "samples: [0-9]*, [0-9]*% " out &&
	cp tree hash.tree
'

test_lazy_prereq STRIP '
	readelf -n "$GIT_BUILD_DIR/git" | grep "Build ID" &&
	strip -o stripped "$GIT_BUILD_DIR/git"
'

test_expect_success PROFILER,STRIP 'a stripped binary gives addresses and its build id' '
	strip -o bin/git "$GIT_BUILD_DIR/git" &&
	profiled bin/git hash-object --no-filters large large large &&
	stacks tree &&
	unless_tsan test_grep "^hash-object;git+0x[0-9a-f]*;git+0x" folded &&
	id=$(readelf -n bin/git | sed -n "s/.*Build ID: //p") &&
	test_grep "\"git\",\"$id\"" tree
'

test_expect_success PROFILER,PTHREADS 'each thread has its own, under its regions' '
	profiled test-tool trace2-tree run enter a/outer \
		threads 2 worker enter a/inner spin 300 leave a/inner end leave a/outer &&
	test-tool trace2-tree validate tree &&
	stacks tree &&
	unless_tsan test_grep "^trace2-tree;a/outer;worker;a/inner;[a-z_]*thread[a-z_]*;" folded
'

test_expect_success PROFILER 'they survive a fatal signal' '
	test_expect_code 143 profiled test-tool trace2-tree run spin 200 raise 15 &&
	stacks tree &&
	unless_tsan test_grep ";cmd__trace2_tree;" folded
'

test_expect_success PROFILER 'and go on in the background, and after a failed exec' '
	profiled test-tool trace2-tree run daemonize enter a/one spin 200 leave a/one \
		exec ./missing enter a/two spin 200 leave a/two &&
	eventually grep "\"exit\":0" tree &&
	test-tool trace2-tree validate tree &&
	stacks tree &&
	unless_tsan test_grep "a/one;main;" folded &&
	unless_tsan test_grep "a/two;main;" folded
'

test_expect_success PROFILER 'a stack that is too deep is marked' '
	set -- spin 200 &&
	for i in $(test_seq 250)
	do
		set -- repeat 1 "$@" end || return 1
	done &&
	profiled test-tool trace2-tree run "$@" &&
	test-tool trace2-tree validate tree &&
	stacks tree &&
	test_grep "^trace2-tree;(broken stack);" folded
'

test_expect_success PROFILER 'a full table leaves room for later regions' '
	deep="spin 20" stairs= &&
	for i in $(test_seq 170)
	do
		deep="repeat 1 $deep end" &&
		stairs="spin 5 repeat 1 $stairs end" || return 1
	done &&
	profiled test-tool trace2-tree run \
		repeat 20 enter a/%d $deep leave a/%d end \
		repeat 4 enter a/%d $stairs leave a/%d end \
		enter a/last spin 200 leave a/last &&
	test-tool trace2-tree validate tree &&
	stacks tree &&
	unless_tsan test_grep "^trace2-tree;a/last;(no room) " folded
'

test_lazy_prereq NO_TIMERS 'prlimit --sigpending=0 true'

test_expect_success PROFILER,NO_TIMERS 'without a timer Git runs, and status says why' '
	profiled sh -c "prlimit --sigpending=0 git hash-object large >actual 2>err" &&
	git hash-object large >expect &&
	test_cmp expect actual &&
	test_must_be_empty err &&
	test_grep ! "\"profile\":" tree &&
	profiled prlimit --sigpending=0 git trace2 status >out &&
	test_grep "no samples: the kernel refuses a timer" out
'

with_sigurg_blocked () {
	profiled "$PERL_PATH" -MPOSIX -e '
		sigprocmask(SIG_BLOCK, POSIX::SigSet->new(POSIX::SIGURG));
		exec @ARGV;
	' "$@"
}

test_expect_success PROFILER,PERL_TEST_HELPERS 'likewise if SIGURG is blocked' '
	with_sigurg_blocked git hash-object large >actual &&
	git hash-object large >expect &&
	test_cmp expect actual &&
	test_grep ! "\"profile\":" tree &&
	with_sigurg_blocked git trace2 status >out &&
	test_grep "no samples: SIGURG is blocked" out
'

test_expect_success 'many short commands add up' '
	fake 1 1100 "" >short &&
	stacks short &&
	test_write_lines "x;(no samples) 1000" "x;(start-up) 100" >expect &&
	test_cmp expect folded &&
	fake 2 1100 "[0,0,0],[1,1,1]" >>short &&
	fake 3 2100 "[0,0,0],[1,2,3]" >>short &&
	stacks short &&
	test_write_lines "x;(start-up) 300" "x;main;a 1000" "x;main;b 3000" >expect &&
	test_cmp expect folded &&
	git trace2 export --format=folded --by=wall short >actual &&
	echo "x 27000" >expect &&
	test_cmp expect actual
'

test_expect_success 'a sample does not stand for the work of other threads' '
	fake 1 1000100 "[0,0,1]" >short &&
	stacks short &&
	test_write_lines "x;(no samples) 844000" "x;(start-up) 100" "x;main 156000" >expect &&
	test_cmp expect folded
'

test_expect_success 'a name that is too long is refused' '
	fake 1 1100 "[0,0,1]" | sed "s/main/$(printf %0300d 0)/" >bad &&
	test_must_fail git trace2 verify bad
'

test_expect_success 'calls that lead nowhere are refused' '
	for calls in "[1,0,1]" "[-1,0,1]" "[0,3,1]" "[0,0]" "\"a\""
	do
		fake 1 1100 "$calls" >bad &&
		test_must_fail git trace2 verify bad 2>err &&
		test_grep "bad:1" err || return 1
	done
'

test_expect_success PROFILER 'the collector keeps samples and states' '
	mkdir spool &&
	cp hash.tree "spool/$(jq -r .sid hash.tree)" &&
	git trace2 collect --once --spool=spool -o kept &&
	test-tool trace2-tree validate kept &&
	git trace2 export hash.tree >expect &&
	git trace2 export kept >actual &&
	test_cmp expect actual &&
	test_grep "\"states\":.*\"functions\":" actual
'

test_expect_success PROFILER 'record --profile, diff and pprof' '
	git trace2 record --profile -o recorded -- git hash-object large large large &&
	git trace2 diff --format=svg --by=cpu hash.tree recorded >svg &&
	unless_tsan test_grep cmd_hash_object svg &&
	git trace2 export --format=pprof recorded >profile &&
	unless_tsan test_grep -a -q cmd_hash_object profile
'

test_lazy_prereq STRACE 'strace -o calls true'

test_expect_success STRACE,MAPPED_STATUS 'it leaves the status file its timers' '
	mkdir both &&
	traced GIT_TRACE2_TREE_LIVE="$(pwd)/both" GIT_TRACE2_TREE_PROFILE=true \
		strace -o calls -e trace=pwrite64 \
		test-tool trace2-tree run repeat 2000 enter a/b leave a/b end &&
	test_line_count -lt 1000 calls
'

test_done
