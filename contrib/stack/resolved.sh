#!/bin/sh
# Write the patch that did not apply back from build/conflict. On another
# release than the default, it becomes that release's version of the patch.

set -eu
. contrib/lib.sh
. contrib/stack/lib.sh

read_release
conflict=$BUILD/conflict
test -f "$conflict.patch" || die "there is no conflict to resolve"
read -r patch parent <"$conflict.patch"

rejects=$(find "$conflict" -name '*.rej')
test -z "$rejects" || die "remove these once you have made their changes:" "$rejects"

target=patches/${patch##*/}
test "$version" = "$(pinned_release 1)" || target=patches/$version/${patch##*/}

git -C "$conflict" add -u
patch_message "$patch" >"$scratch/message"
for name in File Extends
do
	patch_field "$name" "$patch" | sed "s/^/$name: /"
done >"$scratch/fields"
write_patch "$scratch/message" "$scratch/fields" \
	"$parent" "$(git -C "$conflict" write-tree)" >"$scratch/patch"
mkdir -p "${target%/*}"
mv "$scratch/patch" "$target"
rm -rf "$conflict" "$conflict.patch"
stack_git worktree prune
say "Wrote $target"
