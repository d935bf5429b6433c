#!/bin/sh

test_description='git trace2 top, and selecting by facts'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

if ! test_have_prereq JQ
then
	skip_all='jq is not available'
	test_done
fi

# usage <CPU time> <memory>
usage () {
	echo "\"ru\":[$1,0,$2,0,0,0,0,0,0]"
}

test_expect_success 'setup' '
	{
		tree_record "$(sid_of 1 2)" pack-objects 10 800000 "$(usage 700000 9000),
			\"from\":[0],\"facts\":{\"objects_packed\":30}" &&
		tree_record "$(sid_of 1)" upload-pack 0 1000000 "$(usage 100000 4000),
			\"repo\":\"/srv/a.git\",
			\"nodes\":[[\"c\",0,5,900000,700000,\"?\",[\"git\",\"pack-objects\"],0,2,0]],
			\"cats\":[\"upload-pack\"],\"data\":[[0,9,0,\"bytes\",5000]],
			\"facts\":{\"request\":\"clone\",\"agent\":\"git/2\",\"objects_packed\":2}" |
		sed "s/\"cats\":\[\"a\"\],//" &&
		tree_record "$(sid_of 3)" receive-pack 0 3000000 "$(usage 50000 2000),
			\"repo\":\"/srv/b.git\",
			\"nodes\":[[\"c\",0,5,2000000,100000,\"hook:update\",[\"u\"],0,9,0]],
			\"params\":[[\"command\",\"USER\",\"ann\"],[\"local\",\"a.b\",\"c\"]],
			\"facts\":{\"request\":\"push\",\"env:CORRELATION_ID\":\"01X\"}" &&
		tree_record "$(sid_of 4)" log 61000000 2000 "$(usage 50000 1000),
			\"repo\":\"/srv/b.git\",\"exit\":128"
	} >log
'

test_expect_success 'repositories by CPU time, with children and hooks' '
	git trace2 top log >actual &&
	cat >expect <<-\EOF &&
	  count      cpu share     busy      p95   memory    bytes  repo
	      1   800 ms   80%  1.00 s   1.00 s   8.8 MiB  4.9 KiB  /srv/a.git
	      2   200 ms   20%  3.00 s   3.00 s   2.0 MiB        -  /srv/b.git
	      3  1.00 s   100%  4.00 s         -  8.8 MiB  4.9 KiB  (all 2 groups)
	EOF
	test_cmp expect actual
'

test_expect_success 'as JSON, by two keys' '
	test_json ".rows[] | [.group[], .count, .cpu_us, .cpu_share * 100, .wall_us,
		.p95_us, .max_rss_kb, .bytes] | row" \
		top --json --group-by=command,request log <<-\EOF
	upload-pack clone 1 800000 80 1000000 1000000 9000 5000
	receive-pack push 1 150000 15 3000000 3000000 2000 null
	log null 1 50000 5 2000 2000 1000 null
	EOF
'

while read -r key values
do
	test_expect_success "by $key" '
		echo "$values" | test_json "[.rows[].group[]] | row" \
			top --json --group-by=$key log
	'
done <<\EOF
agent git/2 null
outcome ok error
host H00000000
hour 2026-12-25T04:00Z
minute 2026-12-25T04:00Z 2026-12-25T04:01Z
env:USER null ann
env:CORRELATION_ID null 01X
objects_packed 32 null
EOF

while read -r sort first
do
	test_expect_success "--sort=$sort" '
		echo "$first" | test_json ".rows[].group.repo" \
			top --json -n 1 --sort=$sort log
	'
done <<\EOF
wall /srv/b.git
busy /srv/b.git
count /srv/b.git
memory /srv/a.git
bytes /srv/a.git
EOF

test_expect_success 'a key that nothing has, and bad options' '
	git trace2 top --group-by=env:USR log 2>err &&
	test_grep "no command has .env:USR.; is it in trace2.envVars" err &&
	test_must_fail git trace2 top --sort=size log 2>err &&
	test_grep "cannot sort by .size." err &&
	test_must_fail git trace2 top --group-by=, log &&
	test_expect_code 129 git trace2 top -n 0 log
'

test_expect_success 'past the limit small groups merge, and a late large one wins' '
	awk -v record="$(tree_record "$(sid_of 1)" log 0 9 "$(usage 1 1),\"repo\":\"/@\"")" "BEGIN {
		for (i = 100; i < 20100; i++) {
			line = record
			sub(/@/, i, line)
			sub(/P00000001/, sprintf(\"P%08x\", i), line)
			print line
		}
	}" >many &&
	cat log >>many &&
	test_json "[.rows[0].group.repo, .merged.count, .total.count,
		(.rows | map(.cpu_us) | add) + .merged.cpu_us] | row" \
		top --json many <<-\EOF &&
	/srv/a.git 8192 20003 1020000
	EOF
	git trace2 top many >out &&
	test_grep "8192 .*merged" out
'

while read -r selected filters
do
	test_expect_success "$filters selects $selected" '
		git trace2 export $filters log >json &&
		test "$(jq -rs "map(.name) | join(\",\") | sub(\"^$\"; \"none\")" json)" = "$selected"
	'
done <<\EOF
upload-pack --fact=request=clone
upload-pack,receive-pack --fact=request
upload-pack --fact=objects_packed=30 --fact=bytes=5000
none --fact=request=push --fact=agent
receive-pack --fact=env:USER=ann
none --fact=env:a.b
receive-pack --sid=01X
upload-pack --repo=srv/a
upload-pack --repo=a.git
none --repo=srv/a.gi
EOF

test_expect_success 'the connections of a daemon stay apart once it has ended' '
	for pid in 2 3
	do
		tree_record "$(sid_of 1 $pid)" daemon $pid 5 \
			"\"argv\":[\"git-daemon\",\"--serve\"],\"repo\":\"/$pid/.git\"" || return 1
	done >daemon &&
	tree_record "$(sid_of 1)" daemon 0 900 "\"argv\":[\"git-daemon\"]" >>daemon &&
	echo "null /2 /3" | test_json "[.rows[].group.repo] | row" top --json daemon
'

test_done
