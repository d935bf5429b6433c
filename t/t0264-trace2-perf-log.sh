#!/bin/sh

test_description='git trace2 reads GIT_TRACE2_PERF logs'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

if ! test_have_prereq JQ
then
	skip_all='skipping tests of perf logs, jq is not available'
	test_done
fi

# perf_log: pad "<clock>|<depth>|<event>|<t_abs>|<t_rel>|<category>|<message>"
# as Git does. The clock is in seconds after noon.
perf_log () {
	while IFS="|" read -r clock depth event t_abs t_rel category message
	do
		printf "12:00:%s %-28s | d%s | %-24s | %-12s | %3s | %9s | %9s | %-12s | %s\n" \
			"$clock" file.c:1 "$depth" main "$event" "" "$t_abs" "$t_rel" \
			"$category" "$message" || return 1
	done
}

brief () {
	sed "s/^[^|]*| //" "$@"
}

times='nodes | [.name, .wall_us, .link // empty, (select(.inferred) | "lines")] | row'

test_expect_success 'set up a log' '
	perf_log >pull <<-\EOF &&
	00.000400|0|version||||2.39.2
	00.000500|0|start|0.000500|||git pull '\''my remote'\''
	00.000700|0|def_repo||||worktree:'\''/home/a u/thor'\''
	00.000800|0|cmd_name||||pull (pull)
	00.100000|0|region_enter|0.100000||index|label:do_read_index .git/index
	00.150000|0|data|0.150000|0.050000|index|..read/cache_nr:1234
	00.300000|0|region_leave|0.300000|0.200000|index|label:do_read_index .git/index
	00.400000|0|child_start|0.400000|||[ch0] class:? argv:[git fetch --update-head-ok '\''my remote'\'']
	00.500300|1|version||||2.39.2
	00.500400|1|start|0.000400|||/usr/lib/git-core/git fetch --update-head-ok '\''my remote'\''
	00.500500|1|cmd_name||||fetch (pull/fetch)
	01.000000|1|region_enter|0.500000||progress|label:Receiving objects
	03.000000|1|region_leave|2.500000|2.000000|progress|label:Receiving objects
	03.100000|1|error||||no space | none at all
	03.500000|1|exit|3.000000|||code:1
	03.500000|1|atexit|3.000000|||code:1
	03.600000|0|child_exit|3.600000|3.200000||[ch0] pid:77 code:1
	04.000000|0|exit|4.000000|||code:1
	04.000000|0|timer|||wait|name:lock intervals:2 total:0.300000 min:0.100000 max:0.200000
	04.000000|0|counter|||fsync|name:hardware-flush value:3
	04.000000|0|atexit|4.000000|||code:1
	EOF
	cat >pull.times <<-\EOF
	pull 4000000
	index/do_read_index 200000
	fetch 3200000
	fetch 3000000
	progress/Receiving objects 2000000
	EOF
'

test_expect_success 'a full log has all that an event log has' '
	test_json "$times" export pull <pull.times &&
	test_json "[.argv, .repo, .version, .exit_code, .estimated, .unix_us], [.timers, .counters],
		(.children[0] | [.message, .data]), (.children[1] | [.pid, .children[0].start_us,
		.children[0].errors[0]]) | row" export pull <<-\EOF
	["git","pull","my remote"] /home/a u/thor 2.39.2 1 null 43200000000
	{"wait/lock":{"count":2,"total_us":300000,"min_us":100000,"max_us":200000}} {"fsync/hardware-flush":3}
	.git/index {"index/read/cache_nr":1234}
	77 500000 no space | none at all
	EOF
'

test_expect_success 'a brief log has the same durations' '
	brief pull >pull.brief &&
	test_json "$times" export pull.brief <pull.times &&
	echo true | test_json .estimated export pull.brief
'

# same_tree <file>: as that of "pull", with no complaint.
same_tree () {
	git trace2 export pull >expect &&
	git trace2 export "$1" >actual 2>err &&
	test_cmp expect actual &&
	test_must_be_empty err
}

test_expect_success 'quoted in a mail' '
	{
		echo "On Monday, A U Thor wrote:" &&
		sed "s/^/> > /" pull &&
		printf "\nIs d0 | the top?\n-- \nC O Mitter\n"
	} | append_cr >mail &&
	same_tree mail
'

test_expect_success 'with only CR between its lines' '
	tr "\n" "\r" <pull >terminal &&
	same_tree terminal
'

test_expect_success 'wrapped by a mail program' '
	sed "/error/s/| no space.*/| full/" pull >short &&
	git trace2 export short | jq -c "del(.. | .sid?)" >expect &&
	fold -s -w 72 short |
	sed -e "s/ *\$//; s/^/> /" -e "/pull (pull)/a\\
> Updating 1..2" >wrapped &&
	git trace2 export wrapped >out &&
	jq -c "del(.. | .sid?)" out >actual &&
	test_cmp expect actual
'

test_expect_success 'with its blanks squeezed, or made unbreakable' '
	tr -s " " <pull >squeezed &&
	same_tree squeezed &&
	sed "s/  /$(printf "\302\240") /g" pull >pasted &&
	same_tree pasted
'

test_expect_success 'among the output of Git, and behind the time of a CI job' '
	sed -e "/d1/s/.*/remote: &        /" \
	    -e "/child_exit/s/^/Receiving objects:  50% (1\/2)Q/" \
	    -e "s/^/2026-01-01T09:08:07.654321Z /" \
	    -e "/def_repo/a\\
 file | 2 +-" pull | q_to_cr >mixed &&
	same_tree mixed
'

test_expect_success 'inside the JSON of a container' '
	jq -Rc "{log: (. + \"\n\"), stream: \"stderr\"}" pull >container &&
	same_tree container
'

test_expect_success ICONV,GZIP 'in UTF-16, and gzipped' '
	iconv -f UTF-8 -t UTF-16LE <pull | gzip >wide.gz &&
	same_tree wide.gz
'

test_expect_success 'from Git 2.22, which had no brackets' '
	sed "s/argv:\[\(.*\)\]/argv: \1/; s/| git pull/|  git pull/" pull >old &&
	same_tree old
'

test_expect_success 'across midnight' '
	sed "s/^12:00:00/23:59:59/; s/^12:00:01/00:00:00/
	     s/^12:00:03/00:00:02/; s/^12:00:04/00:00:03/" pull >night &&
	sed "s/^12:00/00:01/" pull >>night &&
	test_json "[.unix_us, .wall_us, .children[1].children[0].start_us] | row" \
		export night <<-\EOF
	86399000000 4000000 500000
	86460000000 4000000 500000
	EOF
'

test_expect_success 'an excerpt, with no start and no end' '
	sed -n 5,7p pull >excerpt &&
	test_json "$times" export excerpt <<-\EOF &&
	? 300000
	index/do_read_index 200000
	EOF
	grep "region_.*progress" pull | sed "s/ d1 / d0 /" | cat - excerpt | brief >two &&
	git trace2 verify two >out &&
	test_counts out commands=2 regions=2
'

test_expect_success 'damaged lines are named, and not misread' '
	sed "6s/ | index.*//; 15,16s/code:1/code:/" pull >damaged &&
	test_expect_code 1 git trace2 verify damaged >out 2>err &&
	test_counts out processes=2 regions=2 bad-lines=3 killed=1 &&
	test_grep "damaged:6: the line of the perf log is cut short" err
'

test_expect_success 'secrets are redacted' '
	perf_log >secrets <<-\EOF &&
	00.000000|0|start|0.000000|||git -c '\''http.extraHeader=A: SECRET'\'' fetch https://SECRET@h/
	00.000000|0|def_param|||scope:comman|http.https://h:8080/.extraheader:A: SECRET
	00.000000|0|def_param|||scope:global|url.https://a.b:SECRET@h/.insteadof:x
	00.000000|0|def_param|||scope:local|remote.origin.url:https://u:SECRET@h/
	00.000000|0|error||||no http://h/?token=SECRET
	EOF
	git trace2 export secrets >out &&
	test_grep ! SECRET out &&
	test_grep "\"command\".*http.https://h:8080/.extraheader\"" out
'

test_expect_success 'set up two commands that overlap' '
	perf_log >overlap <<-\EOF &&
	00.000100|0|start|0.000100|||git gc
	00.500100|0|start|0.000100|||git status
	00.500200|0|cmd_name||||gc (gc)
	00.500300|0|cmd_name||||status (status)
	01.000000|0|region_enter|1.000000||a|label:pack
	01.100000|0|region_enter|0.600000||a|label:scan
	02.000000|0|region_leave|2.000000|1.000000|a|label:pack
	02.600000|0|region_leave|2.100000|1.500000|a|label:scan
	03.000000|0|atexit|3.000000|||code:0
	03.200000|0|atexit|2.700000|||code:0
	05.000100|0|start|0.000100|||git log
	06.000000|0|atexit|1.000000|||code:0
	EOF
	cat >overlap.times <<-\EOF
	gc 3000000 lines
	a/pack 1000000
	status 2700000 lines
	a/scan 1500000
	log 1000000
	EOF
'

test_expect_success 'their lines are told apart, and marked as inferred' '
	test_json "$times" export overlap <overlap.times &&
	git trace2 show overlap >out &&
	test_grep "gc \[lines inferred\]" out
'

test_expect_success 'the mark survives an export as records' '
	git trace2 export --format=tree -o records overlap &&
	test_json "$times" export records <overlap.times
'

test_expect_success 'a command that was killed casts no doubt on the next' '
	{ sed 5q pull && sed "s/^12:00/12:01/" pull; } >killed &&
	brief killed >killed.brief &&
	for log in killed killed.brief
	do
		test_json "[.end, .inferred, ([nodes] | length)] | row" export $log <<-\EOF || return 1
		unknown null 2
		exit null 5
		EOF
	done
'

test_expect_success 'of several running children, the one that fits is inferred' '
	perf_log >children <<-\EOF &&
	00.000100|0|start|0.000100|||git fetch --all
	00.100000|0|child_start|0.100000|||[ch0] class:? argv:[git fetch one]
	00.200000|0|child_start|0.200000|||[ch1] class:? argv:[git fetch two]
	00.300000|1|start|0.000000|||git fetch two
	00.400000|1|atexit|0.100000|||code:0
	00.500000|0|child_exit|0.500000|0.300000||[ch1] pid:2 code:0
	00.600000|0|child_exit|0.600000|0.500000||[ch0] pid:1 code:0
	EOF
	test_json ".children[] | [.pid, .children[0].link] | row" export children <<-\EOF
	1 null
	2 inferred
	EOF
'

test_expect_success 'a program that was exec()ed goes on as its process' '
	perf_log >exec <<-\EOF &&
	00.000100|0|start|0.000100|||git-shell
	00.100000|0|exec|0.100000|||id:0 argv:[git upload-pack a]
	00.200000|1|start|0.000000|||git upload-pack a
	01.000000|1|atexit|0.800000|||code:0
	EOF
	test_json "$times" export exec <<-\EOF
	shell 1000000
	upload-pack 800000
	EOF
'

shape='def shape: {kind, name, count, unfinished, argv, exit_code, class, message,
	errors, children: ([.children[]? | shape] | sort),
	data: (.data // {} | keys)}; shape'

# as_events <perf target> <command>...: the perf log gives the tree of the events.
as_events () {
	target=$1 &&
	shift &&
	rm -f run.event run.perf &&
	GIT_TRACE2_EVENT="$PWD/run.event" GIT_TRACE2_PERF="$PWD/$target" "$@" &&
	git trace2 export run.event >event.json &&
	git trace2 export "$target" >perf.json &&
	jq "$shape" event.json >expect &&
	jq "$shape" perf.json >actual &&
	test_cmp expect actual
}

test_expect_success !MINGW 'a real commit, with a hook and odd arguments' '
	test_commit one &&
	test_hook pre-commit <<-\EOF &&
	git rev-parse HEAD && git diff --cached
	EOF
	as_events run.perf git -c maintenance.auto=false commit --allow-empty \
		-m "it${SQ}s [one]!$LF$LF  and | two" -m ""
'

test_expect_success !MINGW 'a real fetch, whose categories are cut short' '
	git clone -q "file://$PWD" clone &&
	test_commit two &&
	as_events run.perf git -C clone -c maintenance.auto=false ls-remote &&
	GIT_TRACE2_PERF="$PWD/fetch.perf" git -C clone fetch &&
	git trace2 show fetch.perf >out &&
	test_grep "negotiation_v2/round" out
'

test_expect_success !MINGW 'a folder has a file for each process, and their dates' '
	mkdir folder &&
	as_events folder git clone -q "file://$PWD" again &&
	jq "[recurse(.children[]?) | .sid // empty] | sort" event.json >expect &&
	jq "[recurse(.children[]?) | .sid // empty] | sort" perf.json >actual &&
	test_cmp expect actual
'

test_expect_success !MINGW 'its processes are not counted again beside their records' '
	mkdir beside &&
	GIT_TRACE2_TREE="$PWD/run.tree" GIT_TRACE2_PERF="$PWD/beside" git -C clone ls-remote &&
	git trace2 verify run.tree beside >out &&
	test_counts out commands=1 processes=2 duplicates=2
'

test_done
