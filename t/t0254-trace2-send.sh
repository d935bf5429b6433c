#!/bin/sh

test_description='git trace2 send'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-export.sh

push=$export_lib/push.trace

test_expect_success 'there is no default endpoint' '
	test_must_fail git trace2 send "$push" 2>err &&
	test_grep "no endpoint" err
'

test_expect_success 'a bad endpoint is refused without showing secrets' '
	test_must_fail git trace2 send --otlp=file:///secret "$push" 2>err &&
	test_grep "not an http" err &&
	test_must_fail env OTEL_EXPORTER_OTLP_ENDPOINT=secret git trace2 send "$push" 2>>err &&
	test_grep "OTEL_EXPORTER_OTLP_ENDPOINT is not an http" err &&
	test_grep ! secret err
'

test_expect_success !LIBCURL 'without libcurl' '
	test_must_fail git trace2 send --otlp=http://127.0.0.1:0 "$push" 2>err &&
	test_grep "without libcurl" err
'

if ! test_have_prereq LIBCURL,PERL_TEST_HELPERS,JQ
then
	test_done
fi

test_expect_success 'what is sent is what is exported' '
	start_endpoint &&
	git trace2 send --otlp="$url" --args "$push" &&
	git trace2 send --zipkin="$url/" <"$push" &&
	test_request_count 2 &&
	test_grep "^POST /v1/traces " requests/1.head &&
	test_grep "^Content-Type: application/json$" requests/1.head &&
	git trace2 export --format=otlp --args "$push" >otlp &&
	echo >>requests/1.body &&
	test_cmp otlp requests/1.body &&
	test_grep "^POST /api/v2/spans " requests/2.head &&
	git trace2 export --format=zipkin "$push" >zipkin &&
	echo >>requests/2.body &&
	test_cmp zipkin requests/2.body
'

test_expect_success 'endpoints from the environment' '
	start_endpoint &&
	OTEL_EXPORTER_OTLP_ENDPOINT=$url/base git trace2 send "$push" &&
	OTEL_EXPORTER_OTLP_ENDPOINT=$url/base OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=$url \
		git trace2 send "$push" &&
	OTEL_EXPORTER_ZIPKIN_ENDPOINT=$url/z git trace2 send "$push" &&
	OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=$url git trace2 send --otlp="$url/mine" "$push" &&
	sed -n "s/^POST \(.*\) .*/\1/p" requests/*.head >actual &&
	test_write_lines /base/v1/traces / /z /mine >expect &&
	test_cmp expect actual
'

test_expect_success 'a bad variable earns a warning and is ignored' '
	start_endpoint &&
	for setting in SDK_DISABLED=1 TRACES_EXPORTER=console \
		EXPORTER_OTLP_HEADERS=secret EXPORTER_OTLP_HEADERS=a=secret,b=%0D%0Ac \
		EXPORTER_OTLP_TIMEOUT=5s EXPORTER_OTLP_TIMEOUT=-1 \
		EXPORTER_OTLP_PROTOCOL=grpc EXPORTER_OTLP_COMPRESSION=zstd
	do
		env OTEL_$setting git trace2 send --otlp="$url" "$push" 2>err &&
		test_grep "^warning: ignoring" err &&
		test_grep ! secret err || return 1
	done &&
	test_request_count 8 &&
	test_grep ! secret requests/3.head &&
	test_grep ! secret requests/4.head
'

test_expect_success 'the environment can turn sending off' '
	start_endpoint &&
	for setting in OTEL_SDK_DISABLED=True OTEL_TRACES_EXPORTER=NONE
	do
		env $setting git trace2 send --otlp="$url" "$push" 2>err &&
		test_grep "turned off by ${setting%=*}" err || return 1
	done &&
	test_path_is_missing requests/1.head
'

test_expect_success 'headers go to an OTLP endpoint only' '
	start_endpoint &&
	for option in --otlp --zipkin
	do
		OTEL_EXPORTER_OTLP_HEADERS="Authorization=Basic%20a+b==, x-team = git" \
			git trace2 send $option="$url" "$push" || return 1
	done &&
	test_grep "^Authorization: Basic a+b==$" requests/1.head &&
	test_grep "^x-team: git$" requests/1.head &&
	test_grep ! Authorization requests/2.head
'

test_lazy_prereq GZIP 'gzip --version'

test_expect_success GZIP 'compression' '
	start_endpoint &&
	OTEL_EXPORTER_OTLP_COMPRESSION=gzip git trace2 send --otlp="$url" --args "$push" &&
	test_grep "^Content-Encoding: gzip$" requests/1.head &&
	gzip -d <requests/1.body >actual &&
	echo >>actual &&
	test_cmp otlp actual
'

test_expect_success 'a long input goes in batches' '
	start_endpoint &&
	fake_records 3000 >many &&
	git trace2 send --otlp="$url" many &&
	test_path_is_file requests/2.body &&
	test $(test_file_size requests/1.body) -le 1048576 &&
	jq -r ".resourceSpans[].scopeSpans[].spans[].spanId" requests/*.body >ids &&
	test_line_count = 3000 ids &&
	sort -u ids >unique &&
	test_line_count = 3000 unique
'

for reply in 429 502 503 504 drop
do
	test_expect_success "retry after $reply" '
		start_endpoint $reply 200 &&
		git trace2 send --otlp="$url" "$push" &&
		test_request_count 2 &&
		test_cmp requests/1.body requests/2.body
	'
done

test_expect_success 'retry after a time-out' '
	start_endpoint hang 200 &&
	OTEL_EXPORTER_OTLP_TIMEOUT=1000 git trace2 send --otlp="$url" "$push" 2>err &&
	test_grep "timed out" err &&
	test_path_is_file requests/2.body
'

for after in 2 @date
do
	test_expect_success "Retry-After: $after" '
		start_endpoint "429;Retry-After: $after" 200 &&
		git trace2 send --otlp="$url" "$push" &&
		test $(($(cat requests/2.time) - $(cat requests/1.time))) -ge 2
	'
done

for reply in 400 401 500 "307;Location: /elsewhere"
do
	test_expect_success "no retry after $reply" '
		start_endpoint "$reply" 200 &&
		test_must_fail git trace2 send --otlp="$url" "$push" 2>err &&
		test_grep "HTTP ${reply%;*}" err &&
		test_grep "sent: 0, rejected: 13," err &&
		test_request_count 1
	'
done

for count in 2 '"2"'
do
	test_expect_success "partial success: $count" '
		start_endpoint "200;;{\"partialSuccess\":{\"rejectedSpans\":$count,\"errorMessage\":\"too old\"}}" &&
		test_must_fail git trace2 send --otlp="$url" "$push" 2>err &&
		test_grep "too old" err &&
		test_grep "sent: 11, rejected: 2," err &&
		test_request_count 1
	'
done

test_expect_success 'protobuf: the spans are those of JSON' '
	start_endpoint &&
	sed "3s/\"t\":/\"ts\":\"a=1\",&/" "$push" >in &&
	sed "s/\"wants\":1/\"a\":true,\"b\":0.25,\"c\":-1/" "$export_lib/json-datum.event" >>in &&
	git trace2 send --otlp="$url" --args in &&
	OTEL_EXPORTER_OTLP_PROTOCOL=HTTP/Protobuf \
		git trace2 send --otlp="$url" --args in &&
	test_grep "^Content-Type: application/x-protobuf$" requests/2.head &&
	jq -S . requests/1.body >expect &&
	"$PERL_PATH" "$export_lib/otlp.perl" <requests/2.body >decoded &&
	jq -S . decoded >actual &&
	test_cmp expect actual
'

test_expect_success 'protobuf: a partial success' '
	start_endpoint "200;;%0a%0b%08%02%12%07too old" &&
	test_must_fail env OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf \
		git trace2 send --otlp="$url" "$push" 2>err &&
	test_grep "HTTP 200 too old$" err &&
	test_grep "sent: 11, rejected: 2," err
'

test_expect_success 'protobuf: a reply that is cut short rejects nothing' '
	start_endpoint "200;;%0a%0b%08%02%12%07too" &&
	OTEL_EXPORTER_OTLP_PROTOCOL=HTTP/Protobuf \
		git trace2 send --otlp="$url" "$push"
'

test_expect_success 'protobuf: the reason for a refusal' '
	start_endpoint "400;;%08%03%12%21$(test_seq 21 | tr -d "\n")" "403;;no entry" &&
	for reason in "400 123456789101112131415161718192021" "403 no entry"
	do
		test_must_fail env OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf \
			git trace2 send --otlp="$url" "$push" 2>err &&
		test_grep "HTTP $reason$" err || return 1
	done
'

test_expect_success 'retrying ends, for all batches at once' '
	start_endpoint "503;Retry-After: 600" &&
	test_must_fail git trace2 send --otlp="$url" many 2>err &&
	test_grep "not delivered: 3000$" err &&
	test_request_count 1
'

test_expect_success 'neither a password nor an escape sequence is shown' '
	start_endpoint "400;;$(printf "\033[2J")" &&
	test_must_fail git trace2 send --otlp="http://me:secret@${url#*//}" "$push" 2>err &&
	test_grep "^Authorization: Basic" requests/1.head &&
	test_grep "400  .2J" err &&
	test_grep ! secret err
'

test_expect_success 'only the commands that pass the filters are sent' '
	start_endpoint &&
	git trace2 send --otlp="$url" --command=no-such "$push" 2>err &&
	test_grep "no command matches" err &&
	git trace2 send --otlp="$url" --command=receive-pack "$push" &&
	test_request_count 1
'

test_done
