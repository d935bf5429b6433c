#!/bin/sh

test_description='git trace2 tells incidents from routine, and keeps them whole'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-tree.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

if ! test_have_prereq JQ
then
	skip_all='jq is not available'
	test_done
fi

# The step "answer" is to flush, though its output is a file.
GIT_FLUSH=1
export GIT_FLUSH

# outcome_of <outcome> <command>...
outcome_of () {
	expected=$1 &&
	shift &&
	{ traced "$@" || :; } &&
	echo "$expected" | test_json .outcome export tree &&
	cat tree >>all
}

with_live () {
	rm -rf live tree &&
	mkdir live &&
	: >tree &&
	GIT_TRACE2_TREE="$(pwd)/tree" GIT_TRACE2_TREE_LIVE="$(pwd)/live" "$@"
}

test_expect_success 'outcomes of real commands' '
	test_commit one &&
	outcome_of ok git rev-parse HEAD &&
	outcome_of negative git config --get no.such &&
	outcome_of negative git show-ref --verify refs/heads/none &&
	outcome_of negative git -c alias.ask="!git config --get no.such" ask &&
	outcome_of error git cat-file -p none &&
	outcome_of error git no-such-command &&
	outcome_of hangup git upload-pack . </dev/null &&
	outcome_of hangup test-tool trace2-epipe &&
	outcome_of cancelled test-tool trace2-tree run raise 15 &&
	outcome_of crashed test-tool trace2-tree run raise 6
'

test_expect_success 'a hook that refuses is an error, though Git says nothing' '
	test_hook pre-commit <<-\EOF &&
	exit 1
	EOF
	outcome_of error git commit --allow-empty -m no
'

test_expect_success 'filters, reports and views have them' '
	test_write_lines config show-ref ask | test_json .name export --outcome=negative all &&
	test_write_lines cancelled crashed | test_json .outcome export --outcome=crashed,cancelled all &&
	test_expect_code 129 git trace2 show --outcome=bad all &&
	echo "3 3 2" | test_json ".outcomes | [.negative, .error, .hangup] | row" report --json all &&
	git trace2 report all >out &&
	test_grep "^ *1  crashed  *trace2-tree$" out &&
	git trace2 show --command=config all >out &&
	test_grep "config.*.exit 1. .negative." out &&
	git trace2 verify --failed all >out &&
	test_counts out commands=10
'

test_expect_success 'waiting for a request is not being slow' '
	{
		tree_record "$(sid_of 1)" check-attr 0 9000000 \
			"\"ru\":[900,0],\"cats\":[\"wait\"],\"timers\":[[0,0,\"idle\",2,8999000,1,1]]" &&
		tree_record "$(sid_of 2)" blame 0 2000000 "\"ru\":[1000,0]" &&
		tree_record "$(sid_of 3)" gc 0 1000000 "\"ru\":[1500000,0]"
	} >mixed &&
	echo "check-attr blame gc" |
	test_json "[.slowest, .busiest, .most_cpu | .[0].name] | row" report --json mixed &&
	echo blame | test_json ".rows[0].name" report --json --sort=busy mixed &&
	echo blame | test_json .name export --min-busy=1.5s mixed &&
	echo gc | test_json .name export --min-cpu=1s mixed
'

has_status () {
	grep "$1" live/* >/dev/null 2>&1
}

test_expect_success PIPE 'a helper that is killed while idle is cancelled, and keeps its counts' '
	mkfifo in &&
	with_live true &&
	{ GIT_TRACE2_TREE_LIVE="$(pwd)/live" git cat-file --batch-check <in >answers & } &&
	helper=$! &&
	exec 9>in &&
	test_when_finished "exec 9>&-" &&
	test_seq 300 | sed "s/.*/HEAD/" >&9 &&
	eventually has_status "idle.:1.*requests.,300" &&

	git trace2 ps live >out &&
	test_grep "running .* cat-file/batch (idle)$" out &&
	kill -9 $helper &&
	{ wait $helper || :; } &&
	echo "cancelled true 300 true true" | test_json "[.outcome, .at_least,
		.counters[\"cat-file/requests\"], .timers[\"wait/input\"].count > 1,
		.usage.max_rss_kb > 0] | row" export live
'

test_expect_success 'one that is killed at work is not' '
	echo request | dies_of 9 with_live test-tool trace2-tree run read-line spin 400 raise 9 &&
	echo killed | test_json .outcome export live
'

test_expect_success 'nor is one that always finds its next request waiting' '
	for requests in 1 2 50 5000
	do
		test_seq 9000 >lines &&
		dies_of 9 with_live test-tool trace2-tree run repeat $requests \
			read-line answer end raise 9 <lines >answers &&
		echo killed | test_json .outcome export live ||
		return 1
	done
'

# Send one request, and keep the input open as a server would.
one_request () {
	rm -f in &&
	mkfifo in &&
	exec 9<>in &&
	test_when_finished "exec 9>&-" &&
	echo request >&9 &&
	dies_of 9 with_live test-tool trace2-tree run read-line "$@" raise 9 <in >answers
}

test_expect_success PIPE 'nor one that hangs over a request, with no event to say so' '
	one_request &&
	echo killed | test_json .outcome export live &&
	one_request spin 400 answer &&
	echo killed | test_json .outcome export live
'

test_expect_success PIPE 'one that is killed as soon as it has answered is cancelled' '
	one_request answer &&
	echo cancelled | test_json .outcome export live &&
	git trace2 export --format=tree live >kept &&
	echo cancelled | test_json .outcome export kept
'

# ask <requests> <arguments of git>...
#
# Start a helper whose input stays open, with its pid in $helper.
ask () {
	rm -f in &&
	mkfifo in &&
	exec 9<>in &&
	printf %b "$1" >&9 &&
	shift &&
	with_live true &&
	{ GIT_TRACE2_TREE_LIVE="$(pwd)/live" git "$@" <in 9>&- & } &&
	helper=$!
}

killed_helper_is () {
	kill -9 "$helper" &&
	{ wait "$helper" || :; } &&
	exec 9>&- &&
	echo "$1" | test_json .outcome export live
}

test_expect_success PIPE 'one whose client does not take a long answer is not' '
	blob=$(test-tool genrandom seed 2000000 | git hash-object -w --stdin) &&
	mkfifo unread &&
	exec 8<>unread &&
	test_when_finished "exec 8>&-" &&
	ask "$blob\n" cat-file --batch >unread &&
	test_copy_bytes 1000 <&8 >start &&
	killed_helper_is killed
'

test_expect_success PIPE 'nor one whose client stops in the middle of a request' '
	GIT_PROTOCOL=version=2 &&
	export GIT_PROTOCOL &&
	test_when_finished "sane_unset GIT_PROTOCOL" &&
	ask "0012command=fetch\n" upload-pack --stateless-rpc . >answers &&
	eventually has_status "\"input\",[3-9],[0-9, ]*,1\]" &&
	killed_helper_is killed
'

test_expect_success 'a status that SIGKILL has torn still tells where it was' '
	dies_of 9 with_live test-tool trace2-tree run repeat 300 enter a/r%d leave a/r%d end \
		enter a/last raise 9 &&
	status=$(echo live/*) &&
	{ test_copy_bytes 4096 <"$status" && tail -c 5000 "$status" | tr "[" "]"; } >torn &&
	mv torn "$status" &&
	echo "killed a/last" | test_json "[.outcome, .children[].name] | row" export live
'

test_expect_success 'the end of its input leaves a helper idle, unless it then gets to work' '
	dies_of 9 with_live test-tool trace2-tree run read-line raise 9 </dev/null &&
	echo cancelled | test_json .outcome export live &&
	dies_of 9 with_live test-tool trace2-tree run read-line enter a/x answer raise 9 \
		</dev/null >answers &&
	echo killed | test_json .outcome export live
'

test_expect_success 'with no witness, a killed process reaches as far as its children' '
	dies_of 9 with_live test-tool trace2-tree run enter a/x \
		hook h "test-tool trace2-tree run sleep 300; kill -9 \$PPID" &&
	test_write_lines "trace2-tree true" "a/x true" "hook:h true" |
	test_json "nodes | select(.unfinished) | [.name, .wall_us > 300000] | row" export tree live &&
	git trace2 show tree live >out &&
	test_grep "killed. .times are lower bounds" out
'

test_expect_success 'so does one whose event log just stops' '
	dies_of 9 env GIT_TRACE2_EVENT="$(pwd)/events" test-tool trace2-tree run \
		hook h "test-tool trace2-tree run sleep 300; kill -9 \$PPID" &&
	echo "true true" | test_json "[.at_least, .wall_us > 300000] | row" export events
'

test_expect_success 'a process that runs is shown as of now' '
	with_live test-tool trace2-tree run sleep 0 \
		hook h "test-tool trace2-tree run sleep 400; mv tree old; git trace2 export live >now" &&
	jq -r "[.end, .outcome, .wall_us > 400000, .children[0].wall_us > 400000] | tostring" now >actual &&
	echo "[\"running\",null,true,true]" >expect &&
	test_cmp expect actual
'

test_expect_success 'an unknown peak memory is not 0' '
	tree_record "$(sid_of 1)" log 0 10 "\"live\":1,\"ru\":[5,0,0]" >unknown &&
	echo false | test_json ".usage | has(\"max_rss_kb\")" export unknown
'

# busy <second> <count> [<sid of their parent>]: that many commands, then.
busy () {
	awk -v second="$1" -v count="$2" -v parent="${3:+$3/}" 'BEGIN {
		for (i = 1; i <= count; i++)
			printf "{\"tree\":1,\"sid\":\"%s20261225T0400%02d.%06dZ-H00000000-P%08x\"," \
			       "\"cmd\":\"log\",\"t\":[17981712%02d%06d,0,1],\"exit\":0}\n",
			       parent, second, i, i + 1000, second, i
	}'
}

test_expect_success 'a command stays whole across rotated files in any order' '
	mkdir rotated &&
	{ busy 1 6000 && tree_record "$(sid_of 1 2)" index-pack 0 5; } >rotated/log.1 &&
	{ tree_record "$(sid_of 1)" receive-pack 0 9 && busy 2 6000; } >rotated/log &&
	echo index-pack >child &&
	test_json ".children[].name" export --command=receive-pack rotated <child &&
	test_json ".children[].name" export --command=receive-pack rotated/log rotated/log.1 <child &&
	gzip rotated/log.1 &&
	test_json ".children[].name" export --command=receive-pack rotated <child
'

test_expect_success 'and with a process of it in the live folder' '
	mkdir killed &&
	tree_record "$(sid_of 1)" receive-pack 0 9 "\"live\":1" >"killed/$(sid_of 1)" &&
	{ busy 1 6000 && tree_record "$(sid_of 1 2)" index-pack 0 5 && busy 2 6000; } >long &&
	test_json ".children[].name" export --command=receive-pack long killed <child
'

test_expect_success 'and under a daemon that has not reported' '
	{
		tree_record "$(sid_of 7 1 2)" index-pack 0 5 &&
		busy 1 20000 "$(sid_of 7)" &&
		tree_record "$(sid_of 7 1)" receive-pack 0 9
	} >served &&
	test_json ".children[].name" export --command=receive-pack served <child
'

test_done
