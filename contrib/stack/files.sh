# shellcheck shell=sh disable=SC2154
# Sourced after lib.sh. Stages our own files as they are at one patch: in their
# final state, less what $scratch/to-come says that later patches bring.

# stage <path> [<mode>]
stage () {
	stage_mode=${2:-100644}
	test ! -x "$top/$1" || stage_mode=100755
	stage_blob=$(stack_git hash-object -w --no-filters --stdin) &&
	printf '%s %s\t%s\n' "$stage_mode" "$stage_blob" "$1" >>"$scratch/staged"
}

flush_staged () {
	touch "$scratch/staged" &&
	index_git update-index --index-info <"$scratch/staged" &&
	rm "$scratch/staged"
}

# without_row <name>: a row goes on to the line that closes its parenthesis.
without_row () {
	awk -v name="$1" '
		$0 ~ "^\tROW\\(" name "[,)]" { in_row = 1 }
		!in_row { print }
		/\) \\$/ { in_row = 0 }'
}

# without_hunks <patch> <path>: lines around a hunk may have changed since.
without_hunks () {
	mkdir -p "$(dirname "$scratch/earlier/$2")" &&
	cat >"$scratch/earlier/$2" &&
	GIT_DIR=/dev/null git -C "$scratch/earlier" apply -R -C0 --unidiff-zero \
		--whitespace=nowarn --include="$2" "$top/$1" 2>"$scratch/apply.log" ||
	die "$1 has a hunk for $2 whose lines are not in that file:" \
	    "$(sed 's/^/    /' "$scratch/apply.log")" "Make the two agree."
	cat "$scratch/earlier/$2"
}

# check_address <patch> <path> <sed address>
check_address () {
	# A range whose end is missing would take all the rest.
	{ cat "$2" && echo && echo @end; } | sed -n "${3}p" >"$scratch/addressed" &&
	test -s "$scratch/addressed" &&
	case $3 in
	*'$') ;;
	*) test "$(tail -n 1 "$scratch/addressed")" != @end ;;
	esac ||
	die "$1: the address $3 does not match in $2"
}

# stage_file <path>
stage_file () {
	test -f "$1" || die "a patch lists the file $1, which does not exist"
	cp "$1" "$scratch/file"
	: >"$scratch/omit"
	grep "^[^ ]* $1 " "$scratch/to-come" | sed '1!G;h;$!d' >"$scratch/latest-first"
	while read -r later _ what
	do
		case $what in
		@hunks) without_hunks "$later" "$1" ;;
		@row*) without_row "${what#* }" ;;
		*)
			check_address "$later" "$1" "$what"
			printf '%sd\n' "$what" >>"$scratch/omit"
			continue
			;;
		esac <"$scratch/file" >"$scratch/part" || exit
		mv "$scratch/part" "$scratch/file"
	done <"$scratch/latest-first"
	if test -s "$scratch/omit"
	then
		# The substitution drops blank lines that are left at the end.
		kept=$(sed -f "$scratch/omit" "$scratch/file") || exit
		printf '%s\n' "$kept" >"$scratch/file"
	fi
	stage "$1" <"$scratch/file"
}

# register_files (add | remove) <path>...: in the lists of Git's build.
register_files () {
	action=$1
	shift
	lists=$(awk -v files="$*" -f contrib/stack/register.awk </dev/null)
	for list in $lists
	do
		index_git cat-file blob ":$list" >"$scratch/list" &&
		awk -v action="$action" -v list="$list" -v files="$*" \
			-f contrib/stack/register.awk "$scratch/list" >"$scratch/part" &&
		stage "$list" "$(index_git ls-files -s "$list" | cut -c1-6)" <"$scratch/part" || exit
	done
}

pass_patch () {
	grep -v "^$1 " "$scratch/to-come" >"$scratch/part" || :
	mv "$scratch/part" "$scratch/to-come"
}

# Add to the index what the patch brings besides its hunks for Git's files.
# shellcheck disable=SC2086
add_files () {
	new_files=$(patch_field File "$1" | xargs)
	extended=$(grep "^$1 " "$scratch/to-come" | cut -d' ' -f2 | sort -u)
	pass_patch "$1"
	for path in $new_files $(patch_field Needs "$1") $extended
	do
		stage_file "$path"
	done
	register_files add $new_files
	flush_staged
}
