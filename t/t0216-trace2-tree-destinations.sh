#!/bin/sh

test_description='no destination of the trace2 tree target can harm Git'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-tree.sh
. "$TEST_DIRECTORY"/lib-terminal.sh

# About 100 kB, which is more than a pipe holds.
long=$(printf "%050d" 0)
big="test-tool trace2-tree run repeat 1000 enter a/%d$long leave a/%d$long data a/%d\\\" é end"

expect_version () {
	echo "process version exit=0" | expect_tree "$1"
}

expect_big () {
	test-tool trace2-tree dump "$2" >actual &&
	test "$(grep -c "region a/999$long" actual)" = "$1"
}

test_expect_success 'a file, from the environment or the configuration' '
	traced git version &&
	test_config_global trace2.treeTarget "$(pwd)/tree" &&
	git version &&
	GIT_TRACE2_TREE=0 git version &&
	grep "\"cmd\":\"version\"" tree >versions &&
	test_line_count = 2 versions
'

for rotation in "mv tree tree.1" "mv tree tree.1 && >tree && rm tree.1" \
	"rm tree" ">new && mv new tree" "cp tree tree.1 && >tree"
do
	test_expect_success "a record survives: $rotation" '
		steps run "$rotation" &&
		test_grep "\"cmd\":\"trace2-tree\"" tree
	'
done

test_expect_success 'the old file will do if there can be no new one' '
	mkdir logs &&
	GIT_TRACE2_TREE="$(pwd)/logs/tree" test-tool trace2-tree run run "mv logs moved" &&
	test_grep "\"cmd\":\"trace2-tree\"" moved/tree
'

test_expect_success 'a long record goes to a file in one line' '
	traced sh -c "$big" &&
	test_line_count = 1 tree &&
	expect_big 1 tree
'

test_expect_success 'a directory' '
	mkdir spool &&
	GIT_TRACE2_TREE="$(pwd)/spool" test-tool trace2-tree run run "git version" exec nothing &&
	ls spool >files &&
	test_line_count = 3 files &&
	test_grep "Z-.*-P[0-9a-f]*\.1$" files &&
	test-tool trace2-tree validate spool/*
'

test_expect_success ULIMIT_FILE_DESCRIPTORS 'a directory, when no descriptor is left' '
	mkdir exhausted &&
	test_expect_code 128 run_with_limited_open_files env GIT_TRACE2_TREE="$(pwd)/exhausted" \
		test-tool trace2-tree run repeat 100 open file end &&
	test_grep "could not open" exhausted/*
'

test_expect_success 'trace2.maxFiles' '
	for i in 1 2 3
	do
		GIT_TRACE2_MAX_FILES=5 GIT_TRACE2_TREE="$(pwd)/spool" git version || return 1
	done &&
	ls spool >files &&
	test_line_count = 4 files &&
	expect_version spool/git-trace2-discard
'

test_expect_success 'standard error and other descriptors' '
	GIT_TRACE2_TREE=true git version 2>tree &&
	expect_version tree &&
	GIT_TRACE2_TREE=9 git version 9>tree &&
	expect_version tree &&
	GIT_TRACE2_TREE=9 test-tool trace2-tree run run "git version" 9>tree &&
	test_line_count = 2 tree
'

test_expect_success TTY 'standard error outlives the pager' '
	test_terminal env GIT_TRACE2_TREE=1 GIT_PAGER="cat >paged" git -p version 2>err &&
	test_grep version paged &&
	tr -d "\r" <err >tree &&
	test-tool trace2-tree dump tree >actual &&
	test_grep "child 0 pager .* 0$" actual
'

for closed in 3 /dev/fd/3
do
	test_expect_success "closed descriptor $closed is not written to later" '
		GIT_TRACE2_TREE=$closed test-tool trace2-tree run open precious 3>&- &&
		test_must_be_empty precious
	'

	test_expect_success "nor when a child inherits a file as $closed" '
		GIT_TRACE2_TREE=$closed \
			test-tool trace2-tree run open precious run "git version" 3>&- &&
		test_must_be_empty precious
	'
done

test_expect_success 'nor when a script opens something else there' '
	GIT_TRACE2_TREE=9 test-tool trace2-tree run run "git version 9>precious" 9>tree &&
	test_must_be_empty precious &&
	test_line_count = 1 tree
'

test_expect_success 'nor when another target takes the number' '
	GIT_TRACE2_TREE=3 GIT_TRACE2_EVENT="$(pwd)/events" git version 3>&- &&
	test_grep ! "{\"tree\"" events
'

test_expect_success 'a repository survives a closed descriptor' '
	test_commit one &&
	git init -q victim &&
	echo content >victim/file &&
	GIT_TRACE2_TREE=3 git -C victim add file 3>&- &&
	GIT_TRACE2_TREE=3 git -C victim -c fetch.unpackLimit=1 fetch -q .. HEAD 3>&- &&
	git -C victim fsck &&
	git -C victim ls-files --error-unmatch file
'

test_expect_success 'children do not inherit our descriptors' '
	test-tool trace2-tree run run "ls /dev/fd/" >expect &&
	traced GIT_TRACE2_TREE_LIVE="$(pwd)" test-tool trace2-tree run run "ls /dev/fd/" >actual &&
	test_cmp expect actual
'

test_expect_success 'concurrent writers stay whole on a pipe' '
	GIT_TRACE2_TREE=9 GIT_TRACE2_TREE_TIMEOUT=60000 \
		sh -c "$big & $big & $big & $big & wait" 9>&1 | cat >tree &&
	test_grep "\"seq\":9," tree &&
	expect_big 4 tree
'

test_expect_success PIPE 'a FIFO with no reader' '
	mkfifo fifo &&
	GIT_TRACE2_TREE="$PWD/fifo" GIT_TRACE2_DST_DEBUG=1 git version 2>err &&
	test_grep "dropped the record" err
'

test_expect_success PIPE 'a FIFO whose reader comes late' '
	GIT_TRACE2_TREE="$(pwd)/fifo" GIT_TRACE2_TREE_TIMEOUT=60000 \
		test-tool trace2-tree run run "{ cat fifo >tree; >finished; } &" &&
	eventually test -f finished &&
	test-tool trace2-tree validate tree
'

test_expect_success PIPE 'a pipe that is not read' '
	(
		exec 8<>fifo 9>fifo &&
		GIT_TRACE2_TREE=9 GIT_TRACE2_DST_DEBUG=1 sh -c "$big" 2>err &&
		test_grep "dropped the record.*timed out" err &&
		GIT_TRACE2_TREE="$(pwd)/fifo" sh -c "$big" &&
		dies_of 15 env GIT_TRACE2_TREE=9 sh -c "exec $big raise 15"
	)
'

test_expect_success PIPE 'a pipe whose reader has gone' '
	(
		exec 8<>fifo 9>fifo 8<&- &&
		GIT_TRACE2_TREE=9 git version &&
		test_expect_code 7 env GIT_TRACE2_TREE=9 test-tool trace2-tree run exit 7
	)
'

# Root may open any pipe afresh.
test_lazy_prereq NO_OVERRIDE 'setpriv --bounding-set=-dac_override true'

unprivileged () {
	if test_have_prereq SANITY
	then
		"$@"
	else
		setpriv --bounding-set=-dac_override "$@"
	fi
}

if test_have_prereq SANITY || test_have_prereq NO_OVERRIDE
then
	test_set_prereq UNPRIVILEGED
fi

test_expect_success PIPE,UNPRIVILEGED 'a pipe that we may not open afresh' '
	mkfifo foreign &&
	(
		exec 8<>foreign 9>foreign &&
		chmod 0 foreign &&
		GIT_TRACE2_TREE=9 && export GIT_TRACE2_TREE &&
		unprivileged git version &&
		head -n 1 <&8 >tree &&
		unprivileged env GIT_TRACE2_DST_DEBUG=1 sh -c "$big" 2>err &&
		test_grep "dropped the record.*timed out" err &&
		exec 8<&- &&
		unprivileged git version
	) &&
	expect_version tree
'

test_lazy_prereq SOCKETS '
	test -z "$NO_UNIX_SOCKETS" && perl -MIO::Socket::UNIX -e 1
'

listen () {
	perl "$TEST_DIRECTORY"/t0216/socket.perl "$@"
}

# The path of the trash directory may be too long for a socket.
test_expect_success SOCKETS 'a place for sockets' '
	sockets=$(mktemp -d "${TMPDIR:-/tmp}/t0216.XXXXXX") &&
	test_atexit "rm -rf \"\$sockets\""
'

for type in stream dgram
do
	test_expect_success SOCKETS "a $type socket" '
		listen $type read "$sockets/s" env GIT_TRACE2_TREE="af_unix:$sockets/s" \
			sh -c "git version >/dev/null" >tree &&
		expect_version tree
	'

	test_expect_success SOCKETS "concurrent writers stay whole on a $type socket" '
		listen $type read "$sockets/s" env GIT_TRACE2_TREE="af_unix:$type:$sockets/s" \
			GIT_TRACE2_TREE_TIMEOUT=60000 sh -c "$big & $big & $big & wait" >tree &&
		expect_big 3 tree
	'

	test_expect_success SOCKETS "a $type socket that is not served" '
		listen $type stall "$sockets/s" env GIT_TRACE2_TREE="af_unix:$type:$sockets/s" \
			GIT_TRACE2_DST_DEBUG=1 GIT_TRACE2_TREE_TIMEOUT=10 \
			sh -c "for i in $(test_seq 12 | xargs); do $big || exit; done" 2>err &&
		test_grep "dropped the record" err
	'
done

test_expect_success SOCKETS,JSON_PP 'a reader that is stuck is waited for once in a command' '
	# The children fill the backlog; their parent would wait for a minute.
	quick="GIT_TRACE2_TREE_TIMEOUT=20 git version" &&
	mkdir stuck &&
	listen stream stall "$sockets/s" env \
		GIT_TRACE2_TREE_TIMEOUT=60000 GIT_TRACE2_TREE_LIVE="$(pwd)/stuck" \
		GIT_TRACE2_TREE="af_unix:stream:$sockets/s" \
		sh -c "test-tool trace2-tree run repeat 4 run \"$quick\" end && >ended" &&
	grep -h "\"cmd\":\"trace2-tree\"" stuck/* >parent &&
	test $(($(test-tool chmtime --get ended) - $(tree_value parent "int \$r->{t}[0] / 1e6"))) -lt 50
'

test_expect_success SOCKETS 'a socket that is not there' '
	GIT_TRACE2_TREE="af_unix:$sockets/none" git version 2>err &&
	test_must_be_empty err
'

test_lazy_prereq DEV_FULL 'test -c /dev/full'

test_expect_success DEV_FULL 'a full disk' '
	GIT_TRACE2_TREE=/dev/full GIT_TRACE2_DST_DEBUG=1 git version 2>err &&
	test_grep "dropped the record.*No space" err
'

test_expect_success 'a limit on file size neither kills nor tears' '
	mkdir limited &&
	traced git version &&
	(
		ulimit -f 2 &&
		GIT_TRACE2_TREE="$(pwd)/tree" sh -c "$big" &&
		GIT_TRACE2_TREE="$(pwd)/limited" sh -c "$big" &&
		ulimit -f 0 &&
		GIT_TRACE2_TREE_LIVE="$(pwd)/limited" sh -c "$big"
	) >/dev/null 2>&1 4>&1 &&
	expect_version tree &&
	test_dir_is_empty limited
'

for setting in TREE=relative TREE=af_unix:relative TREE_LIVE=relative \
	TREE_SAMPLE=often TREE_SAMPLE=1.5 TREE_SAMPLE=nan TREE_SAMPLE=-1 \
	TREE_TIMEOUT=soon TREE_TIMEOUT=-1 TREE_UNFOLD=maybe REDACT=maybe
do
	test_expect_success "GIT_TRACE2_$setting only warns" '
		rm -f tree &&
		env GIT_TRACE2_TREE="$PWD/tree" GIT_TRACE2_$setting git version 2>err &&
		test_line_count = 1 err &&
		test_grep "^warning: trace2: .*${setting#*=}" err &&
		case $setting in
		TREE=*) test_path_is_missing tree ;;
		*) expect_version tree ;;
		esac
	'
done

test_expect_success 'a path that cannot be opened is passed over, as by other targets' '
	GIT_TRACE2_TREE="$PWD/no/where" git version 2>err &&
	test_must_be_empty err &&
	GIT_TRACE2_TREE="$PWD/no/where" GIT_TRACE2_DST_DEBUG=1 git version 2>err &&
	test_grep "could not open .*no/where" err
'

test_done
