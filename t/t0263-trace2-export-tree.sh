#!/bin/sh

test_description='git trace2 export --format=tree: commands as records again'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

# round_trip <input>: its records show and export as it does itself.
round_trip () {
	git trace2 export --format=tree "$1" >records &&
	for command in export show "export --format=folded --by=wall"
	do
		eval "git trace2 $command \"\$1\"" >whole &&
		eval "git trace2 $command records" >again &&
		sort whole >expect &&
		sort again >actual &&
		test_cmp expect actual || return 1
	done
}

for log in "$logs"/*.event "$logs"/*.tree
do
	test_expect_success "round trip of ${log##*/}" '
		round_trip "$log"
	'
done

test_expect_success 'samples and states survive' '
	tree_record $(sid_of 1) gc 0 90000 "\"ru\":[30000,0,500],
		\"nodes\":[[\"r\",0,10,80000,25000,0,\"b\"]],
		\"waits\":[[1,1000,40000,0,0,0,0,14000,0,0,0]],
		\"profile\":{\"period\":4000,\"before\":100,
			\"functions\":[\"main\",\"hot\",\"cold\"],
			\"calls\":[[-1,0,0],[1,1,5],[1,2,1],[0,0,1]]}" >sampled &&
	round_trip sampled &&
	git trace2 export records >out &&
	test_grep "\"fsync\":40000" out &&
	test_grep "\"functions\":{\"hot\":5,\"cold\":1}" out &&
	git trace2 export --format=folded --by=cpu sampled >expect &&
	git trace2 export --format=folded --by=cpu records >actual &&
	test_cmp expect actual
'

test_expect_success !MINGW 'round trip of a clone' '
	test_commit one &&
	git trace2 record -o clone.trace -- git clone -q "file://$PWD" clone &&
	round_trip clone.trace
'

test_expect_success 'filters cut one command out' '
	git trace2 export --format=tree --command=stripspace -o one "$logs" &&
	git trace2 verify one >out &&
	test_counts out commands=1 processes=5 regions=22
'

test_expect_success 'records of an event log have no secrets' '
	cat >secret <<-\EOF &&
	{"event":"start","sid":"a","argv":["git","fetch","https://SECRET@example.com/"]}
	EOF
	git trace2 export --format=tree secret >out &&
	test_grep "REDACTED>@example.com" out &&
	test_grep ! SECRET out
'

test_expect_success 'facts are kept' '
	tree_record a gc 0 1 "\"facts\":{\"packs\":7,\"bitmap\":\"no\"}" |
	git trace2 export --format=tree >out &&
	test_grep "\"facts\":{\"packs\":7,\"bitmap\":\"no\"}" out
'

test_expect_success 'the manual has every key of a record' '
	sed -n "s/^#define TR2_TREE_KEY_[A-Z]*[ 	]*\"\(.*\)\"/\1/p" \
		"$GIT_SOURCE_DIR/trace2/tr2_tree_keys.h" >keys &&
	test_grep "^sid$" keys &&
	while read -r key
	do
		test_grep "[\`\"]$key[\`\"]" \
			"$GIT_SOURCE_DIR/Documentation/gitformat-trace2-tree.adoc" ||
		return 1
	done <keys
'

# with_subjects <rows> <settings>
with_subjects () {
	printf '{"tree":1,"sid":"a","pid":1,"cmd":"x","t":[1,0,9000],"exit":0,' &&
	printf '"ru":[9000,0,0,0,0,0,0,0,0],"settings":%s,' "$2" &&
	printf '"profile":{"period":1000,"functions":["main","a","b"],' &&
	printf '"calls":[[0,0,0],[1,1,0],[1,2,4],[2,2,5]],"subjects":%s}}\n' "$1"
}

test_expect_success JQ 'subjects stay with their calls, and settings are kept' '
	with_subjects "[[3,\"path\",\"x\",3],[4,\"ref\",\"y\",5],[3,\"folder\",\"z/\",1]]" \
		"{\"pack.window\":\"250\"}" >subjects &&
	test_json ".profile | .calls as \$calls | .subjects[] |
		   [\$calls[.[0] - 1][2]] + .[1:] | row" \
		export --format=tree subjects <<-\EOF &&
	5 ref y 5
	4 path x 3
	4 folder z/ 1
	EOF
	cp json kept &&
	echo 250 | test_json ".settings[\"pack.window\"]" export kept
'

test_expect_success JQ 'subjects and settings that make no sense are passed over' '
	rows=$(tr -d "\n" <<-\EOF
	[[0,"path","a",1],[5,"path","a",1],[-1,"path","a",1],[[3],"path","a",1],
	[3,"planet","a",1],[3,["path"],"a",1],[3,"path",["a"],1],[3,"path","",1],
	[3,"path","a",-1],[3,"path","a",[1]],[3,"path","a"],[],7,{},
	[3,"path","good",1,"more"]]
	EOF
	) &&
	with_subjects "$rows" "{\"a.b\":1,\"a.c\":{\"d\":\"e\"},\"a.f\":\"g\"}" >odd &&
	test_json "[.profile.subjects[][2], (.settings | keys[])] | row" \
		export --format=tree odd <<-\EOF &&
	good a.f
	EOF
	with_subjects "{\"a\":[3,\"path\",\"a\",1]}" "[\"a\",\"b\"]" >odd &&
	echo null null |
	test_json "[.profile.subjects, .settings] | row" export --format=tree odd
'

test_done
