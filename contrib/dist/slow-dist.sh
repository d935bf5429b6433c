#!/bin/sh
# shellcheck disable=SC1091,SC2016,SC2034,SC2154

test_description='what we hand to others: install, dist, deb and the Gitaly bundle

All are built from a fresh clone of the last commit, which is then moved away.'

# The builds get the environment of the user, not that of a test.
user_environment=$(export -p)

. "$TEST_DIRECTORY"/test-lib.sh

# The trash directory has a space in its name, which make cannot bear.
work=$(mktemp -d "$BUILD/test-dist.XXXXXX") || exit
records="$(pwd)/tree records"
exec_path="$(pwd)/exec"

project_make () {
	env -i sh -c "$user_environment"'
		: "${DOWNLOADS:=$BUILD/downloads}"
		unset BUILD TEST_DIRECTORY TEST_OPTIONS
		DOWNLOADS=$(cd "$PROJECT_DIR" && cd "$DOWNLOADS" && pwd) exec make "$@"
	' sh -C "$work/project" "$@"
}

# Compiling without optimisation saves most of the time.
quick_make () {
	project_make GIT_MAKE_FLAGS=CFLAGS=-O0 "$@"
}

bundle_make () {
	project_make DEFAULT_TRACE2_TREE="$records" DEFAULT_TRACE2_EVENT_DETAIL=false \
		DEFAULT_TRACE2_TREE_SAMPLE=1 DEFAULT_TRACE2_TREE_LIVE="$(pwd)/live" "$@"
}

# gitaly_make <config>: build with the stand-in, and again with these lines.
gitaly_make () {
	rm -rf "$work/gitaly" &&
	mkdir -p "$work/gitaly/cmd/gitaly-hooks" &&
	echo 'case "preparing":' >"$work/gitaly/cmd/gitaly-hooks/hooks.go" &&
	cp "$PROJECT_DIR/contrib/dist/gitaly.mak" "$work/gitaly/Makefile" &&
	make -C "$work/gitaly" &&
	cat "$1" >>"$work/gitaly/config.mak" &&
	make -C "$work/gitaly" &&
	embedded=$work/gitaly/_build/bin &&
	test_write_lines stock-url stock-third -Dcurl=enabled >expect &&
	test_cmp expect "$embedded/gitaly-git-third"
}

# gitaly_git [<variable>=<value>] <argument>...
gitaly_git () {
	case $1 in
	*=*) setting=$1 && shift ;;
	*) setting=LC_ALL=C ;;
	esac &&
	env -i GIT_EXEC_PATH="$exec_path" GIT_CONFIG_GLOBAL=/dev/null \
		GIT_CONFIG_SYSTEM=/dev/null "$setting" "$exec_path/git" "$@"
}

forget_records () {
	rm -rf "$records" && mkdir "$records"
}

test_recorded () {
	git trace2 export --format=json "$records" >commands &&
	jq -r ".. | objects | select(.kind == \"process\") | .name" commands >names &&
	for name
	do
		test_grep "^$name\$" names || return 1
	done
}

# clone_and_push <url> <name>
clone_and_push () {
	gitaly_git clone --template= "$1" "$2" &&
	test_commit -C "$2" --no-tag "$2" &&
	gitaly_git -C "$2" push origin HEAD &&
	git -C "$2" rev-parse HEAD >expect &&
	git -C served.git rev-parse HEAD >actual &&
	test_cmp expect actual &&
	git -C served.git fsck
}

test_installation () {
	prefix=$(pwd)/$1 &&
	rm -rf copy trace &&
	installed () {
		env -i PATH="$prefix/bin:/usr/bin:/bin" git "$@"
	} &&
	echo "$prefix/libexec/git-core" >expect &&
	installed --exec-path >actual &&
	test_cmp expect actual &&
	installed trace2 record -o trace -- git clone --no-local served.git copy &&
	test_path_is_file copy/.git/hooks/update.sample &&
	installed trace2 flamegraph trace >clone.svg &&
	test_grep "<svg" clone.svg &&
	test_grep upload-pack clone.svg &&
	test_grep index-pack clone.svg &&
	test_grep flamegraph "$prefix/share/man/man1/git-trace2.1" &&
	test_path_is_file "$prefix/share/man/man5/gitformat-trace2-tree.5" &&
	test_grep "^_git_trace2 " "$prefix/share/bash-completion/completions/git"
}

text_size () {
	size -t "$@" | awk 'END { print $1 }'
}

needed () {
	readelf -d "$1" | grep NEEDED
}

test_expect_success 'setup' '
	test_atexit "rm -rf \"$work\"" &&
	mkdir "$records" live &&
	test_commit_bulk 200 &&
	git clone --bare . served.git &&
	git clone "file://$PROJECT_DIR" "$work/project"
'

# The libraries that are linked in do not count towards the allowance.
test_expect_success 'our patches add at most 4.5% to the text of git, and no library' '
	stock=$(text_size "$BUILD/stock/bin/git") &&
	added=$(($(text_size "$BUILD/bin/git") - stock)) &&
	for archive in "$BUILD/libs/lib/libz.a" "$BUILD/libs/lib/libpcre2-8.a"
	do
		test ! -f "$archive" ||
		stock=$((stock - $(text_size "$archive"))) || return 1
	done &&
	echo "$added bytes on top of $stock" &&
	test $((added * 1000)) -le $((stock * 45)) &&
	needed "$BUILD/stock/bin/git" >expect &&
	needed "$BUILD/bin/git" >actual &&
	test_cmp expect actual
'

test_expect_success 'make install stays below DESTDIR, and leaves other files alone' '
	mkdir -p "staging area$work/prefix/bin" &&
	echo mine >"staging area$work/prefix/bin/other" &&
	quick_make install DESTDIR="$(pwd)/staging area" PREFIX="$work/prefix" &&
	test_path_is_missing "$work/prefix" &&
	test_grep mine "staging area$work/prefix/bin/other"
'

test_expect_success 'make dist' '
	quick_make dist &&
	(cd "$work/project/build/dist" && sha256sum -c ./*.sha256) &&
	mkdir unpacked &&
	tar -x --strip-components=1 -C unpacked -f "$work"/project/build/dist/*.tar.gz
'

test_lazy_prereq DPKG 'command -v dpkg-deb'

test_expect_success DPKG 'make deb gives a package that shares no file with the Git of Debian' '
	quick_make deb &&
	dpkg-deb --raw-extract "$work"/project/build/dist/git-trace2_*.deb package &&
	(cd package && md5sum --quiet -c DEBIAN/md5sums) &&
	test_grep "^Depends: libc6 .*, libcurl.*, git, .*logrotate" package/DEBIAN/control &&
	(cd package && find . ! -type d) | cut -c2- >ours &&
	dpkg-query --listfiles git git-man >debians &&
	test_grep ! -x -F -f debians ours &&
	test_grep ! -e ^/usr/local -e ^/etc -e ^/var ours
'

test_expect_success DPKG 'it has what a server needs, and the names of functions' '
	program=$(sed -n "s/^ExecStart=\([^ ]*\).*/\1/p" package/usr/lib/systemd/system/*.service) &&
	nm "package$program" >symbols &&
	test_grep " cmd_upload_pack$" symbols &&
	for file in sbin/git-trace2-setup bin/git-trace2 share/doc/git-trace2/copyright \
		share/git-trace2/tmpfiles.d/git-trace2.conf share/git-trace2/logrotate.d/git-trace2 \
		share/man/man1/git-trace2.1.gz share/bash-completion/completions/git-trace2
	do
		test_file_not_empty package/usr/$file || return 1
	done &&
	env -i "package$program" trace2 record -o packaged -- git clone --no-local served.git by-package &&
	git trace2 show packaged >out &&
	test_grep index-pack out
'

test_expect_success 'make gitaly-git refuses defaults that cannot work' '
	for setting in DEFAULT_TRACE2_TREE=relative DEFAULT_TRACE2_TREE_LIVE=relative \
		DEFAULT_TRACE2_TREE_SAMPLE=5% DEFAULT_TRACE2_EVENT_DETAIL=less GITALY_SUFFIX=a/b \
		GLIBC=old
	do
		! project_make gitaly-git "$setting" 2>err &&
		test_grep "^error: ${setting%=*} " err || return 1
	done
'

test_expect_success 'make gitaly-git' '
	bundle_make gitaly-git &&
	cp -R "$work/project/build/gitaly" bundle &&
	sed -n -E "s/^    (.*  (gitaly-git-|git-trace2--))/\1/p" bundle/manifest-prev.txt >sums &&
	test_line_count = 5 sums &&
	(cd bundle && sha256sum -c ../sums) &&
	grep "^    glibc 2\.[0-9.]* or later\$" bundle/manifest-prev.txt >glibc &&
	test_line_count = 5 glibc &&
	grep "^patch: " bundle/manifest-prev.txt >patches &&
	test_line_count = "$(grep -c "^[0-9]" "$work/project/patches/series")" patches &&
	test_grep "^meson option: -Dc_args=-fno-omit-frame-pointer" bundle/manifest-prev.txt
'

test_expect_success 'another built-in value compiles one file, and so does none' '
	built=$work/project/build/gitaly &&
	bundle_make gitaly-git DEFAULT_TRACE2_TREE_PROFILE=97 >out &&
	grep "Compiling C" out >compiled &&
	test_line_count = 1 compiled &&
	env -i "$built/git" trace2 status --built-in >out &&
	test_grep "^trace2.treeProfile: 97 (from the build)" out &&
	bundle_make gitaly-git >out &&
	grep "Compiling C" out >compiled &&
	test_line_count = 1 compiled &&
	cmp bundle/gitaly-git-prev "$built/gitaly-git-prev"
'

test_expect_success 'Gitaly embeds the bundle under both suffixes' '
	gitaly_make bundle/config.mak &&
	for program in git git-remote-http git-http-backend
	do
		cmp bundle/gitaly-$program-prev "$embedded/gitaly-$program-prev" &&
		cmp bundle/gitaly-$program-prev "$embedded/gitaly-$program-master" || return 1
	done
'

test_expect_success 'a Gitaly in FIPS mode refuses a bundle that is not' '
	! make -C "$work/gitaly" FIPS_MODE=1 2>err &&
	test_grep "was built without FIPS_MODE" err
'

test_lazy_prereq PREPARING 'grep -q \"preparing\" "$work/project/build/git/refs.c"'

test_expect_success PREPARING 'a Gitaly that would refuse every push is not built' '
	echo "case \"prepared\":" >"$work/gitaly/cmd/gitaly-hooks/hooks.go" &&
	! make -C "$work/gitaly" 2>err &&
	test_grep "would refuse every push" err
'

test_expect_success 'our tests pass under Meson, and stay out of the built-in destination' '
	bundle_make test-meson T="unit t0214 t0217 t026" &&
	test_dir_is_empty "$records"
'

test_expect_success 'Gitaly fetches the branch, and builds it with our options' '
	bundle_make gitaly-branch &&
	gitaly_make "$work/project/build/gitaly.git/config.mak" &&
	test_cmp "$embedded/gitaly-git-prev" "$embedded/gitaly-git-master" &&
	{ read url && read commit && cat >options; } <"$embedded/gitaly-git-prev" &&
	test_grep -x -F -e -Dcurl=enabled options &&
	test_grep -x -F -e -Drust=disabled options &&
	test_grep -x -F -e "-Ddefault_trace2_tree=$records" options &&
	test_grep ! -v -x -F -f "$work/project/build/meson/options" options &&
	git init fetched &&
	git -C fetched fetch --depth 1 "$url" "$commit" &&
	tree=$(git -C fetched rev-parse FETCH_HEAD^{tree}) &&
	test_grep "^patched tree: $tree" bundle/manifest-prev.txt
'

test_expect_success 'FIPS_MODE takes SHA-256 from OpenSSL' '
	bundle_make gitaly-git FIPS_MODE=1 MESON_OPTIONS=-Doptimization=0 &&
	"$work/project/build/gitaly/git" version --build-options >out &&
	test_grep "^SHA-256: SHA256_OPENSSL" out &&
	test_grep "^SHA-1: SHA1_DC" out &&
	gitaly_make "$work/project/build/gitaly/config.mak" &&
	make -C "$work/gitaly" FIPS_MODE=1
'

test_expect_success 'move the build away, and lay out the bundle as Gitaly does' '
	mv "$work/project" "$work/away" &&
	mkdir exec &&
	for name in git git-receive-pack git-upload-pack git-upload-archive
	do
		ln -s ../bundle/gitaly-git-prev exec/$name || return 1
	done &&
	for name in http https ftp ftps
	do
		ln -s ../bundle/gitaly-git-remote-http-prev exec/git-remote-$name || return 1
	done &&
	ln -s ../bundle/gitaly-git-http-backend-prev exec/git-http-backend
'

test_expect_success 'the installation records a clone and draws it' '
	test_installation "staging area$work/prefix"
'

test_expect_success 'the tarball records a clone and draws it' '
	test_installation unpacked
'

test_expect_success 'the bundle has the options of Gitaly, and frame pointers' '
	gitaly_git version --build-options >out &&
	test_grep "^git version .*\.tree" out &&
	test_grep "^SHA-1: SHA1_DC" out &&
	nm -D bundle/gitaly-git-prev >imports &&
	test_grep EVP_sha1 imports &&
	gitaly_git -C served.git grep -P "content \d+" HEAD &&
	"$PROJECT_DIR/contrib/build/frame-pointers.sh" --no-libraries bundle/gitaly-*
'

test_expect_success 'the bundle serves a clone and a push, and records them' '
	forget_records &&
	clone_and_push "file://$(pwd)/served.git" local &&
	test_recorded clone upload-pack pack-objects push receive-pack
'

test_expect_success 'its own reader reads those records, and collects them' '
	env -i bundle/git trace2 top --group-by=command "$records" >out &&
	test_grep clone out &&
	env -i bundle/git trace2 collect --once --spool="$records" --metrics=metrics &&
	test_grep "command=\"upload-pack\"" metrics
'

test_expect_success 'one command checks the built-in destination' '
	git config -f hidden trace2.treeTarget "$(pwd)/hidden.log" &&
	env -i GIT_CONFIG_GLOBAL="$(pwd)/hidden" bundle/git trace2 status --built-in >out &&
	test_grep -F "trace2.treeTarget: $records (from the build)" out &&
	test_grep "^Records arrive\.$" out &&
	mv live gone &&
	test_when_finished "mv gone live" &&
	test_expect_code 1 env -i bundle/git trace2 status --built-in >out &&
	test_grep "live: the folder does not exist" out
'

test_expect_success 'the bundle serves them over smart HTTP' '
	forget_records &&
	mkfifo port &&
	{
		"$PERL_PATH" "$PROJECT_DIR/contrib/gitaly/httpd.perl" \
			port "$(pwd)" "$exec_path" >httpd.log 2>&1 3>&- 4>&- 5>&- 7>&- &
	} &&
	test_atexit "kill $!" &&
	read port <port &&
	clone_and_push "http://127.0.0.1:$port/served.git" http &&
	test_recorded clone upload-pack pack-objects push receive-pack
'

test_expect_success 'a running command has a file in the built-in live folder' '
	gitaly_git -C served.git -c alias.look="!ls \"$(pwd)/live\"" look >out &&
	test_line_count = 1 out &&
	test_dir_is_empty live
'

test_expect_success 'the event log has the built-in amount of detail' '
	gitaly_git GIT_TRACE2_EVENT="$(pwd)/events" -C served.git log -1 &&
	test_grep atexit events &&
	test_grep ! "\"category\":\"log\"" events
'

test_expect_success 'a running Git can be asked for its version' '
	gitaly_git -C served.git -c alias.ask="!/proc/\$PPID/exe version" ask >out &&
	test_grep "^git version .*\.tree" out
'

test_expect_success 'the environment overrides the built-in settings' '
	forget_records &&
	gitaly_git GIT_TRACE2_TREE=0 version &&
	gitaly_git GIT_TRACE2_TREE_SAMPLE=0 version &&
	gitaly_git GIT_TRACE2_TREE="$(pwd)/elsewhere" version &&
	test_dir_is_empty "$records" &&
	test_line_count = 1 elsewhere
'

test_expect_success 'so does the config' '
	git config -f override trace2.treeTarget "$(pwd)/configured" &&
	gitaly_git GIT_CONFIG_GLOBAL="$(pwd)/override" version &&
	test_dir_is_empty "$records" &&
	test_line_count = 1 configured
'

test_done
