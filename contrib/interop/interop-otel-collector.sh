#!/bin/sh

test_description='the OpenTelemetry Collector reads JSON and protobuf as the same spans'

. "$TEST_DIRECTORY"/test-lib.sh
. "$PROJECT_DIR"/contrib/interop/lib.sh

# Print each span with its resource and scope, since batches end at different
# spans in the two encodings. The Collector adds an empty status to each.
list_spans () {
	jq -S -c '.resourceSpans[] | .resource as $resource |
		.scopeSpans[] | .scope as $scope | .spans[] |
		del(.status | select(. == {})) | {$resource, $scope, span: .}' "$@"
}

# send_as (json | protobuf) <trace>: leave what we sent in "<encoding>.sent",
# and what the Collector makes of it in "<encoding>".
send_as () {
	start_endpoint &&
	OTEL_EXPORTER_OTLP_PROTOCOL=http/$1 OTEL_RESOURCE_ATTRIBUTES=host.name=a%FFb \
		git trace2 send --otlp="$url" --args "$2" &&
	stop_endpoint &&
	rm -f "$1.sent" decoded &&
	for request in $(test_seq "$(find requests -name "*.body" | wc -l)")
	do
		cat "requests/$request.body" >>"$1.sent" &&
		"$installed/pdata/otlp-decode" "$1" <"requests/$request.body" >>decoded ||
		return 1
	done &&
	list_spans decoded >"$1"
}

test_expect_success 'setup' '
	setup_server &&
	test_commit pushed &&
	(
		GIT_TRACE2_TREE=$(pwd)/records GIT_TRACE2_EVENT=$(pwd)/events &&
		TRACEPARENT=00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01 &&
		TRACESTATE=vendor=1 &&
		export GIT_TRACE2_TREE GIT_TRACE2_EVENT TRACEPARENT TRACESTATE &&
		git clone --no-local server.git clone &&
		git push server.git HEAD &&
		test_must_fail git cat-file -t "$(printf "\377\033\"")"
	) &&
	sed "s/\"wants\":1/\"a\":true,\"b\":0.25,\"c\":-1,\"d\":0,\"e\":false,\"f\":\"\"/" \
		"$export_lib/json-datum.event" >types &&
	fake_records 6000 >batches
'

for input in records events types batches
do
	test_expect_success "$input" '
		send_as json $input &&
		send_as protobuf $input &&
		test_cmp json protobuf &&

		# A decoder passes over the fields that it does not know.
		list_spans json.sent >ours &&
		test_cmp ours protobuf &&
		git trace2 export --format=json $input >tree &&
		test_line_count = $(jq -s "[.[] | recurse(.children[]?)] | length" tree) protobuf &&
		cp protobuf $input.spans
	'
done

test_expect_success 'those had all that a span can have, and several batches' '
	for key in traceState parentSpanId flags events status \
		arrayValue boolValue doubleValue intValue stringValue
	do
		grep -q "\"$key\":" ./*.spans || return 1
	done &&
	test_path_is_file requests/2.body
'

test_done
