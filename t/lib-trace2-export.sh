# Helpers for the tests of "git trace2 export", "send" and "collect".

export_lib=$TEST_DIRECTORY/lib-trace2-export

# Nothing may be sent to where the user's own traces go.
for variable in $(env | sed -n 's/^\(OTEL_[A-Z_]*\)=.*/\1/p')
do
	unset "$variable"
done
unset TRACEPARENT traceparent TRACESTATE tracestate
unset http_proxy https_proxy HTTPS_PROXY all_proxy ALL_PROXY

test_lazy_prereq JQ 'jq --version'

# The trace and the span of the caller in push.trace.
caller_trace=4bf92f3577b34da6a3ce929d0e0e4736
caller_span=00f067aa0ba902b7

# fake_sid <n>: the last part of a sid, with a pid that no process has.
fake_sid () {
	printf '20260101T000000.%06dZ-H00000000-P7%07x\n' "$1" "$1"
}

# fake_record <sid> <command> <wall time> [<members>]
fake_record () {
	printf '{"tree":1,"sid":"%s","pid":1,"argv":["git","%s"],"cmd":"%s",' "$1" "$2" "$2" &&
	printf '"t":[1767225600000000,0,%s],%s}\n' "$3" "${4:-\"exit\":0}"
}

# fake_records <count>: that many commands, each of one span.
fake_records () {
	awk -v format="$(fake_record 20260101T000000.%06dZ-H00000000-P7%07x status 100)" \
		-v count="$1" 'BEGIN { for (i = 1; i <= count; i++) printf format "\n", i, i }'
}

# test_jq <file> <filter> [<line>...]: the filter gives just these lines.
test_jq () {
	jq -r -c "$2" "$1" >jq.actual &&
	shift 2 &&
	if test $# = 0
	then
		test_must_be_empty jq.actual
	else
		test_write_lines "$@" >jq.expect &&
		test_cmp jq.expect jq.actual
	fi
}

# test_escapes_controls <format>: of those that JSON allows, but terminals obey.
test_escapes_controls () {
	fake_record "$(fake_sid 1)" 'a\u009bb\u202ec' 1 >controls &&
	git trace2 export --format="$1" controls >escaped &&
	test_grep -F 'a\u009bb\u202ec' escaped &&
	test_grep ! "$(printf '\302\233')" escaped
}

# wait_until <command>...: try for a minute or more.
wait_until () {
	for attempt in $(test_seq 600)
	do
		"$@" >/dev/null 2>&1 && return
		"$PERL_PATH" -e 'select(undef, undef, undef, 0.1)'
	done
	"$@"
}

# start_endpoint [<reply>...]: set $url, until the end of the test. See
# endpoint.perl for the replies, and for what appears in requests/.
start_endpoint () {
	rm -rf requests &&
	mkdir requests || return
	"$PERL_PATH" "$export_lib/endpoint.perl" requests "$@" &
	endpoint_pid=$!
	test_when_finished stop_endpoint &&
	test_atexit stop_endpoint &&
	wait_until test -f requests/port &&
	url=http://127.0.0.1:$(cat requests/port)
}

stop_endpoint () {
	test -z "$endpoint_pid" || {
		kill "$endpoint_pid"
		wait "$endpoint_pid" 2>/dev/null
		endpoint_pid=
	}
}

test_request_count () {
	test_path_is_file "requests/$1.body" &&
	test_path_is_missing "requests/$(($1 + 1)).body"
}

# start_collector <option>...: with metrics in "metrics" and messages in
# "collector.err", until stop_collector or the end of the test.
start_collector () {
	rm -f metrics
	git trace2 collect --metrics=metrics --metrics-interval=50ms "$@" 2>collector.err &
	collector_pid=$!
	test_when_finished kill_collector &&
	test_atexit kill_collector &&
	wait_until test -f metrics
}

kill_collector () {
	test -z "$collector_pid" || stop_collector KILL || :
}

# stop_collector [<signal>]: return its exit code.
stop_collector () {
	set -- "${1:-TERM}" "$collector_pid"
	collector_pid=
	kill -s "$1" "$2" &&
	wait "$2"
}

# test_metric <file> <series> <value>
test_metric () {
	grep -qxF "$2 $3" "$1" && return
	echo "'$2' is not $3 in '$1':"
	grep -F "$(echo "$2" | sed 's/{.*//')" "$1"
	return 1
}

# The record of a command with facts, a label and a finding.
slow_command () {
	tr -d '\n' <<-\EOF &&
	{"tree":1,"sid":"20261225T040000.000000Z-H0000abcd-P00000001","cmd":"upload-pack",
	"t":[1798171200000000,0,500000],"exit":0,"repo":"/a.git",
	"params":[["command","USER","ann"]],"facts":{"request":"listing",
	"refs_loose":900,"refs_loose_us":250000,"env:CORRELATION_ID":"01X","failed":"no"}}
	EOF
	echo
}
