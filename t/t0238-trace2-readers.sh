#!/bin/sh

test_description='trace2 regions and data of commands that read history'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-regions.sh

# With the tree target on, reads and writes that cannot wait are not timed.
sane_unset GIT_TRACE2_TREE GIT_TRACE2_TREE_LIVE

test_expect_success 'setup' '
	test_commit_bulk --filename=file 50 &&
	git reset --hard &&
	git rev-list HEAD >commits
'

test_expect_success 'cat-file counts requests and times the waits' '
	traced git cat-file --batch <commits >out &&
	test_regions cat-file batch &&
	test_datum cat-file requests 50 &&
	test_grep "\"name\":\"input\",\"intervals\":51," trace &&
	test_grep output-us trace &&
	test_line_count -lt 30 trace &&
	sed "s/^/info /" commits | traced git cat-file --batch-command >out &&
	test_datum cat-file requests 50
'

test_expect_success 'diff-tree counts requests and times the waits' '
	traced git diff-tree --stdin <commits >out &&
	test_regions diff-tree batch &&
	test_datum diff-tree requests 50 &&
	test_grep "\"name\":\"input\",\"intervals\":51," trace
'

test_expect_success 'phases: log' '
	traced git log --raw --no-renames >out &&
	test_regions log setup walk &&
	test_datum log commits 50 &&
	test_line_count -lt 30 trace
'

test_expect_success 'phases: for-each-ref' '
	git branch other &&
	traced git for-each-ref &&
	test_regions ref-filter stream &&
	test_datum ref-filter refs 2 &&
	traced git for-each-ref --sort=committerdate &&
	test_regions ref-filter filter sort format &&
	test_datum ref-filter refs 2
'

test_expect_success 'phases: blame' '
	traced git blame HEAD -- file &&
	test_regions blame setup assign output &&
	test_datum blame commits 1
'

test_expect_success 'phases: archive' '
	traced git archive --format=zip HEAD >out &&
	test_regions archive setup write &&
	test_datum archive format zip
'

test_expect_success PTHREADS 'phases: grep' '
	traced git grep --threads=2 content &&
	test_regions grep search &&
	grep "\"thread_exit\".*:grep\"" trace >threads &&
	test_line_count = 2 threads
'

test_done
