#!/bin/sh

test_description='reading traces with git trace2

The traces are of real fetches, pushes and local commands on the test
repository, copied with new sids up to GIT_PERF_0212_MB (default 100) megabytes
of events; a log of Gitaly is ten times that. The page is made of
GIT_PERF_0212_COMMANDS (default 1000000) commands, which take 5 GB. Ratios are of
user plus system time, the least of three runs.'

. ./perf-lib.sh

test_perf_default_repo

test_lazy_prereq READER 'git trace2 verify </dev/null'
test_lazy_prereq JQ 'jq --version'

megabytes=${GIT_PERF_0212_MB:-100}

# copy_trace <file> <copies>: as if from as many hosts.
copy_trace () {
	perl -0777 -ne '
		my @pieces = split /(?<=Z-H)[0-9a-f]{8}/;
		print join sprintf("%08x", $_), @pieces for 1..'"$2"'
	' "$1"
}

# least_cpu <command>...: in milliseconds.
least_cpu () {
	perl -e '
		my $least;
		open my $result, ">&", STDOUT;
		open STDOUT, ">", "/dev/null";
		for (1..3) {
			my @before = times;
			system(@ARGV) == 0 or exit 1;
			my @after = times;
			my $cpu = $after[2] + $after[3] - $before[2] - $before[3];
			$least = $cpu if !defined $least || $cpu < $least;
		}
		printf $result "%d\n", 1000 * $least + 0.5;
	' "$@"
}

peak_kb () {
	"${GTIME:-/usr/bin/time}" -f %M -o peak "$@" >/dev/null &&
	cat peak
}

test_expect_success READER 'make the traces' '
	git clone -q --bare . server.git &&
	git -C server.git update-ref refs/heads/p0212 HEAD &&
	git -C server.git symbolic-ref HEAD refs/heads/p0212 &&
	git -C server.git config gc.auto 0 &&
	write_script server.git/hooks/pre-receive <<-\EOF &&
	git rev-parse --git-dir >/dev/null
	EOF
	(
		GIT_TRACE2_EVENT=$PWD/seed.event &&
		GIT_TRACE2_EVENT_NESTING=100 &&
		GIT_TRACE2_TREE=$PWD/seed.tree &&
		export GIT_TRACE2_EVENT GIT_TRACE2_EVENT_NESTING GIT_TRACE2_TREE &&
		for i in $(test_seq 10)
		do
			git clone -q --depth=20 "file://$PWD/server.git" client$i &&
			echo $i >client$i/file$i &&
			git -C client$i add -f file$i &&
			git -C client$i status >/dev/null &&
			git -C client$i commit -qm $i &&
			git -C client$i push -q &&
			git -C client1 fetch -q &&
			git -C client$i log --raw -20 >/dev/null &&
			git -C server.git rev-parse HEAD >/dev/null || return 1
		done
	) &&
	test-tool trace2-tree validate seed.tree &&
	copies=$((megabytes * 100000 / $(test_file_size seed.event) + 1)) &&
	copy_trace seed.event $copies >tenth.event &&
	copy_trace seed.event $((10 * copies)) >all.event &&
	copy_trace seed.tree $((10 * copies)) >all.tree &&
	copy_trace seed.tree $((100 * copies)) >tenfold.tree &&
	git trace2 verify all.event >expect &&
	git trace2 verify all.tree >actual &&
	test_cmp expect actual
'

for command in verify report flamegraph export
do
	for input in event tree
	do
		test_perf "$command, ${input}s" --prereq READER "
			git trace2 $command all.$input >/dev/null
		"
	done
done

test_size 'bytes of events' --prereq READER '
	test_file_size all.event
'

test_size 'bytes of records' --prereq READER '
	test_file_size all.tree
'

test_expect_success READER,JQ 'time jq' '
	jq_ms=$(least_cpu jq -c .event tenth.event)
'

for command in verify report flamegraph
do
	test_expect_success READER "time $command" '
		event_ms=$(least_cpu git trace2 $command all.event) &&
		tree_ms=$(least_cpu git trace2 $command tenfold.tree)
	'

	test_size "$command: rate on events, in % of that of jq" --prereq READER,JQ '
		echo $((1000 * jq_ms / event_ms))
	'

	test_size "$command: rate on records, in % of that on events" --prereq READER '
		echo $((1000 * event_ms / tree_ms))
	'
done

for command in top explain
do
	test_size "$command: rate on records, in % of that of verify" --prereq READER '
		verify_ms=$(least_cpu git trace2 verify tenfold.tree) &&
		own_ms=$(least_cpu git trace2 $command tenfold.tree) &&
		echo $((100 * verify_ms / own_ms))
	'
done

# a_day <commands>: the processes of "seed.tree" over and over, with their starts
# spread over 24 hours and their times up to a tenth longer, for 2,000 users, in
# 5,000 repositories of which a few have most of the load.
a_day () {
	each=$(git trace2 verify seed.tree | sed -n "s/^commands: //p") &&
	perl -e '
		my $copies = shift;
		my @records = map {
			s/%/%%/g;
			s/Z-H\K[0-9a-f]{8}/%1\$08x/g;
			s|"repo":"\K[^"]*|/srv/git/group/project-%2\$d.git|;
			s/(?="t":\[)/"params":[["command","REMOTE_USER","user-%3\$d"],/;
			s/(?="t":\[)/["command","REMOTE_ADDR","2001:db8::%3\$d"]],/;
			s/"t":\[\K(\d+),(\d+),(\d+)/%4\$d,$2,%5\$d/;
			+{ format => $_, start => $1, wall => $3 };
		} <STDIN>;
		srand 1;
		for my $copy (1..$copies) {
			my $shift = int(86400e6 * $copy / $copies);
			my @names = ($copy, 5000 * rand() ** 4, 2000 * rand() ** 2);
			printf $_->{format}, @names, $_->{start} + $shift,
				$_->{wall} * (1 + rand 0.1) for @records;
		}
	' $((($1 + each - 1) / each)) <seed.tree
}

test_expect_success READER 'make a day of a million commands' '
	a_day ${GIT_PERF_0212_COMMANDS:-1000000} >day.tree
'

test_size 'page: rate on that day, in % of that of verify' --prereq READER '
	verify_ms=$(least_cpu git trace2 verify day.tree) &&
	own_ms=$(least_cpu git trace2 report --format=html -o day.html day.tree) &&
	echo $((100 * verify_ms / own_ms))
'

test_size 'page: bytes' --prereq READER '
	test_file_size day.html
'

test_size 'page: peak KiB' --prereq READER '
	peak_kb git trace2 report --format=html day.tree
'

test_size 'page: peak KiB on a tenth of the commands' --prereq READER '
	rm day.tree &&
	a_day $((${GIT_PERF_0212_COMMANDS:-1000000} / 10)) |
	peak_kb git trace2 report --format=html
'

# copy_requests <file> <copies>: each with correlation ids and sids of its own.
copy_requests () {
	perl -0777 -ne '
		my @pieces = split /(?<=_id":")|(?<=_ID":")|(?<="sid":")(?=[a-z])|(?<=Z-H)/;
		print join sprintf("%08x", $_), @pieces for 1..'"$2"';
	' "$1"
}

test_expect_success READER 'make a log of Gitaly, and the traces of its requests' '
	real=$TEST_DIRECTORY/t0270 &&
	log_copies=$((10 * megabytes * 1000000 / $(test_file_size "$real/gitaly.log") + 1)) &&
	copy_requests "$real/gitaly.log" $log_copies >gitaly.log &&
	copy_requests "$real/trace.tree" 1 >one.tree &&
	copy_requests "$real/trace.tree" $((log_copies / 10)) >served.tree &&
	git trace2 verify --user=ci --server-log=gitaly.log served.tree >counts &&
	test_grep "^commands: $((log_copies / 10 * 5))$" counts &&
	test_grep "^evicted: 0$" counts
'

test_size "server's log: bytes" --prereq READER '
	test_file_size gitaly.log
'

for input in all.event tenfold.tree
do
	test_size "server's log: bytes a second, in % of verify on $input" --prereq READER '
		verify_ms=$(least_cpu git trace2 verify $input) &&
		own_ms=$(least_cpu git trace2 verify --server-log=gitaly.log one.tree) &&
		echo $((100 * verify_ms * $(test_file_size gitaly.log) /
			(own_ms * $(test_file_size $input))))
	'
done

test_size "server's log: rate on records with it, in % of that without" --prereq READER '
	without_ms=$(least_cpu git trace2 verify served.tree) &&
	copy_requests "$real/gitaly.log" $((log_copies / 10)) >tenth.log &&
	with_ms=$(least_cpu git trace2 verify --server-log=tenth.log served.tree) &&
	bytes=$(test_file_size served.tree) &&
	echo $((100 * without_ms * (bytes + $(test_file_size tenth.log)) / (with_ms * bytes)))
'

test_size "server's log: peak KiB" --prereq READER '
	peak_kb git trace2 verify --server-log=gitaly.log served.tree
'

test_size 'report: peak KiB' --prereq READER '
	peak_kb git trace2 report all.event
'

test_size 'report: peak KiB on ten times the events' --prereq READER '
	copy_trace seed.event $((100 * copies)) | peak_kb git trace2 report
'

test_size 'report: peak KiB on as many, none of which ever ends' --prereq READER '
	grep -v "exit\"" seed.event >endless.event &&
	copy_trace endless.event $((100 * copies)) | peak_kb git trace2 report
'

test_size 'report: CPU time on ten times the events, in %' --prereq READER '
	once=$(least_cpu git trace2 report all.event) &&
	copy_trace seed.event $((100 * copies)) >tenfold.event &&
	tenfold=$(least_cpu git trace2 report tenfold.event) &&
	rm tenfold.event &&
	echo $((100 * tenfold / once))
'

# many_parts <parts>: ten processes, whose parts are full of distinct regions.
many_parts () {
	perl -e '
		for my $sid (1..10) {
			for my $part (reverse 0..$ARGV[0] - 1) {
				print qq({"tree":1,"sid":"$sid","part":$part,"t":[1,0,9],),
					qq("exit":0,"cats":["a"],"nodes":[),
					join(",", map qq(["r",0,0,1,1,0,"$part-$_"]), 1..2048),
					"]}\n";
			}
		}
	' "$1"
}

test_size 'verify: CPU time on four times the parts, in %' --prereq READER '
	many_parts 16 >few.tree &&
	many_parts 64 >many.tree &&
	few=$(least_cpu git trace2 verify few.tree) &&
	many=$(least_cpu git trace2 verify many.tree) &&
	echo $((100 * many / few))
'

test_done
