#!/bin/sh

test_description='trace2 regions that divide everyday commands into phases'

GIT_TEST_DEFAULT_INITIAL_BRANCH_NAME=main
export GIT_TEST_DEFAULT_INITIAL_BRANCH_NAME

. ./test-lib.sh
. "$TEST_DIRECTORY"/lib-trace2-regions.sh

# test_phases <category> <label>...
#
# These are all the regions of the category that "trace" enters, in order.
# A region for each commit, ref, path or line would be listed repeatedly.
test_phases () {
	sed -n "/\"region_enter\"/s|.*\"$1\",\"label\":\"\([^\"]*\)\".*|\1|p" \
		trace >actual.phases &&
	shift &&
	test_write_lines "$@" >expect.phases &&
	test_cmp expect.phases actual.phases
}

test_expect_success 'setup' '
	test_commit --annotate base &&
	git branch side &&
	test_commit_bulk --id=main 5 &&
	test_commit_bulk --id=side --ref=refs/heads/side 5 &&
	git reset --hard &&
	root=$(git commit-tree -m root "HEAD^{tree}") &&
	git branch unrelated "$root"
'

test_expect_success 'merge-base' '
	traced git merge-base main side &&
	test_phases merge-base walk &&
	traced test_expect_code 1 git merge-base main unrelated &&
	test_phases merge-base walk &&
	traced test_expect_code 1 git merge-base --is-ancestor main side &&
	test_phases merge-base walk
'

test_expect_success 'merge-tree' '
	traced git merge-tree main side &&
	test_phases merge-tree bases &&
	test_write_lines "main side" "side main" >input &&
	traced git merge-tree --stdin <input >out &&
	test_phases merge-tree batch
'

test_expect_success 'diff' '
	traced git diff --no-renames main...side &&
	test_phases diff revisions compare output &&
	traced test_expect_code 1 git diff --no-renames --quiet side &&
	test_phases diff revisions compare
'

test_expect_success 'ls-tree' '
	traced git ls-tree -r main &&
	test_phases ls-tree setup walk
'

test_expect_success 'shortlog' '
	traced git shortlog main &&
	test_phases shortlog collect output &&
	git log >input &&
	traced git shortlog <input &&
	test_phases shortlog collect output
'

test_expect_success 'describe' '
	traced git describe main side &&
	test_phases describe read-refs search &&
	traced git describe --broken &&
	test_phases describe read-refs search
'

test_expect_success 'name-rev' '
	git rev-list --all >input &&
	traced git name-rev --annotate-stdin <input &&
	test_phases name-rev read-refs walk output
'

test_expect_success 'last-modified' '
	traced git last-modified &&
	test_phases last-modified setup walk &&
	traced test_must_fail git last-modified main side &&
	test_phases last-modified setup
'

test_expect_success 'format-patch' '
	traced git format-patch --stdout --progress --cover-letter \
		--ignore-if-in-upstream main..side >out &&
	test_phases cherry upstream &&
	test_phases format-patch walk output &&
	traced git format-patch --stdout main..main &&
	test_phases format-patch walk
'

test_expect_success 'cherry' '
	traced git cherry main side &&
	test_phases cherry upstream compare
'

test_expect_success 'branch --contains' '
	traced git branch --contains base &&
	test_phases branch filter output
'

test_expect_success 'show-ref' '
	traced git show-ref &&
	test_phases show-ref list &&
	traced test_expect_code 1 git show-ref missing &&
	test_phases show-ref list
'

test_expect_success 'check-attr' '
	git ls-files >input &&
	traced git check-attr --stdin text <input &&
	test_phases check-attr paths
'

test_expect_success 'write: bundle create' '
	traced git bundle create out main side ^base &&
	test_phases bundle setup prerequisites refs
'

test_expect_success 'write: prune' '
	traced git prune --progress &&
	test_phases prune loose clean-up &&
	test_phases reachable tips walk
'

test_expect_success 'write: reflog expire' '
	traced git reflog expire --stale-fix --all &&
	test_phases reachable tips walk &&
	test_phases reflog expire &&
	traced test_expect_code 255 git reflog expire missing &&
	test_phases reflog expire
'

test_expect_success 'write: fast-import' '
	git fast-export --use-done-feature --all >input &&
	git init imported &&
	traced git -C imported fast-import <input &&
	test_phases fast-import commands finish
'

test_expect_success 'write: add' '
	test_when_finished "git reset --hard" &&
	echo changed | tee base.t one.t two.t &&
	traced git add "*.t" &&
	test_phases add update
'

test_expect_success 'write: replay' '
	traced git replay --ref-action=print --onto main base..side &&
	test_phases replay walk pick &&
	test_commit conflict side-2.t &&
	traced test_expect_code 1 git replay --onto main base..side &&
	test_phases replay walk pick
'

test_expect_success 'write: fetch --prune' '
	git clone . client &&
	git -C client config maintenance.auto false &&
	git -C client config fetch.recurseSubmodules false &&
	git branch -D side unrelated &&
	test_commit new &&
	traced git -C client fetch --prune &&
	test_phases fetch fetch-one remote_refs match-refs prune check-local \
		fetch_refs consume_refs find-tags update-refs set-head
'

test_expect_success 'write: fetch that is refused an update' '
	traced test_must_fail git -C client fetch --no-tags origin \
		base:refs/remotes/origin/main &&
	test_regions fetch match-refs check-local
'

test_done
