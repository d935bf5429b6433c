#!/bin/sh

test_description='git trace2 export --format=prometheus'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-export.sh

prometheus () {
	git trace2 export --format=prometheus "$@"
}

# What neither promtool nor node_exporter would notice.
check_exposition () {
	sed -e '/^#/d' -e 's/ [^ ]*$//' "$1" | sort | uniq -d >duplicates &&
	test_must_be_empty duplicates &&
	awk '
		/^#/ { next }
		!/^[a-z0-9_]+([{]([a-z]+="[^"\\]*",?)+[}])? [0-9.]+$/ || /[^ -~]/ { print }
		/^[a-z_]*_bucket[{]/ { if ($NF < last) print; last = $NF; next }
		/^[a-z_]*_count[{]/ { if ($NF != last) print; last = 0 }
	' "$1" >malformed &&
	test_must_be_empty malformed
}

test_expect_success 'every process is counted under its own command' '
	prometheus "$export_lib/push.trace" >out &&
	check_exposition out &&
	test_metric out "git_command_duration_seconds_sum{command=\"receive-pack\"}" 0.06 &&
	test_metric out "git_command_duration_seconds_bucket{command=\"receive-pack\",le=\"0.05\"}" 0 &&
	test_metric out "git_command_duration_seconds_bucket{command=\"receive-pack\",le=\"0.1\"}" 1 &&
	test_metric out "git_command_cpu_seconds_sum{command=\"index-pack\"}" 0.007 &&
	test_metric out "git_command_max_rss_bytes_sum{command=\"index-pack\"}" 20480000 &&
	test_metric out "git_command_failures_total{command=\"rev-parse\",reason=\"exit\"}" 1 &&
	test_metric out "git_command_failures_total{command=\"receive-pack\",reason=\"exit\"}" 0
'

test_expect_success 'regions, timers and hooks' '
	test_metric out "git_region_duration_seconds_sum{command=\"receive-pack\",region=\"refs/commit\"}" 0.004 &&
	test_metric out "git_region_duration_seconds_count{command=\"receive-pack\",region=\"refs/commit\"}" 1 &&
	test_metric out "git_region_cpu_seconds_total{command=\"receive-pack\",region=\"refs/commit\"}" 0.001 &&
	test_metric out "git_timer_seconds_total{command=\"receive-pack\",timer=\"refs/lock-wait\"}" 0.0007 &&
	test_metric out "git_hook_duration_seconds_sum{hook=\"pre-receive\"}" 0.03 &&
	test_metric out "git_hook_failures_total{hook=\"pre-receive\"}" 1
'

test_expect_success 'a region within one of the same name counts once' '
	fake_record $(fake_sid 1) merge 900 "\"exit\":0,\"cats\":[\"a\"],\"nodes\":[[\"r\",0,0,500,0,0,\"b\"],[\"r\",1,0,400,0,0,\"b\"]]" >in &&
	prometheus in >out &&
	test_metric out "git_region_duration_seconds_sum{command=\"merge\",region=\"a/b\"}" 0.0005
'

test_expect_success 'signals' '
	fake_record $(fake_sid 1) gc 900 "\"signal\":15" >in &&
	prometheus in >out &&
	test_metric out "git_command_failures_total{command=\"gc\",reason=\"signal\"}" 1 &&
	test_metric out "git_command_failures_total{command=\"gc\",reason=\"killed\"}" 0
'

test_expect_success 'pack-objects' '
	prometheus "$export_lib/pack-objects.trace" >out &&
	check_exposition out &&
	test_metric out "git_pack_objects_stage_duration_seconds_sum{stage=\"prepare-pack\"}" 0.250999 &&
	test_metric out "git_pack_objects_statistics_sum{type=\"written-objects-total\"}" 1200 &&
	test_metric out "git_pack_objects_statistics_count{type=\"reused-objects-total\"}" 1 &&
	test_metric out git_pack_objects_written_bytes_total 4096 &&
	test_metric out "git_pack_objects_choices_total{choice=\"bitmap/not-used\",value=\"shallow\"}" 1 &&
	test_grep ! -e gitaly -e progress -e pack-reused out
'

test_expect_success '--gitaly' '
	prometheus --gitaly "$export_lib/pack-objects.trace" >out &&
	check_exposition out &&
	sed -n "s/^gitaly_pack_objects_stages_seconds_bucket{stage=\"enumerate-objects\",le=\"\(.*\)\"} 1$/\1/p" out >actual &&
	test_write_lines 0.005 0.01 0.025 0.05 0.1 0.25 0.5 1 2.5 5 10 +Inf >expect &&
	test_cmp expect actual &&
	test_metric out "gitaly_pack_objects_stats_bucket{type=\"written-objects-delta\",le=\"1\"}" 0 &&
	test_metric out "gitaly_pack_objects_stats_bucket{type=\"written-objects-delta\",le=\"10\"}" 1 &&
	test_grep ! git_pack_objects_stage out
'

test_expect_success 'the older name of "written" is used in its absence' '
	sed "s/\"written\",/\"other\",/" "$export_lib/pack-objects.trace" >in &&
	prometheus in >out &&
	test_metric out "git_pack_objects_statistics_sum{type=\"written-objects-total\"}" 1200
'

test_expect_success 'event logs' '
	test_commit one &&
	GIT_TRACE2_EVENT="$(pwd)/events" git repack -a &&
	prometheus events >out &&
	check_exposition out &&
	test_metric out "git_command_duration_seconds_count{command=\"repack\"}" 1 &&
	test_metric out "git_pack_objects_stage_duration_seconds_count{stage=\"write-pack-file\"}" 1 &&
	test_metric out "git_pack_objects_statistics_sum{type=\"written-objects-total\"}" 3
'

test_expect_success 'what users type does not become a label' '
	GIT_TRACE2_EVENT="$(pwd)/typed" git -c alias.typed-1=version typed-1 &&
	test_must_fail env GIT_TRACE2_EVENT="$(pwd)/typed" git typed-2 &&
	prometheus typed >out &&
	test_grep git_command_failures_total out &&
	test_grep ! typed out
'

test_expect_success 'the number of series is bounded, and nothing is lost' '
	fake_records 1500 | awk "{ gsub(/status/, \"c\" NR); print }" >in &&
	prometheus in >out &&
	grep ^git_command_duration_seconds_count out >series &&
	test_line_count = 1000 series &&
	test_metric out "git_command_duration_seconds_count{command=\"other\"}" 501
'

test_expect_success 'labels are plain text' '
	fake_record $(fake_sid 1) "a\\\"b\\\\c\\nd\\te\\u00e9$(test_seq 100 | tr -d "\n")" 1 >in &&
	prometheus in >out &&
	check_exposition out &&
	test_grep "{command=\"a_b_c_d_e__[0-9]\{69\}\"} 1$" out
'

test_expect_success 'findings are counted, and start at 0' '
	slow_command >slow &&
	git trace2 export --format=prometheus slow >out &&
	test_grep -x -F "git_findings_total{cause=\"loose-refs\"} 1" out &&
	test_grep -x -F "git_findings_seconds_total{cause=\"loose-refs\"} 0.25" out &&
	test_grep -x -F "git_findings_total{cause=\"slow-hook\"} 0" out
'

test_done
