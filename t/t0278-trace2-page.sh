#!/bin/sh

test_description='git trace2 report --format=html

What a browser makes of the page is not tested here, only what it is given.'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-export.sh

if ! test_have_prereq JQ
then
	skip_all='these tests need jq'
	test_done
fi

# records <count> <awk>: for each i from 0, the statements may set the start in
# seconds after midnight, the time in microseconds, the exit code, the repository,
# the command and its error. Half of the time is CPU time.
records () {
	awk 'BEGIN {
		for (i = 0; i < '"$1"'; i++) {
			start = i; us = 1000; code = 0; repo = "a"; cmd = "log"; error = ""
			'"$2"'
			printf "{\"tree\":1,\"sid\":\"s%d\",\"cmd\":\"%s\",\"repo\":\"/srv/%s\",",
				i, cmd, repo
			printf "\"t\":[%d000000,0,%d],\"ru\":[%d,0,0,0,0,0,0,0,0],\"exit\":%d%s}\n",
				1767225600 + start, us, us / 2, code,
				error == "" ? "" : ",\"errors\":[[0,1,\"" error "\"]]"
		}
	}'
}

page () {
	git trace2 report --format=html -o page "$@"
}

# part <name>: write that JSON of the page to a file of the same name.
part () {
	sed -n "/^<script .* id=\"data-$1\">\$/,/^<\/script>\$/p" page |
	sed -e 1d -e '$d' >"$1" &&
	test_file_not_empty "$1"
}

# test_part <name> <subcommand>...: it is just what that gives with --json.
test_part () {
	part "$1" &&
	mv "$1" actual &&
	shift &&
	git trace2 "$@" --json >expect &&
	test_cmp expect actual
}

test_expect_success 'setup' '
	test_commit one &&
	(
		GIT_TRACE2_TREE=$(pwd)/trace &&
		export GIT_TRACE2_TREE &&
		git clone --no-local . clone &&
		git -C clone log &&
		test_must_fail git -C clone log no-such-branch &&
		test_must_fail git -C clone config no.such
	) &&
	slow_command >>trace
'

test_expect_success 'the page has the JSON of the other views' '
	page trace &&
	test_part top-repo top trace &&
	test_part top-command top --group-by=command trace &&
	test_part explain explain trace &&
	test_part report report --sort=busy --slowest=0 -n 300 trace
'

test_expect_success 'it goes to standard output too, and refers to nothing outside' '
	git trace2 report --format=html <trace >out &&
	test_cmp page out &&
	test_grep "^<!DOCTYPE html>" page &&
	test_grep "Content-Security-Policy.*default-src .none." page &&
	test_grep ! -E "^(import|export) |src=|url\(|@import \"|href=\"[^#d]" page
'

test_expect_success 'its flame graph has the frames and the script of the one by itself' '
	frames="s/^\(<g class=.*<\/title>\).*/\1/p" &&
	script="/^class FlameGraph/,/^}/p" &&
	records 3 "cmd = \"c\" i; us = 1000 * (i + 1)" >few &&
	for by in cpu wall
	do
		page --by=$by few &&
		git trace2 flamegraph --by=$by few >svg &&
		sed -n -e "$frames" -e "$script" svg >expect &&
		sed -n -e "$frames" -e "$script" page >actual &&
		test_grep "data-name=\"c2\"" actual &&
		test_grep "zoom(target)" actual &&
		test_cmp expect actual || return 1
	done
'

test_expect_success 'stacks are weighed by CPU time if any command has some' '
	GIT_TRACE2_EVENT="$(pwd)/events" git status &&
	page events && part about && test_jq about .stacks_by_cpu false &&
	page events few && part about && test_jq about .stacks_by_cpu true &&
	test_must_fail git trace2 report --format=html --by=cpu events >out 2>err &&
	test_grep "no CPU times" err &&
	test_must_be_empty out
'

test_expect_success 'slices get longer with the time, in whatever order commands come' '
	while read -r seconds step_us
	do
		records 1000 "start = int(i * 7919 % 1000 * $seconds / 1000)" >spread &&
		page spread &&
		part series &&
		test_jq series ".step_us, .start_us, ([.slices[].total[0] // 0] | add)" \
			$step_us 1767225600000000 1000 || return 1
	done <<-\EOF
	1 10000
	100 500000
	200 1000000
	201 5000000
	86400 600000000
	604800 3600000000
	EOF
'

test_expect_success 'each slice has the totals that top gives for its time' '
	records 3000 "start = i * 7919 % 3000 * 3; us = 100 + i; repo = i % 7" >spread &&
	page spread &&
	part series &&
	jq -r ".names as \$names | .start_us as \$start | .slices | to_entries[] |
		(\$start / 1e6 + 60 * .key | strftime(\"%Y-%m-%dT%H:%MZ\")) as \$minute |
		.value.by_key.repo[] | [\$minute, \$names[.[0]], .[1], .[2], .[3]] | @tsv" \
		series >unsorted &&
	sort unsorted >actual &&
	git trace2 top --json --group-by=minute,repo spread >top &&
	jq -r ".rows[] | [.group[], .count, .cpu_us, .busy_us] | @tsv" top >unsorted &&
	sort unsorted >expect &&
	test_line_count = 1050 expect &&
	test_cmp expect actual
'

test_expect_success 'a key that only later commands have is ranked like any other' '
	records 20000 "start = int(i / 200); us = 100 + i % 3000; repo = i % 7" |
	sed "1,9000s/.repo.:[^,]*,//" >late &&
	page late &&
	test_part top-repo top late &&
	part series &&
	test_jq series "[.slices[].by_key.repo[]? | select(.[0] < 0)[1]] | add" 9000 &&
	test_jq series "[.slices[].by_key.repo[]? | .[1]] | add" 20000
'

test_expect_success 'the percentile of a slice is near the true one' '
	for unit in 10 777 12345 100000
	do
		records 1000 "start = 0; us = (i < 950 ? i + 1 : 950 + (i - 949) * 3) * $unit" >one &&
		page one &&
		part series &&
		test_jq series ".slices[0].total | .[6], (.[7] / (950 * $unit) - 1 | fabs < 0.1)" \
			$((1100 * unit)) true || return 1
	done
'

test_expect_success 'a poller is not crowded out of its slice by many larger commands' '
	records 4000 "start = 0
		if (i < 60) { repo = i; us = 100000 }
		else if (i % 2) { repo = i; us = 3000 }
		else { repo = \"polled\"; us = 2000 }" >crowd &&
	page crowd &&
	part series &&
	test_jq series ".names[.slices[0].by_key.repo[0][0]], .slices[0].by_key.repo[0][1] > 1800" \
		/srv/polled true
'

test_expect_success 'it has the slowest commands of all, and of each slice' '
	records 2000 "start = int(i / 20); us = 1000 + i" >rising &&
	page rising &&
	part slowest &&
	test_jq slowest "[.[:50][].busy_us] == [range(2999; 2949; -1)]" true &&
	test_jq slowest "[.[] | select(.unix_us == 1767225607000000).sid]" "[\"s159\",\"s158\"]"
'

test_expect_success 'a timeline has the nodes of the command, and its error' '
	page trace &&
	part slowest &&
	test_jq slowest ".[] | select(.group.command == \"clone\") | .nodes |
		(.[0] | .depth, .command_line), any(.name == \"pack-objects\" and .depth > 1)" \
		0 "git clone --no-local . clone" true &&
	part failed &&
	test_jq failed ".[].nodes | .[0].outcome, .[0].exit_code,
		(.[].errors[]? | test(\"no-such-branch\"))" \
		error 128 true
'

test_expect_success 'one rare failure is not lost among many of one kind' '
	records 500 "start = 0; code = 128; error = i == 400 ? \"disk on fire\" : \"permission denied to \" i" \
		>failing &&
	page failing &&
	part failed &&
	test_jq failed "length, .[1].nodes[0].errors[0]" 50 "disk on fire" &&
	part series &&
	test_jq series ".slices[0].total[5]" 500
'

test_expect_success 'traced text cannot end an element' '
	records 1 "repo = cmd = error = \"</script><!--<evil>\"; code = 128; us = 900000" >evil &&
	page --baseline=few evil &&
	test_grep ! -e "<evil" -e "<!--" page &&
	part top-command &&
	test_jq top-command ".rows[].group.command" "</script><!--<evil>"
'

test_expect_success 'long names that all differ do not make it too large to mail' '
	records 6000 "start = i * 14; us = 200000 + i; code = 128
		long = sprintf(\"%0400d\", 0); gsub(/0/, \"<\", long)
		repo = i long; cmd = i long; error = i long" >many &&
	page many &&
	test "$(test_file_size page)" -le 3000000 &&
	part top-repo &&
	test_jq top-repo ".groups, .total.count, (.rows | length > 5)" 6000 6000 true &&
	part series &&
	test_jq series "([.slices[].total[0]] | add), .limit < 48" 6000 true
'

test_expect_success '--baseline adds the JSON of diff --brief' '
	records 100 "" >before &&
	records 400 "start = i / 4" >after &&
	page --baseline=before after &&
	test_part changes diff --brief before after &&
	test_jq actual ".changes[0].type" requests &&
	test_part top-repo top after &&
	page after &&
	test_grep ! "id=\"data-changes\"" page
'

test_expect_success 'a baseline that cannot be read is an error, and gives no page' '
	echo "{\"tree\":1," >garbage &&
	for baseline in nope garbage
	do
		rm -f page &&
		test_expect_code 1 git trace2 report --format=html -o page \
			--baseline=$baseline after 2>err &&
		test_grep "cannot read the baseline .$baseline." err &&
		test_path_is_missing page || return 1
	done
'

test_expect_success 'pushes that a hook has refused are listed as such, and stay "ok"' '
	git init --bare strict.git &&
	test_hook -C strict.git pre-receive <<-\EOF &&
	exit 3
	EOF
	test_must_fail git push strict.git HEAD:refs/heads/new \
		--receive-pack="GIT_TRACE2_TREE=\"$(pwd)/refusal\" git receive-pack" &&
	page refusal &&
	part about &&
	test_jq about .refused 1 &&
	part failed &&
	test_jq failed ".[] | .refusal, .failed, .group.outcome" \
		"hook:pre-receive exited with 3" false ok
'

test_expect_success 'filters apply, and the page knows what it lacks' '
	{ cat trace && echo "{\"tree\":1,"; } >damaged &&
	page --command=log damaged &&
	test_part top-repo top --command=log trace &&
	part about &&
	test_jq about ".filtered_out, .problems" 3 1
'

test_expect_success 'an empty input gets a page, and a missing one leaves the old page' '
	echo old >page &&
	test_expect_code 1 git trace2 report --format=html -o page missing &&
	test_grep "^old$" page &&
	test_expect_code 1 git trace2 report --format=html -o page </dev/null &&
	part report &&
	test_jq report .commands 0
'

test_expect_success 'it shows progress' '
	GIT_PROGRESS_DELAY=0 git trace2 report --format=html --progress rising >out 2>err &&
	test_grep "Reading commands: 2000" err
'

test_expect_success 'options that make no sense are refused' '
	for option in --json --sort=cpu -n1 --slowest=3
	do
		test_must_fail git trace2 report --format=html $option trace 2>err &&
		test_grep "cannot be used together" err || return 1
	done &&
	for option in --baseline=trace --by=cpu
	do
		test_must_fail git trace2 report $option trace 2>err &&
		test_grep "requires .--format=html" err || return 1
	done &&
	test_must_fail git trace2 report --format=html --baseline=- <trace 2>err &&
	test_grep "both be standard input" err &&
	test_must_fail git trace2 report --format=html -o trace trace 2>err &&
	test_grep "both an input and the output" err &&
	test_must_fail git trace2 report --format=html --baseline=before -o before after 2>err &&
	test_grep "both an input and the output" err
'

test_expect_success '-o works for the other formats too' '
	git trace2 report trace >expect &&
	git trace2 report -o actual trace &&
	test_cmp expect actual
'

test_done
