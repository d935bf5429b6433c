#!/bin/sh

test_description='trace2 regions and data of taking in a pack'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-regions.sh

test_expect_success 'setup' '
	git config --global maintenance.autoDetach false &&
	test_commit_bulk --filename=file \
		--contents="$(test_seq -f "line %d, " 30 | tr -d "\n") %s" 20 &&
	echo HEAD | git pack-objects --revs --stdout >full.pack
'

test_expect_success 'index-pack' '
	git init --bare indexed &&
	traced git -C indexed index-pack --stdin --strict -v <full.pack &&
	test_regions index-pack first-pass resolve-deltas check write-index final &&
	test_datum index-pack objects 60 &&
	test_datum index-pack bytes $(test_file_size full.pack) &&
	test_grep input-us trace
'

test_expect_success PTHREADS 'the threads of index-pack account for all deltas' '
	traced git index-pack --threads=2 full.pack &&
	grep "\"thread_exit\".*:resolve\"" trace >threads &&
	test_line_count = 2 threads &&
	total=$(trace_datum index-pack deltas) &&
	test_grep "\"event\":\"counter\".*\"name\":\"resolved\",\"count\":$total}" trace
'

test_expect_success 'index-pack of a thin pack' '
	test_write_lines HEAD ^HEAD^ |
	git pack-objects --revs --thin --no-reuse-delta --stdout >thin.pack &&
	traced git -C indexed index-pack --stdin --fix-thin -v <thin.pack &&
	test_regions index-pack fix-thin conclude &&
	test_datum index-pack thin-bases 1
'

test_expect_success 'unpack-objects' '
	git init --bare unpacked &&
	traced git -C unpacked unpack-objects --strict <full.pack &&
	test_regions unpack-objects unpack check &&
	test_datum unpack-objects objects 60 &&
	test_datum unpack-objects bytes $(test_file_size full.pack)
'

test_expect_success 'walk: rev-list' '
	traced git rev-list --objects HEAD ^HEAD~2 &&
	test_regions rev-list setup prepare-walk mark-edges traverse &&
	test_datum rev-list tips 2 &&
	test_datum rev-list objects 6
'

test_expect_success 'walk: the connectivity check' '
	git init --bare fetched &&
	traced git -C fetched fetch .. HEAD:refs/heads/one &&
	test_regions connectivity check &&
	test_datum connectivity tips 1
'

test_expect_success 'push: phases' '
	git init --bare server &&
	git -C server config receive.updateServerInfo true &&
	traced git push server HEAD~1:refs/heads/one HEAD~2:refs/heads/two &&
	test_regions receive-pack advertise read-commands shallow unpack wait-pack \
		connectivity migrate check-aliases update-refs report \
		maintenance server-info &&
	test_datum receive-pack commands 2 &&
	test_datum receive-pack rejected 0
'

test_expect_success 'push: a slow hook is named, and its refusal counted' '
	test_hook -C server pre-receive <<-\EOF &&
	sleep 1
	exit 3
	EOF
	traced test_must_fail git push server HEAD:refs/heads/one &&
	id=$(sed -n "s/.*\"child_id\":\([0-9]*\).*\"hook_name\":\"pre-receive\".*/\1/p" trace) &&
	test_grep "\"child_exit\".*\"child_id\":$id,.*\"code\":3,\"t_rel\":[1-9]" trace &&
	test_datum receive-pack refs 2 &&
	test_datum receive-pack rejected 1
'

test_done
