#!/bin/sh

test_description='the choice of libraries, and where their sources come from'

. "$TEST_DIRECTORY"/test-lib.sh

# in_project [<variable>=<value>...] <script> [<argument>...]
in_project () {
	here=$(pwd) &&
	(
		cd project &&
		sane_unset LIBRARIES FRAME_POINTERS ICONV_PREFIX ICONV_TARBALL &&
		env PATH="$here/mock:$PATH" BUILD=build DOWNLOADS=downloads NO_INSTALL=1 "$@"
	)
}

# A machine with no Debian archive, whose "upstream" is a folder of ours.
test_expect_success 'setup' '
	mkdir -p project mock upstream zlib-1 &&
	cp -R "$PROJECT_DIR/contrib" project/ &&
	write_script mock/apt-get </dev/null &&
	echo good >zlib-1/zlib.h &&
	tar -czf upstream/zlib-1.tar.gz zlib-1 &&
	sum=$(test-tool sha256 <upstream/zlib-1.tar.gz) &&
	url=file://$(pwd | sed "s/ /%20/g")/upstream &&
	cat >project/contrib/source/pins <<-EOF
	zlib 3 $sum -
	zlib 2 $sum $url/zlib-2.tar.gz
	zlib 1 $sum $url/zlib-1.tar.gz
	EOF
'

test_expect_success 'the first pin that can be had, with its checksum, is taken' '
	echo tampered >upstream/zlib-2.tar.gz &&
	in_project contrib/libs/source.sh zlib first >actual 2>err &&
	cat >expect <<-EOF &&
	library: zlib 1 (pinned release)
	    $sum  zlib-1.tar.gz
	EOF
	test_cmp expect actual &&
	test_grep "ignoring .*SHA-256" err &&
	test_cmp zlib-1/zlib.h project/first/zlib.h
'

test_expect_success 'it is downloaded once, and checked each time' '
	rm -r upstream project/downloads/zlib-1.tar.gz &&
	in_project contrib/libs/source.sh zlib second >actual &&
	test_cmp expect actual &&
	echo damage >>project/downloads/libraries/zlib/zlib-1.tar.gz &&
	! in_project contrib/libs/source.sh zlib third 2>err &&
	test_grep "damaged.*make update-libraries" err
'

test_expect_success 'with no source at all, the error gives the way out' '
	rm -r project/downloads &&
	! in_project contrib/libs/source.sh zlib fourth 2>err &&
	test_grep LIBRARIES=system err &&
	test_dir_is_empty project/downloads/libraries
'

test_expect_success 'system libraries need no source' '
	in_project LIBRARIES=system contrib/libs/build.sh &&
	test_grep ! ZLIB_PATH project/build/libs/git.mak &&
	test_grep "zlib.*shared" project/build/libs/manifest
'

test_expect_success 'bad settings are named' '
	for setting in LIBRARIES=static FRAME_POINTERS=1 ICONV_PREFIX=nowhere ICONV_TARBALL=nowhere
	do
		! in_project "$setting" contrib/libs/build.sh 2>err &&
		test_grep "^error: ${setting%=*}" err || return 1
	done
'

# iconv_tarball <extra flags>: a stand-in that builds as GNU libiconv does.
iconv_tarball () {
	mkdir -p libiconv &&
	echo "int libiconv(int (*f)(void)) { return f() + 1; }" >libiconv/iconv.c &&
	cat >libiconv/rules <<-EOF &&
	all: ; cc \$(CFLAGS) $1 -c iconv.c && ar rc libiconv.a iconv.o
	install: ; cp libiconv.a ../../lib && touch ../../include/iconv.h
	EOF
	echo "cp rules Makefile" | write_script libiconv/configure &&
	tar -czf project/libiconv.tar.gz libiconv
}

test_expect_success 'a tarball of libiconv is built with our flags, once' '
	iconv_tarball "" &&
	in_project LIBRARIES=system ICONV_TARBALL=libiconv.tar.gz contrib/libs/build.sh 2>err &&
	test_grep "Building iconv" err &&
	"$PROJECT_DIR/contrib/build/frame-pointers.sh" project/build/libs/lib/libiconv.a &&
	test_grep "^NEEDS_LIBICONV" project/build/libs/git.mak &&
	in_project LIBRARIES=system ICONV_TARBALL=libiconv.tar.gz contrib/libs/build.sh 2>err &&
	test_grep ! "Building" err
'

test_expect_success 'the build refuses a library that drops frame pointers' '
	iconv_tarball -fomit-frame-pointer &&
	! in_project LIBRARIES=system ICONV_TARBALL=libiconv.tar.gz contrib/libs/build.sh 2>err &&
	test_grep "libiconv.a does not keep frame pointers" err
'

test_expect_success 'nothing but iconv is taken from a prefix' '
	mkdir -p project/prefix/include project/prefix/lib &&
	(cd project/prefix && touch include/iconv.h include/zlib.h lib/libiconv.a lib/libz.a) &&
	in_project LIBRARIES=system ICONV_PREFIX=prefix contrib/libs/build.sh &&
	(cd project/build/libs && ls include/* lib/*) >actual &&
	test_write_lines include/iconv.h lib/libiconv.a >expect &&
	test_cmp expect actual
'

test_done
