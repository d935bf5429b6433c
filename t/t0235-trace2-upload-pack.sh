#!/bin/sh

test_description='trace2 regions and data of upload-pack'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-regions.sh

test_expect_success 'setup' '
	git config --global maintenance.auto false &&
	git init server &&
	test_commit -C server one &&
	test_commit -C server two
'

test_expect_success 'each v2 command is a region, apart from the wait for it' '
	traced git -c protocol.version=2 clone --no-local server client &&
	test_regions serve wait ls-refs fetch
'

test_expect_success 'ls-refs counts refs and prefixes' '
	traced git -c protocol.version=2 ls-remote server &&
	test_datum ls-refs refs 4 &&
	test_datum ls-refs prefixes 0 &&
	traced git -c protocol.version=2 ls-remote --tags server &&
	test_datum ls-refs refs 2 &&
	test_datum ls-refs prefixes 1
'

test_expect_success 'fetch: size of the pack, and time to its first byte' '
	for v in 0 2
	do
		traced git -c protocol.version=$v clone --bare --no-local server full$v &&
		test_regions upload-pack read-request send-pack &&
		test_datum upload-pack bytes $(test_file_size full$v/objects/pack/*.pack) &&
		test $(trace_datum upload-pack first-byte-us) -gt 0 &&
		test_grep output-us trace || return 1
	done
'

test_expect_success 'fetch: negotiation' '
	test_commit -C server --no-tag three &&
	for v in 0 2
	do
		traced git -C full$v -c protocol.version=$v fetch origin HEAD &&
		test_regions upload-pack negotiate &&
		test_datum upload-pack wants 1 &&
		test $(trace_datum upload-pack haves) -ge 1 &&
		test_datum upload-pack common 1 || return 1
	done
'

test_expect_success 'fetch: deepening' '
	for v in 0 2
	do
		traced git -c protocol.version=$v clone --depth=1 \
			"file://$PWD/server" shallow$v &&
		test_regions upload-pack shallow || return 1
	done
'

test_expect_success 'fetch: the v0 advertisement' '
	traced git -c protocol.version=0 ls-remote server &&
	test_regions upload-pack advertise &&
	test_datum upload-pack refs 4
'

test_expect_success 'fetch: a stateless v0 round that ends without a pack' '
	test-tool pkt-line pack >request <<-EOF &&
	want $(git -C server rev-parse HEAD)
	0000
	have $(test_oid deadbeef)
	0000
	EOF
	traced git upload-pack --stateless-rpc server <request >out &&
	test_regions upload-pack mark-refs wait negotiate &&
	test_datum upload-pack haves 1 &&
	test_datum upload-pack common 0
'

test_done
