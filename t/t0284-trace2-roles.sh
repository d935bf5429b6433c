#!/bin/sh

test_description='trace2 says for whom a client waits'

GIT_TEST_DEFAULT_INITIAL_BRANCH_NAME=main
export GIT_TEST_DEFAULT_INITIAL_BRANCH_NAME

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-gpg.sh
. "$TEST_DIRECTORY"/lib-trace2-regions.sh

# test_class <class>: "trace" has such a child, and none without a class.
test_class () {
	test_grep "\"child_class\":\"$1\"" trace &&
	test_grep ! "\"child_class\":\"?\"" trace
}

# Like "traced", for a command that dies.
traced_failure () {
	rm -f trace &&
	test_must_fail env GIT_TRACE2_EVENT="$(pwd)/trace" "$@"
}

test_expect_success 'setup' '
	echo "file filter=x diff=x merge=x" >.git/info/attributes &&
	test_commit one file &&
	test_commit two file &&
	test_commit three file &&
	git clone -q --bare . served/repo.git &&
	write_script answer <<-\EOF
	echo yes
	EOF
'

test_expect_success 'class: credential helper and askpass' '
	echo url=https://example.com >request &&
	traced env GIT_ASKPASS=./answer git -c credential.helper=!true \
		credential fill <request &&
	test_class credential &&
	test_class askpass
'

test_expect_success GPG 'class: gpg' '
	traced git tag -s -m signed by-gpg &&
	test_class signer &&
	traced git verify-tag by-gpg &&
	test_class signer
'

test_expect_success GPGSSH 'class: ssh-keygen' '
	test_config gpg.format ssh &&
	test_config gpg.ssh.allowedSignersFile "$GPGSSH_ALLOWED_SIGNERS" &&
	traced git tag -u "$GPGSSH_KEY_PRIMARY" -m signed by-ssh &&
	test_class signer &&
	traced git verify-tag by-ssh &&
	test_class signer &&
	traced_failure git -c gpg.ssh.defaultKeyCommand=false tag -s -m signed no-key &&
	test_class signer
'

test_expect_success 'class: the drivers that attributes name' '
	traced git -c filter.x.clean=cat hash-object file &&
	test_class filter &&
	traced git -c diff.x.textconv=cat diff one two &&
	test_class textconv &&
	traced git -c diff.x.command=true diff one two &&
	test_class external-diff &&
	traced git -c merge.x.driver=true merge-tree --merge-base=two one three &&
	test_class merge-driver
'

test_expect_success 'class: other configured commands' '
	traced git -c tar.x.command=cat archive --format=x HEAD >archive &&
	test_class archive-filter &&
	traced git -c trailer.x.cmd=echo interpret-trailers --trailer x=y file &&
	test_class trailer &&
	traced git -c core.fsmonitor=./answer status &&
	test_class fsmonitor-hook &&
	write_script proxy <<-\EOF &&
	printf 0000
	cat >/dev/null
	EOF
	traced git -c core.gitProxy=./proxy ls-remote git://127.0.0.1/repo &&
	test_class transport/proxy
'

test_expect_success 'class: only a configured command is alternate-refs' '
	git clone -q --bare --shared . fork.git &&
	echo 0000 | traced git -c core.alternateRefsCommand=true receive-pack fork.git &&
	test_class alternate-refs &&
	echo 0000 | traced git receive-pack fork.git &&
	test_class for-each-ref
'

test_expect_success 'class: exec' '
	git clone -q . super &&
	traced git -C super rebase --exec true HEAD^ &&
	test_class exec &&
	git -C super bisect start three one &&
	traced git -C super bisect run true &&
	test_class exec &&
	git -C super -c protocol.file.allow=always submodule add ../served/repo.git sub &&
	traced git -C super submodule foreach true &&
	test_class exec
'

# test_entered <category> <label> <count>
test_entered () {
	grep "\"region_enter\".*\"$1\",\"label\":\"$2\"" trace >entered
	test_line_count -eq "$3" entered
}

for version in 0 2
do
	test_expect_success "protocol v$version: the waits of a clone and a fetch" '
		test_config_global protocol.version $version &&
		traced git clone --no-local --bare served/repo.git v$version.git &&
		test_entered connect greeting 1 &&
		test_entered connect ref-list 1 &&
		test_entered fetch-pack wait-pack 1 &&
		traced git -C v$version.git fetch origin main:main &&
		test_entered fetch-pack wait-pack 0
	'
done

# test_within <category> <label> <pattern>: an event comes during that region.
test_within () {
	sed -n "/\"region_enter\".*\"$1\",\"label\":\"$2\"/,/\"$1\",\"label\":\"$2\"/p" \
		trace >within &&
	test_grep "$3" within
}

test_expect_success 'wait-pack lasts until the server has something to send' '
	write_script late-pack <<-\EOF &&
	for try in 1 2 3 4 5 6 7 8 9 10
	do
		grep "\"wait-pack\"" "$GIT_TRACE2_EVENT" >/dev/null || sleep $try
	done
	sleep 1
	exec "$@"
	EOF
	test_config_global uploadpack.packObjectsHook "\"$(pwd)/late-pack\"" &&
	traced git clone --no-local --bare served/repo.git late.git &&
	test_within fetch-pack wait-pack "\"name\":\"pack-objects\""
'

test_expect_success 'wait-status lasts beyond the report' '
	test_hook -C late.git post-receive <<-\EOF &&
	git version
	EOF
	traced git push late.git main:new &&
	test_within send-pack wait-status "\"name\":\"version\"" &&
	traced git push late.git main:new &&
	test_entered send-pack wait-status 0
'

test_expect_success 'each question is a region' '
	echo changed >file &&
	test_write_lines "?" n | traced git add -p &&
	test_entered prompt answer 2 &&
	echo n | traced git -c interactive.singleKey=true add -p &&
	test_entered prompt answer 1 &&
	git checkout file &&
	echo q | traced git clean -i &&
	test_entered prompt answer 1 &&
	git format-patch -1 --stdout >mail &&
	echo n | traced git am -i mail &&
	test_entered prompt answer 1
'

test_expect_success 'revisions that may take long have a region' '
	for arg in :/one "HEAD^{/one}" "main@{now}" one...two --all --tags
	do
		traced git rev-parse "$arg" &&
		test_entered revision resolve 1 || return 1
	done &&
	for arg in --all --branches=m one...two --stdin
	do
		traced git fast-export --signed-tags=strip "$arg" </dev/null >stream &&
		test_entered revision resolve 1 || return 1
	done &&
	test_commit_bulk --ref=refs/heads/long 101 &&
	traced git rev-parse long~100 &&
	test_entered revision resolve 1 &&
	traced_failure git rev-parse --verify -q long~200 &&
	test_regions_balanced trace
'

test_expect_success 'but not simple ones, nor each of many' '
	traced git rev-parse HEAD main~2 "main@{1}" one..two &&
	test_grep ! region_enter trace &&
	traced git log --all >log &&
	test_entered revision resolve 0 &&
	echo :/one | traced git cat-file --batch-check &&
	test_entered revision resolve 0 &&
	traced git rev-parse $(test_seq 20 | sed "s,.*,:/one,") &&
	test_entered revision resolve 16
'

test_expect_success 'many packs have a region, but not when they are listed again' '
	git init -q --bare packs.git &&
	for i in $(test_seq 110)
	do
		printf "blob\ndata <<EOF\n$i\nEOF\ncheckpoint\n" || return 1
	done >stream &&
	git -C packs.git -c fastimport.unpackLimit=0 fast-import <stream &&
	test_oid deadbeef >missing &&
	cat missing missing missing |
	traced git -C packs.git cat-file --batch-check &&
	test_entered packfile open 2 &&
	traced git -C packs.git rev-parse --short $(cat missing) &&
	test_entered packfile open 2 &&
	traced git cat-file --batch-check <missing &&
	test_entered packfile open 0
'

test_expect_success 'checking the cache tree of a large index has a region' '
	git write-tree &&
	traced git write-tree &&
	test_entered cache_tree check 0 &&
	blob=$(git rev-parse HEAD:file) &&
	test_seq 1000 | sed "s,.*,100644 $blob	dir/&," >entries &&
	GIT_INDEX_FILE=large git update-index --index-info <entries &&
	GIT_INDEX_FILE=large git write-tree &&
	traced env GIT_INDEX_FILE=large git write-tree &&
	test_entered cache_tree check 1
'

test_lazy_prereq HTTP 'test_have_prereq LIBCURL,PERL_TEST_HELPERS,!MINGW'

test_expect_success HTTP 'start a server' '
	sane_unset http_proxy https_proxy HTTPS_PROXY all_proxy ALL_PROXY \
		no_proxy NO_PROXY &&
	{ "$PERL_PATH" "$TEST_DIRECTORY"/t0284/httpd.perl "$(pwd)/served" port & } &&
	test_atexit "kill $!" &&
	for i in $(test_seq 60)
	do
		test -f port || sleep 1 || return 1
	done &&
	server=127.0.0.1:$(cat port)
'

# test_held_up <phase>: it has a good part of the second that the server slept.
test_held_up () {
	test "$(trace_datum http "$1-us")" -ge 300000
}

test_no_http () {
	test_grep ! -E "\"category\":\"http\",\"key\":\"$1\"" trace
}

test_expect_success HTTP 'git:// has a lookup and a connection' '
	traced_failure git ls-remote "git://$server/repo.git" &&
	test_regions connect lookup tcp greeting
'

test_expect_success HTTP 'http: a server that is slow to answer' '
	traced git ls-remote "http://$server/slow-start/repo.git" &&
	test_held_up first-byte &&
	test "$(trace_datum http connect-us)" -gt 0 &&
	test_datum http requests 2 &&
	test_no_http "(upload-us|after-pack-us|tls-us|retry-us|proxy)"
'

test_expect_success HTTP 'http: an answer that is slow to end' '
	traced git ls-remote "http://$server/slow-end/repo.git" &&
	test_held_up download
'

test_expect_success HTTP 'http: redirects and refusals are requests' '
	traced git ls-remote "http://$server/moved/repo.git" &&
	test_datum http requests 3 &&
	GIT_TRACE_CURL="$(pwd)/curl" GIT_ASKPASS=./answer \
		git ls-remote "http://$server/private/repo.git" &&
	traced env GIT_ASKPASS=./answer git ls-remote "http://$server/private/repo.git" &&
	test_datum http requests $(grep -c "Recv header: HTTP/" curl)
'

test_lazy_prereq HTTP_RETRIES 'git help --config | grep http.maxRetries'

test_expect_success HTTP,HTTP_RETRIES 'http: sleeping before a retry' '
	traced git -c http.maxRetries=3 ls-remote "http://$server/busy/repo.git" &&
	test_held_up retry
'

test_expect_success HTTP 'http: a hook comes after the pack' '
	test_hook -C served/repo.git pre-receive <<-\EOF &&
	sleep 1
	EOF
	traced git push "http://$server/plain/repo.git" main:small &&
	test_held_up after-pack &&
	test_grep upload-us trace
'

test_expect_success HTTP 'http: a large pack that is slow to be taken' '
	test-tool genrandom seed 16000000 >big &&
	git -c core.compression=0 add big &&
	git commit -q -m big &&
	traced git -c core.compression=0 push "http://$server/slow-read/repo.git" main:large &&
	test_held_up upload &&
	test_grep after-pack-us trace
'

test_expect_success HTTP 'http: a proxy counts unless no_proxy names the host' '
	for list in "" 0.0.2 "27.0.0.1,localhost"
	do
		traced env no_proxy="$list" git -c http.proxy="$server" \
			ls-remote "http://$server/plain/repo.git" &&
		test_datum http proxy yes || return 1
	done &&
	for list in "*" "localhost, 127.0.0.1"
	do
		traced env no_proxy="$list" git -c http.proxy="$server" \
			ls-remote "http://$server/plain/repo.git" &&
		test_no_http proxy || return 1
	done
'

test_expect_success HTTP 'http: a proxy that is slow to refuse a tunnel' '
	traced_failure git -c http.proxy="$server" ls-remote "https://$server/repo.git" &&
	test_datum http proxy yes &&
	test_held_up tls
'

test_expect_success HTTP 'http: dying in the middle of an answer' '
	traced_failure git ls-remote "http://$server/garbled/repo.git" &&
	test_grep "remote-curl: bad line length" trace &&
	test_grep "\"name\":\"download\",\"intervals\":[12]," trace &&
	test_datum http requests 2
'

test_expect_success HTTP 'http: the client waits in the same regions' '
	traced git clone --bare --single-branch "http://$server/plain/repo.git" http.git &&
	# Waiting for remote-curl, and the first line in both processes.
	test_entered connect greeting 3 &&
	test_entered connect ref-list 1 &&
	test_entered fetch-pack wait-pack 1 &&
	traced git push "http://$server/plain/repo.git" :small &&
	# One each in push, remote-curl and send-pack.
	test_entered connect ref-list 3 &&
	test_entered send-pack wait-status 1
'

test_expect_success HTTP 'http: nothing without a request' '
	echo | traced git remote-http origin "http://$server/plain/repo.git" &&
	test_grep ! "\"category\":\"http\"" trace
'

test_done
