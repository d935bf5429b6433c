#!/bin/sh

test_description='the bundle for glibc 2.28 runs with that glibc, and with a later one'

. "$TEST_DIRECTORY"/test-lib.sh

bundle=$BUILD/glibc-2.28/bundle
tools=$BUILD/glibc-2.28/tools
old_libraries=$(echo "$tools"/gcc/*-conda-linux-gnu/sysroot/lib64)
old_loader=$(echo "$old_libraries"/ld-linux-*)

# bundled <folder> [<variable>=<value>...] git <argument>...
bundled () {
	exec_path=$(pwd)/$1 &&
	shift &&
	env -i PATH="$exec_path:/usr/bin:/bin" GIT_EXEC_PATH="$exec_path" \
		GIT_CONFIG_NOSYSTEM=1 "$@"
}

test_expect_success 'the manifest gives the glibc of each program, and none is later' '
	sed -n "s/^    glibc \(.*\) or later\$/\1/p" "$bundle/manifest-prev.txt" >actual &&
	for program in $(sed -n "s/^program: //p" "$bundle/manifest-prev.txt")
	do
		objdump -T "$bundle/$program" | grep -o "GLIBC_[0-9.]*" | cut -d_ -f2 |
		sort -V | tail -n 1 || return 1
	done >expect &&
	test_line_count = 5 expect &&
	test_cmp expect actual &&
	test "$(echo 2.28 | sort -V - actual | tail -n 1)" = 2.28
'

test_expect_success 'they need no library but libcurl, and no version of its symbols' '
	readelf -dV "$bundle"/git* >dynamic &&
	test_grep ! -E "RPATH|RUNPATH|Name: CURL" dynamic &&
	sed -n "s/.*(NEEDED).*\[\(.*\)\]/\1/p" dynamic | sort -u |
	grep -v -E "^(ld-linux|lib(c|dl|m|pthread|resolv|rt)\.so)" >actual &&
	echo libcurl.so.4 >expect &&
	test_cmp expect actual
'

# The programs start each other, so the copies in "old" must name the loader.
test_expect_success 'setup' '
	test_commit_bulk 50 &&
	test-tool genrandom seed 30000000 >large &&
	mkdir new &&
	for program in git git-remote-http git-http-backend
	do
		cp "$bundle/gitaly-$program-prev" new/$program || return 1
	done &&
	cp "$bundle"/git-trace2--* new &&
	cp -R new old &&
	for program in old/*
	do
		patchelf --set-interpreter "$old_loader" $program &&
		patchelf --force-rpath --set-rpath "$old_libraries:$tools/curl/lib" $program &&
		env -i LD_TRACE_LOADED_OBJECTS=1 $program >>loaded || return 1
	done &&
	test_grep "$tools/curl/lib/libcurl" loaded &&
	test_grep ! -v -e "$tools" -e linux-vdso loaded &&
	for folder in old new
	do
		ln -s git $folder/git-upload-pack &&
		ln -s git $folder/git-receive-pack || return 1
	done
'

test_expect_success 'that loader refuses a Git that needs a later glibc' '
	needed=$("$PROJECT_DIR/contrib/gitaly/needed-glibc.sh" "$BUILD/bin/git") &&
	if test "$(echo "$needed" | cut -d. -f2)" -gt 28
	then
		! env -i "$old_loader" --library-path "$old_libraries" "$BUILD/bin/git" version 2>err &&
		test_grep "GLIBC_$needed. not found" err
	fi
'

for glibc in old new
do
	test_expect_success "$glibc glibc: a clone and a push over HTTP are recorded" '
		git clone --bare . $glibc.git &&
		mkfifo $glibc.port &&
		{
			"$PERL_PATH" "$PROJECT_DIR/contrib/gitaly/httpd.perl" $glibc.port \
				"$(pwd)" "$(pwd)/$glibc" >httpd.log 2>&1 3>&- 4>&- 5>&- 7>&- &
		} &&
		test_atexit "kill $!" &&
		read port <$glibc.port &&
		target="GIT_TRACE2_TREE=$(pwd)/$glibc.records" &&
		bundled $glibc "$target" GIT_TRACE2_TREE_PROFILE=true \
			git clone --template= "http://127.0.0.1:$port/$glibc.git" $glibc.copy &&
		test_commit -C $glibc.copy --no-tag pushed &&
		bundled $glibc "$target" git -C $glibc.copy push origin HEAD &&
		git -C $glibc.copy rev-parse HEAD >expect &&
		git -C $glibc.git rev-parse HEAD >actual &&
		test_cmp expect actual &&
		git -C $glibc.git fsck &&
		bundled $glibc git trace2 export --format=folded $glibc.records >stacks &&
		test_grep "^clone;.*remote-curl" stacks &&
		test_grep "^push;.*pack-objects" stacks
	'

	test_expect_success "$glibc glibc: the profiler has whole stacks, in threads too" '
		cp large $glibc.copy &&
		git -C $glibc.copy add large &&
		bundled $glibc git trace2 record --profile -o $glibc.profile -- \
			git -C $glibc.copy grep --cached --threads=2 -a -c -i -E "a.*b.*c.*d" &&
		bundled $glibc git trace2 record --profile -o $glibc.hashed -- \
			git -C $glibc.git hash-object -w ../large &&
		bundled $glibc git trace2 export --format=folded --by=cpu \
			$glibc.profile $glibc.hashed >stacks &&
		test_grep ";cmd_hash_object;.*;deflate" stacks &&
		test_grep ";run;grep_source" stacks &&
		awk "
			{ all += \$NF }
			/broken stack/ { broken += \$NF }
			END { print broken + 0, \"of\", all, \"us\"; exit broken * 100 > all }
		" stacks
	'

	test_expect_success "$glibc glibc: the collector reads records" '
		mkdir $glibc.spool &&
		bundled $glibc GIT_TRACE2_TREE="$(pwd)/$glibc.spool" git -C $glibc.git fsck &&
		bundled $glibc git trace2 collect --once --spool=$glibc.spool --metrics=$glibc.metrics &&
		test_grep "command=\"fsck\"" $glibc.metrics
	'
done

test_done
