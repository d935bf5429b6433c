#!/bin/sh

test_description='git trace2 export --format=fields'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-export.sh

if ! test_have_prereq JQ
then
	skip_all='these tests need jq'
	test_done
fi

test_expect_success 'one flat line for each command' '
	git trace2 export --format=fields "$export_lib/push.trace" >push &&
	test_line_count = 1 push &&
	test_jq push "[.[] | type] | unique[]" boolean number string &&
	test_jq push "[.time, .command, .correlation_id, .trace_id]" \
		"[\"2026-01-01T00:00:00.000000Z\",\"receive-pack\",\"req-1\",\"$caller_trace\"]" &&
	test_jq push "[.exit_code, .failed, .wall_us, .processes, .user_us, .max_rss_kb]" \
		"[0,false,60000,3,8500,20000]"
'

test_expect_success 'the fields of a push' '
	test_jq push "to_entries[] | select(.key | test(\"^(?!account).*[.]\")) | \"\(.key) \(.value | tojson)\"" \
		"refs.lock-wait-us 700" \
		"receive-pack.commands 3" \
		"receive-pack.unpack-us 11000" \
		"receive-pack.child-process.0.command \"git index-pack --stdin\"" \
		"receive-pack.child-process.0.time-us 10000" \
		"index-pack.objects 42" \
		"index-pack.resolve-deltas-us 7000" \
		"receive-pack.child-process.1.command \"git rev-list --stdin\"" \
		"receive-pack.child-process.1.time-us 20000" \
		"receive-pack.connectivity-us 4000" \
		"hook.pre-receive-us 30000" \
		"hook.pre-receive-cpu-us 2000" \
		"receive-pack.child-process.2.command \"pre-receive\"" \
		"receive-pack.child-process.2.time-us 30000" \
		"receive-pack.connectivity-check-us 4000"
'

test_expect_success 'the fields of pack-objects' '
	git trace2 export --format=fields "$export_lib/pack-objects.trace" >out &&
	test_jq out "to_entries[] | select(.key | test(\"^(?!account).*[.]\")) | \"\(.key) \(.value | tojson)\"" \
		"pack_objects.written_object_count 1200" \
		"pack_objects.written_object_delta_count 10" \
		"pack_objects.reused_objects_count 0" \
		"wait.output-us 1700000" \
		"pack_objects.enumerate_objects_ms 5" \
		"pack_objects.mode \"walk\"" \
		"bitmap.not-used \"shallow\"" \
		"pack_objects.prepare_pack_ms 250" \
		"pack_objects.delta_search_ms 200" \
		"pack_objects.write_pack_file_ms 2600" \
		"pack_objects.bytes 4096" \
		"findings.slow-client_us 1700000"
'

test_expect_success 'milliseconds are truncated and then summed' '
	for n in 5 6
	do
		sed "s|req-2/[^\"]*|$(fake_sid 1)/$(fake_sid $n)|" "$export_lib/pack-objects.trace" ||
		return 1
	done >in &&
	fake_record $(fake_sid 1) repack 9000000 >>in &&
	git trace2 export --format=fields in >out &&
	test_jq out ".[\"pack_objects.prepare_pack_ms\", \"pack_objects.written_object_count\"]" 500 2400
'

test_expect_success 'JSON data is also there member by member' '
	sed "s/\"wants\":1/\"deepen-since\":false/" "$export_lib/json-datum.event" >in &&
	git trace2 export --format=fields in >out &&
	test_jq out ".[\"upload-pack.fetch-info\"] | type" string &&
	test_jq out "[.[\"upload-pack.fetch-info.\" + (\"depth\", \"filter\", \"deepen-since\")]]" \
		"[1,\"blob:none\",false]"
'

test_expect_success 'a failure, from an event log' '
	test_must_fail env GIT_TRACE2_EVENT="$(pwd)/events" git cat-file -t missing &&
	git trace2 export --format=fields events >out &&
	test_jq out "[.exit_code, .failed, .error, .args]" "[128,true,\"Not a valid object name missing\",null]" &&
	git trace2 export --format=fields --args events >out &&
	test_jq out ".args | endswith(\" cat-file -t missing\")" true
'

test_expect_success JQ 'facts, labels and findings, under the keys of top' '
	slow_command | git trace2 export --format=fields >out &&
	jq -e ".repo == \"/a.git\" and .host == \"H0000abcd\" and
		.request == \"listing\" and .refs_loose == 900 and
		.[\"env:USER\"] == \"ann\" and .correlation_id == \"01X\" and
		.findings == \"loose-refs\" and .[\"findings.loose-refs_us\"] == 250000" out &&
	test_grep ! "\"failed\":\"no\"" out
'

test_done
