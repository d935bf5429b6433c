#!/bin/sh

test_description='what the trace2 tree target costs, beside the event target

Rows about the tree target show nothing added for a Git that has none. Set
GIT_PERF_TRACE2_LIVE to a folder on a tmpfs for the status files. Counting
system calls needs the right to use tracepoints, which by default only root has.
'

. ./perf-lib.sh

test_perf_default_repo

test_lazy_prereq CALLGRIND 'valgrind --tool=callgrind --callgrind-out-file=/dev/null true'
test_lazy_prereq COMPARE '
	GIT_TRACE2_TREE="$PWD/probe" git version && test -s probe && bash -c :
'
test_lazy_prereq PERF_RECORD 'perf record -q -g -e cpu-clock -o probe.data true'
test_lazy_prereq STRACE 'strace -o /dev/null true'
test_lazy_prereq TRACEPOINTS 'perf stat -e raw_syscalls:sys_enter true'

test_expect_success 'setup' '
	git clone -q --bare --no-local . server.git &&
	git -C server.git repack -adq --no-write-bitmap-index &&
	tip=$(git rev-parse HEAD) &&
	base=$(git rev-list --first-parent -500 HEAD | tail -n 1) &&
	git init -q --bare behind.git &&
	git push -q behind.git $base:refs/heads/topic &&
	test_write_lines $tip "^$(git rev-list --first-parent -6 HEAD | tail -n 1)" >few &&
	echo $tip >all &&
	test_export tip
'

# Shell functions do not reach the bodies of perf tests, but files do.
test_expect_success 'write the helpers' '
	cat >helpers <<-\EOF
	unset GIT_TRACE2_EVENT_NESTING
	off=GIT_TRACE2_TREE=0
	tree=GIT_TRACE2_TREE=$PWD/trace
	event=GIT_TRACE2_EVENT=$PWD/trace
	# All that the manual recommends for a server.
	mkdir -p "${GIT_PERF_TRACE2_LIVE:=$PWD/live}"
	everything="$tree
	GIT_TRACE2_TREE_LIVE=$GIT_PERF_TRACE2_LIVE
	GIT_TRACE2_TREE_PROFILE=true"
	# Not the script that bin-wrappers has in its place.
	real_git=$(git --exec-path)/git

	prepare () {
		rm -rf trace work.git &&
		case $1 in
		fetch | push) cp -R behind.git work.git ;;
		repack) cp -R server.git work.git ;;
		esac
	}

	workload () {
		case $2 in
		clone) env "$1" git clone -q --bare --no-local server.git work.git ;;
		fetch) env "$1" git -C work.git -c maintenance.auto=false fetch -q ../server.git $tip ;;
		push) env "$1" git -C server.git push -q ../work.git $tip:refs/heads/topic ;;
		repack) env "$1" git -C work.git repack -adfq ;;
		esac
	}

	run_short () {
		command=$1 &&
		shift &&
		rm -f trace &&
		case $command in
		rev-parse) env "$@" "$real_git" -C server.git rev-parse HEAD ;;
		pack-objects) env "$@" "$real_git" -C server.git pack-objects -q --revs --stdout --threads=1 <few ;;
		log) env "$@" "$real_git" -C server.git log --raw -1000 ;;
		esac >/dev/null
	}

	instructions () {
		run_short "$@" valgrind -q --tool=callgrind --callgrind-out-file="$PWD/counts" &&
		sed -n "s/^summary: //p" counts
	}

	# run_under <command> <setting> <program>...
	run_under () {
		lines="$1
	$2" &&
		shift 2 &&
		IFS="
	" &&
		set -- $lines "$@" &&
		unset IFS &&
		run_short "$@"
	}

	# Not by strace: it makes Git wait, and the target then asks why.
	system_calls () {
		run_under "$1" "$2" perf stat -x, -e raw_syscalls:sys_enter -o "$PWD/figure" &&
		sed -n "s/,.*raw_syscalls.*//p" figure
	}

	peak_memory () {
		run_under "$1" "$2" "$GTIME" -f %M -o "$PWD/figure" &&
		cat figure
	}

	# added <measure> <command> <setting>: the median of 21 pairs of runs.
	added () {
		for pair in $(test_seq 21)
		do
			with=$("$@") &&
			without=$("$1" "$2" "$off") &&
			echo $((with - without)) || return 1
		done >differences &&
		sort -n differences | sed -n 11p
	}

	# The size of the records, which must be valid, or 0 if there are none.
	tree_size () {
		if test -f trace
		then
			"$MODERN_GIT_TEST_TOOL" trace2-tree validate trace &&
			test_file_size trace
		else
			echo 0
		fi
	}

	test_file_size () {
		wc -c <"$1" | tr -d " "
	}

	compare () {
		"$PERL_PATH" "$TEST_DIRECTORY"/perf/p0210/compare.perl "$@"
	}

	# per_mille <rounds> <shell command>
	per_mille () {
		compare cpu "$1" "$off" "$everything" -- "$2" >cpu &&
		read -r added whole <cpu &&
		echo $(((1000 * (whole + added) + whole / 2) / whole))
	}
	EOF
'

# The Git under test may be one that has no such helper.
MODERN_GIT_TEST_TOOL=$GIT_BUILD_DIR/t/helper/test-tool
export MODERN_GIT_TEST_TOOL

for workload in clone fetch push repack
do
	for target in off tree event
	do
		test_perf "$workload, $target" --setup ". ./helpers && prepare $workload" "
			. ./helpers && workload \"\$$target\" $workload
		"
	done

	test_size "$workload, tree bytes" '
		. ./helpers && prepare $workload && workload "$tree" $workload && tree_size
	'

	test_size "$workload, event bytes" '
		. ./helpers && prepare $workload && workload "$event" $workload && test_file_size trace
	'
done

for command in rev-parse pack-objects log
do
	test_size "$command, instructions, off" --prereq CALLGRIND '
		. ./helpers && instructions $command "$off" | tee baseline
	'

	test_size "$command, added, unsampled" --prereq CALLGRIND '
		. ./helpers &&
		count=$(instructions $command "$tree" GIT_TRACE2_TREE_SAMPLE=0.000000001) &&
		echo $((count > $(cat baseline) ? count - $(cat baseline) : 0))
	'

	for target in tree event
	do
		test_size "$command, added, $target" --prereq CALLGRIND "
			. ./helpers &&
			count=\$(instructions $command \"\$$target\") &&
			echo \$((count > \$(cat baseline) ? count - \$(cat baseline) : 0))
		"
	done

	test_size "$command, tree bytes" '
		. ./helpers && run_short $command "$tree" && tree_size
	'

	test_size "$command, event bytes" '
		. ./helpers && run_short $command "$event" && test_file_size trace
	'
done

# Many short rounds, since the speed of a shared machine drifts within seconds.
# The shell's clock has milliseconds, so a round repeats a short command.
while read -r command repeats arguments
do
	test_size "$command, CPU us, off" --prereq COMPARE '
		. ./helpers &&
		compare cpu 101 "$off" "$everything" "$event" -- "for i in {1..$repeats}
			do \"$real_git\" -C server.git $command $arguments >/dev/null; done" >cpu &&
		read -r by_all by_event whole <cpu &&
		echo $((whole / repeats))
	' </dev/null

	test_size "$command, added CPU us, everything" --prereq COMPARE '
		read -r by_all by_event whole <cpu &&
		echo $((by_all > 0 ? by_all / repeats : 0))
	' </dev/null

	test_size "$command, added CPU us, event" --prereq COMPARE '
		read -r by_all by_event whole <cpu &&
		echo $((by_event > 0 ? by_event / repeats : 0))
	' </dev/null
done <<-\EOF
rev-parse 50 HEAD
log 1 --raw -1000
EOF

for command in rev-parse log
do
	for target in everything event
	do
		test_size "$command, added system calls, $target" --prereq COMPARE,TRACEPOINTS "
			. ./helpers && added system_calls $command \"\$$target\"
		"
	done
done

test_size 'log, added kB, everything' --prereq COMPARE '
	. ./helpers && added peak_memory log "$everything"
'

test_size 'clone, CPU with everything, per mille of off' --prereq COMPARE '
	. ./helpers &&
	per_mille 31 "{ rm -rf work.git && git clone -q --bare --no-local server.git work.git; }"
'

test_size 'repack, CPU with everything, per mille of off' --prereq COMPARE '
	. ./helpers &&
	prepare repack &&
	per_mille 101 "git -C work.git repack -adq --threads=1"
'

# Unlike the two above, this does not drift with the speed of the machine. It
# needs frame pointers, and misses what tracing does to the caches.
test_size 'clone, samples inside Trace2, per 10,000' --prereq COMPARE,PERF_RECORD '
	. ./helpers &&
	prepare clone &&
	env "$tree" GIT_TRACE2_TREE_LIVE="$GIT_PERF_TRACE2_LIVE" \
		GIT_TRACE2_TREE_PROFILE=true \
		perf record -q -g -e cpu-clock -F 4000 -o perf.data -- \
		git clone -q --bare --no-local server.git work.git &&
	perf script -i perf.data -F ip,sym >stacks &&
	awk -v RS= "
		/ (tr2|trace2_)|cpu_timer|do_signal|sigreturn|restore_rt/ { inside++ }
		END { print int(10000 * inside / NR + 0.5) }
	" stacks
'

test_size 'clone, bytes of samples' --prereq COMPARE '
	. ./helpers &&
	prepare clone &&
	env "$tree" GIT_TRACE2_TREE_PROFILE=true \
		git clone -q --bare --no-local server.git work.git &&
	jq -c ".profile // empty" trace >samples &&
	test_file_not_empty samples &&
	test_file_size samples
'

test_size 'text of git, bytes' '
	. ./helpers &&
	size "$real_git" | awk "NR == 2 { print \$1 }"
'

test_size 'pack-objects, all, 2 threads, bytes' '
	. ./helpers &&
	rm -f trace &&
	env "$tree" git -C server.git pack-objects -q --revs --stdout --threads=2 \
		--no-reuse-delta --delta-base-offset <all >/dev/null &&
	tree_size
'

test_size 'log, writes, tree' --prereq STRACE '
	. ./helpers &&
	run_short log "$tree" strace -f -y -e trace=write,pwrite64,writev -o "$PWD/calls" &&
	{ grep -c "/trace>" calls || :; }
'

test_size '10 million regions, added kB' '
	. ./helpers &&
	peak () {
		rm -f trace &&
		env "$1" "$GTIME" -f %M -o peak "$MODERN_GIT_TEST_TOOL" trace2-tree run \
			repeat 2500 repeat 4000 enter a/region%d data a/key%d value \
			leave a/region%d end end &&
		cat peak
	} &&
	without=$(peak "$off") &&
	with=$(peak "$tree") &&
	echo $((with - without))
'

test_done
