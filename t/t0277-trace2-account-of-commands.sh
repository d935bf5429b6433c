#!/bin/sh

test_description='the account of git trace2 explain, on real commands'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-read.sh
. "$TEST_DIRECTORY"/lib-trace2-tree.sh
. "$TEST_DIRECTORY"/lib-terminal.sh

if ! test_have_prereq JQ
then
	skip_all='jq is not available'
	test_done
fi

# ThreadSanitizer holds a signal back until the work that it interrupted is done.
test_lazy_prereq PROFILER '
	build_can_sample &&
	test -z "$TSAN_OPTIONS"
'

# explained <command>...: leave the account in "account", once it has added up.
explained () {
	traced env GIT_TRACE2_TREE_PROFILE=1000 "$@" >out &&
	GIT_TEST_TRACE2_SLOW_US=0 git trace2 explain --json tree >json &&
	jq -e '.slow_us - ([.account[] | select(.kind != "person").us] | add) |
		fabs <= 1' json &&
	jq -c '.account[]' json | tee account &&
	git trace2 explain tree >text &&
	test_line_count -le 40 text
}

# has <activity> [<condition for jq>]
has () {
	jq -se "any(.activity == \"$1\" and (${2:-true}))" account
}

# The script "nap" sleeps for 500 ms. A part of that may go to waits for a core.
napped () {
	has "$1" ".us >= 250000 and (${2:-true})"
}

on () {
	echo "any(.subjects[]?; .name == \"$1\")"
}

# lines <count> <seed>
lines () {
	awk -v count="$1" -v seed="$2" 'BEGIN {
		for (i = 1; i <= count; i++)
			print "line", i, "of", (i + seed) * (i + seed) % 999983
	}'
}

test_expect_success 'setup' '
	write_script nap <<-\EOF &&
	perl -e "select(undef, undef, undef, 0.5)" 2>/dev/null || sleep 1
	test $# = 0 || exec "$@"
	EOF
	nap="\"$PWD/nap\"" &&
	git config --global maintenance.auto false &&
	git config --global protocol.file.allow always &&
	git init repo &&
	test_commit -C repo one &&
	test_commit -C repo two &&
	git clone --bare repo server.git
'

test_expect_success 'a hook' '
	test_hook -C repo pre-commit <<-EOF &&
	$nap
	EOF
	explained git -C repo commit --allow-empty -m hook &&
	napped hook "$(on pre-commit)"
'

while read -r line
do
	test_expect_success "the program in: $line" '
		cp nap repo/nap &&
		explained git -C repo -c "alias.x=!$line" x &&
		napped program "$(on ${line##* })" &&
		git trace2 export --format=otlp tree >>text &&
		test_grep ! hush text
	'
done <<\EOF
URL=https://example.invalid/hush ./nap # nap
A="b hush" C='d hush' exec ./nap # nap
cd . && env A=hush "./nap"; # nap
f () { A=b\ hush; ./nap; }; f # nap
A=$(echo b hush) ./nap # sh
EOF

test_expect_success 'a caller that is slow to send, or to read' '
	./nap echo text | explained git hash-object --stdin &&
	napped input-wait &&

	# With writes of this size, a pipe is full at 48 KiB.
	test_seq 700 >message &&
	for i in $(test_seq 30)
	do
		git -C repo commit -q --allow-empty -F ../message || return 1
	done &&
	rm -f tree &&
	GIT_TRACE2_TREE="$PWD/tree" git -C repo log --format=%B | ./nap cat >out &&
	git trace2 top --json --group-by=activity tree >json &&
	jq -e "any(.rows[]; .group.activity == \"output-wait\" and .busy_us > 100000)" json
'

test_expect_success 'an editor and a pager are not busy time' '
	explained env GIT_EDITOR="$nap && echo m >" git -C repo commit --allow-empty &&
	napped editor ".kind == \"person\"" &&
	if test_have_prereq TTY
	then
		explained env GIT_PAGER="$nap cat" \
			"$PERL_PATH" "$TEST_DIRECTORY"/test-terminal.perl git -C repo log &&
		napped pager ".kind == \"person\""
	fi
'

test_expect_success 'a credential helper' '
	printf "protocol=https\nhost=example.invalid\n" |
	explained git -c credential.helper="!$nap printf \"username=u\\npassword=p\\n\" #" \
		credential fill &&
	napped credential-helper ".settings == [\"credential.helper=(set)\"]"
'

test_expect_success 'a filter, which Git runs from a thread' '
	test_when_finished "rm repo/.git/info/attributes" &&
	mkdir -p repo/.git/info &&
	echo "*.t filter=slow" >repo/.git/info/attributes &&
	rm repo/one.t repo/two.t &&
	explained git -C repo -c filter.slow.smudge="$nap cat" checkout -- . &&
	napped filter ".processes == 2"
'

test_expect_success 'ssh' '
	write_script ssh <<-EOF &&
	$nap && shift && eval "\$1"
	EOF
	explained env GIT_SSH="$PWD/ssh" GIT_SSH_VARIANT=simple \
		git ls-remote "host:$PWD/server.git" &&
	napped ssh
'

test_expect_success 'the hook of a server that is not traced, and of one that is' '
	test_hook -C server.git pre-receive <<-EOF &&
	$nap
	EOF
	explained git -C repo push --receive-pack="GIT_TRACE2_TREE=0 git receive-pack" \
		../server.git HEAD:refs/heads/a &&
	napped server-after-pack &&
	explained git -C repo push ../server.git HEAD:refs/heads/b &&
	napped hook "$(on pre-receive)"
'

test_expect_success 'maintenance in the foreground' '
	git clone repo upkeep &&
	test_commit -C upkeep three &&
	git -C upkeep repack -d &&
	test_commit -C upkeep four &&
	git -C upkeep repack -d &&
	test_hook -C upkeep pre-auto-gc <<-EOF &&
	$nap
	EOF
	explained git -C upkeep -c maintenance.auto=true -c maintenance.strategy=gc \
		-c gc.autoPackLimit=1 -c gc.autoDetach=false commit --allow-empty -m m &&
	napped maintenance "any(.settings[]; . == \"gc.autoDetach=false\")"
'

test_expect_success 'a submodule' '
	git init super &&
	git -C super submodule add ../repo lib/x &&
	git -C super/lib/x config core.fsmonitor "$nap false" &&
	explained git -C super status &&
	napped submodule "$(on lib/x) and .means == \"fsmonitor\""
'

test_expect_success 'a lazy fetch' '
	git -C server.git config uploadpack.allowFilter true &&
	git clone --no-checkout --filter=blob:none "file://$PWD/server.git" partial &&
	git -C partial config remote.origin.uploadpack "$nap git upload-pack" &&
	explained git -C partial cat-file blob HEAD:one.t &&
	napped lazy-fetch
'

test_expect_success PROFILER 'setup large files' '
	git init work &&
	mkdir work/data &&
	for i in 1 2 3 4
	do
		lines 400000 $i >work/data/big.csv &&
		git -C work add . &&
		git -C work commit -m $i || return 1
	done
'

test_expect_success PROFILER 'searching diffs, with the file' '
	explained git -C work log --oneline -Gneedle &&
	has search-diffs "$(on data/big.csv)"
'

test_expect_success PROFILER 'searching for deltas, with the file and the setting' '
	explained git -C work -c pack.window=50 repack -adf &&
	has search-deltas "$(on data/big.csv) and .settings == [\"pack.window=50\"]"
'

test_expect_success PROFILER 'reading a file again is told from adding it' '
	test-tool chmtime -100 work/data/big.csv &&
	explained git -C work --no-optional-locks status &&
	has reread-files &&
	! has add-files
'

test_expect_success PROFILER 'detecting renames' '
	git init moved &&
	for i in $(test_seq 300)
	do
		lines 200 "$i" >"moved/a$i" || return 1
	done &&
	git -C moved add . &&
	git -C moved commit -m a &&
	for i in $(test_seq 300)
	do
		rm "moved/a$i" &&
		lines 200 "1$i" >"moved/b$i" || return 1
	done &&
	git -C moved add . &&
	explained git -C moved diff --cached --name-status &&
	has detect-renames
'

test_done
