#!/bin/sh

test_description='go tool pprof reads our profiles'

. "$TEST_DIRECTORY"/test-lib.sh
. "$PROJECT_DIR"/contrib/interop/lib.sh

pprof () {
	"$installed/go/bin/go" tool pprof -symbolize=none -unit=us -nodefraction=0 "$@" profile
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

test_done
