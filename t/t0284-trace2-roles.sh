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
	test_grep ! "\"category\":\"http\",\"key\":\"$1\"" trace
}

test_expect_success HTTP 'http: a server that is slow to answer' '
	traced git ls-remote "http://$server/slow-start/repo.git" &&
	test_held_up first-byte &&
	test "$(trace_datum http connect-us)" -gt 0 &&
	test_datum http requests 2 &&
	test_no_http "\(upload-us\|after-pack-us\|tls-us\|retry-us\|proxy\)"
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

test_expect_success HTTP 'http: nothing without a request' '
	echo | traced git remote-http origin "http://$server/plain/repo.git" &&
	test_grep ! "\"category\":\"http\"" trace
'

test_done
