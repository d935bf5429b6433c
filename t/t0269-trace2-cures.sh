#!/bin/sh

test_description='no cure of git trace2 explain harms a repository

Each network has a pool, a fork that borrows from it, and a fork of that. The
forks need objects that are unreachable in their lenders. Commands are traced in
the pool and in the fork, and whatever "explain" then prints is run, the commands
in its comments too. No member of the network may lose anything by that.
'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-tree.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh

if ! test_have_prereq JSON_PP
then
	skip_all='JSON::PP is not available'
	test_done
fi

sane_unset GIT_TEST_COMMIT_GRAPH GIT_TEST_COMMIT_GRAPH_CHANGED_PATHS \
	GIT_TEST_MULTI_PACK_INDEX GIT_TEST_MULTI_PACK_INDEX_WRITE_INCREMENTAL

# Every cure has to get this past the shell.
net="$(pwd -P)/it's a \$(net)"

has () {
	case " $traits " in
	*" $1 "*) ;;
	*) false ;;
	esac
}

# commits <repository> <branch> <start> (packs | loose): add three commits, in
# a pack each or as loose objects.
commits () {
	case $4 in
	packs) limit=0 ;;
	loose) limit=100 ;;
	esac &&
	serial=$((${serial:-0} + 10)) &&
	awk -v branch="$2" -v start="$3" -v serial="$serial" 'BEGIN {
		for (i = serial; i < serial + 3; i++) {
			print "commit refs/heads/" branch
			printf "committer C <c@example.com> %d +0000\n", 1e9 + i
			print "data 0"
			if (i == serial && start != "")
				print "from " start "^0"
			printf "M 644 inline file\ndata <<EOF\n%0200d\n%d\nEOF\n", 0, i
			if (start == "" && i == serial)
				print "M 644 inline old\ndata 0"
			print "checkpoint"
		}
	}' | git -C "$1" -c fastimport.unpackLimit="$limit" fast-import --quiet
}

objects_of () {
	git -C "$1" rev-parse --path-format=absolute --git-path objects
}

new_member () {
	git init -q -b main --template= ${bare:+--bare} \
		${ref_format:+"--ref-format=$ref_format"} \
		${hash:+"--object-format=$hash"} "$1" &&
	if has partial
	then
		git -C "$1" config remote.origin.url "file://$(pwd)/origin.git" &&
		git -C "$1" config remote.origin.promisor true &&
		git -C "$1" config remote.origin.partialclonefilter blob:none
	fi
}

# new_fork <lender> <fork>: its main branch is one that the lender then deletes.
new_fork () {
	commits "$1" doomed main packs &&
	commits "$1" doomed doomed loose &&
	new_member "$2" &&
	objects_of "$1" >"$(objects_of "$2")/info/alternates" &&
	if has shallow
	then
		cp "$(objects_of "$1")/../shallow" "$(objects_of "$2")/.."
	fi &&
	git -C "$2" update-ref refs/heads/main "$(git -C "$1" rev-parse doomed)" &&
	git -C "$1" update-ref -d refs/heads/doomed &&
	commits "$2" main main packs
}

new_network () {
	bare=yes ref_format='' hash='' suffix='' &&
	if has work-tree; then bare=''; fi &&
	if has reftable; then ref_format=reftable; fi &&
	if has sha256; then hash=sha256; fi &&
	if has suffix; then suffix=.git; fi &&
	pool=$net/pool$suffix fork=$net/fork$suffix leaf=$net/leaf$suffix &&
	rm -rf "$net" saved origin.git &&
	new_member "$pool" &&
	if has shallow || has partial
	then
		git init -q -b main --bare --template= origin.git &&
		commits origin.git main "" packs &&
		commits origin.git main main packs &&
		if has shallow; then how=--depth=4; else how=--filter=blob:none; fi &&
		if has partial; then from=origin; else from="file://$(pwd)/origin.git"; fi &&
		git -C "$pool" fetch -q --keep --update-head-ok "$how" "$from" main:main
	else
		commits "$pool" main "" packs
	fi &&
	commits "$pool" main main packs &&
	new_fork "$pool" "$fork" &&
	new_fork "$fork" "$leaf" &&

	if has cruft
	then
		git -C "$pool" repack -q -d --cruft --no-write-bitmap-index &&
		git -C "$fork" repack -q -d -l --cruft --no-write-bitmap-index
	fi &&
	if has midx; then git -C "$pool" multi-pack-index write; fi &&
	if has pack-bitmap; then git -C "$pool" repack -q -a -d -k -b; fi &&
	if has midx-bitmap; then git -C "$pool" multi-pack-index write --bitmap; fi &&
	if has midx-chain
	then
		git -C "$pool" multi-pack-index write --bitmap --incremental
	fi &&
	if has fork-bitmap
	then
		git -C "$fork" repack -q -a -d -k --write-midx -b
	fi &&
	if has grafts
	then
		mkdir "$pool/info" &&
		git -C "$pool" rev-parse main~2 >"$pool/info/grafts"
	fi &&
	if has graph; then git -C "$pool" commit-graph write --reachable; fi &&
	if has split-graph
	then
		for member in "$pool" "$fork" "$leaf"
		do
			git -C "$member" commit-graph write --reachable \
				--split=no-merge || return 1
		done
	fi &&
	if has graph-off; then git -C "$pool" config core.commitGraph false; fi &&
	if has switched-off
	then
		for key in core.multiPackIndex pack.useBitmaps pack.allowPackReuse \
			commitGraph.readChangedPaths
		do
			git -C "$pool" config $key false || return 1
		done
	fi &&
	if has no-rev; then rm -f "$pool"/objects/pack/pack-*.rev; fi &&
	if has unsorted
	then
		git -C "$pool" pack-refs --all &&
		sed 1d "$pool/packed-refs" >refs &&
		mv refs "$pool/packed-refs"
	fi &&

	for member in "$pool" "$fork"
	do
		commits "$member" main main packs &&
		commits "$member" main main loose &&
		git -C "$member" update-ref refs/pull/1/head main || return 1
	done &&
	cp -R "$net" saved
}

restore_network () {
	rm -rf "$net" &&
	cp -R saved "$net"
}

# Print a line for each thing that a member has. Fail if fsck has anything to say.
holdings () {
	for member in "$pool" "$fork" "$leaf"
	do
		git -C "$member" fsck --no-dangling --no-progress >complaints 2>&1 &&
		test_must_be_empty complaints &&
		if has work-tree; then dir=$member/.git; else dir=$member; fi &&
		{
			git -C "$member" for-each-ref &&
			git -C "$member" cat-file --batch-all-objects --batch-check &&
			traced git -C "$member" rev-list --use-bitmap-index \
				--objects --missing=allow-any main >/dev/null &&
			sed -n "s/.*\"bitmap\":\"yes\".*/some bitmap/p" tree &&
			find "$dir/objects" -name "*.graph" -print \
				-o -name "*.bitmap" -exec echo "own bitmap" ";" &&
			chain=$dir/objects/info/commit-graphs/commit-graph-chain &&
			if test -f "$chain"; then sed "s/^/chained /" "$chain"; fi
		} >held &&
		sed "s/^/${member##*/}: /" held || return 1
	done >unsorted &&
	sort -u unsorted
}

# trace <name> <argument>...: run Git in the repository $REPO.
trace () {
	name=$1 &&
	shift &&
	GIT_TRACE2_TREE="$(pwd)/logs/$name.tree" \
	GIT_TRACE2_EVENT="$(pwd)/logs/$name.event" \
	GIT_TRACE2_EVENT_BRIEF=1 GIT_TRACE2_EVENT_NESTING=10 \
		git -C "$REPO" "$@" >/dev/null
}

trace_commands () {
	rm -rf logs && mkdir logs &&
	restore_network &&
	git -C "$REPO" cat-file --batch-all-objects --batch-check="%(objectname)" >oids &&
	trace read cat-file --batch-check <oids &&
	trace log log --format=%H main -- old &&
	trace upload upload-pack --advertise-refs . &&
	trace receive receive-pack --advertise-refs . &&
	trace blame blame main -- file &&
	trace pack pack-objects --revs --stdout --delta-base-offset <wants &&
	if has switched-off
	then
		trace reuse -c pack.useBitmaps=true -c core.multiPackIndex=true \
			pack-objects --revs --stdout <wants
	fi &&
	perl "$TEST_DIRECTORY/t0269/magnify.perl" logs/*.tree
}

# Turn the findings on standard input into lines "<cause> <kind> <commands>". The
# kind is "cure" for what is pasted, and "advice" with the comments' commands too.
list_cures () {
	awk '
	function flush() {
		if (cause != "")
			print cause, "cure", ":" cure
		if (advice != cure)
			print cause, "advice", ":" advice
		cause = cure = advice = ""
	}
	/^[a-z-]+: ([0-9]|died)/ { flush(); cause = $1; sub(/:/, "", cause) }
	!sub(/^      /, "") { next }
	/^git -C / { cure = cure " && { " $0 "; }" }
	/^git -C / || sub(/^#   git -C /, "git -C ") {
		advice = advice " && { " $0 "; }"
		next
	}
	match($0, /git trace2 [a-z]+/) {
		advice = advice " && " substr($0, RSTART, RLENGTH) " <waits.log"
		next
	}
	!/^#/ || /git / { print "cannot run: " $0 >"/dev/stderr"; exit 1 }
	END { flush() }
	'
}

# harmless <kind> <commands>
harmless () {
	restore_network &&
	"$SHELL_PATH" -c "$2" </dev/null &&

	# Many cures differ only in what they ask first, and come to the same.
	state=$(find "$net" -type f -exec cksum {} + | sort | cksum) &&
	case $checked in
	*"<$1 $state>"*) return ;;
	esac &&
	checked="$checked<$1 $state>" &&

	holdings >after &&
	comm -23 before after >lost &&

	# Advice may start a new chain, but must leave the layers to the forks.
	if test "$1" = advice
	then
		sed "/: chained /d" lost >rest && mv rest lost
	fi &&
	test_must_be_empty lost &&

	# Git would still trust it after the history was deepened.
	if has shallow || has grafts
	then
		test_grep ! bitmap after
	fi
}

# Run each distinct cure that writes objects or graphs on its own, and then all
# cures in a row.
try_cures () {
	for log
	do
		git trace2 explain -n 99 "$log" || return 1
	done >explained &&
	checked= &&
	list_cures <explained >cures &&
	cut -d" " -f1 cures >>exercised &&
	sed "s/^[^ ]* //; /^cure :\$/d" cures | sort -u >distinct &&
	cat distinct >>commands &&
	test_file_not_empty distinct &&
	while read -r kind commands
	do
		case $commands in
		*repack* | *commit-graph* | *backfill*)
			harmless "$kind" "$commands" || return 1 ;;
		esac
	done <distinct &&
	harmless advice "$(sed "s/^[^ ]* //; s/\$/ \&\&/" distinct) :"
}

test_expect_success 'setup' '
	git config --global maintenance.auto false &&
	git config --global core.logAllRefUpdates false &&
	git config --global uploadpack.allowFilter true &&
	git config --global pack.threads 1 &&
	git config --global advice.graftFileDeprecated false &&
	echo main >wants
'

while read -r traits <&9
do
	test_expect_success "a network: $traits" '
		new_network &&
		holdings >before &&
		for REPO in "$pool" "$fork"
		do
			export REPO &&
			trace_commands &&
			try_cures logs/*.log || return 1
		done
	'
done 9<<\EOF
bare
bare suffix pack-bitmap graph
bare midx split-graph
bare suffix midx-bitmap split-graph graph-off
bare midx-bitmap switched-off no-rev unsorted
bare midx-chain cruft
bare fork-bitmap
bare suffix partial
bare shallow midx
bare grafts
work-tree suffix midx-bitmap reftable
work-tree partial midx split-graph
work-tree shallow cruft
bare reftable sha256 cruft midx-bitmap split-graph
EOF

test_expect_success 'a fork that got a bitmap of its own since it was traced' '
	traits=bare &&
	new_network &&
	REPO=$fork &&
	trace_commands &&
	git -C "$fork" repack -q -a -d -k --write-midx -b &&
	rm -rf saved &&
	cp -R "$net" saved &&
	holdings >before &&
	test_grep "fork: own bitmap" before &&
	try_cures logs/*.log
'

test_expect_success 'a lender that is a mere folder within another repository' '
	traits=bare &&
	new_network &&
	mkdir "$leaf/store" &&
	cp -R "$pool/objects" "$leaf/store" &&
	echo "$leaf/store/objects" >"$fork/objects/info/alternates" &&
	rm -rf saved &&
	cp -R "$net" saved &&
	REPO=$fork &&
	trace_commands &&
	git trace2 explain -n 99 logs/pack.record.log >explained &&
	sed -n "\,^      git -C .*/leaf/store,p" explained >cure &&
	test_grep repack cure &&
	find "$leaf" | sort >expect &&
	"$SHELL_PATH" ./cure &&
	find "$leaf" | sort >actual &&
	test_cmp expect actual
'

# waiting <number> <command> <members>: a record of a second.
waiting () {
	tree_record "$(sid_of "$1")" "$2" "$1" 1000000 "$3"
}

test_expect_success 'the causes that lie outside a repository' '
	traits=bare &&
	new_network &&
	holdings >before &&
	{
		waiting 1 log "\"waits\":[[0,900000]]" &&
		waiting 2 log "\"waits\":[[0,900000]],\"facts\":{\"throttled_us\":900000}" &&
		waiting 3 unpack-objects "\"waits\":[[0,0,900000]]" &&
		waiting 4 update-ref "\"waits\":[[0,0,0,900000]]" &&
		waiting 5 upload-pack "\"waits\":[[0,0,0,0,900000]]" &&
		waiting 6 log "\"waits\":[[0,0,0,0,0,0,0,900000]]" &&
		waiting 7 push "\"nodes\":[[\"c\",0,0,900000,0,\"hook:pre-push\",[\"x\"],0,9,0]]" &&
		for signal in 6 9 25
		do
			waiting 2$signal log "\"signal\":$signal" || return 1
		done &&
		waiting 8 log "\"exit\":128,\"errors\":[[0,0,\"Out of memory\"]]" &&
		waiting 9 add "\"exit\":128,
			\"data\":[[0,0,0,\"lock-refused\",\"index\"],[0,0,0,\"lock-age-s\",9000]]" |
		sed "s/\"cats\":\[\"a/\"cats\":[\"wait/" &&
		for cause in no-input fsmonitor-failed no-untracked-cache
		do
			cat "$TEST_DIRECTORY/t0266/$cause.tree" || return 1
		done &&
		for i in 11 12 13
		do
			tree_record "$(sid_of $i 99)" pack-objects $i 900000 &&
			waiting $i upload-pack "\"facts\":{\"fingerprint\":\"1\"}" ||
			return 1
		done
	} >waits.log &&
	mkdir live &&
	test_config_global trace2.treeLiveDir "$(pwd)/live" &&
	try_cures waits.log
'

test_expect_success 'the cure of every cause was run' '
	all_causes >expect &&
	test_grep no-commit-graph expect &&
	sort -u exercised >actual &&
	test_cmp expect actual
'

test_expect_success 'so was each way of curing' '
	for way in --geometric --keep-unreachable "-l --no-write-bitmap-index" \
		"--write-midx --no-write-bitmap-index" --is-shallow-repository \
		promisor info/alternates info/grafts --append --split=no-merge --split=replace \
		"multi-pack-index verify" readChangedPaths writeReverseIndex \
		"commit-graph verify" pack-refs uploadpack.hideRefs \
		receive.hideRefs alternateRefsPrefixes backfill \
		"REPO:?}\" repack"
	do
		test_grep -F -e "$way" commands || return 1
	done
'

test_done
