#!/bin/sh

test_description='go tool pprof and Parca read our profiles'

. "$TEST_DIRECTORY"/test-lib.sh
. "$PROJECT_DIR"/contrib/interop/lib.sh

pprof () {
	"$installed/profiles/pprof" -symbolize=none -unit=us -nodefraction=0 "$@" profile
}

# total_of <cpu|wall> [<option>...]: of the samples that pprof shows.
total_of () {
	index=$1 &&
	shift &&
	pprof -top -sample_index="$index" "$@" >top &&
	sed -n 's/^Showing nodes accounting for \([0-9]*\).*/\1/p' top
}

folded_total () {
	git trace2 export --format=folded "$@" | awk '{ sum += $NF } END { print sum }'
}

test_expect_success 'record two commands' '
	setup_server &&
	test-tool genrandom seed 8000000 >large &&
	git trace2 record --profile -o clone.json -- git clone -q --no-local server.git copy &&
	git trace2 record --profile -o hash.json -- git -C copy hash-object -w ../large &&
	git trace2 export --format=pprof -o profile clone.json hash.json
'

for by in cpu wall
do
	test_expect_success "the total of $by time is right" '
		folded_total --by=$by clone.json hash.json >expect &&
		total_of $by >actual &&
		test_cmp expect actual
	'
done

test_expect_success 'commands, regions and functions are frames' '
	pprof -traces >traces &&
	test_grep " upload-pack$" traces &&
	test_grep " pack-objects/write-pack-file$" traces &&
	test_grep " cmd_hash_object$" traces
'

test_expect_success 'labels pick out a command' '
	id=$(git trace2 export --format=fields hash.json | jq -r .trace_id) &&
	folded_total --by=cpu hash.json >expect &&
	total_of cpu -tagfocus="trace_id=$id" >actual &&
	test_cmp expect actual &&
	pprof -tags >tags &&
	test_grep "/copy$" tags
'

# Print for each type of value: its name and unit, those of the period, and its total.
parca () {
	"$installed/profiles/parca-read" <profile >filed &&
	jq -r '"\(.SampleType.Type):\(.SampleType.Unit):\(.PeriodType.Type):\(.PeriodType.Unit) \(.Total)"' filed
}

# test_date <trace>...: Parca files the profile at the start of the first command,
# and as one to add up, which takes a duration.
test_date () {
	git trace2 export --format=json "$@" >commands &&
	jq -s 'map(.unix_us) | min / 1000 | floor' commands >expect &&
	jq 'select(.Duration > 0) | .Timestamp' filed | sort -u >actual &&
	test_cmp expect actual
}

test_expect_success 'Parca takes both values, at the right date' '
	cat >expect <<-EOF &&
	wall:microseconds:cpu:microseconds $(folded_total --by=wall clone.json hash.json)
	cpu:microseconds:cpu:microseconds $(folded_total --by=cpu clone.json hash.json)
	EOF
	parca >actual &&
	test_cmp expect actual &&
	test_date clone.json hash.json
'

test_expect_success 'both take a profile by CPU as nanoseconds of CPU time' '
	git trace2 export --format=pprof --by=cpu -o profile hash.json clone.json &&
	folded_total --by=cpu clone.json hash.json >total &&
	total_of cpu >actual &&
	test_cmp total actual &&
	echo "cpu:nanoseconds:cpu:nanoseconds $(cat total)000" >expect &&
	parca >actual &&
	test_cmp expect actual &&
	test_date clone.json hash.json
'

test_expect_success 'Parca takes a profile so large that its names are written anew' '
	fake_records 70000 >many &&
	(
		# The check would fill a pool of a megabyte for each command.
		teardown_malloc_check &&
		git trace2 export --format=pprof -o profile many
	) &&
	parca >actual &&
	test_grep "^wall:.* $(folded_total many)\$" actual
'

test_done
