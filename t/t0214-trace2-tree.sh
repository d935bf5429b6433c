#!/bin/sh

test_description='what the trace2 tree target records'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-tree.sh

test_expect_success 'regions and data' '
	steps data a/top 1 enter a/outer enter b/inner data b/key "some text" \
		json b/json leave b/inner message hello leave a/outer printf done &&
	expect_tree <<-\EOF
	process trace2-tree exit=0
	  data: a/top 1
	  data: printf/msg "done"
	  region a/outer
	    region b/inner
	      data: b/key "some text"
	      data: b/json "{\"round\":0}"
	    region test/message msg="hello"
	EOF
'

test_expect_success 'repeats fold by path' '
	steps repeat 5 enter a/x data a/n 3 enter a/y leave a/y leave a/x \
		enter a/y leave a/y end &&
	expect_tree <<-\EOF
	process trace2-tree exit=0
	  region a/x n=5
	    data: a/n 3 5 15
	    region a/y n=5
	  region a/y n=5
	EOF
'

test_expect_success JSON_PP 'folded times are the totals of the event log' '
	traced GIT_TRACE2_EVENT="$(pwd)/events" \
		test-tool trace2-tree run repeat 20 enter a/x sleep 1 leave a/x end &&
	tree_value events "\$r->{event} eq q(region_leave) ? \$r->{t_rel} : ()" |
	awk "{ sum += int(\$1 * 1e6 + 0.5) } END { print sum }" >expect &&
	tree_value tree "node(q(x))->[3]" >actual &&
	test_cmp expect actual
'

test_expect_success 'trace2.treeUnfold keeps repeats apart' '
	test_config_global trace2.treeUnfold true &&
	steps repeat 2 enter a/x leave a/x end &&
	expect_tree <<-\EOF &&
	process trace2-tree exit=0
	  region a/x
	  region a/x
	EOF
	steps repeat 5000 enter a/x leave a/x end &&
	test-tool trace2-tree dump tree >actual &&
	test_grep "region a/x n=3465" actual &&
	test_grep ! dropped actual
'

test_expect_success JSON_PP 'CPU time tells work from waiting' '
	steps enter a/work spin 40 leave a/work enter a/wait sleep 100 leave a/wait &&
	tree_assert tree "node(q(work))->[4] >= 39000 && node(q(wait))->[4] < 39000" &&
	tree_assert tree "node(q(wait))->[3] >= 100000" &&
	tree_assert tree "\$r->{ru}[0] + \$r->{ru}[1] >= 39000 && \$r->{ru}[2] > 0"
'

test_expect_success PTHREADS 'threads hang under the region that started them' '
	steps enter a/pool threads 2 worker enter a/job leave a/job timer 0 count 4 end \
		leave a/pool threads 1 - data a/quiet 1 end count 1 &&
	expect_tree <<-\EOF
	process trace2-tree exit=0
	  timers: test/test2 2
	  counters: test/test2 9
	  region a/pool
	    thread worker
	      timers: test/test2 1
	      counters: test/test2 4
	      region a/job
	    thread worker
	      timers: test/test2 1
	      counters: test/test2 4
	      region a/job
	  thread unknown
	    data: a/quiet 1
	EOF
'

test_expect_success PTHREADS,JSON_PP 'a region has the CPU time of its workers' '
	steps enter a/pool threads 1 worker spin 40 end leave a/pool &&
	tree_assert tree "node(q(pool))->[4] >= 39000" &&
	tree_assert tree "node(q(worker))->[6] != \$r->{pid}"
'

test_expect_success 'children know their spawn, through a shell or a hook' '
	steps run "exit 3" enter a/x hook update "git version; git version" leave a/x \
		run no-such-program >/dev/null &&
	expect_tree <<-\EOF
	process version from=[1] exit=0
	process version from=[1] exit=0
	process trace2-tree exit=0
	  child 0 ? ["exit 3"] 3
	  region a/x
	    child 1 hook:update ["git version; git version"] 0
	  child 2 ? ["no-such-program"] -1
	EOF
'

test_expect_success JSON_PP 'a child that is not traced has its CPU time too' '
	steps run "GIT_TRACE2_TREE=0 test-tool trace2-tree run spin 40" run "exit 0" &&
	tree_assert tree "\$r->{nodes}[0][4] >= 39000 && \$r->{nodes}[1][4] < 39000"
'

test_expect_success 'children overlap and outlive regions' '
	steps enter a/x start "exit 1" leave a/x start "exit 2" start "exit 3" wait wait &&
	expect_tree <<-\EOF
	process trace2-tree exit=0
	  region a/x
	    child 0 ? ["exit 1"] 1
	  child 1 ? ["exit 2"] 2
	  child 2 ? ["exit 3"] null open=1
	EOF
'

test_expect_success 'many children fold, and still know their spawn' '
	steps repeat 35 run "git version; exit 1" end >/dev/null &&
	test-tool trace2-tree dump tree >actual &&
	test_grep "from=\[32\]" actual &&
	test_grep "from=\[34,32\]" actual &&
	test_grep "child 32 .* 1 n=3 failed=3" actual &&
	test_grep ! "child 33" actual
'

test_expect_success 'a spawn id that is meant for another process is ignored' '
	traced GIT_TRACE2_PARENT_SID=a/parent GIT_TRACE2_PARENT_CHILD=1:1:rent git version &&
	echo "process version exit=0" | expect_tree &&
	traced GIT_TRACE2_PARENT_SID=a/parent GIT_TRACE2_PARENT_CHILD=1:1:parent git version &&
	echo "process version from=[1] exit=0" | expect_tree
'

test_expect_success 'aliases, modes and parameters' '
	test_commit one &&
	test_config alias.co "checkout -q" &&
	test_config test.key value &&
	traced GIT_TRACE2_CONFIG_PARAMS="test.*" git co -b topic &&
	test-tool trace2-tree dump tree >actual &&
	test_grep "alias=\[\"co\",\"checkout\",\"-q\"\]" actual &&
	test_grep "^process checkout .*mode=\"branch\"" actual &&
	test_grep "params=\[\[\"local\",\"test.key\",\"value\"\]\]" actual
'

test_expect_success 'the repository is named, bare or not' '
	mkdir sub &&
	traced git -C sub rev-parse HEAD &&
	test_grep -F "\"repo\":\"$(pwd -P)\"" tree &&
	git clone -q --bare . bare.git &&
	traced git upload-pack --advertise-refs bare.git >/dev/null &&
	test_grep -F "\"repo\":\"$(pwd -P)/bare.git\"" tree
'

test_expect_success 'what does not fit is counted' '
	steps repeat 3000 enter a/r%d leave a/r%d data a/k%d 1 end \
		repeat 20 error oops end error fatal 2>/dev/null &&
	test-tool trace2-tree dump tree >actual &&
	test_grep "dropped={\"regions\":952,\"data\":1976,\"errors\":5}" actual &&
	test_grep "errors: \"fatal\"" actual
'

test_expect_success 'long names cannot overrun a record' '
	long=$(printf "%01500d" 0) &&
	steps repeat 3000 enter "c%d$long/$long" data "a/%d$long" "$long" end run "true $long" 2>/dev/null &&
	test-tool trace2-tree validate tree &&
	traced git version $(test_seq 5000) &&
	test-tool trace2-tree validate tree
'

test_expect_success PTHREADS 'too many threads' '
	steps repeat 100 threads 3 worker enter a/x leave a/x end end &&
	test-tool trace2-tree dump tree >actual &&
	test_grep "thread worker n=236" actual &&
	test_grep "region a/x n=236" actual
'

test_expect_success 'random programs give valid records' '
	for seed in $(test_seq 10)
	do
		traced test-tool trace2-tree random $seed 150 &&
		test-tool trace2-tree validate tree || return 1
	done
'

test_expect_success 'the validator refuses what is not a record' '
	steps enter a/x leave a/x &&
	for edit in "s/}\$//" "s/\"exit\"/\"exits\"/" "s/\[\"r\",0/[\"r\",1/" \
		"s/\"cats\":\[\"a\"\],//" "s/\"x\"/\"$(printf "\377")\"/"
	do
		LC_ALL=C sed "$edit" tree >bad &&
		test_must_fail test-tool trace2-tree validate bad 2>err &&
		test_grep "bad:1: " err || return 1
	done
'

test_done
