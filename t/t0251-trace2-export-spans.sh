#!/bin/sh

test_description='git trace2 export --format=otlp and --format=zipkin'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-export.sh

if ! test_have_prereq JQ
then
	skip_all='these tests need jq'
	test_done
fi

# otlp <argument>...: write one span a line to "spans", with attributes as "a".
otlp () {
	git trace2 export --format=otlp "$@" >otlp &&
	jq -c '.resourceSpans[].scopeSpans[].spans[] | .a = (.attributes | from_entries)' otlp >spans
}

# Print "<parent> > <span>" for each span.
edges () {
	jq -r -s '(map({key: .spanId, value: .name}) | from_entries) as $names |
		.[] | "\($names[.parentSpanId // ""] // .parentSpanId) > \(.name)"' spans
}

sha256 () {
	printf '%s' "$1" | test-tool sha256
}

test_expect_success 'spans join the trace of the caller' '
	otlp "$export_lib/push.trace" &&
	test_jq otlp "[..|.traceId? // empty] | unique[]" $caller_trace &&
	edges >actual &&
	cat >expect <<-EOF &&
	$caller_span > git receive-pack
	git receive-pack > git:receive-pack:unpack
	git:receive-pack:unpack > child:index-pack
	child:index-pack > git index-pack
	git index-pack > git:index-pack:resolve-deltas
	git:index-pack:resolve-deltas > thread:resolve
	git:index-pack:resolve-deltas > thread:resolve
	git receive-pack > child:rev-list
	git receive-pack > git:receive-pack:connectivity
	git receive-pack > hook:pre-receive
	hook:pre-receive > git rev-parse
	git receive-pack > git:refs:prepare
	git receive-pack > git:refs:commit
	EOF
	test_cmp expect actual
'

test_expect_success 'ids are hex and unique, enums are numbers, times are strings' '
	test_jq otlp "[..|.spanId? // empty | select(test(\"^[0-9a-f]{16}\$\"))] | unique | length" 13 &&
	test_jq spans "select(.name == \"hook:pre-receive\") | [.kind, .startTimeUnixNano, .endTimeUnixNano]" \
		"[3,\"1767225600020000000\",\"1767225600050000000\"]"
'

test_expect_success 'attributes are flat and typed' '
	test_jq spans "select(.name == \"git receive-pack\").a |
		.[\"process.executable.name\", \"process.pid\", \"process.exit.code\", \"git.correlation_id\",
		  \"git.data.receive-pack.commands\", \"git.timer.refs.lock-wait.total_us\",
		  \"git.counter.refs.retries\", \"git.usage.max_rss_kb\"] | to_entries[] | \"\(.key) \(.value)\"" \
		"stringValue git" "intValue 101" "intValue 0" "stringValue req-1" \
		"intValue 3" "intValue 700" "intValue 2" "intValue 6000"
'

test_expect_success 'a folded region lasts as long as all its repeats' '
	test_jq spans "select(.name == \"git:refs:prepare\") |
		.endTimeUnixNano, .a[\"git.count\", \"git.data.refs.updates.sum\"].intValue" \
		1767225600054000000 3 6
'

test_expect_success 'failures have an error status' '
	test_jq spans "select(.status) | [.name, .status.code, .a[\"error.type\"].stringValue, .status.message]" \
		"[\"hook:pre-receive\",2,\"exit:1\",\"exit:1\"]" \
		"[\"git rev-parse\",2,\"exit:128\",\"bad \\\"revision\\\"\\n\"]"
'

test_expect_success 'so do processes that were killed' '
	fake_record $(fake_sid 1) gc 900 "\"signal\":15" >in &&
	GIT_TRACE2_EVENT="$(pwd)/whole" git version &&
	grep -v exit whole >>in &&
	otlp in &&
	test_jq otlp "[..|select(.key? == \"error.type\").value.stringValue] | sort[]" killed signal:15
'

test_expect_success 'arguments only on request' '
	otlp "$export_lib/push.trace" &&
	test_grep ! private-branch otlp &&
	otlp --args "$export_lib/push.trace" &&
	test_jq spans "select(.name == \"git rev-parse\").a[\"process.command_args\"].arrayValue.values[].stringValue" \
		git rev-parse private-branch
'

test_expect_success 'without a caller, ids are those of trace2receiver' '
	otlp "$export_lib/pack-objects.trace" &&
	test_jq spans "select(.parentSpanId | not) | .traceId, .spanId" \
		$(sha256 req-2 | cut -c1-32) $(sha256 $(fake_sid 4) | cut -c33-48)
'

test_expect_success 'ids do not depend on what else is exported' '
	otlp "$export_lib/push.trace" &&
	jq -r .spanId spans >all &&
	tail -n 1 "$export_lib/push.trace" >in &&
	otlp in &&
	jq -r .spanId spans >some &&
	test_line_count = 8 some &&
	test_grep ! -v -F -f all some
'

test_expect_success 'a process without its parent still names the span that started it' '
	otlp "$export_lib/push.trace" &&
	hook=$(jq -r "select(.name == \"hook:pre-receive\").spanId" spans) &&
	sed -n 2p "$export_lib/push.trace" >in &&
	otlp in &&
	test_jq spans .parentSpanId $hook
'

test_expect_success !MINGW 'a hook and its Git commands are in the trace that it was told of' '
	test_commit one &&
	git init --bare server.git &&
	test_hook -C server.git pre-receive <<-\EOF &&
	echo "$TRACEPARENT" >../given &&
	git version
	EOF
	TRACEPARENT=00-$caller_trace-$caller_span-01 GIT_TRACE2_TREE="$(pwd)/real" \
		git push server.git HEAD:refs/heads/main &&
	otlp real &&
	test_jq spans "select(.name == \"hook:pre-receive\") | \"00-\(.traceId)-\(.spanId)-01\"" $(cat given) &&
	edges >actual &&
	test_grep "^hook:pre-receive > git version$" actual
'

test_expect_success 'a span that a hook puts in between is respected' '
	sed "2s/\"from\"/\"tp\":\"00-$caller_trace-1111111111111111-01\",&/" "$export_lib/push.trace" >in &&
	otlp in &&
	test_jq spans "select(.name == \"git rev-parse\").parentSpanId" 1111111111111111
'

test_expect_success 'spans have the flags and the tracestate of the caller' '
	sed -e "3s/-01\",/-ff\",\"ts\":\"a=1, ,b@c=x y ,Bad=1,a=2,d=,e=1=1,f=cut\\\\u2026\",/" \
	    -e "2s/\"from\"/\"tp\":\"00-$caller_trace-1111111111111111-00\",\"ts\":\"hook=1\",&/" \
		"$export_lib/push.trace" >context &&
	otlp context &&
	test_jq spans "select(.name | test(\"^git |hook\")) | \"\(.name): \(.flags) \(.traceState)\"" \
		"git receive-pack: $((0x303)) a=1,b@c=x y" \
		"git index-pack: $((0x103)) a=1,b@c=x y" \
		"hook:pre-receive: $((0x103)) a=1,b@c=x y" \
		"git rev-parse: $((0x300)) hook=1" &&
	otlp "$export_lib/pack-objects.trace" &&
	test_jq otlp "[.resourceSpans[].scopeSpans[].spans[] | [.flags, .traceState]] | unique[]" \
		"[$((0x101)),null]"
'

# test_members <line>...: the attributes that json-datum.event has for its datum.
test_members () {
	test_jq spans '.attributes[] | select(.key | test("fetch-info[.]")) |
		"\(.key | ltrimstr("git.data.upload-pack.fetch-info")) \(.value)"' "$@"
}

test_expect_success 'JSON data is also there member by member' '
	otlp "$export_lib/json-datum.event" &&
	test_jq spans ".a[\"git.data.upload-pack.fetch-info\"].stringValue | fromjson.wants" 1 &&
	test_members ".wants {\"intValue\":\"1\"}" ".depth {\"intValue\":\"1\"}" \
		".filter {\"stringValue\":\"blob:none\"}"
'

test_expect_success 'members keep their types' '
	members="\"a\":{\"b\":false,\"c\":null},\"d\":2.5e-1,\"e\":1e999,\"f\":[1],\"a.b\":2" &&
	sed "s/\"wants\".*/$members}}/" "$export_lib/json-datum.event" >members &&
	otlp members &&
	test_members ".a.b {\"boolValue\":false}" ".d {\"doubleValue\":0.25}" \
		".e {\"stringValue\":\"1e999\"}" ".f {\"stringValue\":\"[1]\"}" &&
	git trace2 export --format=zipkin members >zipkin &&
	test_jq zipkin ".[].tags | .[\"git.data.upload-pack.fetch-info\" + (\".a.b\", \".d\")]" \
		false 2.5e-1
'

test_expect_success 'members are bounded' '
	members=$(test_seq 40 | sed "s/.*/\"&\":0,/" | tr -d "\n") &&
	sed "s/\"wants\"/$members&/" "$export_lib/json-datum.event" >members &&
	otlp members &&
	test_jq spans "[.a | keys[] | select(test(\"fetch-info[.]\"))] | length" 32
'

test_expect_success 'the resource comes from the environment' '
	test_jq otlp ".resourceSpans[].resource.attributes[] | .key, .value.stringValue" service.name git &&
	test_env OTEL_SERVICE_NAME=gitaly-git OTEL_RESOURCE_ATTRIBUTES="service.name=x, host.name = a%2Cb" otlp in &&
	test_jq otlp ".resourceSpans[].resource.attributes[] | .key, .value.stringValue" \
		service.name gitaly-git host.name a,b
'

test_expect_success 'the resource is made valid UTF-8' '
	OTEL_RESOURCE_ATTRIBUTES=a=%FF git trace2 export --format=otlp in >otlp &&
	test_grep "$(printf "\"\357\277\275\"")" otlp
'

test_expect_success 'zipkin has the same spans' '
	otlp "$export_lib/push.trace" &&
	jq -c "[.traceId, .spanId, .parentSpanId, .name, .startTimeUnixNano[:-3]]" spans >expect &&
	git trace2 export --format=zipkin "$export_lib/push.trace" >zipkin &&
	jq -c ".[] | [.traceId, .id, .parentId, .name, (.timestamp | tostring)]" zipkin >actual &&
	test_cmp expect actual &&
	test_jq zipkin "[.[].tags[] | type] | unique[]" string &&
	test_jq zipkin ".[] | select(.name == \"git rev-parse\") |
		.duration, .localEndpoint.serviceName, .tags.error, .annotations[].timestamp" \
		2000 git exit:128 1767225600026500
'

test_expect_success 'any number of commands make one document' '
	fake_records 3 >in &&
	otlp in &&
	test_jq otlp ".resourceSpans[].scopeSpans[].spans | length" 3 &&
	git trace2 export --format=zipkin in >zipkin &&
	test_jq zipkin length 3
'

test_expect_success 'control characters are escaped' '
	test_escapes_controls otlp &&
	test_escapes_controls zipkin
'

test_expect_success 'facts, labels and findings' '
	slow_command | git trace2 export --format=zipkin >out &&
	for tag in fact.request=listing fact.env:USER=ann correlation_id=01X \
		findings=loose-refs findings.loose-refs_us=250000
	do
		test_grep -F "\"git.${tag%=*}\":\"${tag#*=}\"" out || return 1
	done
'

test_done
