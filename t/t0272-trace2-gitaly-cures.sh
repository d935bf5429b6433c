#!/bin/sh

test_description='under Gitaly, git trace2 explain gives cures and advice that suit it

The records of t0266 are made to look as if Gitaly had run their commands. A
stand-in for grpcurl shows what a cure would ask of Gitaly.
'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

if ! test_have_prereq JQ
then
	skip_all='jq is not available'
	test_done
fi

test_lazy_prereq HMAC 'perl -MDigest::SHA -e 1'

project=@hashed/6b/86/6b86b273.git
pool=@pools/d4/73/d4735e3a.git
options='"-c","gc.auto=0","-c","core.autocrlf=false","-c","core.useReplaceRefs=false"'

# moved <name> <a.git> [<fork.git>]: print that record of t0266, with these paths
# within a storage for its repositories.
moved () {
	sed -e "s,/srv/git/a\\.git,/storage/$2,g" \
	    -e "s,/srv/git/fork\\.git,/storage/${3-},g" "$TEST_DIRECTORY/t0266/$1.tree"
}

# Give the outermost processes on standard input these options, and a request.
add_options () {
	jq -c "if .sid | contains(\"/\") then . else
		.argv[1:1] = [$1] | .facts[\"env:CORRELATION_ID\"] = \"01REQUEST\" end"
}

by_gitaly () {
	add_options "$options"
}

by_caching_gitaly () {
	add_options "$options"',"-c","uploadpack.packObjectsHook=/bin/gitaly-hooks"'
}

# cure_of <cause> <argument>...: write its cure to "cure".
cure_of () {
	cause=$1 &&
	shift &&
	git trace2 explain --json "$@" >json &&
	jq -r --arg cause "$cause" '.findings[] | select(.cause == $cause).cure' \
		json >cure &&
	test_file_not_empty cure &&
	cat cure
}

run_cure () {
	PATH="$(pwd)/bin:$PATH" GITALY_ADDRESS=unix:///socket GITALY_TOKEN=secret \
		"$SHELL_PATH" -e ./cure
}

# asks <storage> <relative path> <strategy>: run the cure, and expect one call.
asks () {
	rm -f calls &&
	run_cure &&
	jq -r '[.repository[], .strategy // "routine"] | join(" ")' calls >actual &&
	echo "$*" >expect &&
	test_cmp expect actual &&
	test_grep ! "git -C" cure
}

# logged <rpc> <relative path> <project> <record>: print its line of the log.
logged () {
	jq -c --arg rpc "$1" --arg path "$2" --arg project "$3" '
		def time: . / 1e6 | floor | todate | sub("Z"; ".000Z");
		select(.sid | contains("/") | not) | {
			correlation_id: "01REQUEST",
			"grpc.code": "OK",
			"grpc.method": $rpc,
			"grpc.request.glProjectPath": $project,
			"grpc.request.repoPath": $path,
			"grpc.request.repoStorage": "second",
			"grpc.start_time": (.t[0] | time | rtrimstr("Z")),
			"grpc.time_ms": (.t[2] / 1000 + 2000),
			msg: "finished unary call with code OK",
			remote_ip: "192.0.2.7",
			time: (.t[0] + .t[2] + 2e6 | time),
			username: "alice"
		}' "$4"
}

test_expect_success 'setup' '
	mkdir bin &&
	write_script bin/grpcurl <<-\EOF
	test "$1 $2 $3 $4" = "-import-path /dev -proto stdin" &&
	grep -q "rpc OptimizeRepository" &&
	shift 4 &&
	test "$1 $2 $4 $6 $7" = \
		"-plaintext -H -d unix:///socket gitaly.RepositoryService/OptimizeRepository" &&
	echo "$3" >header &&
	echo "$5" >>calls
	EOF
'

while read -r cause strategy
do
	test_expect_success HMAC "the cure for $cause is housekeeping" '
		for path in "$project" @cluster/repositories/6b/86/12 \
			@snippets/6b/86/6b86b273.git @hashed/6b/86/6b86b273.wiki.git
		do
			moved "$cause" "$path" >record &&
			cure_of "$cause" record &&
			asks default "$path" "$strategy" || return 1
		done
	'
done <<\EOF
no-commit-graph  routine
no-bloom-filters routine
no-bitmap        routine
many-packs       routine
loose-objects    routine
loose-refs       routine
packed-refs      routine
delta-search     STRATEGY_EAGER
no-reverse-index STRATEGY_EAGER
EOF

test_expect_success HMAC 'the call is signed with the token, and does not show it' '
	time=$(sed "s/.*\.//" header) &&
	perl -MDigest::SHA=hmac_sha256_hex -le "
		print q(authorization: Bearer v2.), hmac_sha256_hex($time, q(secret)), q(.$time)
	" >expect &&
	test_cmp expect header &&
	test_grep ! -e "\$GITALY_TOKEN" -e "\${GITALY_TOKEN" cure
'

test_expect_success HMAC 'what routine housekeeping would not notice' '
	moved no-commit-graph "$project" |
	sed "s/\"commit_graph\":\"no/\"commit_graph\":\"yes/" >record &&
	cure_of no-commit-graph record &&
	asks default "$project" STRATEGY_EAGER &&

	moved no-bitmap "$project" |
	sed "s/\"multi_pack_index\":\"no/\"multi_pack_index\":\"yes/" >record &&
	cure_of no-bitmap record &&
	asks default "$project" STRATEGY_EAGER
'

test_expect_success HMAC 'borrowed packs are mended in the pool' '
	moved many-packs-lender "$pool" "$project" | by_gitaly >record &&
	logged FindCommit "$project" acme/fork record >log &&
	cure_of many-packs --server-log=log record &&
	asks second "$pool" routine &&
	test_grep "on the pool" cure &&
	test_grep ! acme/fork cure
'

test_expect_success HMAC 'a path of another layout, with and without the log' '
	moved loose-refs acme/old.git | by_gitaly >record &&
	cure_of loose-refs record &&
	! run_cure &&
	test_env RELATIVE_PATH=given.git GITALY_STORAGE=third \
		asks third given.git routine &&

	logged FindAllTags acme/old.git acme/old record >log &&
	cure_of loose-refs --server-log=log record &&
	asks second acme/old.git routine &&
	test_grep "in the settings of acme/old" cure
'

test_expect_success 'a finding names its project, and the request of its worst command' '
	git trace2 explain --server-log=log record >out &&
	test_grep "^loose-refs: .* in acme/old$" out &&
	test_grep "^Request 01REQUEST: FindAllTags in acme/old, by alice, from 192.0.2.7$" out &&
	test_json ".findings[0] | [.correlation_id, .rpc, .project, .user, .repo] | row" \
		explain --json --server-log=log record <<-\EOF &&
	01REQUEST FindAllTags acme/old alice /storage/acme/old.git
	EOF
	git trace2 explain record "$TEST_DIRECTORY/t0266/slow-hook.tree" >out &&
	test_grep "^    Request 01REQUEST$" out
'

test_expect_success HMAC 'text from the log cannot get into a cure' '
	evil="a${SQ}\"\$(touch pwned)" &&
	moved loose-refs "$project" | by_gitaly >record &&
	logged FindAllTags "$project" "$evil" record |
	jq -c --arg evil "$evil" ".[\"grpc.request.repoStorage\"] = \$evil" >log &&
	cure_of loose-refs --server-log=log record &&
	test_grep pwned json &&
	test_grep ! pwned cure &&
	asks default "$project" routine
'

test_expect_success 'neither housekeeping nor a passing copy is blamed' '
	moved no-commit-graph "$project" | by_gitaly >record &&
	logged OptimizeRepository "$project" acme/a record >log &&
	git trace2 explain record >out &&
	test_grep ^no-commit-graph out &&
	git trace2 explain --server-log=log record >out &&
	test_grep ! ^no-commit-graph out &&
	for path in +gitaly/tmp/repo123 staging/12/34/staging.git
	do
		moved no-commit-graph "$path" | by_gitaly >record &&
		git trace2 explain record >out &&
		test_grep ! ^no-commit-graph out || return 1
	done
'

test_expect_success 'a folder that only looks somewhat like a storage' '
	moved loose-refs @hashed/a.git >record &&
	cure_of loose-refs record &&
	test_grep pack-refs cure
'

test_expect_success 'advice knows whether the cache is on' '
	moved repeated-request "$project" | by_gitaly >record &&
	cure_of repeated-request record &&
	test_grep "cache of Gitaly is off" cure &&
	moved repeated-request "$project" |
	by_caching_gitaly >record &&
	cure_of repeated-request record &&
	test_grep "cache of Gitaly is on" cure
'

test_expect_success 'a shallow fetch is no finding where the cache is on' '
	moved delta-search "$project" |
	sed "s/\"--stdout\"/&,\"--shallow\"/g" >shallow &&
	by_gitaly <shallow >record &&
	cure_of delta-search record &&
	test_grep "cache of Gitaly is off" cure &&
	by_caching_gitaly <shallow >record &&
	git trace2 explain record >out &&
	test_grep ! ^delta-search out
'

test_expect_success 'pre-receive waits for the API of GitLab' '
	tree_record "$(sid_of 1)" receive-pack 0 1000000 "\"argv\":[\"git\"],
		\"nodes\":[[\"c\",0,0,900000,0,\"hook:pre-receive\",[\"x\"],0,9,0]]" >plain &&
	cure_of slow-hook plain &&
	test_grep "Speed up" cure &&
	by_gitaly <plain >record &&
	cure_of slow-hook record &&
	test_grep "API of GitLab" cure &&
	test_grep ! "Speed up" cure
'

# blocked <argument>...: a command of Gitaly whose output was read slowly.
blocked () {
	tree_record "$(sid_of 1)" "$1" 0 1000000 "\"waits\":[[0,0,0,0,900000]],
		\"argv\":[\"git\"$(printf ',"%s"' "$@")]" | by_gitaly >record &&
	cure_of slow-client record
}

test_expect_success 'who is slow to read depends on the command' '
	blocked archive --format tar main &&
	test_grep "Gitaly compresses" cure &&
	blocked archive --format zip main &&
	test_grep "waited for Gitaly" cure &&
	blocked log main &&
	test_grep "waited for Gitaly" cure &&
	blocked upload-pack . &&
	test_grep "Look at the client" cure
'

test_expect_success 'no advice changes the config of a repository' '
	for name in many-refs many-refs-push no-pack-reuse
	do
		moved $name "$project" >record &&
		cure_of ${name%-push} record &&
		test_grep ! "git -C" cure || return 1
	done
'

test_done
