#!/bin/sh

test_description='OTLP output against the official schema, and the collector against a bad endpoint'

. "$TEST_DIRECTORY"/test-lib.sh
. "$PROJECT_DIR"/contrib/interop/lib.sh

own=git_trace2_collector

check_otlp () {
	"$installed/conda/bin/python" "$interop/check-otlp.py" "$@"
}

# test_spans <trace> <OTLP file>...: they are valid, with a span for each node.
test_spans () {
	git trace2 export --format=json "$1" >tree &&
	jq -s '[.[] | recurse(.children[]?)] | length' tree >expect &&
	shift &&
	check_otlp "$@" >actual &&
	test_cmp expect actual
}

test_expect_success 'setup' '
	setup_server &&
	test_commit pushed &&
	(
		GIT_TRACE2_TREE=$(pwd)/records GIT_TRACE2_EVENT=$(pwd)/events &&
		export GIT_TRACE2_TREE GIT_TRACE2_EVENT &&
		git clone --no-local server.git clone &&
		git push server.git HEAD &&
		test_must_fail git cat-file -t "$(printf "\377\033\"")"
	)
'

for input in records events
do
	test_expect_success "the schema accepts an export of $input" '
		git trace2 export --format=otlp --args $input >otlp &&
		test_spans $input otlp
	'
done

while IFS=: read -r complaint edit
do
	test_expect_success "the check finds: $complaint" '
		sed "$edit" otlp >wrong &&
		! check_otlp wrong 2>err &&
		test_grep "$complaint" err
	'
done <<\EOF
not lowerCamelCase:s/"spanId"/"span_id"/
not an integer:s/"kind":1/"kind":"SPAN_KIND_INTERNAL"/
not hex:s/"spanId":"[^"]*"/"spanId":"APBnqgupArc="/
no field named:s/"scope"/"library"/
EOF

# The reply; then requests, spans sent and spans rejected, of 13.
while read -r reply requests sent rejected
do
	test_expect_success "the collector meets $reply" '
		start_endpoint "$reply" 200 &&
		start_collector --socket="$socket" --otlp="$url" &&
		perl "$export_lib/client.perl" "$socket" 1 <"$export_lib/push.trace" &&
		stop_collector &&
		test_request_count $requests &&
		test_spans "$export_lib/push.trace" requests/$requests.body &&
		test_metric metrics ${own}_sent_spans_total $sent &&
		test_metric metrics "${own}_dropped_total{what=\"rejected-spans\"}" $rejected
	'
done <<\EOF
429;Retry-After:1 2 13 0
503 2 13 0
drop 2 13 0
400 1 0 13
200;;{"partialSuccess":{"rejectedSpans":"3"}} 1 10 3
EOF

test_done
