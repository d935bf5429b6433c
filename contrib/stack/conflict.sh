# shellcheck shell=sh disable=SC2154
# Sourced after hunks.sh. Leaves the files that a patch does not fit in
# build/conflict/<release>/<number>/, with conflict markers. Beside that folder,
# <number>.state has "<patch> <parent> <tree with the hunks that fit> <checksum>".

conflicts=$BUILD/conflict/$version

checksum_of_folder () (
	cd "$1" && find . -type f -exec cksum {} + | sort | cksum | cut -d' ' -f1
)

# What someone has begun to resolve is kept.
forget_untouched_conflicts () {
	for state in "$conflicts"/*.state
	do
		test -f "$state" || continue
		if ! test -d "${state%.*}" ||
		   test "$(checksum_of_folder "${state%.*}")" = "$(cut -d' ' -f4 "$state")"
		then
			rm -rf "$state" "${state%.*}"
		fi
	done
}

# leave_conflict <patch> <parent commit>: the index gets the hunks that fit.
leave_conflict () {
	name=${1##*/}
	folder=$conflicts/${name%%-*}
	rm -rf "$scratch/marked" && mkdir "$scratch/marked"
	: >"$scratch/misfits"

	split_hunks <"$scratch/diff" >"$scratch/all-hunks"
	while read -r hunk path _
	do
		apply_to_index "$hunk" || echo "$hunk $path" >>"$scratch/misfits"
	done <"$scratch/all-hunks"

	cut -d' ' -f2 "$scratch/misfits" | cat - "$scratch/stale" | cut -d' ' -f1 |
	sort -u | while read -r path
	do
		mkdir -p "$(dirname "$scratch/marked/$path")"
		index_git cat-file blob ":$path" >"$scratch/marked/$path" 2>/dev/null || :
		echo "    $folder/$path"
	done >"$scratch/paths"
	while read -r hunk path
	do
		patch -s -f --merge --no-backup-if-mismatch \
			"$scratch/marked/$path" "$hunk" >/dev/null || test $? = 1 ||
		die "GNU patch could not merge a hunk of $1 into $path"
	done <"$scratch/misfits"

	say "$1 does not apply to Git $version:" "$(cat "$scratch/paths")"
	test ! -s "$scratch/stale" ||
	say "    It was amended where $(override_of "$1") replaces it."
	test ! -d "$folder" || return 0
	mkdir -p "$conflicts"
	mv "$scratch/marked" "$folder"
	echo "$1 $2 $(index_git write-tree) $(checksum_of_folder "$folder")" >"$folder.state"
}
