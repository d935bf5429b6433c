# shellcheck shell=sh disable=SC2154
# Sourced after contrib/lib.sh. Turns a patch into a commit of build/git.
#
# All of it happens in a private index, so that a failure or an interruption
# leaves the work tree as it was.

isolate_git
LC_ALL=C
export LC_ALL

tree=$BUILD/git
scratch=$(mktemp -d "$BUILD/stack.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' HUP INT TERM

# Patches name no person: whoever submits them puts their own name on them.
project_name='The trace2 tree project'
project_email='trace2-tree@example.invalid'

stack_git () {
	git --git-dir="$tree/.git" "$@"
}

# The date is fixed so that the same inputs give the same commits.
as_project () {
	GIT_AUTHOR_NAME=$project_name GIT_AUTHOR_EMAIL=$project_email \
	GIT_COMMITTER_NAME=$project_name GIT_COMMITTER_EMAIL=$project_email \
	GIT_AUTHOR_DATE='@1798156800 +0000' GIT_COMMITTER_DATE='@1798156800 +0000' \
	"$@"
}

tree_git () {
	as_project git -C "$tree" "$@"
}

index_git () {
	GIT_INDEX_FILE=$scratch/index stack_git "$@"
}

stack_init () {
	test -e "$tree/.git/info/attributes" && return
	git init -q --template= -b stack "$tree"
	mkdir -p "$tree/.git/info"
	stack_git config gc.auto 0
	# Keep the release byte for byte, whatever its own attributes say.
	echo '* -text -eol -ident -filter' >"$tree/.git/info/attributes"
}

commit_tree () {
	tree_git commit-tree "$@"
}

pinned_release () {
	awk -v nr="$1" '$1 == "git" && ++seen == nr { print $2 }' contrib/source/pins
}

# Set $version and $base.
read_release () {
	# shellcheck disable=SC2034
	read -r version base <"$BUILD/release"
}

# Print the path of each patch, in order. One in patches/<version>/ stands in
# for the common one of the same name.
list_patches () {
	sed -e 's/[[:space:]]*\(#.*\)\{0,1\}$//' -e '/^$/d' patches/series |
	while read -r name
	do
		if test -f "patches/$version/$name"
		then
			echo "patches/$version/$name"
		else
			echo "patches/$name"
		fi
	done
}

# patch_field <name> <patch>...: the values of a field below the "---" line.
patch_field () {
	field=$1
	shift
	awk -v field="$field:" '
		FNR == 1 { below = 0 }
		/^---$/ { below = 1 }
		/^diff --git / { nextfile }
		below && $1 == field { sub(/^[^ ]* +/, ""); print }
	' "$@" </dev/null
}

patch_message () {
	sed -n -e '/^---$/q' -e '/^Subject: /,$p' "$1" |
	sed '1s/^Subject: \(\[PATCH\] \)\{0,1\}//'
}

stage () {
	stage_mode=100644
	test ! -x "$top/$1" || stage_mode=100755
	stage_blob=$(stack_git hash-object -w --no-filters --stdin) &&
	printf '%s %s\t%s\n' "$stage_mode" "$stage_blob" "$1" >>"$scratch/staged"
}

# stage_files <path>...: stage our files, less the lines that a patch still to
# come ($scratch/to-come) claims with "Extends: <path> <sed address>".
# shellcheck disable=SC2094
stage_files () {
	for path
	do
		test -f "$path" ||
		die "a patch lists the file $path, which does not exist"
		if grep -q "^[^ ]* $path " "$scratch/to-come"
		then
			sed -n "s|^[^ ]* $path \(.*\)|\1d|p" "$scratch/to-come" >"$scratch/omit"
			# The substitution drops blank lines that are left at the end.
			kept=$(sed -f "$scratch/omit" "$path") &&
			printf '%s\n' "$kept" >"$scratch/part" &&
			stage "$path" <"$scratch/part"
		else
			stage "$path" <"$path"
		fi || exit
	done
}

register_files () {
	for list in Makefile meson.build t/meson.build
	do
		case $list:$* in
		meson.build:*trace2/*.c* | Makefile:*.c* | t/meson.build:*t/*) ;;
		*) continue ;;
		esac
		index_git cat-file blob ":$list" >"$scratch/list" &&
		awk -v list="$list" -v files="$*" -f contrib/stack/register.awk \
			"$scratch/list" >"$scratch/part" &&
		stage "$list" <"$scratch/part" || exit
	done
}

flush_staged () {
	touch "$scratch/staged" &&
	index_git update-index --index-info <"$scratch/staged" &&
	rm "$scratch/staged"
}

# Neighbouring lines differ between releases, so settle for less context
# when the whole of it does not match.
apply_diff () {
	grep -q '^diff --git ' "$1" || return 0
	(
		# Anywhere else, "git apply" skips paths outside the current folder.
		cd "$tree" &&
		index_git apply --cached --whitespace=nowarn -C1 "$top/$1"
	) 2>"$scratch/apply.log"
}

# Note the "Extends" lines of all patches, for add_files to strike off.
start_stack () {
	list_patches | while read -r patch
	do
		test -f "$patch" || die "patches/series lists $patch, which does not exist"
		echo "$patch"
	done >"$scratch/patches" || exit
	xargs grep -H '^Extends: ' /dev/null <"$scratch/patches" |
	sed 's/:Extends: / /' >"$scratch/to-come"
}

pass_patch () {
	grep -v "^$1 " "$scratch/to-come" >"$scratch/part" || :
	mv "$scratch/part" "$scratch/to-come"
}

# Add to the index what the patch brings besides its diff.
# shellcheck disable=SC2046,SC2086
add_files () {
	new_files=$(patch_field File "$1" | xargs)
	pass_patch "$1"
	stage_files $new_files $(patch_field Extends "$1" | cut -d' ' -f1 | sort -u)
	register_files $new_files
	flush_staged
}

# write_patch <message file> <fields file> <old tree> <new tree> [<pathspec>...]
write_patch () {
	echo "From: $project_name <$project_email>"
	printf 'Subject: [PATCH] '
	git stripspace <"$1"
	echo ---
	cat "$2"
	shift 2
	old=$1 new=$2
	shift 2
	tree_git diff-tree -p --no-renames --indent-heuristic "$old" "$new" -- "$@" |
	sed -e '/^index [0-9a-f]*\.\./d' -e '1s/^/\
/'
}

has_unsaved_commits () {
	test "$(stack_git rev-parse -q --verify HEAD)" != \
		"$(stack_git rev-parse -q --verify refs/stack/applied)"
}

is_mid_rebase () {
	test -d "$tree/.git/rebase-merge" || test -d "$tree/.git/rebase-apply"
}
