#!/bin/sh

test_description='the page of "git trace2 report" in Chromium'

. "$TEST_DIRECTORY"/test-lib.sh

visit () {
	NODE_PATH=$BUILD/interop/npm/node_modules node "$PROJECT_DIR/contrib/browser/visit.js" "$@"
}

page () {
	git trace2 report --format=html -o "$@"
}

test_expect_success 'record a day of a small server' '
	day=$(pwd)/day &&
	(cd "$PROJECT_DIR" && contrib/demo/day.sh "$day" 400) &&
	page day.html day
'

test_expect_success 'its totals and lists are those of top' '
	visit totals day.html repo,command,user,address,request,outcome day
'

test_expect_success 'the first screen says how much, for whom, on what, and what to do' '
	visit firstScreen day.html day
'

test_expect_success 'the chart splits by any key, and by the reader'\''s clock' '
	visit chart day.html day
'

test_expect_success 'dragging narrows the lists, the account and the commands' '
	visit dragging day.html day
'

test_expect_success 'the lists sort either way' '
	visit sorting day.html
'

test_expect_success 'findings and account are those of explain, and cures are copied' '
	visit explained day.html day
'

test_expect_success 'the slowest and the failed commands open into their timelines' '
	visit commands day.html day
'

test_expect_success 'the flame graph zooms and searches' '
	visit flameGraph day.html
'

test_expect_success 'all of it works by keyboard' '
	visit keyboard day.html day
'

test_expect_success 'it is legible in light and dark, fits a phone, and prints all lists' '
	visit looks day.html
'

test_expect_success 'without a script it still has the account' '
	visit withoutScript day.html "noscript pre" "of 40"
'

test_expect_success 'with a baseline it starts with what changed' '
	git trace2 export --format=tree --repo=acme day >before &&
	page changed.html --baseline=before day &&
	visit baseline changed.html before day &&
	page same.html --baseline=day day &&
	visit says same.html "#changes" "nothing much"
'

test_expect_success 'with the log of Gitaly it speaks of RPCs and projects' '
	set -- --server-log="$TEST_DIRECTORY/t0270/gitaly.log" "$TEST_DIRECTORY/t0270/trace.tree" &&
	page gitaly.html "$@" &&
	visit totals gitaly.html project,rpc,user "$@" &&
	visit says gitaly.html "#on-what" projects "#asked-for" RPCs "#rankings th" Project
'

test_expect_success 'an event log is ranked by busy time, and the page says what it lacks' '
	GIT_TRACE2_EVENT="$(pwd)/events" git clone -q --depth=1 \
		"file://$(pwd)/repositories/tools/deploy.git" clone &&
	GIT_TRACE2_EVENT="$(pwd)/events" git -C clone status &&
	page events.html events &&
	visit totals events.html command events &&
	visit says events.html h1 "Git was busy" "#tile-cpu" "have none" "#for-whom" "names no users" \
		"#stacks-note" "wall time" "#commands-failed" "No command ended in an error"
'

test_expect_success 'a page with nothing on it says why' '
	test_expect_code 1 git trace2 report --format=html -o empty.html /dev/null &&
	visit says empty.html main "The input is empty" &&
	page none.html --command=none day &&
	visit says none.html main "none that matches the filters"
'

# twenty <command> <repository> <members>: each takes a second.
twenty () {
	for i in $(test_seq 10 29)
	do
		printf '{"tree":1,"sid":"%s","cmd":"%s","repo":"/srv/%s","t":[17672256%d000000,0,1000000],%s}\n' \
			"$1$2$i" "$1" "$2" "$i" "\"ru\":[9000,0,5000,0,0,0,0,0,0],$3" || return 1
	done
}

test_expect_success 'many failures and refusals come before any finding' '
	twenty log calm "\"exit\":0,\"waits\":[[0,900000]]" >calm &&
	{
		cat calm &&
		twenty upload-pack lost "\"exit\":128,\"errors\":[[0,1,\"no such place\"]]" &&
		twenty receive-pack strict \
			"\"exit\":0,\"nodes\":[[\"c\",0,0,1000,0,\"hook:update\",[\"hooks/update\"],0,1,3]]"
	} >failing &&
	page failing.html failing &&
	visit says failing.html "#first h3" "commands fail" "#first" "no such place" \
		"#first" "refused, hook:update exited with 3" "#first .next" "CPU contention" \
		"#tile-failed" "hooks refused 20" "#commands-kind" "Failed or refused (40)"
'

test_expect_success 'it offers no comment to copy, no memory as a pack, no loss as a gain' '
	page calm.html --baseline=failing calm &&
	visit says calm.html "#first h3" "CPU contention" "#changes" "fewer" &&
	{ cat calm && twenty show gone "\"exit\":0"; } >more &&
	page gone.html --baseline=more calm &&
	visit says gone.html "#changes" "gone from the log" &&
	visit lacks gone.html ".change .good" ".copy" "#tile-bytes :text(\"MiB\")"
'

test_expect_success 'the first advice names the program that it is about' '
	twenty rebase app "\"exit\":0,\"nodes\":[[\"c\",0,0,900000,0,\"?\",[\"lint-all\"],0,1,0]]" >linted &&
	page linted.html linted &&
	visit says linted.html "#first h3" "another program" "#first" lint-all
'

test_expect_success 'hostile names stay text' '
	name="</script></template></noscript><!--<img src=x onerror=ran=1><b>&amp;" &&
	for i in $(test_seq 40)
	do
		tr -d "\n" <<-EOF &&
		{"tree":1,"sid":"$i$name","pid":1,"argv":["git","$name"],"cmd":"$name",
		"t":[1767225600000000,0,900000],"ru":[800000,0,0,0,0,0,0,0,0],"exit":128,
		"repo":"/$((i % 2))$name\u202e\u001b$(printf "%0300d" 0)","cats":["a"],
		"errors":[[0,5,"$name"]],
		"facts":{"owner":0,"refs_loose":900,"refs_loose_us":250000},
		"params":[["command","REMOTE_USER","$name"]],
		"nodes":[["r",0,0,500000,400000,0,"$name"]]}
		EOF
		echo || return 1
	done >hostile &&
	sed "s|\"repo\":\"[^\"]*|\"repo\":\"/harmless|" hostile >harmless &&
	page hostile.html --baseline=harmless hostile &&
	visit hostile hostile.html "$name"
'

test_done
