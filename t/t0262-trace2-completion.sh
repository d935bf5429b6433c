#!/bin/sh

test_description='completion of git trace2'

. ./test-lib.sh

if ! bash -c 'test "${BASH_VERSINFO[0]}" -ge 4' 2>/dev/null
then
	skip_all='bash is not available'
	test_done
fi

# test_offers <command line> [<completion>...]
test_offers () {
	bash -c '
		. "$1/contrib/completion/git-completion.bash" &&
		read -a COMP_WORDS <<<"$2" &&
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) &&
		__git_wrap__git_main
		for word in "${COMPREPLY[@]}"
		do
			echo $word
		done
	' bash "$GIT_BUILD_DIR" "$1" >actual &&
	shift &&
	for word
	do
		echo "$word" || return 1
	done >expect &&
	test_cmp expect actual
}

test_expect_success 'subcommands' '
	test_offers "git trace2 re" record report &&
	test_offers "git -C . trace2 fl" flamegraph
'

test_expect_success 'options' '
	test_offers "git trace2 flamegraph --pe" --perf= &&
	test_offers "git trace2 report --so" --sort= &&
	test_offers "git trace2 diff --by=c" cpu &&
	test_offers "git trace2 diff --br" --brief &&
	test_offers "git trace2 ps --ser" --server-log= &&
	test_offers "git trace2 top --group-by=r" repo request rpc
'

test_expect_success 'all formats of export' '
	test_must_fail git trace2 export --format=none trace 2>err &&
	test_offers "git trace2 export --format=" $(sed -n "s/.*use one of://p" err) &&
	test_line_count -gt 1 actual
'

test_expect_success 'files and the recorded command are left to the shell' '
	test_offers "git trace2 show re" &&
	test_offers "git trace2 record -- git log --o"
'

test_done
