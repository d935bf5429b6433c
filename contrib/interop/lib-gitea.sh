# shellcheck shell=sh disable=SC2034,SC2154
# Sourced after lib.sh: running Gitea, and what its users do.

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
	trace2.treeTarget = $1
	trace2.treeLiveDir = $2
	trace2.envVars = GITEA_PUSHER_NAME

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

# start_gitea <target> <live folder>: at $gitea, as $gitea_pid.
start_gitea () {
	free_addresses gitea &&
	mkdir gitea &&
	write_gitea &&
	write_app_ini "$@" &&
	start_server gitea gitea/run web &&
	gitea_pid=$! &&
	wait_until get "http://$gitea/api/healthz" &&
	test_loopback_only
}

# add_user <name>: and set $token.
add_user () {
	gitea/run admin user create --username "$1" --email "$1@example.com" \
		--random-password --must-change-password=false &&
	gitea/run admin user generate-access-token --username "$1" --scopes all --raw >token &&

	# As root there is a warning too, which may come before it or after.
	token=$(grep -x '[0-9a-f]\{40\}' token)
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
