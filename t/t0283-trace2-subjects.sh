#!/bin/sh

test_description='a record says what Git worked on, and under which settings'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-tree.sh

test_lazy_prereq JQ 'jq --version'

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

profiled () {
	traced env GIT_TRACE2_TREE_PROFILE=1000 "$@" >out &&
	test-tool trace2-tree dump tree >valid
}

# names <kind> <pattern>: some record has such a subject.
names () {
	jq -r ".profile.subjects[]? | \"\(.[1]) \(.[2])\"" tree >subjects &&
	test_grep "^$1 $2\$" subjects
}

# settings_of <command>: must be as on standard input.
settings_of () {
	cat >expect &&
	test-tool trace2-tree dump tree >valid &&
	jq -r --arg cmd "$1" 'select(.cmd == $cmd) | .settings // {} |
		to_entries | sort_by(.key)[] | "\(.key)=\(.value)"' tree >actual &&
	test_cmp expect actual
}

# lines <count> <format for two numbers>: test_seq is too slow for millions.
lines () {
	awk -v count="$1" -v format="$2\\n" 'BEGIN {
		for (i = 1; i <= count; i++)
			printf format, i, i * i % 999999937
	}'
}

failing () {
	test_must_fail env GIT_TRACE2_TREE="$(pwd)/tree" git "$@" cat-file -p missing
}

test_expect_success 'a command that fails has the settings about speed' '
	test_config diff.renameLimit 400 &&
	test_config pack.windowMemory 10m &&
	test_config color.ui never &&
	rm -f tree &&
	failing -c diff.renameLimit=0 -c core.preloadIndex -c http.proxy= \
		-c diff.algorithm=Patience -c core.packedGitLimit=1G \
		-c core.compression=-1 -c packs.window=1 -c grep.threadsafe=1 &&
	settings_of cat-file <<-\EOF
	core.compression=-1
	core.packedgitlimit=1G
	core.preloadindex=true
	diff.algorithm=Patience
	diff.renamelimit=0
	http.proxy=false
	pack.windowmemory=10m
	EOF
'

test_expect_success 'no value or subsection gives a secret away' '
	rm -f tree &&
	cat >secrets <<-\EOF &&
	[http "https://me:hunter2@example.com"]
		proxy = http://me:hunter2@proxy
		extraHeader = hunter2
	[credential]
		helper = hunter2
	[filter "one"]
		smudge = cat
	[filter "hunter2"]
		smudge = hunter2
	[receive]
		certNonceSeed = 20202020
	[gc]
		word = truehunter2
		digits = 2020202020202020
	EOF
	failing -c include.path="$(pwd)/secrets" &&
	test_grep ! "hunter2\|\"20202020" tree &&
	settings_of cat-file <<-\EOF
	credential.helper=(set)
	filter.*.smudge=(set)
	gc.digits=(set)
	gc.word=(set)
	http.*.proxy=(set)
	EOF
'

test_expect_success 'too many settings leave the record whole' '
	rm -f tree &&
	test_seq 1000 | sed "s/.*/[gc] key& = &/" >many &&
	failing -c include.path="$(pwd)/many" &&
	test-tool trace2-tree dump tree >valid &&
	jq -e ".settings | .[\"gc.key1000\"] == \"1000\" and length < 512" tree
'

test_expect_success 'a command that succeeds has them only if it was slow' '
	traced git -c pack.depth=3 count-objects &&
	jq -e "(.t[2] >= 100000) == has(\"settings\")" tree &&
	test_hook pre-commit <<-\EOF &&
	sleep 1
	EOF
	traced git -c pack.depth=3 hook run pre-commit &&
	echo pack.depth=3 | settings_of hook
'

test_expect_success 'they outlast a change to the configuration' '
	test_commit first &&
	git init --bare remote.git &&
	test_hook -C remote.git pre-receive <<-\EOF &&
	sleep 1
	EOF
	git remote add origin remote.git &&
	traced git -c pack.depth=3 push -u origin HEAD:refs/heads/topic &&
	echo pack.depth=3 | settings_of push
'

test_expect_success PROFILER 'a quick command has no subjects' '
	test-tool genrandom seed 700000 >small &&
	profiled git hash-object -w small &&
	jq -e ".ru[0] + .ru[1] >= 50000 or (.profile | has(\"subjects\") | not)" tree
'

test_expect_success PROFILER 'add names the file' '
	mkdir dir &&
	lines 1500000 "%d %d" >dir/big.txt &&
	profiled git add dir &&
	names path dir/big.txt &&
	git commit -m big &&
	echo more >>dir/big.txt &&
	git commit -a -m more
'

while read -r command
do
	test_expect_success PROFILER "$command names the file" "
		profiled git $command </dev/null &&
		names path dir/big.txt
	"
done <<\EOF
log -Gmissing
log -2 --stat
show HEAD^
diff --raw -B HEAD^
blame -L1,1 dir/big.txt
grep --threads=2 -c -E -e '[0-9]+7.$' HEAD
archive --format=zip HEAD
-c core.autocrlf=true cat-file --filters HEAD:dir/big.txt
-c core.autocrlf=true checkout-index --prefix=copy/ -a
repack -a -d -f --threads=2
EOF

test_expect_success PROFILER 'a refresh names the file that it reads again' '
	test-tool chmtime =-100 dir/big.txt &&
	profiled git -c core.autocrlf=input update-index --refresh &&
	names path dir/big.txt
'

test_expect_success PROFILER 'an object that has no path is named by its id' '
	oid=$(git rev-parse HEAD:dir/big.txt) &&
	echo $oid | profiled git pack-objects --no-reuse-object --stdout &&
	names object $oid &&
	mv out big.pack &&
	profiled git index-pack big.pack &&
	names object $oid &&
	git init empty &&
	profiled git -C empty unpack-objects <big.pack &&
	names object $oid &&
	profiled git -C empty fsck &&
	names object $oid
'

test_expect_success PROFILER 'status names the folder' '
	git init untracked &&
	test_seq 4000 | sed "s/.*/*a*b&*c/" >untracked/.gitignore &&
	mkdir untracked/build &&
	(cd untracked/build && test_seq 3000 | xargs touch) &&
	profiled git -C untracked status -uall &&
	names folder build/
'

test_expect_success PROFILER,REFFILES 'a listing names the refs' '
	oid=$(git rev-parse HEAD) &&
	lines 100000 "$oid refs/pull/%d/%d" >.git/packed-refs &&
	profiled git for-each-ref --format="%(subject) %(authordate)" &&
	names ref "refs/pull/.*"
'

# A sanitizer has string routines of its own.
test_lazy_prereq PLAIN_GLIBC '
	test_have_prereq GLIBC &&
	! grep "^SANITIZE_.*=.[^'\'']" "$GIT_BUILD_DIR/GIT-BUILD-OPTIONS"
'

test_expect_success PROFILER,PLAIN_GLIBC 'the string routines of glibc have names' '
	profiled git diff --stat HEAD^ &&
	jq -r ".profile.functions[]" tree >functions &&
	test_grep -E "^mem(chr|cmp|cpy|move|set)\$" functions
'

test_done
