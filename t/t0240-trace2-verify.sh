#!/bin/sh

test_description='git trace2 verify: what is read, and what is damage'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

while read -r log commands processes regions children unfinished bad
do
	test_expect_success "counts of $log" '
		test_expect_code $bad git trace2 verify "$logs/$log.event" >out &&
		test_counts out commands=$commands processes=$processes regions=$regions \
			children=$children unfinished-regions=$unfinished bad-lines=$bad
	'
done <<\EOF
brief-fetch 1 5 10 4 0 0
credentials-unredacted 1 4 0 4 0 0
detached-maintenance 1 5 19 4 0 0
die-child-outlives 1 2 4 1 1 0
die-in-nested-regions 1 1 2 0 2 0
exec-same-pid 1 2 0 0 0 0
fsmonitor-still-running 1 2 3 1 0 0
hook-runs-git 1 5 22 3 0 0
interleaved-two-commands 2 2 6 0 0 0
killed-mid-region 1 1 2 0 2 0
leaked-region-v0-fetch 1 5 17 4 1 0
leave-category-differs 1 2 4 1 0 0
non-utf8-argv 1 1 0 0 0 0
pager-after-exit 1 1 0 1 0 0
parallel-children 1 7 17 6 0 0
parallel-hooks-ambiguous 1 3 1 2 0 0
threads-named-timers 1 1 0 0 0 0
torn-line 2 2 0 0 0 1
EOF

test_expect_success 'records of format version 1 stay readable' '
	git trace2 verify "$logs/version-1.tree" >out &&
	test_counts out commands=5 processes=12 regions=196 children=7 \
		unfinished-regions=2 killed=2 bad-lines=0
'

test_expect_success 'so do its status files' '
	git trace2 verify "$logs/version-1-status.tree" >out &&
	test_counts out commands=2 processes=2 regions=10 children=3 \
		unfinished-regions=2 killed=2 bad-lines=0 &&
	git trace2 export --format=json "$logs/version-1-status.tree" >out &&
	test_grep "\"outcome\":\"killed\".*hook:pre-receive" out &&
	test_grep "\"outcome\":\"cancelled\"" out
'

log=$logs/hook-runs-git.event

# same_counts <input>...: as of $log, but for other text.
same_counts () {
	git trace2 verify "$log" >out &&
	grep -v other-lines out >expect &&
	git trace2 verify "$@" >out 2>err &&
	grep -v other-lines out >actual &&
	test_cmp expect actual &&
	test_must_be_empty err
}

test_expect_success 'standard input' '
	same_counts <"$log" &&
	same_counts - <"$log"
'

test_expect_success 'a folder with a file for each process' '
	mkdir -p folder/below &&
	awk -F\" "{ n = split(\$8, part, \"/\"); print >(\"folder/below/\" part[n]) }" "$log" &&
	>folder/empty &&
	echo "{\"event\"" >folder/.hidden &&
	same_counts folder
'

test_expect_success 'children in one file, their parents in the next' '
	grep "P00003f0d/" "$log" >children &&
	grep -v "P00003f0d/" "$log" >parents &&
	same_counts children parents
'

test_expect_success 'CRLF, a byte-order mark, blank lines and no final newline' '
	printf "\357\273\277%s" "$(sed G "$log" | append_cr)" >saved &&
	same_counts saved
'

test_expect_success GZIP 'gzip, also in several members' '
	{ sed 40q "$log" | gzip && sed 1,40d "$log" | gzip; } >log.gz &&
	same_counts log.gz &&
	same_counts <log.gz
'

test_expect_success GZIP 'gzip that is cut short gives what it has' '
	gzip <"$log" >whole.gz &&
	test_copy_bytes $(($(test_file_size whole.gz) - 40)) <whole.gz >cut.gz &&
	test_expect_code 1 git trace2 verify cut.gz >out 2>err &&
	test_counts out processes=5 bad-files=1 &&
	test_grep "cut.gz: the gzip stream is damaged or cut short" err
'

test_expect_success ICONV 'UTF-16 in either byte order, with or without a mark' '
	for order in LE BE
	do
		iconv -f UTF-8 -t UTF-16$order <"$log" >wide &&
		same_counts wide &&
		{ printf "\357\273\277" && cat "$log"; } |
		iconv -f UTF-8 -t UTF-16$order >wide &&
		same_counts wide || return 1
	done
'

test_expect_success 'prefixes, and other text in between' '
	{
		echo "error: no HEAD@{1} here" &&
		echo "{\"level\":\"info\",\"msg\":\"not ours\"}" &&
		sed -e "1,30s/.*/remote: &        /" \
		    -e "31,\$s/^/Dec 25 04:00:00 host git[1]: /" "$log"
	} >mixed &&
	same_counts mixed &&
	test_counts out other-lines=2
'

test_expect_success JQ 'keys reordered, respaced or pretty-printed' '
	jq -cS . "$log" | sed "s/\":/\" : /g; s/,\"/, \"/g" >sorted &&
	same_counts sorted &&
	jq . "$log" >pretty &&
	same_counts pretty &&
	jq -s . "$log" >array &&
	same_counts array
'

test_expect_success 'unknown events and fields are passed over' '
	sed -e "s/\"thread\"/\"new\":[{\"sid\":null}],&/" \
	    -e s/cmd_ancestry/from_the_future/ "$log" >future &&
	same_counts future
'

test_expect_success 'a process that is reported twice counts once' '
	git trace2 verify "$log" "$log" >out &&
	test_counts out processes=5 regions=22 duplicates=5
'

test_expect_success 'damaged lines are named, and the rest is kept' '
	{
		sed 2q "$log" &&
		echo "{\"event\":\"data\",\"si" &&
		echo "abel\":\"the other half\"}" &&
		printf "\0\0\0\n" &&
		echo "{\"tree\":1,\"sid\":\"a\",\"t\":[1,0,1],\"nodes\":[[\"r\",7,0,1]]}" &&
		sed 1,2d "$log"
	} >damaged &&
	test_expect_code 1 git trace2 verify damaged >out 2>err &&
	test_counts out processes=5 regions=22 bad-lines=4 &&
	cat >expect <<-\EOF &&
	warning: damaged:3: the line is cut short or is not valid JSON
	warning: damaged:4: the line is cut short or is not valid JSON
	warning: damaged:5: the line is cut short or is not valid JSON
	warning: damaged:6: the record does not follow the tree format
	EOF
	test_cmp expect err
'

test_expect_success 'numbers that became text are not misread' '
	cat >quoted <<-\EOF &&
	{"event":"exit","sid":"a","code":"128"}
	{"tree":"1","sid":"b"}
	{"tree":1,"sid":"c","t":[1,0,9],"nodes":[["t",0,"1","2",null,"w"]]}
	EOF
	test_expect_code 1 git trace2 verify quoted >out 2>err &&
	test_counts out commands=0 bad-lines=3 &&
	test_grep "quoted:1: a time or an exit code is not a number" err
'

test_expect_success 'warnings are limited, counts are not' '
	test_seq -f "{\"event\":%d" 25 >many &&
	test_expect_code 1 git trace2 verify many >out 2>err &&
	test_counts out bad-lines=25 &&
	test_line_count = 21 err
'

test_expect_success 'lines and sids over the limits' '
	{
		test-tool genzeros 8388609 | tr "\0" x &&
		echo &&
		test_seq -f "{\"a%d\":" 65 | tr -d "\n" &&
		echo &&
		tree_record "$(test_seq 129 | tr "\n" /)" a 0 1 &&
		cat "$log"
	} >large &&
	test_expect_code 1 git trace2 verify large >out 2>err &&
	test_counts out processes=5 bad-lines=3 &&
	test_grep "large:1: the line is too long" err &&
	test_grep "large:3: the sid is too long or has too many parts" err
'

test_expect_success 'what is not a trace gets the cause and the cure' '
	GIT_TRACE="$PWD/plain" git version &&
	test_expect_code 1 git trace2 verify plain 2>err &&
	test_grep "plain: this is a GIT_TRACE log.*git trace2 explain" err &&
	echo hello >text &&
	test_expect_code 1 git trace2 verify text 2>err &&
	test_grep "text: this is not a trace" err &&
	echo "{\"tree\":2}" >newer &&
	test_expect_code 1 git trace2 verify newer 2>err &&
	test_grep "newer:1: .*newer version.*newer Git" err &&
	test_expect_code 1 git trace2 verify missing 2>err &&
	test_grep "missing: " err &&
	git trace2 verify </dev/null 2>err &&
	test_grep "the input is empty.*GIT_TRACE2_TREE" err
'

while read -r name magic cure
do
	test_expect_success "$name gets one message, with the cure" '
		mkdir "$name" &&
		{ printf "$magic" && test-tool genrandom "$name" 300000; } >"$name/log" &&
		test_expect_code 1 git trace2 verify "$name" "$log" >out 2>err &&
		test_counts out commands=1 bad-lines=0 bad-files=1 &&
		test_line_count = 1 err &&
		test_grep "log: this is compressed.* with $name,.*$cure <file>" err
	'
done <<\EOF
zstd \050\265\057\375 zstd -dc
xz \3757zXZ\000 xz -dc
bzip2 BZh91AY&SY bzip2 -dc
lz4 \004\042M\030 lz4 -dc
zip PK\003\004 unzip -p
EOF

test_expect_success GZIP 'so does an archive within gzip' '
	"$TAR" cf logs.tar -C "$logs" hook-runs-git.event &&
	gzip logs.tar &&
	test_expect_code 1 git trace2 verify logs.tar.gz 2>err &&
	test_line_count = 1 err &&
	test_grep "packed with tar,.*tar -xOf <file>" err
'

test_expect_success 'a process with as many parts as there may be' '
	awk "BEGIN {
		for (part = 63; part >= 0; part--) {
			printf \"{%s,%s:%d,%s\", ARGV[1], ARGV[2], part, ARGV[3]
			for (i = 0; i < 255; i++)
				printf ARGV[4], part \"_\" i
			printf ARGV[4] \"\n\", \"shared\"
		}
	}" "\"tree\":1,\"sid\":\"a\",\"t\":[1,0,9],\"exit\":0,\"cats\":[\"a\"]" \
		"\"part\"" "\"nodes\":[" "[\"r\",0,0,1,1,0,\"%s\"]," |
	sed "s/,\$/]}/" >parts &&
	git trace2 verify parts >out &&
	test_counts out processes=1 regions=16384 &&
	git trace2 export parts >out &&
	test_grep "\"name\":\"a/shared\",\"count\":64," out
'

# chunk <id> <seq> <last> <text>
chunk () {
	printf '{"tree":1,"id":"%s","seq":%d,"last":%s,"text":"%s"}\n' \
		"$1" "$2" "$3" "$(echo "$4" | sed 's/"/\\"/g')"
}

test_expect_success 'continuation lines are joined, or counted as lost' '
	{
		for id in a b gap never
		do
			chunk $id 0 false "{\"tree\":1,\"sid\":\"$id\"," || return 1
		done &&
		chunk b 1 false "\"t\":[1,0,1]," &&
		chunk a 1 true "\"t\":[1,0,1],\"exit\":0}" &&
		chunk gap 2 true "\"t\":[1,0,1],\"exit\":0}" &&
		chunk b 2 true "\"exit\":0}"
	} >chunks &&
	test_expect_code 1 git trace2 verify chunks >out 2>err &&
	test_counts out commands=2 bad-lines=2 &&
	test_grep "chunks:7: a record lacks some of its continuation lines" err
'

test_expect_success 'set up commands to filter' '
	{
		tree_record req-1/$(sid_of 1 2) pack-objects 100 500 &&
		tree_record req-1/$(sid_of 1) upload-pack 0 2000000 "\"repo\":\"/srv/a.git\"" &&
		tree_record req-10/$(sid_of 3) gc 30000000 1000 \
			"\"repo\":\"/srv/aa.git\",\"exit\":1" &&
		tree_record $(sid_of 4) log 60000000 300000 "\"signal\":15,
			\"argv\":[\"git\",\"--git-dir=/srv/b.git\"],
			\"tp\":\"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01\""
	} >three
'

while read -r commands processes filters
do
	test_expect_success "filter $filters" '
		git trace2 verify $filters three >out &&
		test_counts out commands=$commands processes=$processes
	'
done <<\EOF
1 2 --command=pack-objects
2 2 --command=gc --command=log
0 0 --command=pack
1 2 --repo=a.git
2 3 --repo=/srv/ --until=2026-12-25T04:00:30Z
1 1 --repo=/srv/b.git
1 2 --sid=req-1
1 2 --sid=20261225T040000.000000Z-H00000000-P00000002
1 1 --sid=0af7651916cd43dd8448eb211c80319c
3 4 --since=2026-12-25T04:00:01Z
2 2 --since=2026-12-25T04:00:03Z
1 2 --until=2026-12-25T04:00:29Z
2 3 --min-duration=300ms
1 2 --min-duration=0.31
2 2 --failed
1 1 --failed --min-duration=2ms
EOF

test_expect_success 'bad filters are refused' '
	test_expect_code 129 git trace2 verify --min-duration=fast three 2>err &&
	test_grep "expects a time" err &&
	test_expect_code 129 git trace2 verify --since=whenever three 2>err &&
	test_grep "expects a date" err
'

test_expect_success 'set up commands of the last days' '
	now=$(test-tool date getnanos | sed "s/[.].*//") &&
	for hours in -1 2 50
	do
		printf "{\"tree\":1,\"sid\":\"%s\",\"t\":[%s000000,0,1],\"exit\":0}\n" \
			$hours $((now - hours * 3600)) || return 1
	done >recent
'

while read -r commands filter
do
	test_expect_success "filter $filter" '
		git trace2 verify "$filter" recent >out &&
		test_counts out commands=$commands
	'
done <<\EOF
1 --since=1m
1 --since=30s
1 --since=250ms
2 --since=150m
2 --since=2.5h
2 --since=10000
3 --since=72h
1 --until=3h
2 --until=30s
2 --since=yesterday
2 --since=1 day and 3 hours ago
3 --since=three.days.ago
3 --since=last week
3 --since=1112911993
3 --since=@1112911993 +0200
3 --since=Thu, 7 Apr 2005 22:13:13 -0700
3 --since=2005-04-07T22:13:13.019+02:00
3 --since=2005-04-07 22:13 CEST
3 --since=20050407T221313
3 --since=April 7th, 2005 at 5pm
3 --since=7.4.2005
0 --until=2004-02-29
EOF

while read -r date
do
	test_expect_success "--since=$date is refused" '
		test_expect_code 129 git trace2 verify --since="$date" recent 2>err &&
		test_grep "expects a date like .* or a time like" err
	'
done <<\EOF
2d
1h30m
-5m
5 mins ago
1.5 hours ago
3 bananas
2026-13-45
2026-02-29
2026-04-31 10:00
2026-03-01 25:61
Feb 30
Dec 45
20260301
EOF

test_expect_success 'progress' '
	GIT_PROGRESS_DELAY=0 git trace2 verify --progress three 2>err &&
	test_grep "Reading commands: 3.*done" err
'

test_expect_success 'a slow command is not split by many that come in between' '
	{
		tree_record $(sid_of 1 2) child 0 1 &&
		sed 20q "$log" &&
		test_seq -f "$(tree_record "%d" quick 0 1)" 20000 &&
		sed 1,20d "$log" &&
		tree_record $(sid_of 1) parent 0 1
	} >busy &&
	git trace2 verify busy >out &&
	test_counts out commands=20002 processes=20007 regions=22 evicted=0
'

test_expect_success 'commands that never end are evicted, not lost' '
	test_seq -f "{\"event\":\"region_enter\",\"sid\":\"%d\",\"label\":\"a\"}" 20000 >endless &&
	git trace2 verify endless >out 2>err &&
	test_grep "memory ran short" err &&
	test_counts out commands=20000 unfinished-regions=20000 killed=20000 &&
	test_grep ! "evicted: 0" out
'

test_expect_success 'a daemon sheds the connections that have ended' '
	{
		echo "{\"event\":\"region_enter\",\"sid\":\"daemon\",\"label\":\"a\"}" &&
		test_seq -f "$(tree_record "daemon/%d" quick 0 1)" 20000 &&
		echo "{\"event\":\"region_leave\",\"sid\":\"daemon\",\"label\":\"a\"}"
	} >daemon &&
	git trace2 verify daemon >out &&
	test_counts out processes=20001 regions=1 unfinished-regions=0 &&
	test_grep ! "evicted: 0" out
'

test_done
