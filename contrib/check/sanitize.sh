#!/bin/sh
# usage: sanitize.sh (address | leak | thread)...
#
# Run our tests under ASan and UBSan or under LSan, or those with threads under TSan.

set -eu
. contrib/lib.sh

for kind
do
	source=$BUILD/sanitize-$kind
	contrib/stack/checkout.sh "$source" patched
	tests="unit $(cd t && printf '%s\n' t[0-9]*.sh | cut -d- -f1)"
	case $kind in
	address) sanitizers=address,undefined ;;
	leak) sanitizers=leak ;;
	thread)
		sanitizers=thread
		tests=$(cd t && grep -l PTHREADS t[0-9]*.sh | cut -d- -f1)
		;;
	*) die "there is no sanitizer '$kind'" ;;
	esac
	contrib/build/compile.sh "$source" '' '' "SANITIZE = $sanitizers" 'CFLAGS = -g1 -O0'

	# A test that expects a failure would not notice a report, so collect them.
	# The malloc() that test-lib.sh preloads would hide TSan's own.
	rm -rf "$source/reports"
	mkdir "$source/reports"
	tsan="log_path=$source/reports/tsan suppressions=$source/.tsan-suppressions"
	# shellcheck disable=SC2086
	TSAN_OPTIONS="$tsan report_thread_leaks=0 exitcode=0 atexit_sleep_ms=0" \
	GIT_SAN_OPTIONS="log_path=$source/reports/asan" TEST_NO_MALLOC_CHECK=1 \
	TEST_TREE=$source contrib/check/test.sh $tests

	# Stock Git has races of its own when one thread exits while others run.
	find "$source/reports" -type f -exec cat {} + | grep -E '^SUMMARY|runtime error' |
	sort | uniq -c >"$source/summary"
	cat "$source/summary"
	git ls-files '*.[ch]' >"$source/ours"
	test "$kind" = thread || echo : >>"$source/ours"
	! grep -q -F -f "$source/ours" "$source/summary" ||
	die "the sanitizer has reports about our code in $source/reports"
done
