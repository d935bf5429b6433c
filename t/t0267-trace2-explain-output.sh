#!/bin/sh

test_description='when git trace2 explain speaks, and what it prints'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

if ! test_have_prereq JQ
then
	skip_all='jq is not available'
	test_done
fi

# loose <pid> <repository> <wall> <time in loose refs>
loose () {
	tree_record "$(sid_of "$1")" for-each-ref "$1" "$3" "\"repo\":\"$2\",
		\"facts\":{\"refs_loose\":900,\"refs_loose_us\":$4}"
}

test_expect_success 'findings add up by repository, costliest first' '
	{
		loose 1 /a.git 200000 100000 &&
		loose 2 /b.git 400000 250000 &&
		loose 3 /a.git 300000 200000 &&
		loose 4 /c.git 1000 900
	} >log &&
	git trace2 explain log >actual &&
	cat >expect <<-EOF &&
	3 of 4 commands were slow, and were busy for 900 ms.

	loose-refs: 300 ms (33%), 2 commands in /a.git
	    for-each-ref read 900 loose refs, and 0 packed ones.
	    The worst: --sid=$(sid_of 3)
	      git -C /a.git pack-refs --all

	loose-refs: 250 ms (28%), 1 command in /b.git
	    for-each-ref read 900 loose refs, and 0 packed ones.
	    The worst: --sid=$(sid_of 2)
	      git -C /b.git pack-refs --all
	EOF
	test_cmp expect actual &&
	test_json ".findings[] | [.cause, .cost_us, .commands, .repo, .cure] | row" \
		explain --json -n 1 log <<-\EOF
	loose-refs 300000 2 /a.git git -C /a.git pack-refs --all
	EOF
'

test_expect_success 'only for 100 ms, and for a tenth of it or a second' '
	{
		loose 1 /quick 99999 90000 &&
		loose 2 /slow 100000 90000 &&
		loose 3 /small 1000000 99999 &&
		loose 4 /tenth 1000000 100000 &&
		loose 5 /second 60000000 1000000
	} >limits &&
	test_json ".findings[].repo" explain --json limits <<-\EOF
	/second
	/tenth
	/slow
	EOF
'

test_expect_success 'with no finding, the largest parts' '
	git trace2 record --profile=1000 -o spin -- \
		test-tool trace2-tree run enter a/small spin 5 leave a/small \
		enter a/large spin 300 leave a/large &&
	sed "s/,\"waits\":\[[][0-9,]*\]/,\"waits\":[]/" spin >calm &&
	git trace2 explain calm >out &&
	test_grep "^No known cause was found" out &&
	test_grep "region: *a/large in " out &&
	test_grep "state: *running, " out &&
	if grep "\"profile\"" calm >/dev/null
	then
		test_grep "functions: *[0-9]*% " out
	fi
'

test_expect_success 'it says what an input without facts cannot show' '
	tree_record "$(sid_of 1)" log 0 500000 >old &&
	git trace2 explain old >out &&
	test_grep "without facts" out &&
	git trace2 explain log >out &&
	test_grep ! "without facts" out
'

test_expect_success 'a path that cannot be pasted is left to the reader' '
	for path in "/a\\nrm x" "/a\\u001b[2J" "/a\\u202eb" "/a\\u2026" \
		"/<REDACTED>" relative
	do
		loose 1 "$path" 200000 100000 >odd &&
		git trace2 explain odd >out &&
		test_line_count = 5 out &&
		test_grep -F "git -C \"\${REPO:?}\" pack-refs" out &&
		tr -d "\\033" <out >clean &&
		test_cmp out clean || return 1
	done
'

test_expect_success 'memory is bounded, and no time is lost' '
	awk -v record="$(loose 1 /@ 200000 100000)" "BEGIN {
		for (i = 1; i <= 5000; i++) {
			line = record
			sub(/@/, i, line)
			sub(/P00000001/, sprintf(\"P%08x\", i), line)
			print line
		}
	}" >many &&
	test_json ".findings | [length, .[0].merged, (map(.cost_us) | add)] | row" \
		explain --json many <<-\EOF
	4097 true 500000000
	EOF
'

test_done
