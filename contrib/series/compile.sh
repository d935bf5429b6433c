#!/bin/sh
# Compile what each commit of build/git touches, and all of ours that depends
# on it, with warnings as errors. Linking every commit would take many times as
# long, so only see to it that each Trace2 symbol in use is defined.

set -eu
. contrib/lib.sh
. contrib/build/flags.sh
. contrib/stack/lib.sh

read_release
contrib/libs/build.sh
work=$BUILD/commits
list_patches >"$scratch/patches"
unset MAKEFLAGS MAKELEVEL GIT_VERSION

contrib/stack/checkout.sh "$work" stock
cat contrib/build/git.mak "$libs/git.mak" - <<EOF | write_if_changed "$work/config.mak"
GIT_VERSION = $version
CC = ${CC:-cc}
DEVELOPER = 1
CFLAGS = -O0 -Wall
EOF

# sources <commit>: ours and Trace2's, and any other that the commit touches.
sources () {
	{
		stack_git diff-tree -r --name-only --diff-filter=A "$base" "$1"
		stack_git diff-tree -r --name-only "$1^" "$1"
		stack_git ls-tree -r --name-only "$1" trace2 trace2.c
	} | grep '\.c$' | grep -v '^compat/' | sort -u
}

stack_git grep -ohE '\<(cmd_+)?(tr2|trace2)[a-z_0-9]*' "$base" -- '*.h' >"$scratch/stock"

for commit in $(stack_git rev-list --reverse "$base..HEAD")
do
	read -r patch
	stack_git diff-tree -r --name-only "$commit^" "$commit" | grep -q '\.[ch]$' || continue
	git -C "$work" checkout -q -f --detach "$commit"
	objects=$(sources "$commit" | sed 's/\.c$/.o/')

	# shellcheck disable=SC2086
	make -s -C "$work" -j"${JOBS:-$(nproc)}" $objects >"$scratch/log" 2>&1 </dev/null ||
	die "$patch does not compile:" "$(tail -n 30 "$scratch/log")" "The tree is in $work."

	# shellcheck disable=SC2086
	missing=$(cd "$work" && nm -g -P $objects | awk '
		$1 !~ /^(cmd_+)?(tr2|trace2)/ || NF < 2 { next }
		$2 == "U" { used[$1] = 1; next }
		{ defined[$1] = 1 }
		END { for (name in used) if (!(name in defined)) print name }' |
		grep -vxF -f "$scratch/stock") || :
	test -z "$missing" || die "$patch uses what no patch so far defines:" "$missing"
done <"$scratch/patches"
say "Each of the $(wc -l <"$scratch/patches") commits compiles."
