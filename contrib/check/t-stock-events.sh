#!/bin/sh
# shellcheck disable=SC2016,SC2034,SC2154

test_description='every event of stock Git is still emitted, and new ones are documented'

. "$TEST_DIRECTORY"/test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-workloads.sh

# test-lib.sh raises the limit, which would hide what we are looking for.
sane_unset GIT_TRACE2_EVENT_NESTING

stock=$BUILD/stock/git
patched=$(cd "$TEST_DIRECTORY"/.. && pwd)

# list_events <build folder> <workload> <option>
list_events () {
	prepare_workload "$2" >&2 &&
	rm -f trace &&
	(
		PATH=$1:$PATH GIT_EXEC_PATH=$1 GIT_TRACE2_EVENT=$PWD/trace &&
		export GIT_EXEC_PATH GIT_TRACE2_EVENT &&
		run_workload "$2" "$3"
	) &&
	perl "$PROJECT_DIR"/contrib/check/events.perl trace >events &&
	sort events
}

# index-pack reports "total_bytes" only if it reads again after the header.
# For a pack that fits its buffer that is a race, so the tip, which every
# workload sends, gets a message that does not fit.
test_expect_success 'setup' '
	git init source &&
	test_commit_bulk -C source --filename=file \
		--contents="$(test_seq -f "line %d, " 30 | tr -d "\n") %s" 30 &&
	test-tool genrandom message 262144 | od -A n -t x4 >message &&
	git -C source commit --amend --quiet -F ../message &&
	setup_workloads source 20 &&
	version=$("$stock"/git version)
'

for workload in $workloads
do
	test_expect_success "$workload, quiet and with progress" '
		for option in --quiet --progress
		do
			list_events "$stock" $workload $option >stock &&
			grep "\"event\":\"version\"" trace >versions &&
			test_grep ! -v "\"exe\":\"${version##* }\"" versions &&
			stock_size=$(test_file_size trace) &&
			list_events "$patched" $workload $option >patched &&
			comm -23 stock patched >lost &&
			test_must_be_empty lost &&
			! cmp -s stock patched &&
			full_size=$(test_file_size trace) &&
			test_env GIT_TRACE2_EVENT_DETAIL=false \
				list_events "$patched" $workload $option >plain &&
			comm -23 stock plain >lost &&
			test_must_be_empty lost &&
			comm -13 stock plain >added &&
			test_grep ! -v " region_leave " added &&
			plain_size=$(test_file_size trace) &&
			echo "bytes: $stock_size, $full_size, and $plain_size without details" &&
			test $((plain_size * 10)) -le $((stock_size * 11)) || return 1
		done
	'
done

test_expect_success 'the manual lists exactly the names that we add' '
	names="perl $TEST_DIRECTORY/t0231/names.perl" &&
	$names source "$stock" >stock &&
	$names source "$patched" >patched &&
	$names manual "$patched" >expect &&
	comm -13 stock patched >actual &&
	test_cmp expect actual
'

test_expect_success 'no detail region has the name of a stock region' '
	sed -n "s|^region \([^/]*\)/\(.*\)|(\"\1\", \"\2\"|p" expect >patterns &&
	test_file_not_empty patterns &&
	cat "$stock"/*.c "$stock"/builtin/*.c | grep trace2_region_enter >stock &&
	test_grep ! -F -f patterns stock
'

test_done
