#!/bin/sh

test_description='trace2 names of dashed commands, servers and children'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-regions.sh

# test_name <name> <hierarchy>
test_name () {
	test_grep "\"event\":\"cmd_name\".*\"name\":\"$1\",\"hierarchy\":\"$2\"" trace
}

test_expect_success 'setup' '
	test_commit one &&
	mkdir bin &&
	write_script bin/git-frob <<-\EOF &&
	git version
	EOF
	PATH="$PWD/bin:$PATH"
'

test_expect_success 'a dashed command is named, also to its children' '
	traced git frob &&
	test_name _run_dashed_:git-frob _run_dashed_:git-frob &&
	test_name version _run_dashed_:git-frob/version
'

test_expect_success 'a typo and an alias probe are not named' '
	traced test_must_fail git no-such-command &&
	test_name _run_dashed_ _run_dashed_ &&
	traced git -c alias.other=frob other &&
	test_name _run_dashed_ _run_dashed_ &&
	test_name _run_dashed_:git-frob _run_dashed_/_run_dashed_:git-frob
'

test_expect_success 'trace2.dashedNames brings back the old name' '
	test_config_global trace2.dashedNames false &&
	traced git frob &&
	test_name version _run_dashed_/version &&
	traced env GIT_TRACE2_DASHED_NAMES=1 git frob &&
	test_name version _run_dashed_:git-frob/version
'

test_expect_success 'server: git-shell' '
	printf 0000 >flush &&
	traced git shell -c "git-upload-pack ${SQ}.${SQ}" <flush >out &&
	test_name upload-pack ".*/shell/upload-pack"
'

test_expect_success 'server: git-http-backend' '
	traced env REQUEST_METHOD=GET GIT_HTTP_EXPORT_ALL=1 \
		PATH_TRANSLATED="$PWD/.git/info/refs" \
		QUERY_STRING=service=git-upload-pack git http-backend >out &&
	test_name upload-pack ".*/http-backend/upload-pack"
'

test_expect_success !MINGW 'server: git-daemon' '
	printf "git-upload-pack /.git" | packetize_raw >request &&
	printf 0000 >>request &&
	traced git daemon --inetd --log-destination=stderr --export-all \
		--base-path="$PWD" <request >out &&
	test_name upload-pack ".*/daemon/upload-pack"
'

test_expect_success 'class: a Git child has its subcommand' '
	traced git clone --depth=1 "file://$PWD" shallow &&
	test_grep "\"child_class\":\"pack-objects\".*--shallow-file" trace &&
	test_grep "\"child_class\":\"index-pack\"" trace &&
	test_grep "\"child_class\":\"transport/file\"" trace
'

test_done
