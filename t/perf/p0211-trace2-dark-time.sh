#!/bin/sh

test_description='time that a trace leaves unexplained, in percent, rounded up

Each figure is the worst among the server-side processes of a workload.
Run with -v to see them all.
'

. ./perf-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-workloads.sh

test_perf_default_repo

test_expect_success 'setup' '
	setup_workloads . 50000
'

for workload in $workloads
do
	test_size "$workload: dark time in %" '
		prepare_workload $workload >&2 &&
		rm -f trace &&
		(
			GIT_TRACE2_EVENT="$PWD/trace" &&
			GIT_TRACE2_EVENT_NESTING=100 &&
			export GIT_TRACE2_EVENT GIT_TRACE2_EVENT_NESTING &&
			run_workload $workload --quiet
		) &&
		"$PERL_PATH" "$TEST_DIRECTORY"/perf/p0211/dark-time.perl trace
	'
done

# Single commands, each measured in its own process. "history.git" has
# "main", its ancestors "root" and "old", and "side", which forks from the
# latter. "many.git" has 50,000 branches besides.
test_expect_success 'setup for single commands' '
	depth=$(git rev-list --first-parent --count HEAD) &&
	tip=$(git rev-parse HEAD) &&
	old=$(git rev-parse HEAD~$((depth < 2000 ? depth / 2 : 1000))) &&
	git clone -q --bare --shared . history.git &&
	git -C history.git config maintenance.auto false &&
	git -C history.git update-ref refs/heads/main $tip &&
	git -C history.git update-ref refs/heads/root "main~$((depth - 1))" &&
	git -C history.git update-ref refs/heads/old $old &&
	git -C history.git update-ref refs/heads/side $old &&
	test_commit_bulk -C history.git --ref=refs/heads/side --id=side 200 &&
	git -C history.git update-ref --create-reflog refs/logged side &&
	git -C history.git update-ref refs/logged main &&
	git ls-tree -r --name-only HEAD >paths &&
	git -C history.git fast-export --reference-excluded-parents \
		--reencode=no "main~$((depth < 200 ? depth / 2 : 100))..main" \
		>stream &&
	cp -R history.git many.git &&
	test_seq -f "create refs/heads/many/%d $tip" 50000 >input &&
	git -C many.git update-ref --stdin <input &&
	git -C many.git pack-refs --all
'

# test_dark_time <repository> <setup> <input> <command> <argument>...
#
# The command runs in "copy", which starts as a copy of the repository.
test_dark_time () {
	dark_repo=$1 dark_setup=$2 dark_input=$3 &&
	shift 3 &&
	test_size "$1: dark time in %" "
		rm -rf copy trace &&
		cp -R $dark_repo copy &&
		$dark_setup >&2 &&
		GIT_TRACE2_EVENT=\"\$PWD/trace\" GIT_TRACE2_EVENT_NESTING=100 \\
			git -C copy $* <$dark_input >/dev/null &&
		\"\$PERL_PATH\" \\
			\"\$TEST_DIRECTORY\"/perf/p0211/dark-time.perl \\
			--top trace
	"
}

add_loose_object () {
	echo unreachable | git -C copy hash-object -w --stdin
}

make_work_tree () {
	rm -rf copy &&
	git init -q copy &&
	git archive -o files.tar HEAD &&
	"$TAR" -C copy -xf files.tar
}

make_refs_stale () {
	test_seq -f "delete refs/heads/many/%d" 5000 >input &&
	test_seq -f "create refs/heads/stale/%d main" 5000 >>input &&
	git -C copy update-ref --stdin <input &&
	git -C copy pack-refs --all &&
	git -C copy config remote.origin.url "$PWD/many.git" &&
	git -C copy config remote.origin.fetch "+refs/heads/*:refs/heads/*"
}

test_dark_time history.git : /dev/null merge-base main side
test_dark_time history.git : /dev/null merge-tree main side
test_dark_time history.git : /dev/null diff old main
test_dark_time history.git : /dev/null ls-tree -r -l main
test_dark_time history.git : /dev/null shortlog main
test_dark_time history.git : /dev/null describe --all --match=root main
test_dark_time history.git : /dev/null name-rev old
test_dark_time history.git : /dev/null last-modified old..main
test_dark_time history.git : /dev/null format-patch --stdout -500 main
test_dark_time history.git : /dev/null cherry main side
test_dark_time history.git : /dev/null branch --contains old
test_dark_time many.git : /dev/null show-ref
test_dark_time history.git : paths check-attr --source=main --stdin --all
test_dark_time many.git : /dev/null bundle create - --branches ^old
test_dark_time history.git add_loose_object /dev/null prune
test_dark_time history.git : /dev/null \
	reflog expire --expire=never --expire-unreachable=now --all
test_dark_time history.git : stream fast-import --quiet --force
test_dark_time history.git make_work_tree /dev/null add .
test_dark_time history.git : /dev/null replay --onto main old..side
test_dark_time many.git make_refs_stale /dev/null fetch --prune --porcelain

test_done
