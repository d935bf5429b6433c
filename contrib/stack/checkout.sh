#!/bin/sh
# usage: checkout.sh <folder> (stock | patched | <commit>)
#
# Put the release, the patched tree or a commit between them into a work tree
# of its own, for a build with other flags. Only files that differ are touched.

set -eu
. contrib/lib.sh
. contrib/stack/lib.sh

read_release
case $2 in
stock) commit=$base ;;
patched) commit=$(stack_git rev-parse HEAD) ;;
*) commit=$2 ;;
esac

if test -e "$1/.git" && git -C "$1" rev-parse -q --verify HEAD >/dev/null 2>&1
then
	git -C "$1" checkout -q -f --detach "$commit"
else
	rm -rf "$1"
	stack_git worktree prune
	mkdir -p "$1"
	tree_git worktree add -q --detach "$(cd "$1" && pwd)" "$commit"
fi
