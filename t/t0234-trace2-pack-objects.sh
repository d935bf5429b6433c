#!/bin/sh

test_description='trace2 regions and data of pack-objects'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-regions.sh

sane_unset GIT_TEST_PACK_PATH_WALK GIT_TEST_MULTI_PACK_INDEX \
	GIT_TEST_PACK_USE_BITMAP_BOUNDARY_TRAVERSAL

# pack_head [<option>...]
pack_head () {
	echo HEAD | traced git pack-objects --revs --stdout "$@" >pack
}

test_expect_success 'setup' '
	test_commit_bulk --filename=file-%s \
		--contents="$(test_seq -f "line %d, " 30 | tr -d "\n") %s" 100 &&
	git tag -m tag tag &&
	git repack -ad
'

test_expect_success 'walk' '
	pack_head --include-tag &&
	test_datum pack-objects mode walk &&
	test_datum pack-objects tips 1 &&
	test_regions pack-objects read-revs prepare-walk mark-edges traverse include-tags &&
	pack_head --all-progress
'

test_expect_success 'path walk' '
	pack_head --path-walk &&
	test_datum pack-objects mode path-walk
'

test_expect_success 'list of objects' '
	git rev-parse HEAD | traced git pack-objects --stdout >pack &&
	test_datum pack-objects mode list &&
	test_regions pack-objects read-list
'

test_expect_success 'repack: list of packs' '
	(cd .git/objects/pack && ls *.pack) >packs &&
	traced git pack-objects --stdin-packs --stdout <packs >pack &&
	test_datum pack-objects mode stdin-packs &&
	test_regions pack-objects stdin-packs traverse
'

test_expect_success 'repack: cruft' '
	old=$(echo old | git hash-object -w --stdin) &&
	test-tool chmtime -10000 .git/objects/$(test_oid_to_path $old) &&
	echo new | git hash-object -w --stdin &&
	traced git pack-objects --progress --cruft \
		--cruft-expiration=1.hour.ago cruft <packs &&
	test_datum pack-objects mode cruft &&
	test_datum pack-objects packs/fresh 1 &&
	test_datum reachable too-old 1 &&
	test_regions pack-objects cruft traverse
'

test_expect_success 'bitmap' '
	git repack -adb &&
	pack_head &&
	test_datum pack-objects mode bitmap &&
	test_regions pack-objects bitmap-walk reuse-select bitmap-traverse
'

test_expect_success 'why: no reason is given when both are used' '
	pack_head &&
	test_grep ! -e not-used -e no-reuse trace
'

test_expect_success 'why: a shallow fetch from a bitmapped repository' '
	traced git clone --bare --depth=1 "file://$PWD" shallow.git &&
	test_datum bitmap not-used shallow &&
	test_datum pack-objects no-reuse no-bitmap
'

test_expect_success 'why: options that rule out bitmaps' '
	pack_head --no-use-bitmap-index &&
	test_datum bitmap not-used disabled &&
	pack_head --filter=tree:2 &&
	test_datum bitmap not-used filter &&
	echo HEAD | traced git pack-objects --revs on-disk &&
	test_datum bitmap not-used on-disk
'

test_expect_success 'why: --path-walk, but only if this Git cannot do both' '
	pack_head --path-walk --use-bitmap-index &&
	if test "$(trace_datum pack-objects mode)" = bitmap
	then
		pack_head --path-walk --no-use-bitmap-index &&
		test_datum bitmap not-used disabled
	else
		test_datum bitmap not-used path-walk
	fi
'

test_expect_success 'why: the bitmap is missing, or does not cover the client' '
	git init plain &&
	test_commit -C plain one &&
	traced git clone --bare --no-local plain plain.git &&
	test_datum bitmap not-used no-bitmap &&
	loose=$(git commit-tree -m loose HEAD^{tree}) &&
	test_write_lines HEAD --not $loose |
	traced git -c pack.useBitmapBoundaryTraversal=false \
		pack-objects --revs --stdout >pack &&
	test_datum bitmap not-used haves-not-in-bitmap
'

test_expect_success 'why: pack reuse is off' '
	pack_head --incremental &&
	test_datum pack-objects no-reuse incremental &&
	test_config pack.allowPackReuse false &&
	pack_head &&
	test_datum pack-objects no-reuse disabled
'

test_expect_success 'why: no bitmap is written' '
	traced git pack-objects --all --incremental --write-bitmap-index \
		partial </dev/null &&
	test_datum bitmap not-written objects-left-out
'

test_expect_success 'deltas: steps and settings' '
	pack_head --no-use-bitmap-index --no-reuse-delta --threads=1 --window=7 --depth=9 &&
	test_regions pack-objects object-details break-chains delta-sort delta-search &&
	test_datum pack-objects window 7 &&
	test_datum pack-objects depth 9 &&
	test_datum pack-objects steals 0 &&
	test $(trace_datum pack-objects attempts) -gt $(trace_datum pack-objects candidates)
'

test_expect_success PTHREADS 'deltas: the threads account for all objects' '
	pack_head --no-use-bitmap-index --no-reuse-delta --threads=2 --progress &&
	grep "\"th_timer\".*\"thread\":\"th0.:delta\".*\"name\":\"busy\"" trace >busy &&
	test_line_count = 2 busy &&
	total=$(trace_datum pack-objects candidates) &&
	test_grep "\"event\":\"counter\".*\"name\":\"searched\",\"count\":$total}" trace &&
	pack_head --no-use-bitmap-index --path-walk --threads=2 &&
	test_regions pack-objects path-delta-search
'

test_expect_success 'write: bytes that are copied and compressed' '
	pack_head &&
	test_regions pack-objects write-order reuse-pack write-objects finalize &&
	test_datum pack-objects bytes $(test_file_size pack) &&
	pack_head --no-use-bitmap-index --no-reuse-object &&
	test_datum pack-objects bytes $(test_file_size pack) &&
	test_datum pack-objects bytes/recompressed \
		$(($(test_file_size pack) - 12 - $(test_oid rawsz)))
'

test_expect_success 'write: indexes and bitmaps' '
	traced git pack-objects --all --write-bitmap-index --progress all </dev/null &&
	test_regions pack-write idx rev &&
	test_regions pack-objects bitmap-types bitmap-select bitmap-write
'

test_done
