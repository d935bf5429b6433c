#!/bin/sh

test_description='gittrace2-regions(7) agrees with the source'

. ./test-lib.sh

if ! test_have_prereq PERL_TEST_HELPERS
then
	skip_all='skipping trace2 name tests; Perl not available'
	test_done
fi

test_expect_success 'list the names' '
	for from in source manual
	do
		perl "$TEST_DIRECTORY"/t0231/names.perl $from \
			"$TEST_DIRECTORY"/.. >$from || return 1
	done &&
	test_grep "^datum index/read/cache_nr$" source
'

test_expect_success 'all that the manual lists is in the source' '
	comm -13 source manual >stale &&
	test_must_be_empty stale
'

test_expect_success 'all detail regions and timers are in the manual' '
	comm -23 source manual >unlisted &&
	test_grep ! -E "^(region|timer) " unlisted
'

test_done
