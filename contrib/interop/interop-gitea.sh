#!/bin/sh

test_description='behind a real Gitea, the alerts are quiet until a hook hangs'

. "$TEST_DIRECTORY"/test-lib.sh
. "$PROJECT_DIR"/contrib/interop/lib.sh

# Gitea is to see none of the variables that test-lib.sh sets for Git.
write_gitea () {
	write_script gitea/run <<-EOF
	exec env -i PATH="$PATH" HOME="$PWD/gitea" USER="$(id -un)" \\
		"$installed/conda/bin/gitea" --config "$PWD/gitea/app.ini" "\$@"
	EOF
}

write_app_ini () {
	cat >gitea/app.ini <<-EOF
	WORK_PATH = $PWD/gitea
	RUN_USER = $(id -un)
	; CI runs as root, in a tree that another user may be unable to reach.
	I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true

	[git]
	PATH = $(command -v git)

	; Gitea hides the system's configuration from Git.
	[git.config]
	trace2.treeTarget = af_unix:stream:$unit_socket
	trace2.treeLiveDir = $unit_live

	[server]
	HTTP_ADDR = ${gitea%:*}
	HTTP_PORT = ${gitea#*:}
	ROOT_URL = http://$gitea/
	LOCAL_ROOT_URL = http://$gitea/
	DISABLE_SSH = true
	OFFLINE_MODE = true

	[database]
	DB_TYPE = sqlite3
	SQLITE_JOURNAL_MODE = WAL

	[security]
	INSTALL_LOCK = true

	[repository]
	ROOT = $PWD/gitea/repositories
	ENABLE_PUSH_CREATE_USER = true
	DEFAULT_PUSH_CREATE_PRIVATE = false

	; These could reach other hosts.
	[picture]
	DISABLE_GRAVATAR = true
	ENABLE_FEDERATED_AVATAR = false
	[mirror]
	ENABLED = false
	[actions]
	ENABLED = false
	[cron.update_checker]
	ENABLED = false
	EOF
}

# post <path> <JSON>: to the API, as alice.
post () {
	curl --silent --show-error --fail --max-time 60 -o posted \
		-H "Authorization: token $token" -H "Content-Type: application/json" \
		-d "$2" "http://$gitea/api/v1/$1"
}

# visit <status> <prefix> <path>...
visit () {
	status=$1 prefix=$2 &&
	shift 2 &&
	for path
	do
		got=$(curl --silent --show-error --location --max-time 60 -o page \
			-w "%{http_code}" "http://$gitea/$prefix$path") &&
		echo "$got $prefix$path" &&
		test "$got" = "$status" || return 1
	done
}

# change <repository> <file>
change () {
	mkdir -p "$(dirname "$1/$2")" &&
	test_tick &&
	test_seq 20 | sed "s/.*/line & at $test_tick/" >>"$1/$2" &&
	git -C "$1" add "$2" &&
	git -C "$1" commit -q -m "Change $2"
}

# develop <name>: push a new repository, and clone and fetch it as it grows.
develop () {
	remote=http://alice:$token@$gitea/alice/$1.git &&
	git init -q -b main "$1" &&
	git -C "$1" remote add origin "$remote" &&
	echo "*.c diff=cpp" >"$1/.gitattributes" &&
	git -C "$1" add .gitattributes &&
	for file in README.md src/main.c src/util.c docs/guide.md src/main.c README.md
	do
		change "$1" $file || return 1
	done &&
	git -C "$1" tag -a -m "First release" v1 &&
	git -C "$1" push -q origin main v1 &&

	git clone -q "$remote" "$1-full" &&
	git clone -q --depth=1 "$remote" "$1-shallow" &&
	git clone -q --filter=blob:none "$remote" "$1-partial" &&

	git -C "$1" checkout -q -b topic &&
	change "$1" src/util.c &&
	change "$1" src/new.c &&
	git -C "$1" push -q origin topic &&
	git -C "$1" checkout -q main &&
	change "$1" docs/guide.md &&
	git -C "$1" tag v2 &&
	git -C "$1" push -q origin main v2 &&

	git -C "$1-full" fetch -q &&
	git -C "$1-full" fetch -q &&
	git -C "$1-shallow" fetch -q --unshallow &&
	git -c protocol.version=0 ls-remote "$remote" >refs &&

	# Gitea takes note of a push in the background.
	wait_until visit 200 "api/v1/repos/alice/$1" /branches/topic /tags/v2
}

browse () {
	tip=$(git -C "$1" rev-parse main) &&
	visit 200 "alice/$1" "" /src/branch/main/src /src/branch/topic /src/tag/v1/docs \
		/src/branch/main/README.md /src/branch/main/src/main.c \
		"/src/commit/$tip/src/util.c" /raw/branch/main/src/main.c \
		/commits/branch/main /commits/branch/main/src/main.c \
		"/commits/branch/main/search?q=guide" "/commit/$tip" "/commit/$tip.diff" \
		"/commit/$tip.patch" /blame/branch/main/src/main.c /compare/main...topic \
		/compare/v1...v2 /branches /tags /releases /graph /activity \
		"/search?q=line" "/search?q=absent" /archive/main.zip /archive/v1.tar.gz &&
	visit 200 "api/v1/repos/alice/$1" "" /branches /branches/main /tags /commits \
		"/git/commits/$tip" "/git/trees/$tip?recursive=true" /git/refs /contents \
		/contents/src/main.c /raw/README.md /compare/main...topic /languages &&
	visit 404 "alice/$1" /src/branch/absent /src/branch/main/absent /src/tag/absent \
		/raw/branch/main/absent /commits/branch/absent "/commit/$(test_oid deadbeef)" \
		/blame/branch/main/absent /compare/main...absent /archive/absent.zip &&
	visit 404 "api/v1/repos/alice/$1" /branches/absent /tags/absent /contents/absent \
		"/git/commits/$(test_oid deadbeef)"
}

pull_request () {
	post "repos/alice/$1/pulls" '{"title": "A topic", "base": "main", "head": "topic"}' &&
	visit 200 "alice/$1/pulls" "" /1 /1/commits /1/files /1.diff &&
	# Gitea refuses until it has looked for conflicts.
	wait_until post "repos/alice/$1/pulls/1/merge" '{"Do": "merge"}' &&
	git -C "$1" pull -q --ff-only origin main &&
	git -C "$1" push -q origin :topic
}

# No Git is running, and the collector has taken those that were killed.
nothing_runs () {
	ls "$unit_live" >running &&
	test_must_be_empty running
}

# evaluated_after <seconds>: every rule was, and without an error.
evaluated_after () {
	get "http://$prometheus/api/v1/rules" >rules &&
	jq -e --argjson time "$1" '[.data.groups[].rules[] | .health == "ok" and
		(.lastEvaluation[:19] + "Z" | fromdate) > $time] | length > 0 and all' rules
}

# Wait until all that Git has done so far has reached the alerts.
catch_up () {
	wait_until query "node_textfile_mtime_seconds > $(date +%s)" &&
	wait_until evaluated_after "$(date +%s)"
}

# firing <alert> [<label matcher>]
firing () {
	query "ALERTS{alertstate=\"firing\", alertname=\"$1\", ${2-}}"
}

# Write the receive-pack that took the last push to the file "push".
find_kept_push () {
	git trace2 export --format=json "$unit_logs/kept.trace" >kept &&
	jq -e --argjson since "$push_start" 'select(.unix_us >= $since and .name == "receive-pack" and
		(.argv | index("--advertise-refs") | not))' kept >push
}

# test_lasted_as_hung <filter>: of the node that it selects in "push".
test_lasted_as_hung () {
	wall_us=$(jq -e "$1 | .wall_us" push) &&
	echo "hung for $hung_us us, recorded as $wall_us us" &&
	# Or a time of nothing at all would be near enough.
	test "$hung_us" -gt 2000000 &&
	test "$wall_us" -gt $((hung_us - 1000000)) &&
	test "$wall_us" -lt $((hung_us + 1000000))
}

# In a process group of its own: the connection belongs to a helper, which
# would outlive "git push".
start_client () {
	"$PERL_PATH" -e 'setpgrp; exec @ARGV' git -C one push origin main >client.log 2>&1 &
	client=$!
}

stop_client () {
	test -n "$client" || return 0
	kill -s TERM -- "-$client" && wait "$client"
	client=
}

# Gitea kills only receive-pack, and leaves its own script and ours running.
stop_hook () {
	test -s hang.pids || return 0
	read -r parent hook <hang.pids &&
	kill "$parent" "$hook"
}

test_expect_success 'start the collector, Prometheus and Gitea' '
	start_unit &&
	start_prometheus "$unit_textfiles" &&
	free_addresses gitea &&
	mkdir gitea &&
	write_gitea &&
	write_app_ini &&
	start_server gitea gitea/run web &&
	wait_until get http://$gitea/api/healthz &&
	test_loopback_only &&
	gitea/run admin user create --username alice --email alice@example.com \
		--random-password --must-change-password=false &&
	gitea/run admin user generate-access-token --username alice --scopes all --raw >token &&

	# As root, a warning comes first.
	token=$(tail -n 1 token)
'

test_expect_success 'push, clone, fetch, browse and merge' '
	post user/repos "{\"name\": \"new\", \"auto_init\": true, \"readme\": \"Default\"}" &&
	post user/repos "{\"name\": \"empty\"}" &&
	visit 200 alice/ new empty &&

	# Twice, because a rate needs a value from before.
	for name in one two
	do
		develop $name &&
		browse $name &&
		pull_request $name &&
		wait_until nothing_runs &&
		catch_up || return 1
	done
'

# From here on a failure does not spoil the tests after it, so let them run.
immediate=

test_expect_success 'that was several hundred commands' '
	query git_trace2_collector_commands_total &&
	test $(cat result) -ge 300
'

test_expect_success 'no alert has been pending or firing' '
	get http://$prometheus/api/v1/query --data-urlencode "query=count_over_time(ALERTS[1h])" >reply &&
	test_jq reply ".data.result[].metric"
'

test_expect_success 'under 2% of the commands were kept' '
	query "git_trace2_collector_kept_commands_total / git_trace2_collector_commands_total" &&
	cat result &&
	jq -e ". < 0.02" result
'

test_expect_success 'push into a hook that hangs' '
	test_atexit "stop_client; stop_hook || :" &&

	# Its name puts it before the hook of Gitea, whose time would add to it.
	write_script gitea/repositories/alice/one.git/hooks/pre-receive.d/0-hang <<-EOF &&
	cd "$PWD" &&
	date +%s%6N >hang.start &&
	echo \$PPID \$\$ >hang.pids &&
	exec sleep 600
	EOF
	change one README.md &&
	push_start=$(date +%s%6N) &&
	start_client &&
	wait_until test -s hang.pids
'

test_expect_success 'GitHookHangs fires while it hangs' '
	wait_until firing GitHookHangs "hook=\"pre-receive\""
'

test_expect_success 'GitProcessesKilled does not fire yet' '
	query up &&
	! firing GitProcessesKilled
'

test_expect_success 'the client gives up, and the push is kept' '
	kill -0 "$client" &&
	hung_us=$(($(date +%s%6N) - $(cat hang.start))) &&
	stop_client &&
	wait_until find_kept_push
'

test_expect_success 'the hook is recorded with the time that it hung' '
	test_lasted_as_hung "recurse(.children[]?) | select(.name == \"hook:pre-receive\")"
'

test_expect_success 'so is receive-pack' '
	test_lasted_as_hung .
'

test_expect_success 'the outcome of receive-pack is "killed"' '
	test_jq push .outcome killed
'

test_expect_success 'GitProcessesKilled fires' '
	wait_until firing GitProcessesKilled
'

test_done
