#!/bin/sh
# Write the commits of build/git back: new files to the project, edits to
# Git's own files to patches/. A patch that still gives its commit is left
# alone, so that shifted line numbers cause no churn.

set -eu
. contrib/lib.sh
. contrib/stack/lib.sh

read_release
start_stack
out=$scratch/out
mkdir "$out"
: >"$out/series"

is_mid_rebase && die "finish the rebase in $tree first"
test -z "$(tree_git status --porcelain --untracked-files=no)" ||
die "$tree has uncommitted changes. Commit them as a new patch, or fold" \
    "them into one with 'make amend PATCH=<number>'."
has_unsaved_commits || {
	say "Nothing to save."
	exit 0
}

if tree_git log --format=%s "$base.." | grep -qE '^(fixup|squash|amend)! '
then
	GIT_EDITOR=: tree_git rebase -q -i --autosquash "$base" ||
	die "resolve the conflict in $tree, finish the rebase and save again"
fi

blob_at () {
	stack_git rev-parse -q --verify "$1:$2" || :
}

# Our files that changed in build/git, unless they changed here as well.
tree_git diff-tree -r --name-only --diff-filter=A "$base" HEAD >"$scratch/ours"
tree_git diff-tree -r --name-only refs/stack/applied HEAD |
grep -xF -f "$scratch/ours" >"$scratch/changed" || :
while read -r path
do
	test -e "$path" || continue
	case $(git hash-object --no-filters "$path") in
	"$(blob_at refs/stack/applied "$path")" | "$(blob_at HEAD "$path")") ;;
	*) die "$path was changed both here and in $tree; make the two agree" ;;
	esac
done <"$scratch/changed"
xargs -r tar -C "$tree" -cf "$scratch/changed.tar" <"$scratch/changed"
test ! -e "$scratch/changed.tar" || tar -xmf "$scratch/changed.tar"

while read -r patch
do
	echo "$patch $(patch_message "$patch" | sed 1q)"
done <"$scratch/patches" >"$scratch/subjects"

# new_name <subject>: the first free number after that of the patch before.
new_name () {
	next=$(tail -n 1 "$out/series" | sed 's/^0*\([0-9]*\)-.*/\1/')
	next=$((${next:-100} + 1))
	while printf '%s\n' patches/* "$out"/* | grep -q "/$(printf %04d "$next")-"
	do
		next=$((next + 1))
	done
	printf '%04d-%s.patch\n' "$next" \
		"$(echo "$1" | sed -e 's/[^A-Za-z0-9_]\{1,\}/-/g' | cut -c1-52 | sed 's/-$//')"
}

# save_commit <commit> <path of its patch, if it has one>
# shellcheck disable=SC2046,SC2031
save_commit () {
	stack_git log -1 --format=%B "$1" | git stripspace >"$scratch/message"
	{
		tree_git diff-tree -r --name-only --diff-filter=A "$1^" "$1" | sed 's/^/File: /'
		test -z "$2" || patch_field Extends "$2" | sed 's/^/Extends: /'
	} >"$scratch/fields"
	set -- "$1" "$2" $(sed 's/^/:!/' "$scratch/ours")
	commit=$1 patch=$2
	shift 2

	if test -n "$patch" &&
	   patch_message "$patch" | git stripspace | cmp -s - "$scratch/message" &&
	   test "$(patch_field File "$patch" | sort)" = "$(sed -n 's/^File: //p' "$scratch/fields" | sort)" &&
	   index_git read-tree "$commit^" && apply_diff "$patch"
	then
		register_files $(patch_field File "$patch")
		flush_staged
		tree_git diff-tree -r --quiet "$(index_git write-tree)" "$commit" -- "$@" && return
	fi

	# Leave out of the diff the lines that registering the files will add.
	index_git read-tree "$commit^"
	register_files $(sed -n 's/^File: //p' "$scratch/fields")
	cp /dev/null "$scratch/registered"
	test ! -e "$scratch/staged" || mv "$scratch/staged" "$scratch/registered"
	index_git read-tree "$commit"
	while read -r _ blob list
	do
		stack_git cat-file blob "$commit^:$list" >"$scratch/before"
		stack_git cat-file blob "$blob" | grep -vxF -f "$scratch/before" >"$scratch/added" || :
		stack_git cat-file blob "$commit:$list" | grep -vxF -f "$scratch/added" | stage "$list"
	done <"$scratch/registered"
	flush_staged
	write_patch "$scratch/message" "$scratch/fields" \
		"$commit^" "$(index_git write-tree)" "$@" >"$out/$name"
}

tree_git rev-list "$base..refs/stack/applied" >"$scratch/applied"
for commit in $(tree_git rev-list --reverse "$base..")
do
	subject=$(stack_git log -1 --format=%s "$commit")
	patch=$(subject=$subject awk '{ p = $1; sub(/^[^ ]* /, "") }
		$0 == ENVIRON["subject"] { print p; exit }' "$scratch/subjects")
	name=${patch##*/}
	test -n "$name" || name=$(new_name "$subject")
	grep -qxF "$name" "$out/series" && die "two commits have the subject '$subject'"
	test -n "$patch" && grep -qx "$commit" "$scratch/applied" ||
	save_commit "$commit" "$patch"
	echo "$name" >>"$out/series"
done

# On another release than the default, a change must not reach the common patch.
while read -r name
do
	test -f "$out/$name" || continue
	target=patches/$name
	test "$version" = "$(pinned_release 1)" || ! test -f "$target" ||
	target=patches/$version/$name
	mkdir -p "${target%/*}"
	mv "$out/$name" "$target"
	say "Wrote $target"
done <"$out/series"
sed 's|.*/||' "$scratch/patches" | grep -vxF -f "$out/series" | while read -r name
do
	rm -f "patches/$name" patches/*/"$name"
	say "Removed patches/$name"
done
write_if_changed patches/series <"$out/series"
stack_git update-ref refs/stack/applied HEAD
