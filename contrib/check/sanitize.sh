#!/bin/sh
# usage: sanitize.sh (address | thread)...
#
# Run our tests under ASan and UBSan, or those with threads under TSan.

set -eu
. contrib/lib.sh

for kind
do
	source=$BUILD/sanitize-$kind
	contrib/stack/checkout.sh "$source" patched
	case $kind in
	address)
		sanitizers=address,undefined
		tests="unit $(cd t && printf '%s\n' t[0-9]*.sh | cut -d- -f1)"
		;;
	thread)
		sanitizers=thread
		tests=$(cd t && grep -l PTHREADS t[0-9]*.sh | cut -d- -f1)
		;;
	*) die "there is no sanitizer '$kind'" ;;
	esac
	contrib/build/compile.sh "$source" '' '' "SANITIZE = $sanitizers" 'CFLAGS = -g1 -O0'

	# A test that expects a failure would not notice a report, so collect them.
	rm -rf "$source/reports"
	mkdir "$source/reports"
	# shellcheck disable=SC2086
	TSAN_OPTIONS="log_path=$source/reports/tsan suppressions=$source/.tsan-suppressions report_thread_leaks=0 exitcode=0" \
	GIT_SAN_OPTIONS="log_path=$source/reports/asan" \
	TEST_TREE=$source contrib/check/test.sh $tests
	test -z "$(ls "$source/reports")" ||
	die "the sanitizer has reports in $source/reports:" \
	    "$(cat "$source"/reports/* | grep '^SUMMARY' | sort | uniq -c)"
done
