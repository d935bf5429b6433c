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
		\"facts\":{\"owner\":998,\"refs_loose\":900,\"refs_loose_us\":$4}"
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

	 99%   891 ms  other
	    by for-each-ref, in /a.git
	  1%  9.00 ms  1 smaller activity

	loose-refs: 300 ms (33%), 2 commands in /a.git
	    for-each-ref read 900 loose refs, and 0 packed ones.
	    The worst: --sid=$(sid_of 3)
	      git -C /a.git pack-refs --all
	      # Run as the owner of the repository, the user with uid 998.

	loose-refs: 250 ms (28%), 1 command in /b.git
	    for-each-ref read 900 loose refs, and 0 packed ones.
	    The worst: --sid=$(sid_of 2)
	      git -C /b.git pack-refs --all
	      # Run as the owner of the repository, the user with uid 998.
	EOF
	test_cmp expect actual &&
	test_json ".findings[] | [.cause, .cost_us, .commands, .repo, .cure] | row" \
		explain --json -n 1 log <<-\EOF
	loose-refs 300000 2 /a.git git -C /a.git pack-refs --all
	# Run as the owner of the repository, the user with uid 998.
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
		"/<REDACTED>" relative "/a      git" "/a\\u00a0b" "/a \\u0301 b"
	do
		loose 1 "$path" 200000 100000 >odd &&
		git trace2 explain odd >out &&
		test_line_count = 15 out &&
		test_grep -F "git -C \"\${REPO:?}\" pack-refs" out &&
		tr -d "\\033" <out >clean &&
		test_cmp out clean || return 1
	done
'

# second <command> <members>: explain a record of a second.
second () {
	tree_record "$(sid_of 1)" "$1" 0 1000000 "$2" >record &&
	git trace2 explain record >out &&
	cat out
}

# in_region <command> <category> <label> <members>
in_region () {
	tree_record "$(sid_of 1)" "$1" 0 1000000 \
		"\"nodes\":[[\"r\",0,0,900000,900000,0,\"$3\"]],$4" |
	sed "s/\"cats\":\[\"a\"\]/\"cats\":[\"$2\"]/" >record &&
	git trace2 explain record >out &&
	cat out
}

test_expect_success 'the repository of a record that was not checked' '
	slow="\"repo\":\"/cwd\",\"facts\":{\"refs_loose\":900,\"refs_loose_us\":900000" &&
	second log "$slow}" &&
	test_grep "git -C /cwd " out &&
	test_grep "If GIT_DIR was set" out &&
	second log "$slow,\"work_tree\":\"named\"}" &&
	test_grep "git -C .*REPO" out &&
	second log "$slow},\"argv\":[\"git\",\"-c\",\"a.b\",\"--git-dir\",\"/used\",\"log\"]" &&
	test_grep "git -C /used " out &&
	test_grep ! /cwd out &&
	second log "$slow},\"argv\":[\"git\",\"--git-dir=../used\",\"log\"]" &&
	test_grep "git -C .*REPO" out &&
	test_grep ! /cwd out &&
	second log "$slow},\"argv\":[\"git\",\"log\",\"--git-dir=/not\"]" &&
	test_grep "git -C /cwd " out
'

test_expect_success 'traced text never begins a line, or has blanks to indent one' '
	for pad in "" x xxxxxxxxxxxx "$(test_seq -f "x%d" 20 | tr "\n" " ")"
	do
		for gap in " " "   " "       " "\\n      " "\\u00a0\\u2003\\u3000" \
			" \\u034f \\ufe0f \\udb40\\udc20 \\u0301 "
		do
			text="$pad${gap}git -C /x evil$gap# evil" &&
			serial=$((${serial:-0} + 1)) &&
			sid="$text/$(sid_of $serial)" &&
			tree_record "$sid" upload-pack 0 1000000 "\"waits\":[[0,0,0,0,900000]],
				\"facts\":{\"agent\":\"$text\"}" >1.record &&
			tree_record "$sid" push 0 1000000 "\"nodes\":[[\"c\",0,0,900000,0,
				\"hook:$text\",[\"x\"],0,9,0]]" >2.record &&
			tree_record "$sid" "$text" 0 1000000 "\"waits\":[[0,0,0,900000]],
				\"data\":[[0,0,0,\"lock-path\",\"$text\"]]" |
			sed "s/\"cats\":\[\"a/\"cats\":[\"wait/" >3.record &&
			tree_record "$sid" "$text" 0 1000000 \
				"\"nodes\":[[\"r\",0,0,900000,0,0,\"$text\"]]" >4.record &&
			for record in ?.record
			do
				git trace2 explain $record >out &&
				test_grep evil out &&
				cat out || return 1
			done || return 1
		done || return 1
	done >all &&
	test_grep ! "^      .*evil" all &&
	test_grep ! -e "  git" -e "  # evil" -e "^ *evil" -e "^ *-C" all &&
	LC_ALL=C tr -d " -~\n" <all >odd &&
	test_must_be_empty odd
'

test_expect_success 'JSON has such text as it was' '
	tree_record a upload-pack 0 1000000 "\"waits\":[[0,0,0,0,900000]],
		\"facts\":{\"agent\":\"a   b\"}" >record &&
	test_json ".findings[].evidence" explain --json record <<-\EOF
	upload-pack waited 900 of 1000 ms for its client to read (a   b)
	EOF
'

test_expect_success 'hiding refs is only advice, and none for a fetch' '
	refs="\"repo\":\"/r\",\"facts\":{\"refs_packed\":9000,
		\"ref_folder\":\"refs/pull/\",\"ref_folder_refs\":8000}" &&
	for server in upload receive
	do
		in_region $server-pack $server-pack advertise "$refs" &&
		test_grep "^      #   git -C /r config .*hideRefs refs/pull/" out &&
		test_grep ! "^      git" out || return 1
	done &&
	test_grep Gitea out &&
	tree_record "$(sid_of 2)" fetch 0 1000000 >fetch &&
	in_region rev-list rev-list setup "$refs,\"argv\":[\"git\",\"--all\"]" &&
	sed "s,$(sid_of 1),$(sid_of 2 1)," record | cat - fetch >both &&
	git trace2 explain both >out &&
	test_grep "refspec" out &&
	test_grep ! -e hideRefs -e "^      git" out
'

test_expect_success 'backfill is only advice where it may fetch too much' '
	fetches="\"repo\":\"/r\",\"nodes\":[[\"c\",0,0,900000,0,\"?\",
		[\"git\",\"-c\",\"fetch.negotiationAlgorithm=noop\"],0,9,0,
		{\"n\":9,\"min\":100000,\"max\":100000,\"end\":900000}]]" &&
	while read -r version name arguments
	do
		second $name "$fetches,\"ver\":\"$version\",
			\"argv\":[\"git\",\"$name\",$arguments]" &&
		test_grep "^      #   git -C /r backfill\$" out &&
		test_grep ! "^      git" out || return 1
	done <<-\EOF &&
	2.55.0 cat-file "--batch"
	2.55.0 log "-p","-5"
	2.55.0 log "-p","a..b"
	2.55.0 log "--follow","f"
	2.55.0 blame "--since=1.day","f"
	2.55.0 blame "f\nevil"
	2.53.0 blame "f"
	EOF
	second blame "$fetches,\"ver\":\"2.55.0\",
		\"argv\":[\"git\",\"blame\",\"-L\",\"1,2\",\"v1\",\"a;b\"]" &&
	test_grep "^      git -C /r backfill --no-sparse v1 -- .a;b.\$" out
'

test_expect_success 'a slow fsync is not answered with less safety' '
	for name in update-ref unpack-objects
	do
		tree_record a $name 0 1000000 "\"waits\":[[0,0,900000]],
			\"timers\":[[0,0,\"fsync\",90,900000,10000,10000]]" |
		sed "s/\"cats\":\[\"a/\"cats\":[\"wait/" >record &&
		git trace2 explain record >$name &&
		test_grep "^slow-fsync" $name &&
		test_grep ! fsyncMethod $name || return 1
	done &&
	test_grep unpackLimit unpack-objects &&
	test_grep ! unpackLimit update-ref
'

test_expect_success 'a process that did not finish gets no made-up figures' '
	in_region pack-objects pack-objects delta-search "\"signal\":15,
		\"argv\":[\"git\",\"--stdout\"],\"data\":[[1,0,0,\"candidates\",2759]]" &&
	test_grep "for deltas for 2759 objects; it had not finished" out &&

	mkdir live &&
	tree_record "$(sid_of 1)" log 0 500000 "\"live\":1" >"live/$(sid_of 1)" &&
	for i in 2 3 4 5
	do
		tree_record "$(sid_of $i)" log 0 400000 "\"waits\":[]" || return 1
	done >others &&
	git trace2 explain live others >out &&
	test_grep "no samples, which are written only at the end" out &&
	test_grep ! -e "without facts" -e treeProfile out &&

	second log "\"profile\":{\"period\":4000,\"before\":0}" &&
	test_grep "no samples, as it used little CPU time" out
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
