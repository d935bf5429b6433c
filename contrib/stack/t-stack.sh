#!/bin/sh

test_description='fetching a release, applying the patches and writing them back'

. "$TEST_DIRECTORY"/test-lib.sh

# A toy release and two patches stand in for Git and ours.
sane_unset BUILD DOWNLOADS GIT_VERSION GIT_TARBALL GIT_SHA256 GIT_CHECKOUT FROM SIGNOFF

make_release () {
	mkdir -p "git-$1/t" &&
	(
		cd "git-$1" &&
		echo "$1" >version &&
		test_write_lines 1 2 3 "$2" 5 6 7 >trace2.c &&
		echo "LIB_OBJS += trace2/m.o" >Makefile &&
		echo "  'trace2/m.c'," >meson.build
	) &&
	tar -cf "upstream/git-$1.tar" "git-$1" &&
	echo "git $1 $(sha256sum <"upstream/git-$1.tar" | cut -d" " -f1)" \
		"file://$(pwd | sed "s/ /%20/g")/upstream/git-$1.tar" >>pins
}

project () {
	PATH=$(pwd)/bin:$PATH make -s -C "$project" "$@"
}

test_expect_success 'setup' '
	# Like Git, the project is not built in a path with spaces.
	project=$(mktemp -d) &&
	test_atexit "rm -rf \"\$project\"" &&
	mkdir upstream bin "$project/contrib" "$project/patches" "$project/trace2" &&
	write_script bin/apt-get </dev/null &&
	make_release 1.0 four &&
	make_release 0.9 vier &&
	cp "$PROJECT_DIR/Makefile" "$project" &&
	for part in lib.sh stack source series
	do
		cp -R "$PROJECT_DIR/contrib/$part" "$project/contrib" || return 1
	done &&
	cp pins "$project/contrib/source/pins" &&
	echo "build	git" >"$project/contrib/source/packages" &&
	test_write_lines early late >"$project/trace2/a.c" &&
	cat >"$project/patches/0101-one.patch" <<-\EOF &&
	Subject: [PATCH] one

	Why.
	---
	File: trace2/a.c
	EOF
	cat >"$project/patches/0102-two.patch" <<-\EOF &&
	Subject: [PATCH] two

	Why.
	---
	Extends: trace2/a.c /late/

	diff --git a/trace2.c b/trace2.c
	--- a/trace2.c
	+++ b/trace2.c
	@@ -3,3 +3,3 @@
	 3
	-four
	+FOUR
	 5
	EOF
	test_write_lines Title "" Blurb >"$project/patches/0100-toy.cover" &&
	test_write_lines 0101-one.patch 0102-two.patch >"$project/patches/series" &&
	tree=$project/build/git
'

test_expect_success 'a failed download says so, and leaves nothing behind' '
	mv upstream gone &&
	test_when_finished "mv gone upstream" &&
	! project tree GIT_VERSION=1.0 2>err &&
	test_grep "cannot get git 1.0" err &&
	test_dir_is_empty "$project/build/downloads"
'

test_expect_success 'a wrong checksum is refused' '
	! project tree GIT_VERSION=1.0 GIT_TARBALL="$(pwd)/upstream/git-0.9.tar" 2>err &&
	test_grep "wrong checksum" err &&
	! project tree GIT_TARBALL="$(pwd)/pins" 2>err &&
	test_grep "wrong checksum" err
'

test_expect_success 'the other release stands in when the default cannot be had' '
	mv upstream/git-1.0.tar . &&
	test_when_finished "mv git-1.0.tar upstream" &&
	project release 2>err &&
	test_grep "Git 1.0 cannot be had from any source: building Git 0.9" err &&
	test_grep "^0.9 " "$project/build/release"
'

test_expect_success 'a damaged file in the cache is fetched again' '
	echo half >"$project/build/downloads/git-1.0.tar" &&
	project tree 2>err &&
	test_grep "ignoring .*git-1.0.tar" err
'

test_expect_success 'each patch is a commit with its files and lines' '
	test_write_lines two one "Git 1.0" >expect &&
	git -C "$tree" log --format=%s >actual &&
	test_cmp expect actual &&
	test "$(git -C "$tree" show HEAD^:trace2/a.c)" = early &&
	test_cmp "$project/trace2/a.c" "$tree/trace2/a.c" &&
	test_write_lines "LIB_OBJS += trace2/a.o" "LIB_OBJS += trace2/m.o" >expect &&
	test_cmp expect "$tree/Makefile"
'

test_expect_success 'an edit touches only that file' '
	test-tool chmtime =1000000000 "$tree/trace2.c" &&
	echo more >>"$project/trace2/a.c" &&
	project tree &&
	test_grep more "$tree/trace2/a.c" &&
	test "$(test-tool chmtime --get "$tree/trace2.c")" = 1000000000
'

test_expect_success 'unsaved work is never discarded' '
	echo mine >>"$tree/trace2/a.c" &&
	cp "$project/trace2/a.c" saved &&
	echo theirs >>"$project/trace2/a.c" &&
	! project tree 2>err &&
	test_grep "uncommitted changes" err &&
	! project clean &&
	git -C "$tree" commit -q -a -m "fixup! one" &&
	! project tree 2>err &&
	test_grep "unsaved commits" err &&
	! project save 2>err &&
	test_grep "changed both here and in" err &&
	cp saved "$project/trace2/a.c" &&
	project save &&
	test_grep mine "$project/trace2/a.c"
'

test_expect_success 'amend writes back one patch and no other' '
	cp "$project/patches/0101-one.patch" before &&
	echo 8 >>"$tree/trace2.c" &&
	project amend PATCH=102 &&
	test_grep "^+8" "$project/patches/0102-two.patch" &&
	test_grep "^Extends: " "$project/patches/0102-two.patch" &&
	test_cmp before "$project/patches/0101-one.patch"
'

test_expect_success 'a new commit becomes a patch and a file' '
	echo new >"$tree/trace2/z.c" &&
	echo "LIB_OBJS += trace2/z.o" >>"$tree/Makefile" &&
	git -C "$tree" add . &&
	git -C "$tree" commit -q -m "three: more" &&
	project save &&
	test_grep 0103-three-more.patch "$project/patches/series" &&
	test_grep "^File: trace2/z.c" "$project/patches/0103-three-more.patch" &&
	test_grep ! "^diff" "$project/patches/0103-three-more.patch" &&
	test_grep new "$project/trace2/z.c"
'

test_expect_success 'a conflict names the patch, and leaves a tree to resolve it in' '
	cp "$project/patches/0102-two.patch" before &&
	! project tree GIT_VERSION=0.9 2>err &&
	test_grep "0102-two.patch does not apply to Git 0.9" err &&
	test_grep FOUR "$tree/trace2.c" &&
	! project resolved 2>err &&
	test_grep trace2.c.rej err &&
	rm "$project/build/conflict/trace2.c.rej" &&
	echo VIER >"$project/build/conflict/trace2.c" &&
	project resolved &&
	project tree GIT_VERSION=0.9 &&
	test_grep VIER "$tree/trace2.c" &&
	test_cmp before "$project/patches/0102-two.patch" &&
	project tree &&
	test_grep FOUR "$tree/trace2.c"
'

test_expect_success 'any checkout can be the base' '
	git init -q git-1.0 &&
	echo 1.1 >git-1.0/version &&
	git -C git-1.0 add . &&
	git -C git-1.0 commit -q -m next &&
	project tree GIT_CHECKOUT="$(pwd)/git-1.0" &&
	test_grep "^1.1 " "$project/build/release" &&
	test_grep FOUR "$tree/trace2.c"
'

test_expect_success 'the series gives the same tree, and is signed only on request' '
	project series GIT_CHECKOUT="$(pwd)/git-1.0" &&
	git -C git-1.0 am --whitespace=error "$project"/build/series/*.patch &&
	test "$(git -C git-1.0 rev-parse HEAD:)" = "$(git -C "$tree" rev-parse HEAD:)" &&
	test_grep "^Subject: .PATCH 0/3. Title$" "$project/build/series/0100-cover-letter.txt" &&
	! grep -r Signed-off-by "$project/build/series" &&
	! project series SIGNOFF=1 &&
	project series SIGNOFF=1 FROM="$GIT_AUTHOR_NAME <$GIT_AUTHOR_EMAIL>" &&
	test_grep "^From: $GIT_AUTHOR_NAME" "$project"/build/series/0101-one.patch &&
	test_grep "^Signed-off-by: $GIT_AUTHOR_NAME" "$project"/build/series/0101-one.patch
'

test_expect_success 'packages that are missing are listed where we may not install' '
	echo "build	no-such-package" >"$project/contrib/source/packages" &&
	if command -v dpkg-query
	then
		! project tree NO_INSTALL=1 2>err
	else
		project tree 2>err
	fi &&
	test_grep no-such-package err
'

test_done
