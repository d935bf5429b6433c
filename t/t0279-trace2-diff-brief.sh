#!/bin/sh

test_description='git trace2 diff --brief tells what changed'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh
. "$TEST_DIRECTORY"/lib-trace2-server-log.sh

if ! test_have_prereq JQ
then
	skip_all='jq is not available'
	test_done
fi

# brief [<option>...]: compare "before" with "after", into "text" and "json".
# shellcheck disable=SC2120
brief () {
	git trace2 diff --brief "$@" before after >text &&
	cat text &&
	test_line_count -le 25 text &&
	git trace2 diff --brief --json "$@" before after >json &&
	jq -e '[.changes[] | .cpu_us // .busy_us | fabs] | . == (sort | reverse)' json
}

# has <type> <end of the path of its first repository> [<condition for jq>]
has () {
	jq -e ".changes | any(.type == \"$1\" and
		(.repo // \"\" | endswith(\"$2\")) and (${3:-true}))" json
}

has_only () {
	jq -e ".changes | length == 1" json &&
	has "$@"
}

nothing_much () {
	test_grep "nothing much" text &&
	jq -e ".changes == []" json
}

# history <commits>: a stream for fast-import.
history () {
	awk -v count="$1" 'BEGIN {
		for (i = 1; i <= count; i++)
			printf "commit refs/heads/main\ncommitter A <a@example.com> %d +0000\ndata 0\n",
				1000000000 + i
	}'
}

# on_behalf <user> <argument of git>...: run a command as a server would for that user.
on_behalf () {
	user=$1 &&
	shift &&
	GL_USER=$user GIT_TRACE2_ENV_VARS=GL_USER \
	GIT_TRACE2_TREE="$PWD/$log" GIT_TRACE2_EVENT="$PWD/$log.event" git "$@" >/dev/null
}

# real_day <log> <polls by ci>
real_day () {
	log=$1 &&
	rm -f "$log" "$log.event" &&
	for round in 1 2 3 4 5 6
	do
		for poll in $(test_seq "$2")
		do
			on_behalf ci upload-pack --advertise-refs polled.git || return 1
		done &&
		on_behalf alice upload-pack --advertise-refs polled.git &&
		on_behalf alice upload-pack --advertise-refs refs.git &&
		on_behalf alice upload-pack --advertise-refs calm.git &&
		on_behalf bob -C graph.git rev-list --count main &&
		on_behalf bob -C calm.git rev-list --count main &&
		git -C work commit -q --allow-empty -m "$log $round" &&
		on_behalf carol -C work push -q ../hooked.git HEAD:refs/heads/main || return 1
	done
}

test_expect_success 'set up real repositories' '
	git init -q work &&
	for name in polled hooked graph refs calm
	do
		git init -q --bare $name.git || return 1
	done &&
	for name in polled refs calm
	do
		history 3 | git -C $name.git fast-import --quiet || return 1
	done &&
	git -C refs.git pack-refs --all &&
	history 8000 | git -C graph.git fast-import --quiet &&
	git -C graph.git commit-graph write --reachable &&
	real_day monday 2 &&
	real_day tuesday 2
'

test_expect_success 'two real days that are alike' '
	cp monday before &&
	cp tuesday after &&
	brief &&
	nothing_much
'

test_expect_success 'more polling, a slow hook, a deleted graph and many new refs' '
	write_script hooked.git/hooks/pre-receive <<-\EOF &&
	perl -e "select(undef, undef, undef, 0.5)" 2>/dev/null || sleep 1
	EOF
	rm -f graph.git/objects/info/commit-graph &&
	tip=$(git -C refs.git rev-parse main) &&
	test_seq -f "$tip refs/pull/%05d/head" 20000 >>refs.git/packed-refs &&
	real_day after 14 &&
	brief &&
	test_grep "/polled.git: more ref listings (upload-pack), from ci\$" text &&
	test_grep "/hooked.git: more time waiting for the pre-receive hook" text &&
	test_grep "/graph.git: the commit-graph is gone" text &&
	test_grep "/refs.git: refs went from 1 to 20001, with the most in refs/pull/" text &&
	has requests /polled.git ".before.count == 18 and .after.count == 90" &&
	has wait /hooked.git ".subject == \"pre-receive\" and .wait_us > 1500000" &&
	has state /graph.git ".state == [{name: \"commit_graph\", before: \"yes\", after: \"no\"}]" &&
	has state /refs.git ".state == [{name: \"refs\", before: 1, after: 20001}]" &&
	jq -e ".changes | length == 4" json
'

test_expect_success 'the same in stock event logs, as far as they tell' '
	cp monday.event before &&
	cp after.event after &&
	brief &&
	test_grep "^ *busy  *waiting" text &&
	has requests polled.git ".after.count - .before.count == 72" &&
	has wait hooked.git ".subject == \"pre-receive\""
'

test_expect_success 'that the logs are of different kinds is no change' '
	cp monday before &&
	cp monday.event after &&
	brief &&
	nothing_much
'

# pkt <line>...: as a client would send them, and then a flush.
pkt () {
	for line
	do
		printf "%04x%s\n" $((${#line} + 5)) "$line" || return 1
	done &&
	printf 0000
}

# small_day <log> <repository>...: three clones of each, through git-shell.
small_day () {
	log=$1 &&
	shift &&
	rm -f "$log" &&
	for repo in "$@" "$@" "$@"
	do
		{
			pkt "want $want" &&
			echo 0009done
		} >request &&
		on_behalf dan shell -c "git-upload-pack '$PWD/$repo'" <request ||
		test_path_is_missing "$repo" || return 1
	done
}

test_expect_success 'a bitmap that is gone, and a new repository, behind git-shell' '
	want=$(git -C calm.git rev-parse main) &&
	git -C calm.git repack -adbq &&
	for name in one two three new
	do
		cp -R calm.git $name.git || return 1
	done &&
	small_day before calm.git one.git two.git three.git &&
	rm one.git/objects/pack/*.bitmap &&
	small_day after calm.git one.git two.git three.git new.git &&
	brief &&
	test_grep "/one.git: the bitmap is gone" text &&
	test_grep "/new.git: new in the log, with clones (upload-pack), from dan" text &&
	jq -e ".changes | length == 2" json
'

test_expect_success 'requests that fail before they say what they want are one change' '
	rm -rf two.git &&
	small_day after calm.git one.git two.git three.git &&
	brief &&
	has failures /two.git ".after.failed == 3" &&
	test_grep "does not appear to be a git repository" text &&
	! has requests ""
'

test_expect_success 'pushes that a hook refuses are called refused' '
	for log in before after
	do
		>$log &&
		for round in 1 2 3
		do
			on_behalf carol -C work push -q ../one.git HEAD:refs/heads/$log$round ||
			test $log = after || return 1
		done &&
		write_script one.git/hooks/pre-receive <<-\EOF || return 1
		exit 3
		EOF
	done &&
	brief &&
	has_only failures /one.git ".after.refused == 3 and .after.failed == 0" &&
	test_grep "more pushes are refused" text &&
	test_grep "such as: hook:pre-receive exited with 3" text
'

test_expect_success 'an error that is gone is told in the past' '
	git trace2 diff --brief after before >text &&
	test_grep "to 0 of 3. Before, the error was: hook:pre-receive" text &&
	test_grep ! "such as" text
'

# simulate <seed> <minutes> [<assignment for awk>...]: see t0279/server.awk.
simulate () {
	seed=$1 minutes=$2 &&
	shift 2 &&
	awk -f "$TEST_DIRECTORY/t0279/server.awk" seed="$seed" minutes="$minutes" "$@" -
}

# changed <script for sed> [<further stream>...]: compare "usual" with such a day.
changed () {
	script=$1 &&
	shift &&
	cp usual.log before &&
	{
		sed "$script" usual &&
		printf "%s\n" "$@"
	} | simulate 2 240 >after &&
	brief
}

test_expect_success 'set up a made-up server' '
	cat >usual <<-\EOF &&
	id=poll request=listing repo=app user=ci rate=60 cpu=4 refs=100 region=serve/ls-refs
	id=look request=listing repos=30 user=u users=20 rate=80 cpu=4 refs=50
	id=pull request=fetch repos=30 user=u users=20 rate=50 cpu=30 spread=1 rare=0.005
	id=jobs request=clone repo=app user=ci rate=25 burst=5 cpu=100 packs=3
	id=push cmd=receive-pack request=push repos=30 user=u users=20 rate=20 cpu=20 hook=20 fail=0.03
	id=walk cmd=rev-list repo=big user=web rate=30 cpu=10 graph=yes region=rev-list/traverse
	EOF
	simulate 1 240 <usual >usual.log
'

# GIT_TEST_TRACE2_DAYS=200 is the long version.
test_expect_success 'like days give nothing much, whatever their lengths' '
	cp usual.log before &&
	for seed in $(test_seq 2 ${GIT_TEST_TRACE2_DAYS:-13})
	do
		simulate $seed $((15 << seed % 6)) <usual >after &&
		git trace2 diff --brief before after >text &&
		test_grep "nothing much" text &&
		mv after before || return 1
	done
'

test_expect_success 'jobs that send many requests at once are no surprise' '
	echo "request=clone repo=app rate=200 burst=40 cpu=10" >jobs &&
	simulate 1 120 <jobs >before &&
	for seed in 2 3 4 5
	do
		simulate $seed 120 <jobs >after &&
		brief &&
		nothing_much || return 1
	done
'

test_expect_success 'more requests, and from whom' '
	changed "/id=poll/s/rate=60/rate=240/" &&
	has_only requests /app.git ".callers[0].user == \"ci\" and
		(.after.count / .expected | . > 3 and . < 5) and
		(.cpu_us / (.after.count - .expected) | . > 4500 and . < 6500)" &&
	test_grep "/srv/app.git: more ref listings (upload-pack), from ci\$" text
'

test_expect_success 'the same change shows between a short input and a long one' '
	sed "/id=poll/s/rate=60/rate=240/" usual | simulate 3 30 >after &&
	brief &&
	has_only requests /app.git ".worse" &&
	test_grep "lengths of the two periods, 1[23]% as many requests as before" text &&
	mv after before &&
	cp usual.log after &&
	brief &&
	has_only requests /app.git "(.worse | not) and .cpu_us < 0"
'

test_expect_success 'the busiest hour is compared with the same hour of a day' '
	sed "s/\(rate=[0-9]*\)/& spread=0.3/; /id=jobs/d" usual >even &&
	simulate 4 1440 rush=0.9 sample=0.5 <even >before &&
	simulate 5 90 start=2115 rush=0.9 sample=0.5 <even >after &&
	brief &&
	nothing_much &&
	jq -e ".scale_basis == \"time-of-day\"" json
'

test_expect_success 'a stray old record does not stretch an input' '
	{
		head -n 1 usual.log | sed "s/\"t\":\[1798/\"t\":[1797/" &&
		cat usual.log
	} >before &&
	cp usual.log after &&
	brief &&
	nothing_much
'

# paced <ms between commands> <further commands>: five rounds of a script with a slow client.
paced () {
	pid=0 &&
	for round in 1 2 3 4 5
	do
		for name in log show blame diff $2
		do
			pid=$((pid + 1)) &&
			served $pid "" "$name" $((pid * $1)) 2 || return 1
		done
	done
}

test_expect_success 'a script that took longer has not sent fewer requests' '
	paced 1000 "ls-refs" >before &&
	paced 1000 "ls-refs ls-refs ls-refs ls-refs ls-refs ls-refs" >after &&
	brief &&
	has_only requests "" ".kinds[0].command == \"ls-refs\" and .expected == 5" &&
	paced 2000 "ls-refs" >after &&
	brief &&
	nothing_much
'

test_expect_success 'in a script, a few requests that stay the same set the scale' '
	for polls in 10 50
	do
		for pid in $(test_seq $polls)
		do
			served $pid "" ls-refs $((pid * 3)) 2 || return 1
		done >polls-$polls &&
		served 101 "" log 0 2 >>polls-$polls &&
		served 102 "" show 1 2 >>polls-$polls || return 1
	done &&
	cp polls-10 before &&
	cp polls-50 after &&
	brief &&
	has_only requests "" ".expected == 10 and .after.count == 50"
'

# run_of <ms between commands> <command>=<count>...: each takes 2 ms.
run_of () {
	step=$1 pid=0 &&
	shift &&
	for kind
	do
		for round in $(test_seq "${kind#*=}")
		do
			pid=$((pid + 1)) &&
			served $pid "" "${kind%=*}" $((pid * step)) 2 || return 1
		done
	done
}

test_expect_success 'one or two kinds of requests do not set their own scale' '
	run_of 3 log=10 show=10 >before &&
	run_of 500 log=70 show=70 >after &&
	brief &&
	test_grep "compared as they are" text &&
	jq -e ".scale_basis == \"none\" and (.changes | map(.expected) | add) == 20" json &&
	brief --command=log &&
	has_only requests "" ".expected == 10 and .after.count == 70" &&
	run_of 3 log=69 >after &&
	served 99 "" log 90000 2 >>after &&
	brief --command=log &&
	has_only requests "" ".expected == 10 and .after.count == 70"
'

test_expect_success 'nor do kinds that one input lacks, or that disagree' '
	run_of 3 log=10 show=30 diff=90 >after &&
	for kinds in "clone=1 status=1" log=1 "log=5 show=5 diff=5"
	do
		run_of 3 $kinds >before &&
		brief &&
		jq -e ".scale == 1 and .scale_basis == \"none\"" json || return 1
	done
'

test_expect_success 'several kinds that agree do, and a remainder says that it is scaled' '
	run_of 3 log=4 show=4 diff=4 >before &&
	run_of 3 log=20 show=20 diff=20 >after &&
	brief &&
	nothing_much &&
	test_grep "^Going by most kinds of requests, 5 times as many" text &&
	served 99 "" log 0 9000 >>after &&
	brief &&
	test_grep "^After scaling, a rise of 4" text
'

test_expect_success 'a few requests of one kind at a pace go by the lengths' '
	run_of 3000 log=5 >before &&
	run_of 3000 log=30 >after &&
	brief &&
	nothing_much &&
	jq -e ".scale_basis == \"clock\" and (.scale | round) == 6" json
'

test_expect_success 'the length of an input begins with the start of its first command' '
	served 1 "" log 0 100 >before &&
	served 2 "" log 102 3 >>before &&
	brief &&
	test_grep "^Before: 2 commands in 105 ms" text
'

# twice_a_day <polls>: what a timer runs at 04:00, and again about 12 hours later.
twice_a_day () {
	for hour in 171 214
	do
		for pid in $(test_seq "$(($1 + 9))")
		do
			name=job$((pid % 3)) &&
			if test "$pid" -gt 9
			then
				name=ls-refs
			fi &&
			served "$hour$pid" "" $name "$pid" 2 |
			sed "s/\[1798171/[1798$hour/" || return 1
		done
	done
}

test_expect_success 'bursts that a timer sends are not put down to chance' '
	twice_a_day 10 >before &&
	twice_a_day 40 >after &&
	brief &&
	has_only requests "" ".after.count == 80" &&
	jq -e ".scale_basis == \"clock\"" json
'

test_expect_success 'as many requests in a quarter of the time are more' '
	cp usual.log before &&
	simulate 3 60 sample=4 <usual >after &&
	brief &&
	has_only requests "" ".worse and (.after.count / .expected | . > 3.5 and . < 4.5)"
'

test_expect_success 'one huge command is a change if its kind is new, and else is mentioned' '
	for name in gc rev-list
	do
		{
			cat usual.log &&
			tail -n 1 usual.log | sed "s/\"sid\":\"2026/\"sid\":\"2027/
				s/\"cmd\":\"[^\"]*/\"cmd\":\"$name/; s/\"repo\":\"[^\"]*/\"repo\":\"\/huge/
				s/\"ru\":\[[0-9]*/\"ru\":[900000000/; s/,\"kept\".*/}/"
		} >$name.log || return 1
	done &&
	cp usual.log before &&
	cp gc.log after &&
	brief &&
	has_only requests /huge ".cpu_us == 900000000" &&
	cp rev-list.log after &&
	brief &&
	test_grep "^A rise of 900 s of CPU, mostly in /huge, may be chance" text
'

test_expect_success 'a crawler is one change, and so is a rush of many users' '
	changed "" "request=listing repos=30 user=bot rate=80 cpu=4 refs=50" &&
	has_only requests "" ".callers[0].user == \"bot\" and .repo_count > 10" &&
	changed "/id=pull/s/rate=50/rate=250/" &&
	has_only requests "" ".kinds[0].request == \"fetch\" and .repo_count > 10"
'

test_expect_success 'that one user has taken over from another is no change' '
	changed "s/user=ci/user=other/" &&
	nothing_much
'

test_expect_success 'repositories that came or went' '
	changed "/id=walk/d" "request=clone repo=fresh user=dan rate=10 cpu=200" \
		"request=listing repo=fresh user=eve rate=20" &&
	test_grep "/srv/fresh.git: new in the log, with clones (upload-pack) and ref listings" text &&
	test_grep "/srv/big.git: gone from the log, with its rev-list commands" text &&
	jq -e ".changes | length == 2" json
'

test_expect_success 'dearer requests, with their repository and activity' '
	changed "/id=walk/s/cpu=10/cpu=50/" &&
	has_only cost /big.git ".activity == \"walk-objects\" and
		(.after.each_us / .before.each_us | . > 4 and . < 5.5) and
		(.cpu_us / .after.count - .after.each_us + .before.each_us | fabs < 2)" &&
	changed "/id=walk/s/cpu=10/cpu=10 rare=0.3/" &&
	has_only cost /big.git
'

test_expect_success 'more requests to a dear repository are not dearer requests' '
	echo "cmd=rev-list repo=huge rate=5 cpu=500" >huge &&
	cat usual huge | simulate 6 240 >before &&
	sed "s/rate=5 /rate=40 /" usual huge | simulate 7 240 >after &&
	brief &&
	has_only requests /huge.git
'

test_expect_success 'a change of state takes in the cost that came of it' '
	changed "/id=walk/s/cpu=10 graph=yes/cpu=80 graph=no/" &&
	has_only state /big.git ".activity == \"walk-objects\" and .cpu_us > 5000000" &&
	changed "/id=jobs/s/packs=3/packs=300/" &&
	has_only state /app.git ".cpu_us == 0" &&
	test_grep "packs went from 3 to 300" text
'

test_expect_success 'a hook that is slow everywhere is one change' '
	changed "/id=push/s/hook=20/hook=2000/" &&
	has_only wait "" ".repo_count > 5 and .cpu_us == 0 and .finding == \"slow-hook\""
'

test_expect_success 'a want of cores is one change' '
	changed "s/\$/ core=60/" &&
	has_only wait "" ".activity == \"cpu-wait\""
'

test_expect_success 'a new Git that is slower is one change' '
	changed "s/cpu=\([0-9]*\)/cpu=\10 version=2.56.0/" &&
	has_only version "" ".cpu_us > 0" &&
	test_grep "Git went from 2.55.0 to 2.56.0" text
'

test_expect_success 'failures, which are no bargain' '
	changed "/id=jobs/s/cpu=100/cpu=1 fail=1/" &&
	has_only failures /app.git ".before.failed == 0 and .after.failed == .after.count" &&
	test_grep "such as: bad object 1234" text &&
	changed "/id=walk/s/\$/ fail=0.3 signal=11/" &&
	has_only failures /big.git &&
	changed "/id=jobs/s/\$/ fail=0.6 signal=13/" &&
	has_only failures /app.git ".after.cut_off > 0"
'

test_expect_success 'another sampling rate is one change, and hides no other' '
	cp usual.log before &&
	sed "/id=poll/s/rate=60/rate=900/" usual | simulate 8 480 sample=0.2 >after &&
	brief &&
	test_grep "fewer requests of most kinds" text &&
	test_grep trace2.treeSample text &&
	has requests /app.git ".worse and .callers[0].user == \"ci\"" &&
	jq -e ".changes | length == 2" json
'

test_expect_success 'it is none if the records say so' '
	simulate 8 480 sample=0.2 \
		more=",\"params\":[[\"system\",\"trace2.treesample\",\"0.2\"]]" <usual >after &&
	brief &&
	nothing_much
'

test_expect_success 'a finding that goes with no other change' '
	for pid in $(test_seq 10 39)
	do
		for log in before after
		do
			if test $log = before
			then
				print=$pid
			else
				print=same
			fi &&
			tree_record $(sid_of $pid) upload-pack ${pid}000000 201000 \
				"\"repo\":\"/srv/a.git\",\"ru\":[1000,0,0,0,0,0,0,0,0],
				\"facts\":{\"request\":\"clone\",\"fingerprint\":\"$print\"}" >>$log.same &&
			tree_record $(sid_of $pid 1) pack-objects ${pid}000500 200000 \
				"\"repo\":\"/srv/a.git\",\"ru\":[200000,0,0,0,0,0,0,0,0]" >>$log.same ||
			return 1
		done
	done &&
	cp before.same before &&
	cp after.same after &&
	brief &&
	has_only finding /a.git ".worse and .finding == \"repeated-request\"" &&
	cp before.same after &&
	cp after.same before &&
	brief &&
	test_grep "/srv/a.git: explain no longer finds repeated-request" text
'

test_expect_success 'many changes fit, and a slow hook keeps its place' '
	set -- &&
	for i in $(test_seq 1 14)
	do
		set -- "$@" "cmd=log repo=new$i user=new$i rate=15 cpu=$((200 + 20 * i))" || return 1
	done &&
	changed "/id=push/s/hook=20/hook=500/" "$@" &&
	has wait "" &&
	test_grep "^[0-9] more changes have" text &&
	jq -e "(.changes | length) + .omitted == 15" json
'

test_expect_success 'repositories that were forgotten do not look new' '
	sed "s/repos=30/repos=3000/" usual >wide &&
	simulate 9 480 <wide >before &&
	simulate 10 480 <wide >after &&
	test_env GIT_TEST_TRACE2_STREAM_BYTES=100k brief &&
	nothing_much &&
	sed "/id=poll/s/rate=60/rate=240/; /id=walk/s/cpu=10 graph=yes/cpu=80 graph=no/" wide |
	simulate 10 480 >after &&
	test_env GIT_TEST_TRACE2_STREAM_BYTES=100k brief &&
	has requests /app.git &&
	has state /big.git &&
	jq -e ".changes | length == 2" json
'

test_expect_success '--server-log names the RPC, the project and the user' '
	>log &&
	for pid in $(test_seq 10 33)
	do
		served $pid old-$pid log ${pid}000 10 >>old &&
		served 1$pid new-$pid log ${pid}500 200 >>new &&
		rpc old-$pid FindCommits $((pid * 1000 - 1)) 20 >>old.log &&
		rpc new-$pid FindCommits $((pid * 1000 + 499)) 210 >>log || return 1
	done &&
	cp old before &&
	cp new after &&
	brief --server-log=old.log --server-log=log &&
	has_only cost "$widgets" ".project == \"acme/widgets\" and .kinds[0].rpc == \"FindCommits\"" &&
	test_grep "acme/widgets (/srv/$widgets): log commands (FindCommits) got dearer" text
'

test_expect_success 'a server log of just one input makes no kind new' '
	brief --server-log=log &&
	has_only cost "$widgets" ".project == \"acme/widgets\""
'

test_expect_success 'one command on each side' '
	served 1 a log 0 600 >before &&
	served 2 b log 0 700 >after &&
	brief &&
	test_grep "so few commands" text &&
	served 2 b log 0 6 >after &&
	brief &&
	has_only cost "$widgets" ".cpu_us == -297000"
'

test_expect_success 'inputs with no commands' '
	brief --command=none 2>err &&
	test_grep "nothing to compare: neither" text &&
	served 3 c show 0 6 >>after &&
	brief --command=show &&
	test_grep "no commands before" text &&
	>after &&
	test_must_fail git trace2 diff --brief before after >text 2>err &&
	test_must_be_empty text &&
	test_grep "after: the input is empty" err
'

test_expect_success 'hostile names stay text, on their line' '
	long=$(printf "%0500d" 0) &&
	changed "" "cmd=x\\u001b[2J\\n repo=\\n\\n$long\\u202e user=\\r\\n\\\"<b> rate=100" &&
	has_only requests ".git" ".callers[0].user == \"\\r\\n\\\"<b>\"" &&
	test_line_count = 6 text &&
	test_grep -F "/srv/\\n\\n000" text &&
	test_grep -F "0\\u202e.git: new in the log, with x\\x1b[2J\\n commands, from \\x0d\\n\"<b>" text &&
	test_grep ! "$long" text
'

test_expect_success '--brief has no picture, and can go to a file' '
	test_must_fail git trace2 diff --brief --format=svg before after 2>err &&
	test_grep "cannot be used together" err &&
	git trace2 diff --brief --format=json -o file before after &&
	test_cmp json file
'

test_done
