#!/bin/sh

test_description='the account of git trace2 explain, on records that are made up'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

if ! test_have_prereq JQ
then
	skip_all='jq is not available'
	test_done
fi

# record <pids> <command> <start> <wall> <categories> [<more members>]
#
# Times are in milliseconds, also where the members have a number with "ms".
record () {
	# shellcheck disable=SC2086
	tree_record "$(sid_of $1)" "$2" $(($3 * 1000)) $(($4 * 1000)) \
		"\"pid\":${1##* }${6:+,$6}" |
	sed -e "s|\"cats\":\[\"a\"\]|\"cats\":[$5]|" -e "s/\([0-9]\)ms/\1000/g"
}

# test_account <file>: expect "<activity> <ms>" for each of 10 ms or more.
test_account () {
	test_json '.account[] | select(.us >= 10000) |
		[.activity, (.us / 10000 | round * 10), .means // empty,
		 .subjects[]?.name, .settings[]?] | row' explain --json "$1"
}

# child <class> <argv>: a commit that waits for it during 900 of its 1,000 ms.
child () {
	record 1 commit 0 1000 '"index"' "\"waits\":[[0,0,0,0,0,0,0,0,900ms]],
		\"nodes\":[[\"c\",0,0,900ms,0,\"$1\",[$2],0,2,0],
			   [\"r\",0,900ms,100ms,100ms,0,\"do_write_index\"]]" >child
}

# list_in_tables <member>: the names in that list of all rows, one on each line.
list_in_tables () {
	cat "$GIT_SOURCE_DIR"/trace2/analyze/activities/*.c | tr -d '\n' |
	tr '=' '\n' | sed -n "/\\.$1 \$/{n;s/),.*//;p;}" |
	tr '"' '\n' | grep '^[?a-zA-Z]' | sort -u
}

test_lazy_prereq SOURCE 'test -d "$GIT_SOURCE_DIR/trace2/analyze/activities"'

test_expect_success SOURCE 'every function that a row names is still in Git' '
	list_in_tables functions | grep -v "^?" >named &&
	test_line_count -gt 200 named &&
	(
		cd "$GIT_SOURCE_DIR" &&
		cat ./*.c builtin/*.c compat/qsort_s.c odb/*.c refs/*.c reftable/*.c \
			sha1dc/*.c sha256/block/*.c xdiff/*.c
	) | sed -n "s/^\([a-zA-Z][^(=;]*[ *]\)*\([a-zA-Z_0-9]\{1,\}\) \{0,1\}(.*/\2/p" |
	sort -u >defined &&
	comm -23 named defined >gone &&
	test_must_be_empty gone
'

test_expect_success SOURCE 'every setting that a row names is known to Git' '
	# Some of those with a subsection are described outside git-config(1),
	# and Git 2.53 does not retry requests yet.
	list_in_tables settings | grep -vF "*" >named &&
	test_line_count -gt 50 named &&
	git help --config >known &&
	case "$(git version)" in
	*" 2.53."*) test_write_lines http.maxRetries http.retryAfter >>known ;;
	esac &&
	test_expect_code 1 grep -vixFf known named >unknown &&
	test_must_be_empty unknown
'

test_expect_success 'samples say why, how, on what and under which settings' '
	record 1 log 0 1000 \"log\" "\"waits\":[],
		\"nodes\":[[\"r\",0,0,1000ms,1000ms,0,\"walk\"]],
		\"settings\":{\"core.deltabasecachelimit\":\"1m\",\"pack.window\":\"1\",
			      \"core.commitgraph\":\"yes\"},
		\"profile\":{\"period\":10ms,
			\"calls\":[[-1,0,10],[1,1,20],[2,2,70]],
			\"functions\":[\"main\",\"diffcore_pickaxe\",\"git_inflate\"],
			\"subjects\":[[3,\"path\",\"big.json\",70],[2,\"path\",\"a.c\",5]]}" >log &&
	test_account log <<-\EOF &&
	search-diffs 900 inflating big.json core.deltaBaseCacheLimit=1m
	walk-history 100
	EOF
	git trace2 explain log >out &&
	test_grep "^ 90% .* searching diffs for text, mostly inflating$" out &&
	test_grep "^    on big.json (78%)$" out &&
	test_grep "^    with core.deltaBaseCacheLimit=1m$" out &&
	test_grep "^    # First try the default of core.deltaBase.* 96m. -S and" out &&
	test_grep ! "^      " out
'

test_expect_success 'what has no name is called other' '
	record 1 frobnicate 0 1000 "" "\"waits\":[]" >dark &&
	test_account dark <<-\EOF &&
	other 1000
	EOF
	record 1 frobnicate 0 1000 \"a\" "\"live\":1,
		\"nodes\":[[\"r\",0,0,1000ms,1000ms,0,\"new\"]]" >dark &&
	test_account dark <<-\EOF
	other 1000 a/new
	EOF
'

while IFS='|' read -r class argv expect
do
	test_expect_success "the role of $class $argv" '
		child "$class" "$argv" &&
		printf "%s\n" "$expect" "write-index 100" | test_account child
	'
done <<'EOF'
hook:pre-commit|".git/hooks/pre-commit"|hook 900 pre-commit
credential|"vault get"|credential-helper 900 vault
?|"git credential-vault get"|credential-helper 900 credential-vault
signer|"sign"|signer 900 sign
?|"gpg","--status-fd=2","-bsau","me"|signer 900 gpg
?|"ssh-keygen","-Y","sign","-n","git"|signer 900 ssh-keygen
filter|"perl -pe1"|filter 900 perl
subprocess|"git-lfs filter-process"|filter-process 900 git-lfs
textconv|"pdftotext"|textconv 900 pdftotext
merge-driver|"merge-xml"|merge-driver 900 merge-xml
?|"git","maintenance","run","--auto"|maintenance 900 maintenance
?|"git","-c","fetch.negotiationAlgorithm=noop","fetch"|lazy-fetch 900 fetch
exec|"make test"|program 900 make
EOF

test_expect_success 'the time of a person is shown, and is not busy time' '
	child editor \"vi\" &&
	test_json "[.slow_us, (.account[] | .activity, .kind, .us)] | row" \
		explain --json child <<-\EOF &&
	100000 editor person 900000 write-index work 100000
	EOF
	git trace2 explain child >out &&
	test_grep "^The command was busy for 100 ms" out &&
	test_grep "person: 900 ms in the editor" out &&

	child pager \"less\" &&
	test_json ".busy_us" export --format=fields child <<-\EOF &&
	100000
	EOF
	record 1 clean 0 1000 \"prompt\" "\"waits\":[[1,0,0,0,0,0,890ms]],
		\"nodes\":[[\"r\",0,0,900ms,0,0,\"answer\"]]" >prompt &&
	test_account prompt <<-\EOF
	prompt 900
	other 100
	EOF
'

test_expect_success 'a wait for a process in the trace follows that process' '
	{
		record "1 2" upload-pack 0 1000 \"serve\" "\"from\":[0],
			\"waits\":[[0,0,0,0,300ms]],
			\"nodes\":[[\"r\",0,0,700ms,700ms,0,\"ls-refs\"]]" &&
		record "1 3" index-pack 400 600 \"index-pack\" "\"from\":[1],
			\"waits\":[[1,0,0,0,0,100ms]],
			\"nodes\":[[\"r\",0,0,600ms,500ms,0,\"resolve-deltas\"]]" &&
		record 1 clone 0 1000 "" "\"waits\":[[0,0,0,0,0,0,0,0,1000ms]],
			\"nodes\":[[\"c\",0,0,1000ms,700ms,\"transport/file\",[\"git-upload-pack\"],0,2,0],
				   [\"c\",0,400ms,600ms,500ms,\"index-pack\",[\"git\",\"index-pack\"],1,3,0]]"
	} >clone &&
	test_account clone <<-\EOF
	advertise-refs 500
	resolve-deltas 500
	EOF
'

test_expect_success 'a submodule is named, with what was done in it' '
	{
		record "1 2" status 0 900 \"status\" "\"from\":[0],\"repo\":\"/w/lib/x\",
			\"waits\":[],\"nodes\":[[\"r\",0,0,900ms,900ms,0,\"untracked\"]]" &&
		record 1 status 0 900 "" "\"repo\":\"/w\",\"waits\":[[0,0,0,0,0,0,0,0,900ms]],
			\"nodes\":[[\"c\",0,0,900ms,900ms,\"status\",[\"git\",\"status\"],0,2,0]]"
	} >super &&
	test_account super <<-\EOF
	submodule 900 find-untracked lib/x
	EOF
'

test_expect_success 'the pack of a push is told from its upload' '
	{
		record "1 2" pack-objects 0 900 \"pack-objects\" "\"from\":[0],
			\"waits\":[[1,100ms,0,0,300ms]],
			\"nodes\":[[\"r\",0,0,900ms,500ms,0,\"write-pack-file\"]]" &&
		record 1 push 0 900 "" "\"waits\":[[0,0,0,0,0,0,0,0,900ms]],
			\"nodes\":[[\"c\",0,0,900ms,500ms,\"pack-objects\",
				    [\"git\",\"pack-objects\",\"--stdout\"],0,2,0]]"
	} >push &&
	test_account push <<-\EOF
	pack-for-push 500 write-pack
	upload 300
	cpu-wait 100
	EOF
'

test_expect_success 'waits for a server go by the phase of the protocol' '
	record 1 fetch 0 1000 \"connect\",\"fetch-pack\" "
		\"waits\":[[2,0,0,0,0,0,0,0,500ms],[3,0,0,0,0,0,0,0,300ms],[4,0,0,0,0,0,0,0,200ms]],
		\"nodes\":[[\"c\",0,0,1000ms,0,\"transport/ssh\",[\"ssh\"],0,2,0],
			   [\"r\",0,0,500ms,0,0,\"greeting\"],
			   [\"r\",0,500ms,300ms,0,0,\"ref-list\"],
			   [\"r\",0,800ms,200ms,0,1,\"wait-pack\"]]" >ssh &&
	test_account ssh <<-\EOF
	ssh 500
	server-refs 300
	server-pack 200
	EOF
'

test_expect_success 'and by the phases of HTTP, with or without a proxy' '
	data="[0,0,0,\"requests\",2],[0,0,0,\"lookup-us\",100ms],[0,0,0,\"tls-us\",200ms],
	      [0,0,0,\"first-byte-us\",300ms],[0,0,0,\"after-pack-us\",400ms]" &&
	waits="\"waits\":[[0,0,0,0,0,0,1000ms]]" &&
	record 1 remote-curl 0 1000 \"http\" "$waits,\"data\":[$data]" >direct &&
	test_account direct <<-\EOF &&
	server-after-pack 400
	server-first-answer 300
	tls 200
	name-lookup 100
	EOF
	record 1 remote-curl 0 1000 \"http\" \
		"$waits,\"data\":[$data,[0,0,0,\"proxy\",\"yes\"]]" >proxied &&
	test_account proxied <<-\EOF
	proxy 500
	server-after-pack 400
	name-lookup 100
	EOF
'

test_expect_success 'the parent of a remote helper knows which answer it was' '
	{
		record "1 2" remote-curl 0 1000 \"http\" "\"from\":[0],
			\"waits\":[[0,0,0,0,0,0,1000ms]],
			\"data\":[[0,0,0,\"requests\",30],[0,0,0,\"first-byte-us\",1000ms]]" &&
		record 1 fetch 0 1000 \"fetch-pack\" "
			\"waits\":[[0,0,0,0,0,0,0,0,300ms],[2,0,0,0,0,0,0,0,700ms]],
			\"nodes\":[[\"c\",0,0,1000ms,0,\"remote-https\",[\"git\",\"remote-https\"],0,2,0],
				   [\"r\",0,300ms,700ms,0,0,\"negotiation_v2\"]]"
	} >rounds &&
	test_account rounds <<-\EOF
	server-negotiation 700
	many-requests 300
	EOF
'

test_expect_success 'a default is advised only where it is quicker' '
	while read -r setting advised
	do
		record 1 pack-objects 0 1000 \"pack-objects\" "\"waits\":[],
			\"nodes\":[[\"r\",0,0,1000ms,1000ms,0,\"delta-search\"]],
			\"settings\":{$setting}" >tuned &&
		echo "$advised" |
		test_json ".account[0].advice | startswith(\"First try\")" \
			explain --json tuned || return 1
	done <<-\EOF
	"pack.window":"1k" true
	"pack.window":"5" false
	"pack.window":"10" false
	"pack.threads":"8" false
	EOF
'

test_expect_success 'an error comes first, and children that failed are counted' '
	record 1 status 0 1000 "" "\"exit\":128,\"errors\":[[0,900ms,\"no luck\"]],
		\"waits\":[[0,0,0,0,0,0,0,0,900ms]],
		\"nodes\":[[\"c\",0,0,900ms,0,\"fsmonitor-hook\",[\"ask\"],0,2,1]]" >failed &&
	git trace2 explain failed >out &&
	test "$(head -n 1 out)" = "It failed: no luck" &&
	test_grep "^    for ask (100%), 1 failed$" out
'

test_expect_success 'so is a signal that cut it short' '
	record 1 blame 0 700 "" "\"signal\":15" >ended &&
	git trace2 explain ended >out &&
	test_grep "^It was cut short by signal 15 (SIGTERM)" out &&
	test_json .largest.signal explain --json ended <<-\EOF
	15
	EOF
'

test_expect_success 'threads work for the region that they were started for' '
	record 1 grep 0 1000 \"grep\" "\"ru\":[990ms,0,0,0,0,0,0,0,0],
		\"waits\":[[2,0,0,0,0,0,0,0,0,990ms]],
		\"nodes\":[[\"t\",0,1ms,999ms,990ms,\"grep\",2],
			   [\"r\",0,2ms,998ms,990ms,0,\"search\"]]" >pool &&
	test_account pool <<-\EOF
	search-files 1000
	EOF
'

test_expect_success 'a wait for threads goes to their work, and CPU time to all' '
	record 1 pack-objects 0 1000 \"pack-objects\" "\"ru\":[1900ms,0,0,0,0,0,0,0,0],
		\"waits\":[[1,0,0,0,0,0,0,0,0,1000ms]],
		\"nodes\":[[\"r\",0,0,1000ms,1900ms,0,\"delta-search\"],
			   [\"t\",1,0,900ms,900ms,\"delta\",2],
			   [\"t\",1,0,1000ms,1000ms,\"delta\",3]]" >threads &&
	test_json ".rows[] | [.group.activity, .busy_us, .cpu_us] | row" \
		top --json --group-by=activity threads <<-\EOF
	search-deltas 1000000 1900000
	EOF
'

test_expect_success 'a sleep keeps the activity that it was in, and gets no function' '
	record 1 status 0 1000 \"status\" "\"waits\":[[1,0,0,0,0,0,900ms]],
		\"nodes\":[[\"r\",0,0,1000ms,100ms,0,\"untracked\"]],
		\"profile\":{\"period\":10ms,\"calls\":[[-1,0,10]],\"functions\":[\"innocent\"]}" >nfs &&
	test_account nfs <<-\EOF &&
	asleep 900 find-untracked
	find-untracked 100
	EOF
	git trace2 explain nfs >out &&
	git trace2 explain --json nfs >>out &&
	test_grep ! innocent out
'

test_expect_success 'a sleep beside threads that had no core is a wait for one' '
	for queued in 1 300
	do
		record 1 status 0 1000 \"index\" "\"waits\":[[0,${queued}ms],[1,0,0,0,0,0,590ms]],
			\"nodes\":[[\"r\",0,0,600ms,100ms,0,\"preload\"]]" >threads &&
		git trace2 explain threads >out.$queued || return 1
	done &&
	test_grep asleep out.1 &&
	test_grep ! asleep out.300
'

test_expect_success 'a function of libc with no name counts as its caller' '
	record 1 log 0 1000 "" "\"waits\":[],\"profile\":{\"period\":10ms,
		\"calls\":[[0,0,10],[1,1,90]],\"functions\":[\"malloc\",\"libc.so.6+0x9a\"]}" >libc &&
	git trace2 explain libc >out &&
	test_grep "functions: 100% malloc$" out
'

test_expect_success 'what goes on in the background is nobody else'\''s time' '
	{
		record "1 2" maintenance 0 100 \"refs\" "\"from\":[0],\"detach\":3,\"waits\":[],
			\"nodes\":[[\"r\",0,0,100ms,100ms,0,\"optimize\"]]" &&
		record "1 2" maintenance 100 5000 \"repack\" "\"part\":1,\"waits\":[],
			\"nodes\":[[\"r\",0,0,5000ms,5000ms,0,\"plan\"]]" &&
		record 1 commit 0 100 "" "\"waits\":[[0,0,0,0,0,0,0,0,100ms]],
			\"nodes\":[[\"c\",0,0,100ms,100ms,\"maintenance\",
				    [\"git\",\"maintenance\",\"run\",\"--auto\"],0,2,0]]"
	} >detached &&
	test_account detached <<-\EOF
	maintenance 100 pack-refs
	EOF
'

# detaching <nodes>: a push that waits until maintenance has gone into the background.
detaching () {
	record "1 2" maintenance 0 100 "" "\"from\":[0],\"detach\":3,\"waits\":[],
		\"argv\":[\"git\",\"maintenance\",\"run\",\"--auto\",\"--detach\"],\"nodes\":[$1]" &&
	record 1 receive-pack 0 100 "" "\"waits\":[[0,0,0,0,0,0,0,0,100ms]],
		\"nodes\":[[\"c\",0,0,100ms,0,\"?\",
			    [\"git\",\"maintenance\",\"run\",\"--auto\",\"--detach\"],0,2,0]]"
}

test_expect_success 'maintenance that detaches at once is not in the foreground' '
	detaching "" >detached &&
	git trace2 explain detached >out &&
	test_grep ! -e foreground -e autoDetach out &&
	detaching "[\"c\",0,0,90ms,0,\"?\",[\"git\",\"pack-refs\"],0,4,0]" >detached &&
	git trace2 explain detached >out &&
	test_grep "maintenance in the foreground" out &&
	test_grep "Most of it goes into the background" out
'

test_expect_success 'the advice on starting processes suits a server too' '
	for i in $(test_seq 100)
	do
		record $i upload-pack $i 2 "" "\"waits\":[]" || return 1
	done >brief &&
	test_json ".quick_account[0] | [.activity, (.advice | test(\"script.*server\"))] | row" \
		explain --json brief <<-\EOF
	start-up true
	EOF
'

test_expect_success 'quick commands have an account of their own' '
	for i in 1 2 3 4
	do
		record $i upload-pack $i 50 \"serve\" \
			"\"waits\":[],\"nodes\":[[\"r\",0,0,50ms,50ms,0,\"ls-refs\"]]" ||
		return 1
	done >polls &&
	test_json "[.slow_us, .account[], .quick_us, (.quick_account[] | .activity, .us)] | row" \
		explain --json polls <<-\EOF &&
	0 200000 advertise-refs 200000
	EOF
	git trace2 explain polls >out &&
	test_grep "^4 quick commands were busy for 200 ms" out &&
	test_grep "^100% .* listing refs for a client" out
'

test_expect_success 'metrics, fields, spans and top have the same account' '
	child hook:update \"hooks/update\" &&
	test_json "[.activity, .[\"account.hook_us\"], .[\"account.write-index_us\"]] | row" \
		export --format=fields child <<-\EOF &&
	hook 900000 100000
	EOF
	test_json ".[] | select(.name == \"git commit\") | .tags |
		[.[\"git.activity\"], .[\"git.account.hook_us\"]] | row" \
		export --format=zipkin child <<-\EOF &&
	hook 900000
	EOF
	git trace2 export --format=prometheus child >metrics &&
	test_grep "^git_activity_seconds_total{activity=\"hook\",kind=\"wait\"} 0.90*$" metrics &&
	test_json "(.rows[] | [.group.command, .group.activity, .busy_us] | row), .total.count" \
		top --json --group-by=command,activity --sort=busy child <<-\EOF
	commit hook 900000
	commit write-index 100000
	1
	EOF
'

test_expect_success 'traced text in the account stays text' '
	child "hook:a\\u001b[2J\\n      git       rm" \"x\" &&
	git trace2 explain child >out &&
	test_grep "^    for a" out &&
	grep -v "^      #" out >not-advice &&
	test_grep ! "      " not-advice &&
	tr -d "\\033" <out >clean &&
	test_cmp out clean
'

test_expect_success 'it adds up, and fits on a screen, for every log of the tests' '
	nr=0 &&
	for log in "$TEST_DIRECTORY"/t02[0-9][0-9]/* "$TEST_DIRECTORY"/lib-trace2-export/*
	do
		git trace2 export --format=fields "$log" >fields 2>/dev/null &&
		test -s fields || continue
		nr=$((nr + 1)) &&
		jq -se "all(.busy_us - ([to_entries[] |
			select(.key | test(\"^account[.](?!editor_|pager_|prompt_)\")).value] |
			add // 0) | fabs <= 1)" fields &&
		git trace2 explain --json "$log" >json &&
		jq -e ".commands as \$n | .slow_us -
			([.account[] | select(.kind != \"person\").us] | add // 0) | fabs <= \$n" json &&
		git trace2 explain "$log" >out &&
		if test "$(wc -l <fields)" -eq 1
		then
			test_line_count -le 40 out
		fi || return 1
	done &&
	test $nr -ge 30
'

test_done
