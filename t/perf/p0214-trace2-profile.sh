#!/bin/sh

test_description='whole stacks in profiles, and what the build options cost

Compare a build that keeps frame pointers with one that does not, or a build
with a fast SHA-1 for checksums with one without.'

. ./perf-lib.sh

test_perf_large_repo

test_lazy_prereq PERF_JOIN '
	git trace2 record --perf=samples -o trace -- git version
'

test_lazy_prereq VALGRIND_COUNTS 'valgrind --version'

test_expect_success 'setup' '
	git repack -adb &&
	cp .git/objects/pack/pack-*.pack all.pack
'

# share <what> <out of>: of the time in the folded stacks, rounded down.
share () {
	awk -v what="$1" -v scale="$2" '
		what == "whole" && /_\[k\] [0-9]+$/ { next }
		{ all += $NF }
		what == "whole" && !/;\(broken stack\)/ { good += $NF }
		what == "placed" && !/^\(untraced\)/ { good += $NF }
		END { printf "%d\n", scale * good / all }
	' stacks
}

instructions () {
	rm -f counts.* &&
	valgrind -q --tool=cachegrind --cache-sim=no --trace-children=yes \
		--cachegrind-out-file=counts.%p "$@" </dev/null >/dev/null &&
	awk '$1 == "summary:" { sum += $2 } END { printf "%.0f\n", sum }' counts.*
}

while read -r name command
do
	test_perf "$name" "git $command </dev/null >/dev/null"

	test_expect_success PERF_JOIN "sample $name" '
		rm -f trace &&
		git trace2 record --perf=samples -o trace -- \
			git $command </dev/null >/dev/null &&
		test-tool trace2-tree validate trace &&
		git trace2 export --format=folded --perf=samples trace >stacks
	'

	test_size "$name: whole user-space stacks, percent" --prereq PERF_JOIN '
		share whole 100
	'

	test_size "$name: broken user-space stacks, per 1000" --prereq PERF_JOIN '
		echo $((1000 - $(share whole 1000)))
	'

	test_size "$name: samples with a command, percent" --prereq PERF_JOIN '
		share placed 100
	'
done <<-\EOF
index-pack index-pack -o all.idx all.pack
repack repack -adfb
pack-objects pack-objects --all --no-reuse-object --no-use-bitmap-index --stdout
EOF

# Unlike times, these do not depend on what else the machine is doing.
test_size 'index-pack: instructions' --prereq VALGRIND_COUNTS '
	instructions git index-pack --threads=1 -o all.idx all.pack
'

test_size 'pack-objects: instructions' --prereq VALGRIND_COUNTS '
	instructions git pack-objects --all --no-reuse-object \
		--no-use-bitmap-index --threads=1 --stdout
'

test_perf 'serve 20 clones from a bitmap' '
	for i in $(test_seq 20)
	do
		git pack-objects --all --delta-base-offset --stdout \
			</dev/null >/dev/null || return 1
	done
'

test_done
