#!/bin/sh

test_description='the frame pointer checker, and what the build links'

. "$TEST_DIRECTORY"/test-lib.sh

check="$PROJECT_DIR/contrib/build/frame-pointers.sh"

test "$(uname -m)" = x86_64 || {
	skip_all='these tests know the code of x86-64 only'
	test_done
}

test_lazy_prereq OUR_LIBRARIES '
	test -f "$BUILD/libs/lib/libz.a" &&
	grep -e -fno-omit-frame-pointer "$BUILD/libs/manifest"
'

# Later releases of Debian, and other systems, may keep frame pointers.
test_lazy_prereq BOOKWORM '
	grep -x VERSION_CODENAME=bookworm /etc/os-release && test -x /usr/bin/git
'

test_lazy_prereq CLANG 'clang --version'

test_expect_success 'setup' '
	for name in one two three four five six
	do
		echo "int $name(int (*f)(int), int n) { return f(n) + n; }" || return 1
	done >lib.c &&
	cat >main.c <<-\EOF &&
	int one(int (*f)(int), int n);
	static int leaf(int n) { return n + 1; }
	int main(int argc, char **argv) { return one(leaf, argc) + 1; }
	EOF
	cc -O2 -fno-omit-frame-pointer -shared -fPIC -o libwith.so lib.c &&
	cc -O2 -fomit-frame-pointer -shared -fPIC -o libwithout.so lib.c &&
	cc -O2 -fomit-frame-pointer -c -o without.o lib.c &&
	cc -O2 -fno-omit-frame-pointer -o "a program" main.c \
		-L. -lwithout -Wl,-rpath,\$ORIGIN
'

test_expect_success 'the same code, with and without frame pointers' '
	cat >expect <<-\EOF &&
	yes     ./libwith.so: 6 of 6 functions that use the stack have a frame pointer
	no      ./libwithout.so: 0 of 6 functions that use the stack have a frame pointer
	EOF
	"$check" --no-libraries libwith.so &&
	test_expect_code 1 "$check" --no-libraries libwith.so libwithout.so >actual &&
	test_cmp expect actual
'

test_expect_success CLANG 'code for Arm' '
	arm="clang --target=aarch64-linux-gnu -O2 -fasynchronous-unwind-tables -c" &&
	$arm -fno-omit-frame-pointer -o arm-with.o lib.c &&
	$arm -fomit-frame-pointer -o arm-without.o lib.c &&
	"$check" arm-with.o &&
	test_expect_code 1 "$check" arm-without.o
'

test_expect_success 'a library that is loaded counts, unless it is excepted' '
	"$check" --no-libraries "a program" &&
	test_expect_code 1 "$check" --except="libc[._]*" --except="ld-*" "a program" >out &&
	test_grep "^yes  *./a program:" out &&
	test_grep "^no .*/libwithout.so: 0 of 6" out &&
	"$check" --except="libc[._]*" --except="ld-*" --except="libwith*" "a program" >out &&
	test_grep "^no .*/libwithout.so: .*(excepted)" out
'

test_expect_success 'a small library shows inside a large program' '
	for i in $(test_seq 1000)
	do
		echo "int f$i(int (*f)(int)) { return f($i) + 1; }" || return 1
	done >large.c &&
	cc -fno-omit-frame-pointer -o mixed main.c large.c without.o &&
	test_expect_code 1 "$check" --no-libraries --list mixed >out &&
	test_grep "^partly " out &&
	sed -n "s/^  *//p" out | sort >actual &&
	test_write_lines five four one six three two >expect &&
	test_cmp expect actual
'

test_expect_success 'what cannot be judged is not called good or bad' '
	cc -O2 -fno-asynchronous-unwind-tables -c -o bare.o lib.c &&
	mkdir moved &&
	cp "a program" moved/ &&
	for file in lib.c missing bare.o "moved/a program"
	do
		test_expect_code 2 "$check" "$file" >out &&
		test_grep "^unknown " out || return 1
	done &&
	test_expect_code 2 "$check"
'

test_expect_success BOOKWORM "Debian's Git and zlib have none" '
	test_expect_code 1 "$check" /usr/bin/git >out &&
	test_grep "^no  */usr/bin/git:" out &&
	test_grep "^no .*/libz.so.1: 0 of" out
'

test_expect_success OUR_LIBRARIES 'our Git and its libraries keep them' '
	"$check" "$BUILD"/libs/lib/libz.a "$BUILD"/libs/lib/libpcre2-8.a \
		"$BUILD"/libs/lib/libexpat.a &&
	"$check" --no-libraries "$BUILD/bin/git"
'

test_expect_success OUR_LIBRARIES 'the libraries are linked in, with their symbols' '
	for program in git git-remote-http git-http-push
	do
		readelf -d "$BUILD/libexec/git-core/$program" >dynamic &&
		test_grep "NEEDED.*libc\.so" dynamic &&
		test_grep ! -E "libz|libpcre|libexpat" dynamic || return 1
	done &&
	nm "$BUILD/bin/git" >symbols &&
	test_grep " longest_match" symbols &&
	test_grep " [Tt] pcre2_jit_compile_8" symbols
'

test_expect_success OUR_LIBRARIES 'our zlib does not take the place of the one that libcurl loads' '
	nm -D "$BUILD/libexec/git-core/git-remote-http" >exported &&
	test_grep curl_easy_init exported &&
	test_grep ! inflate exported
'

test_done
