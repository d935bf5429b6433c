#!/bin/sh

test_description='trace2 events of git-daemon'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-git-daemon.sh

GIT_TRACE2_EVENT=$(pwd)/events
export GIT_TRACE2_EVENT
start_git_daemon --export-all
sane_unset GIT_TRACE2_EVENT

# The daemon reaps a child when it next wakes up, so keep waking it.
test_expect_success 'the end of a connection is reported' '
	git init -q --bare "$GIT_DAEMON_DOCUMENT_ROOT_PATH/repo.git" &&
	grep "\"event\":\"start\".*git-daemon.*--listen" events | grep -v -e --serve >start &&
	sid=$(sed "s/.*\(\"sid\":\"[^\"]*\"\).*/\1/" start) &&
	for i in $(test_seq 100)
	do
		git ls-remote "$GIT_DAEMON_URL/repo.git" || return 1
		grep -F "\"child_exit\",$sid," events >exits && break
	done &&
	test_grep "\"code\":0" exits
'

test_done
