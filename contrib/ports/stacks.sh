#!/bin/sh
# usage: stacks.sh <git>...
#
# Have each of these programs profile itself at various work on the repository
# in build/git, and fail unless 99% of its stacks are whole.

set -eu
. contrib/lib.sh
isolate_git

# With fewer, one broken stack would decide.
min_samples=2000

work=$BUILD/ports/stacks
trace=$work/trace
read -r _ base <"$BUILD/release"

profiled () {
	GIT_TRACE2_TREE=$trace GIT_TRACE2_TREE_PROFILE=1000 "$program" -C "$BUILD/git" "$@"
}

# Threads, zlib, pcre2 and its compiled code, malloc(), stdio and system calls.
play () {
	profiled log -p -40 --stat
	profiled grep --threads=2 -P '\w+_(?:oid|ref)\(' "$base" -- builtin
	profiled grep --threads=2 -E 'str(buf|vec)_[a-z]+f' -- builtin
	profiled blame HEAD -- Makefile
	profiled ls-files --others --debug --cached
	profiled rev-list --objects HEAD -- trace2 >"$work/objects"
	profiled pack-objects -q --threads=2 --stdout <"$work/objects" >"$work/all.pack"
	profiled index-pack --threads=2 -o "$work/all.idx" "$work/all.pack"
	rm -f "$work/all.idx"
}

# Print the number of samples, and of those in whole stacks. Each call is
# [its caller from 1, or else no more than 0; its function; its samples].
count () {
	jq -r -s '[.[].profile | select(.calls) | . as $profile |
		reduce .calls[] as [$caller, $function, $samples] ([]; . + [{
			$samples,
			broken: ($profile.functions[$function] == "(broken stack)" or
				 ($caller > 0 and .[$caller - 1].broken))
		}]) | .[]] |
		"\(map(.samples) | add // 0) \(map(select(.broken | not).samples) | add // 0)"' "$trace"
}

for program
do
	rm -rf "$work"
	mkdir -p "$work"
	all=0
	while test "$all" -lt $min_samples
	do
		before=$all
		play >/dev/null
		counts=$(count)
		all=${counts% *} whole=${counts#* }
		test "$all" -gt "$before" || die "$program takes no samples"
	done
	say "$program: $whole of $all stacks are whole"
	test $((whole * 100)) -ge $((all * 99)) || die "that is less than 99%; see $trace"

	# Whole stacks are of no use unless they are also right.
	"$BUILD/bin/git" trace2 export --format=folded --by=cpu "$trace" >"$work/folded"
	for stack in ';main;cmd_main;.*;cmd_log;.*;git_inflate;inflate[; ]' \
		';threaded_find_deltas;.*find_deltas;.*create_delta' \
		';cmd_ls_files;.*;read_directory;'
	do
		grep -e "$stack" "$work/folded" >/dev/null ||
		die "no stack in $work/folded matches '$stack'"
	done
done
