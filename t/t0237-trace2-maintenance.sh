#!/bin/sh

test_description='trace2 regions and data of refs and maintenance'

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-regions.sh

sane_unset GIT_TEST_MULTI_PACK_INDEX GIT_TEST_COMMIT_GRAPH

test_expect_success 'setup' '
	git config maintenance.auto false &&
	test_commit_bulk 10
'

test_expect_success 'update-ref --stdin' '
	test_seq -f "create refs/heads/b%d HEAD" 30 >input &&
	traced git update-ref --stdin <input &&
	test_regions update-ref commands commit &&
	test_grep "\"category\":\"refs\",\"name\":\"commit\",\"intervals\":1," trace &&
	test_grep "\"category\":\"refs\",\"name\":\"updates\",\"count\":30}" trace &&
	test_grep prepare-us trace &&
	test_grep input-us trace
'

test_expect_success 'update-ref of one ref' '
	traced git update-ref -d refs/heads/b1 &&
	test_regions update-ref commit &&
	test_grep "\"name\":\"updates\",\"count\":1}" trace
'

test_expect_success 'pack-refs has no event per ref' '
	traced git pack-refs --all &&
	test_regions refs optimize &&
	test_datum refs backend $(test_detect_ref_format) &&
	test_line_count -lt 30 trace
'

test_expect_success 'repack: incremental' '
	test_commit loose &&
	traced git repack &&
	test_regions repack plan pack install server-info &&
	test_datum repack mode incremental &&
	test_datum repack packs/before 1 &&
	test_datum repack packs/after 2 &&
	test_datum repack no-removal not-requested &&
	test_datum bitmap not-written incremental
'

test_expect_success 'repack: geometric, with nothing to do' '
	git prune-packed &&
	traced git repack -d --geometric=2 --write-midx -b &&
	test_regions repack snapshot-refs midx &&
	test_datum repack mode geometric &&
	test_datum repack packs/rolled-up 0 &&
	test_datum repack packs/left-alone 2 &&
	test_datum repack no-pack nothing-new
'

test_expect_success 'repack: full' '
	traced git repack -ad &&
	test_regions repack remove-packs prune-packed &&
	test_datum repack packs/written 1 &&
	test_datum repack packs/after 1 &&
	test_datum bitmap not-written not-bare
'

test_expect_success 'repack: cruft' '
	echo unreachable | git hash-object -w --stdin &&
	traced git repack -d --cruft &&
	test_regions repack cruft &&
	test_datum repack mode cruft &&
	test_datum repack packs/after 2
'

test_expect_success 'repack: a failing child leaves no region open' '
	traced test_must_fail git repack -a --window=bogus
'

test_expect_success 'index: commit-graph' '
	traced git commit-graph write --reachable --changed-paths --progress &&
	test_regions commit-graph read-refs walk generations bloom-filters write &&
	test_datum commit-graph commits 11 &&
	traced git commit-graph write &&
	test_regions commit-graph scan-packs &&
	traced git commit-graph verify &&
	test_regions commit-graph verify
'

test_expect_success 'index: multi-pack index' '
	traced git multi-pack-index write &&
	test_regions midx sort-objects write-chunks &&
	test_datum midx packs 2 &&
	traced git multi-pack-index verify &&
	test_regions midx verify
'

test_expect_success 'fsck: phases' '
	traced git fsck --progress &&
	test_regions fsck snapshot-refs loose packs queued refs index \
		pack-indexes connectivity &&
	test_regions refs verify &&
	traced git fsck --connectivity-only &&
	test_regions fsck list-objects
'

test_done
