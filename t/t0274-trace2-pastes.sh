#!/bin/sh

test_description='git trace2 reads logs as people paste them'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

if ! test_have_prereq JQ
then
	skip_all='skipping tests of pasted logs, jq is not available'
	test_done
fi

# clocked: put the clock and the source line of Git before "<seconds> <message>".
clocked () {
	sed "s/^\([0-9.]*\) /12:00:\1 git.c:460               /"
}

silences='.plain_logs[].silences[] | [.us, .line, .text] | row'

test_expect_success 'set up a GIT_TRACE log' '
	clocked >plain <<-\EOF &&
	00.000000 trace: built-in: git commit -m '\''one two'\''
	00.000500 trace: run_command: cd sub; unset GIT_DIR GIT_PREFIX; GIT_EDITOR=: .git/hooks/pre-commit
	03.000500 trace: run_command: gpg -bsau key
	03.200500 trace: run_command: git gc --auto
	EOF
	cat >plain.silences <<-\EOF
	3000000 2 run_command: .git/hooks/pre-commit
	200000 3 run_command: gpg -bsau key
	EOF
'

for command in explain show
do
	test_expect_success "$command answers a GIT_TRACE log" '
		git trace2 $command plain >out 2>err &&
		test_must_be_empty err &&
		test_grep "^plain is a GIT_TRACE log" out &&
		test_grep "starts but no ends" out &&
		test_grep "3.00 s  *line 2: run_command: .git/hooks/pre-commit" out &&
		test_grep "line 4: run_command: git gc --auto" out &&
		test_grep "^      git trace2 record .* git commit <arguments>" out
	'
done

test_expect_success 'those that need a tree name the one that does not' '
	test_expect_code 1 git trace2 export plain >out 2>err &&
	test_must_be_empty out &&
	test_grep "plain: this is a GIT_TRACE log.*git trace2 explain" err
'

test_expect_success 'the JSON is one object, also with other inputs' '
	test_json "$silences" explain --json plain <plain.silences &&
	tree_record a status 0 200000 >record &&
	cp plain copy &&
	echo "1 2" |
	test_json "[.commands, (.plain_logs | length)] | row" \
		explain --json plain record copy
'

test_expect_success 'quoted, with CRLF, among other output, and past midnight' '
	sed -e "s/^12:00:00/23:59:59/; s/^12:00:03/00:00:02/" \
	    -e "3s/^/Counting:  50% (1\/2)Q/; s/^/> /" plain |
	q_to_cr | append_cr >mail &&
	echo "> Any ideas?" >>mail &&
	test_json "$silences" explain --json mail <plain.silences
'

test_expect_success 'with blanks that do not break' '
	sed "s/ /$(printf "\302\240")/g" plain >pasted &&
	test_json "$silences" explain --json pasted <plain.silences
'

test_expect_success 'the clock of a server is not compared with ours' '
	echo "remote: 15:00:00.000000 git.c:1 trace: built-in: git log" |
	cat plain - >remote &&
	test_json "$silences" explain --json remote <plain.silences
'

test_expect_success 'a pause between two commands is marked' '
	echo "09.000000 trace: built-in: git status" | clocked >next &&
	sed 1q plain | cat - next >two &&
	git trace2 explain two >out &&
	test_grep "or a pause before the next command" out &&
	cat plain next >one &&
	git trace2 explain one >out &&
	test_grep ! "or a pause" out
'

test_expect_success 'a bare log has no times' '
	GIT_TRACE="$PWD/bare" git status &&
	git trace2 explain bare >out &&
	test_grep "no times at all" out &&
	test_grep "git status <arguments>" out
'

test_expect_success 'GIT_TRACE_PERFORMANCE gives the longest commands' '
	clocked >performance <<-\EOF &&
	01.000000 performance: 0.250000999 s:  refresh index
	02.000000 performance: 0.500000000 s: git command: '\''git'\'' '\''gc'\''
	03.000000 performance: 3.000000000 s: git command: git -C r pull
	EOF
	test_json ".plain_logs[] | .variable, .better_log,
		(.commands[], .steps[], .silences[] | [.us, .text] | row)" \
		explain --json performance <<-\EOF
	GIT_TRACE_PERFORMANCE
	git trace2 record -o git.trace -- git pull <arguments>
	3000000 git -C r pull
	500000 git gc
	250000 refresh index
	EOF
'

test_expect_success 'lines of packets and of curl count too' '
	clocked >wire <<-\EOF &&
	00.000000 == Info:   Trying 192.0.2.1:443...
	04.000000 <= Recv data: {"cut":"sho
	06.000000 packet:        fetch> done
	07.000000 packet:        fetch< packfile
	EOF
	git trace2 explain wire 2>err &&
	test_must_be_empty err &&
	test_json "$silences" explain --json wire <<-\EOF
	4000000 1 == Info:   Trying 192.0.2.1:443...
	2000000 2 <= Recv data
	1000000 3 packet:        fetch> done
	EOF
'

test_expect_success 'secrets are redacted, and control characters spelled out' '
	clocked <<-\EOF | tr "~" "\033" >secrets &&
	00.000000 trace: built-in: git config http.extraHeader '\''A: SECRET'\''
	01.000000 trace: run_command: TOKEN=SECRET git-remote-https https://u:SECRET@h/
	02.000000 => Send header: Authorization: Basic SECRET
	03.000000 => Send header: GET /r/info/refs?private_token=SECRET HTTP/1.1
	04.000000 <= Recv header: Set-Cookie: id=SECRET
	05.000000 performance: 5.0 s: git command: git -c '\''http.extraHeader=A: SECRET'\'' ~[2J
	EOF
	git trace2 explain secrets >out &&
	git trace2 explain --json secrets >>out &&
	test_grep ! SECRET out &&
	test_grep ! "$(printf "\033")" out &&
	test_grep "line 5: <= Recv header" out
'

times='nodes | [.name, .wall_us] | row'

test_expect_success 'set up a GIT_TRACE2 log' '
	clocked >normal <<-\EOF &&
	00.000000 version 2.39.5
	00.000000 start git clone r
	00.000100 cmd_name clone (clone)
	00.100000 child_start[0] '\''git-upload-pack r'\''
	00.200000 start git-upload-pack r
	00.200100 cmd_name upload-pack (clone/upload-pack)
	00.300000 child_start[0] git pack-objects
	00.400000 child_exit[0] pid:3 code:0 elapsed:0.100000
	00.500000 child_start[1] git index-pack
	00.600000 start git index-pack
	00.600100 cmd_name index-pack (clone/index-pack)
	00.700000 atexit elapsed:0.100000 code:0
	00.800000 child_exit[1] pid:4 code:0 elapsed:0.300000
	00.900000 atexit elapsed:0.700000 code:0
	01.000000 child_exit[0] pid:2 code:0 elapsed:0.900000
	01.000000 child_start[2] cd r; .git/hooks/post-checkout 1
	03.000000 child_exit[2] pid:5 code:0 elapsed:2.000000
	03.000000 exit elapsed:3.000000 code:0
	03.000000 atexit elapsed:3.000000 code:0
	EOF
	cat >normal.times <<-\EOF
	clone 3000000
	git-upload-pack 900000
	upload-pack 700000
	pack-objects 100000
	index-pack 300000
	index-pack 100000
	hook:post-checkout 2000000
	EOF
'

test_expect_success 'it gives the tree of processes' '
	test_json "$times" export normal <normal.times &&
	test_json ".children[] | [.name, .class] | row" export normal <<-\EOF
	git-upload-pack transport/file
	index-pack ?
	hook:post-checkout hook:post-checkout
	EOF
'

test_expect_success 'also if it is brief, or quoted and past midnight' '
	sed "s/^[^ ]* [^ ]* *//" normal >normal.brief &&
	test_json "$times" export normal.brief <normal.times &&
	sed "s/^12:00:00/23:59:59/; s/^12:00:01/00:00:00/; s/^12:00:03/00:00:02/
	     s/^/> /" normal | append_cr >normal.mail &&
	test_json "$times" export normal.mail <normal.times
'

test_expect_success 'or wrapped by a mail program' '
	sed "s/^\([^ ]* [^ ]*\) */\1                          /" normal >normal.wide &&
	for width in 66 72 76
	do
		fold -s -w $width normal.wide >normal.wrapped &&
		! test_cmp_bin normal.wide normal.wrapped &&
		test_json "$times" export normal.wrapped <normal.times || return 1
	done
'

test_expect_success 'its end is of use without its start' '
	tail -n 4 normal >normal.end &&
	echo 2000000 |
	test_json "named(\"hook:post-checkout\").wall_us" export normal.end
'

test_expect_success 'those whose starts are cut off are above the rest' '
	sed 1,9d normal >normal.late &&
	test_json "[.name, .wall_us, .children[-1].name] | row" \
		export --min-duration=1s normal.late <<-\EOF
	? 3000000 hook:post-checkout
	EOF
'

test_expect_success 'of two that run, the one that is waited for has exited' '
	cat >both <<-\EOF &&
	version 2.50.0
	start git fetch
	cmd_name fetch (fetch)
	child_start[0] git one
	start git one
	cmd_name one (fetch/one)
	child_start[0] git two
	start git two
	cmd_name two (fetch/one/two)
	child_start[1] git three
	start git three
	cmd_name three (fetch/three)
	exit elapsed:1.000000 code:0
	atexit elapsed:1.000000 code:0
	child_exit[0] pid:3 code:0 elapsed:1.100000
	exit elapsed:1.500000 code:0
	atexit elapsed:1.500000 code:0
	child_exit[0] pid:2 code:0 elapsed:1.600000
	exit elapsed:2.000000 code:0
	atexit elapsed:2.000000 code:0
	child_exit[1] pid:4 code:0 elapsed:2.100000
	atexit elapsed:3.000000 code:0
	EOF
	test_json "$times" export both <<-\EOF
	fetch 3000000
	one 1600000
	one 1500000
	two 1100000
	two 1000000
	three 2100000
	three 2000000
	EOF
'

test_expect_success 'other text is not taken for a brief one' '
	test_write_lines "start here" "error in line 2" "exit now" >text &&
	test_expect_code 1 git trace2 explain text 2>err &&
	test_grep "this is not a trace" err
'

shape='def shape: [.name, .argv, ([.children[]? | recurse(select(.kind != "process"
	and .kind != "child") | .children[]?) | select(.kind == "process" or
	.kind == "child") | shape] | sort)]; shape'

test_expect_success !MINGW 'a real one has the processes of the event log' '
	test_commit one &&
	git init --bare target &&
	git -C target config receive.autogc false &&
	test_hook pre-push </dev/null &&
	GIT_TRACE2="$PWD/run.normal" GIT_TRACE2_EVENT="$PWD/run.event" \
		git -c alias.p=push p target HEAD:refs/heads/new &&
	git trace2 export run.event >event.json &&
	git trace2 export run.normal >normal.json &&
	jq "$shape" event.json >expect &&
	jq "$shape" normal.json >actual &&
	test_cmp expect actual
'

test_expect_success 'mixed with a better log, it is not counted again' '
	for better in GIT_TRACE2_PERF GIT_TRACE2_EVENT
	do
		env GIT_TRACE=2 GIT_TRACE2=2 $better=2 git version 2>mixed &&
		echo "1 null" |
		test_json "[.commands, .plain_logs] | row" explain --json mixed ||
		return 1
	done
'

test_expect_success 'set up a perf log' '
	sed "s/|/ | /g; s/^/12:00:/" >perf <<-\EOF &&
	00.000000 a.c:1|d0|main|start||0.000000|||git status
	00.100000 a.c:1|d0|main|region_enter|r1|0.100000||a|label:outer
	00.200000 a.c:1|d0|main|region_enter|r1|0.200000||a|..label:inner
	00.300000 a.c:1|d0|main|region_leave|r1|0.300000|0.100000|a|..label:inner
	00.400000 a.c:1|d0|main|region_leave|r1|0.400000|0.300000|a|label:outer
	00.400000 a.c:1|d0|main|region_enter|r1|0.400000||a|label:outer
	00.500000 a.c:1|d0|main|region_enter|r1|0.500000||a|..label:inner
	00.700000 a.c:1|d0|main|region_leave|r1|0.700000|0.200000|a|..label:inner
	00.900000 a.c:1|d0|main|region_leave|r1|0.900000|0.500000|a|label:outer
	01.000000 a.c:1|d0|main|atexit||1.000000|||code:0
	EOF
	cat >perf.regions <<-\EOF
	a/outer 800000 2
	a/inner 300000 2
	EOF
'

regions='.children[] | ., .children[] | [.name, .wall_us, .count] | row'

test_expect_success 'in the colors of a CI job' '
	sed "s/.*/Q[31m&Q[0m/" perf | tr Q "\033" >colored &&
	test_json "$regions" export colored <perf.regions &&
	git trace2 verify colored
'

test_expect_success 'the end of a region is enough' '
	grep region_leave perf >leaves &&
	test_json "$regions" export leaves <perf.regions &&
	sed 1,3d perf >late &&
	test_json "$regions" export late <perf.regions
'

test_expect_success 'an excerpt is not said to have been killed' '
	git trace2 show leaves >out &&
	test_grep "? \[excerpt\]" out &&
	test_grep ! killed out
'

test_expect_success 'the ends of two commands are kept apart' '
	sed "s/^12:00/12:01/" leaves | cat leaves - >twice &&
	git trace2 verify twice >out &&
	test_counts out commands=2 regions=8
'

for columns in 4,6- 4- 2,4,6- 1,4,6- 1-4,6-
do
	test_expect_success "with only the columns $columns" '
		cut -d"|" -f$columns perf >columns &&
		test_json "$regions" export columns <perf.regions &&
		git trace2 verify columns
	'
done

test_expect_success 'columns that are needed are named' '
	cut -d"|" -f4,7- perf >columns &&
	test_expect_code 1 git trace2 verify columns 2>err &&
	test_grep "lacks the column t_abs or t_rel" err &&
	cat perf perf | cut -d"|" -f4- >columns &&
	git trace2 show columns 2>err &&
	test_grep "lacks the column of depths" err
'

test_expect_success 'in a table of Markdown' '
	{
		echo "| time | depth | thread | event | repo | t_abs | t_rel | category | |" &&
		echo "|---|---|---|---|---|---|---|---|---|" &&
		sed "s/.*/| & |/" perf
	} >table &&
	git trace2 export perf >expect &&
	git trace2 export table >actual &&
	test_cmp expect actual
'

test_expect_success 'a blank in the path of Git does not end its name' '
	for git in "C:\\Program Files\\Git\\bin\\git.exe" "/My Apps/bin/git"
	do
		printf "d0 | main | start | | 0.01 | | | %s\n" "$SQ$git$SQ fetch" >blank &&
		echo fetch | test_json .name export blank || return 1
	done
'

test_done
