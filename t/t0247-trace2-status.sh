#!/bin/sh

test_description='git trace2 status'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-tree.sh

# Run the cure that was printed, as whoever we are.
apply_cure () {
	sed -n 's/^    \(sudo \)\{0,1\}//p' out >cure &&
	test_line_count -eq 1 cure &&
	"$SHELL_PATH" cure
}

test_expect_success 'nothing is set' '
	test_expect_code 1 git trace2 status >out &&
	test_grep "no destination is set.*GIT_CONFIG_NOSYSTEM" out &&
	test_grep "^Records cannot arrive" out
'

test_expect_success 'each setting has its origin' '
	test_config_global trace2.treeTarget "$(pwd)/log" &&
	test_config_global trace2.treeTimeout 5 &&
	GIT_TRACE2_TREE_TIMEOUT=7 git trace2 status >out &&
	test_grep "^trace2.treeTarget: .*/log (from .*/.gitconfig)$" out &&
	test_grep "^trace2.treeTimeout: 7 (from GIT_TRACE2_TREE_TIMEOUT)$" out &&
	test_grep "^Records arrive\.$" out
'

test_expect_success 'the configuration of a repository does not count' '
	test_config trace2.treeTarget "$(pwd)/log" &&
	test_expect_code 1 git trace2 status >out &&
	test_grep "treeTarget is ignored in .git/config" out
'

test_expect_success 'that of the system may be hidden from a server' '
	git config -f system trace2.treeTarget "$(pwd)/log" &&
	GIT_CONFIG_NOSYSTEM=0 GIT_CONFIG_SYSTEM=system git trace2 status >out &&
	test_grep "Gitea and Gitaly hide" out
'

test_expect_success '--built-in passes over the configuration and the environment' '
	test_config_global trace2.treeTarget "$(pwd)/log" &&
	test_config trace2.treeSample 1 &&
	test_expect_code 1 env GIT_TRACE2_TREE="$(pwd)/log" GIT_TRACE2_TREE_TIMEOUT=7 \
		git trace2 status --built-in >out &&
	test_grep "^error: no destination is built in" out &&
	test_grep ! "trace2.tree[TS]" out
'

test_lazy_prereq PROC_EXE 'test -e /proc/self/exe'

test_expect_success PROC_EXE,!VALGRIND 'a Git that is not installed runs the reader beside it' '
	mkdir bundle other &&
	cp "$GIT_BUILD_DIR/git" bundle/embedded-git &&
	write_script other/git-trace2--read <<-\EOF &&
	echo the reader of another build
	EOF
	GIT_EXEC_PATH="$(pwd)/other" bundle/embedded-git trace2 status >out &&
	test_grep "another build" out &&
	cp "$GIT_BUILD_DIR/git-trace2--read" bundle &&
	test_expect_code 1 env GIT_EXEC_PATH="$(pwd)/other" \
		bundle/embedded-git trace2 status --built-in >out &&
	test_grep "no destination is built in" out
'

test_expect_success 'the cure for a missing folder works' '
	test_config_global trace2.treeTarget "$(pwd)/it'\''s new/log" &&
	test_expect_code 1 git trace2 status >out &&
	test_grep "the folder does not exist" out &&
	if test_have_prereq NOT_ROOT
	then
		test_grep ! "gives it to root" out
	else
		test_grep "gives it to root" out
	fi &&
	apply_cure &&
	git trace2 status
'

test_expect_success 'so do those for the live folder' '
	test_config_global trace2.treeTarget "$(pwd)/log" &&
	test_config_global trace2.treeLiveDir "$(pwd)/live" &&
	test_expect_code 1 git trace2 status >out &&
	test_grep "not those of commands that are killed" out &&
	apply_cure &&
	chmod 755 live &&
	git trace2 status >out &&
	test_grep "every user can read" out &&
	apply_cure &&
	git trace2 status >out &&
	test_grep ! "every user can read" out &&
	test_dir_is_empty live
'

test_lazy_prereq COLLECTOR 'test -x "$(git --exec-path)/git-trace2--helper"'

test_expect_success COLLECTOR 'and that for status files that nobody takes' '
	test_config_global trace2.treeTarget "$(pwd)/log" &&
	test_config_global trace2.treeLiveDir "$(pwd)/live" &&
	{ git -c alias.die="!kill -9 \$PPID" die || :; } &&
	git trace2 status >out &&
	test_grep ! "dead process" out &&
	test-tool chmtime -3600 live/* &&
	git trace2 status >out &&
	test_grep "^warning: .* 1 file of a dead process is left" out &&
	apply_cure &&
	test_dir_is_empty live
'

test_expect_success 'and that for a folder that has been full' '
	mkdir spool &&
	>spool/git-trace2-discard &&
	test_config_global trace2.treeTarget "$(pwd)/spool" &&
	test_expect_code 1 git trace2 status >out &&
	apply_cure &&
	git trace2 status
'

test_expect_success SANITY 'a file or a folder that its owner cannot write to' '
	>locked &&
	mkdir locked-folder &&
	chmod a-w locked locked-folder &&
	for name in locked locked-folder
	do
		test_expect_code 1 env GIT_TRACE2_TREE="$(pwd)/$name" git trace2 status >out &&
		apply_cure &&
		GIT_TRACE2_TREE="$(pwd)/$name" git trace2 status || return 1
	done
'

test_expect_success SANITY 'a folder of root' '
	test_expect_code 1 env GIT_TRACE2_TREE=/ git trace2 status >out &&
	test_grep "sudo chown $(id -u) " out
'

test_lazy_prereq UNIX_SOCKETS 'test -z "$NO_UNIX_SOCKETS"'

test_expect_success UNIX_SOCKETS 'the collector that is advised takes the live folder too' '
	mkdir "live folder" &&
	test_expect_code 1 env GIT_TRACE2_TREE=af_unix:/nonexistent/socket \
		GIT_TRACE2_TREE_LIVE="$(pwd)/live folder" git trace2 status >out &&
	test_grep "collect -o kept.trace --live .*/live folder. --socket /nonexistent/socket" out
'

test_expect_success 'values that lead nowhere' '
	test_expect_code 1 env GIT_TRACE2_TREE=relative git trace2 status >out 2>err &&
	test_grep "this is no destination" out &&
	test_expect_code 1 env GIT_TRACE2_TREE=8 git trace2 status >out 8>&- &&
	test_grep "not open for writing" out &&
	test_expect_code 1 env GIT_TRACE2_TREE=af_unix:/no/such/socket git trace2 status >out 2>err
'

test_lazy_prereq LINUX 'test "$(uname -s)" = Linux'

status_on_kernel_with () {
	test_write_lines "# the configuration" "$1" | gzip >config.gz &&
	GIT_TEST_TRACE2_KERNEL_CONFIG=config.gz GIT_TRACE2_TREE="$(pwd)/log" \
		git trace2 status >out
}

test_expect_success LINUX,GZIP 'a kernel whose CPU timers can interrupt a call' '
	status_on_kernel_with CONFIG_POSIX_TIMERS=y &&
	test_grep ! "can interrupt" out &&
	test_config_global trace2.treeProfile true &&
	status_on_kernel_with CONFIG_HAVE_POSIX_CPU_TIMERS_TASK_WORK=y &&
	test_grep "^warning: .*can interrupt a system call" out &&
	status_on_kernel_with CONFIG_POSIX_CPU_TIMERS_TASK_WORK=y &&
	test_grep ! "can interrupt" out
'

test_done
