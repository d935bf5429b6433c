#!/bin/sh

test_description='behind a real Gitea, top names who costs most, and explain is quiet'

. "$TEST_DIRECTORY"/test-lib.sh
. "$PROJECT_DIR"/contrib/interop/lib.sh
. "$PROJECT_DIR"/contrib/interop/lib-gitea.sh

PATH=$PATH:$installed/clickhouse/usr/bin:$installed/clickhouse/usr/sbin
test_lazy_prereq CLICKHOUSE 'test -d "$installed/clickhouse/usr"'

# What the kernel has counted for the children that Gitea waited for.
children_cpu_us () {
	sed "s/.*) //" "/proc/$gitea_pid/stat" |
	awk -v ticks="$(getconf CLK_TCK)" '{ printf "%d\n", ($14 + $15) * 1e6 / ticks }'
}

nothing_runs () {
	git trace2 ps live >running &&
	! grep running running
}

top () {
	git trace2 top --json "$@" records live >top.json
}

test_expect_success 'start Gitea' '
	mkdir live &&
	start_gitea "$PWD/log" "$PWD/live" &&
	add_user bob &&
	bob=$token &&
	add_user alice &&
	wait_until nothing_runs &&
	rm -f log live/* &&
	cpu_before=$(children_cpu_us)
'

test_expect_success 'a healthy run gives no finding about a repository' '
	develop one &&
	browse one &&
	pull_request one &&
	git trace2 explain log live &&
	git trace2 explain --json log live >findings &&
	jq -e ".commands > 100 and all(.findings[]; .repo == null)" findings
'

test_expect_success 'somebody else pushes a large repository, and clones it' '
	git clone -q --bare "$BUILD/demo/sample.git" large.git &&

	# Gitea has costly hooks, so he also pushes more often than alice did.
	for branch in main b1 b2 b3 b4 b5 b6
	do
		git -C large.git push -q "http://bob:$bob@$gitea/bob/large.git" \
			main:refs/heads/$branch || return 1
	done &&
	for i in 1 2 3 4 5 6
	do
		git clone -q --bare "http://$gitea/bob/large.git" copy$i.git || return 1
	done &&
	wait_until nothing_runs &&
	cpu_after=$(children_cpu_us) &&
	cp log records
'

test_expect_success 'top names the repository and the pusher' '
	git trace2 top --group-by=repo,request records live &&
	top &&
	jq -e ".rows[0].group.repo | endswith(\"/bob/large.git\")" top.json &&
	top --group-by=env:GITEA_PUSHER_NAME --fact=request=push &&
	test_jq top.json "[.rows[].group[]] | join(\" \")" "bob alice" &&
	top --group-by=user --fact=request=push &&
	test_jq top.json "[.rows[].group[]] | join(\" \")" "bob alice"
'

test_expect_success 'its CPU time is within a tenth of what the kernel counted' '
	top &&
	counted=$((cpu_after - cpu_before)) &&
	echo "the kernel: $counted us; top: $(jq .total.cpu_us top.json) us" &&
	jq -e ".total.cpu_us / $counted | . > 0.9 and . < 1.1" top.json
'

clickhouse () {
	# It has an allocator of its own.
	unset LD_PRELOAD &&
	LD_LIBRARY_PATH=$(find "$installed/clickhouse" -name "*.so*" | sed "s|/[^/]*$||" |
		sort -u | tr "\n" :) &&
	export LD_LIBRARY_PATH &&
	exec "$@"
}

sql () {
	(clickhouse clickhouse-client --host 127.0.0.1 --port "${database#*:}" "$@")
}

# statement <its first words>: from the manual.
statement () {
	sed -n "/^$1/,/;\$/{p;/;\$/q;}" "$PROJECT_DIR/Documentation/trace2-monitoring.adoc"
}

test_expect_success CLICKHOUSE 'ClickHouse gives the same lists from the log fields' '
	free_addresses database &&
	cat >clickhouse.xml <<-EOF &&
	<yandex>
	<listen_host>127.0.0.1</listen_host><tcp_port>${database#*:}</tcp_port>
	<path>$socket_dir/clickhouse/</path><mark_cache_size>100000000</mark_cache_size>
	<logger><console>1</console></logger>
	<profiles><default/></profiles><quotas><default/></quotas>
	<users><default><password/><networks><ip>127.0.0.1</ip></networks>
	<profile>default</profile><quota>default</quota></default></users>
	</yandex>
	EOF
	start_server clickhouse clickhouse clickhouse-server --config-file=clickhouse.xml &&
	wait_until sql --query "SELECT 1" &&
	test_loopback_only &&
	sql --query "$(statement "CREATE TABLE")" &&
	git trace2 export --format=fields records live >fields &&
	sql --input_format_skip_unknown_fields=1 \
		--query "INSERT INTO git FORMAT JSONEachRow" <fields &&

	top &&
	jq -r ".rows[] | [.group.repo, .count, .cpu_us, .busy_us, .max_rss_kb // 0,
		.bytes // 0] | @tsv" top.json >expect &&
	sql --query "$(statement "SELECT repo")" >list &&
	cut -f 1-4,6,7 list >actual &&
	test_cmp expect actual &&

	top --group-by=env:GITEA_PUSHER_NAME --fact=request=push &&
	jq -r ".rows[] | [.group[], .count, .cpu_us] | @tsv" top.json >expect &&
	sql --query "$(statement "SELECT .env")" >actual &&
	test_cmp expect actual &&
	sql --query "$(statement "SELECT arrayJoin")"
'

test_done
