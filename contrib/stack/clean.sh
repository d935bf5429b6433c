#!/bin/sh
# Remove all that was built, but neither downloads nor work that was not saved.

set -eu
. contrib/lib.sh
. contrib/stack/lib.sh

if stack_git rev-parse -q --verify refs/stack/applied >/dev/null 2>&1
then
	if is_mid_rebase || has_unsaved_commits ||
	   test -n "$(tree_git status --porcelain)$(tree_git stash list)"
	then
		die "$tree has work that is not in patches/." \
		    "Run 'make save' to keep it, or remove the folder yourself."
	fi
fi
find "$BUILD" -mindepth 1 -maxdepth 1 ! -name downloads -exec rm -rf {} +
