#!/bin/sh

test_description='git trace2 collect, from sockets'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-export.sh

if test -n "$NO_UNIX_SOCKETS" || ! test_have_prereq JQ,PERL_TEST_HELPERS,!MINGW
then
	skip_all='these tests need Unix sockets, jq and Perl'
	test_done
fi

own=git_trace2_collector

# Git wants an absolute path, and one in the trash directory may be too long.
socket_dir=$(mktemp -d "${TMPDIR:-/tmp}/t0256.XXXXXX") || exit
socket=$socket_dir/socket
test_atexit 'rm -rf "$socket_dir"'

# client [<connections> [<stay>]]: see client.perl.
client () {
	"$PERL_PATH" "$export_lib/client.perl" "$socket" "${1:-1}" "${2-}"
}

# stay_connected <connections> <file>: until the end of the test.
stay_connected () {
	client "$1" stay <"$2" &
	test_when_finished "rm -f stay; wait $!" &&
	test_atexit rm -f stay &&
	wait_until test -f stay
}

test_expect_success 'setup' '
	test_commit one &&
	git config maintenance.auto false
'

for kind in socket datagram-socket
do
	for target in TREE EVENT
	do
		test_expect_success "GIT_TRACE2_$target to a $kind" '
			rm -rf kept clone &&
			start_collector --$kind="$socket" --output=kept &&
			env GIT_TRACE2_$target="af_unix:$socket" git clone --no-local . clone &&
			stop_collector &&
			test_must_be_empty collector.err &&
			test_path_is_missing "$socket" &&
			test_metric metrics ${own}_commands_total 1 &&
			test_metric metrics "git_command_duration_seconds_count{command=\"pack-objects\"}" 1 &&
			git trace2 export --format=folded kept >out &&
			test_grep "^clone;.*upload-pack;.*pack-objects/write-pack-file" out
		'
	done
done

test_expect_success POSIXPERM 'the socket is for its owner, unless told otherwise' '
	start_collector --socket="$socket" --datagram-socket="$socket.2" &&
	test "$(test_modebits "$socket") $(test_modebits "$socket.2")" = "srw------- srw-------" &&
	stop_collector INT &&
	start_collector --socket="$socket" --socket-mode=660 &&
	test "$(test_modebits "$socket")" = srw-rw----
'

test_expect_success 'a stale socket is replaced, and nothing else' '
	start_collector --socket="$socket" &&
	for kind in socket datagram-socket
	do
		test_must_fail git trace2 collect --$kind="$socket" --metrics=second 2>err &&
		test_grep "is in use" err || return 1
	done &&
	! stop_collector KILL &&
	test -S "$socket" &&
	start_collector --socket="$socket" &&
	client <"$export_lib/push.trace" &&
	stop_collector &&
	test_metric metrics ${own}_records_total 3 &&
	test_must_fail git trace2 collect --socket=one.t --metrics=second 2>err &&
	test_grep "not a socket" err &&
	test_path_is_file one.t
'

test_expect_success 'a command is handled while its connection is still open' '
	start_collector --socket="$socket" &&
	stay_connected 1 "$export_lib/push.trace" &&
	wait_until test_metric metrics ${own}_commands_total 1 &&
	test_metric metrics ${own}_clients 1
'

test_expect_success 'a command waits for its parent, but not for ever' '
	start_collector --socket="$socket" --wait=300ms &&
	head -n 1 "$export_lib/push.trace" | client &&
	wait_until test_metric metrics "${own}_incomplete_commands_total{limit=\"time\"}" 1 &&
	test_metric metrics "git_command_duration_seconds_count{command=\"index-pack\"}" 1
'

test_expect_success 'damage is counted, and harms nothing else' '
	start_collector --socket="$socket" &&
	{
		echo "{\"tree\":1,\"sid\":" &&
		printf "{\"tree\":1,\"sid\":\"%02000000d\"}\n" 0 &&
		cat "$export_lib/push.trace"
	} | client &&
	wait_until test_metric metrics ${own}_commands_total 1 &&
	test_metric metrics "${own}_dropped_total{what=\"bad-lines\"}" 2 &&
	test_line_count = 1 collector.err
'

test_expect_success 'clients that stop in mid-line take bounded memory' '
	start_collector --socket="$socket" &&
	printf "{\"tree\":1,\"sid\":\"%0900000d" 0 >unfinished &&
	stay_connected 30 unfinished &&
	client <"$export_lib/push.trace" &&
	wait_until test_metric metrics ${own}_commands_total 1 &&
	wait_until grep "^${own}_clients [1-9]$" metrics &&
	test_grep "evicted-clients.* 2[0-9]$" metrics
'

test_expect_success ULIMIT_FILE_DESCRIPTORS 'silent clients cannot use up all descriptors' '
	rm -f metrics &&
	{ (ulimit -n 50 && exec git trace2 collect --socket="$socket" --metrics=metrics --metrics-interval=50ms) & } &&
	collector_pid=$! &&
	test_when_finished stop_collector &&
	test_atexit kill_collector &&
	wait_until test -f metrics &&
	stay_connected 100 /dev/null &&
	client <"$export_lib/push.trace" &&
	wait_until test_metric metrics ${own}_commands_total 1 &&
	test_grep "evicted-clients.* 8[0-9]$" metrics
'

test_expect_success 'SIGHUP reopens the files' '
	start_collector --socket="$socket" --log=log &&
	mv log log.old &&
	kill -s HUP $collector_pid &&
	fake_records 1 | client &&
	wait_until test -s log &&
	test_must_be_empty log.old
'

test_expect_success LIBCURL 'kept commands are sent, after an outage too' '
	start_endpoint 503 200 &&
	start_collector --socket="$socket" --otlp="$url" --keep-sampled &&
	cat "$export_lib"/*.trace | client &&
	wait_until test_metric metrics ${own}_sent_spans_total 13 &&
	test_metric metrics ${own}_retries_total 1 &&
	test_metric metrics ${own}_commands_total 2 &&
	test_request_count 2
'

test_expect_success LIBCURL 'SIGTERM sends what is left' '
	start_endpoint &&
	start_collector --socket="$socket" --zipkin="$url" &&
	head -n 1 "$export_lib/push.trace" | client &&
	stop_collector &&
	test_jq requests/1.body length 4 &&
	test_metric metrics ${own}_sent_spans_total 4
'

test_expect_success LIBCURL 'an endpoint that hangs does not hold up intake' '
	start_endpoint hang &&
	test_when_finished sane_unset OTEL_EXPORTER_OTLP_TIMEOUT &&
	OTEL_EXPORTER_OTLP_TIMEOUT=0 &&
	export OTEL_EXPORTER_OTLP_TIMEOUT &&
	start_collector --socket="$socket" --otlp="$url" --retry-for=0s &&
	fake_records 40000 | client &&
	wait_until test_metric metrics ${own}_commands_total 40000 &&
	test_grep "overflowed-spans.* [1-9]" metrics &&
	test $(sed -n "s/^${own}_queued_bytes //p" metrics) -le 16777216 &&
	wait_until test_request_count 1 &&
	stop_endpoint &&
	stop_collector &&
	test $(awk "/-spans\"/ { lost += \$2 } END { print lost }" metrics) = 40000
'

test_done
