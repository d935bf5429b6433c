#!/bin/sh
# Say whether ELF files, and the libraries that they load, keep frame pointers.

set -eu
LC_ALL=C
export LC_ALL

usage="usage: frame-pointers.sh [<options>] <file>...

    --no-libraries      do not check the libraries that a file loads
    --except=<pattern>  report, but do not fail for, files of this name
    --list              name the functions that have no frame pointer

Exits 0 if all keep frame pointers, 1 if one does not, 2 if it cannot tell."

libraries=yes list='' exceptions='' status=0
while test $# -gt 0
do
	case $1 in
	--no-libraries) libraries= ;;
	--except=?*) exceptions="$exceptions ${1#*=}" ;;
	--list) list=yes ;;
	-h | --help) echo "$usage" && exit ;;
	--) shift && break ;;
	-*) echo "$usage" >&2 && exit 2 ;;
	*) break ;;
	esac
	shift
done
test $# -gt 0 || { echo "$usage" >&2 && exit 2; }
command -v readelf >/dev/null ||
{ echo "error: readelf is missing; install binutils" >&2 && exit 2; }

# report <file> <exit code> <verdict> <reason>
report () {
	set -f
	for pattern in $exceptions
	do
		# shellcheck disable=SC2254
		case ${1##*/} in
		$pattern) set -- "$1" 0 "$3" "$4 (excepted)" && break ;;
		esac
	done
	printf '%-7s %s: %s\n' "$3" "$1" "$4"
	test "$2" -le "$status" || status=$2
}

name_functions () {
	{
		readelf -W --syms "$1" 2>/dev/null
		echo "$2"
	} | awk '
		$4 == "FUNC" { name[$2] = $8 }
		NF == 1 { print "            " ($1 in name ? name[$1] : "0x" $1) }
	'
}

check () {
	machine=$(readelf -h "$1" 2>/dev/null | sed -n 's/^ *Machine: *//p' | sed 1q)
	case $machine in
	*X86-64 | AArch64) ;;
	'') report "$1" 2 unknown "not a readable ELF file" && return ;;
	*) report "$1" 2 unknown "cannot judge code for $machine" && return ;;
	esac

	found=$(readelf -W --debug-dump=frames "$1" 2>/dev/null |
		awk -v machine="$machine" -f "$(dirname "$0")/frame-pointers.awk")
	read -r with without <<-EOF
	${found##*total }
	EOF
	reason="$with of $((with + without)) functions that use the stack have a frame pointer"

	# Allow for a few routines from the compiler's own library, but for
	# fewer than any library that was linked in would bring.
	if test $((with + without)) = 0
	then
		report "$1" 2 unknown "no call-frame information for a function that uses the stack"
	elif test "$without" -le 4 && test $((without * 100)) -le "$with"
	then
		report "$1" 0 yes "$reason"
	elif test "$with" -gt "$without"
	then
		report "$1" 1 partly "$reason"
	else
		report "$1" 1 no "$reason"
	fi
	test -z "$list" || name_functions "$1" "$found"
}

for file
do
	case $file in
	*/*) ;;
	*) file=./$file ;;
	esac
	check "$file"
	test -n "$libraries" || continue
	while read -r library
	do
		case $library in
		'') ;;
		*' => not found') report "${library%% *}" 2 unknown "the loader cannot find it" ;;
		*) check "$library" ;;
		esac
	done <<-EOF
	$(ldd "$file" 2>/dev/null |
		sed -n -e '/ => not found$/p' -e 's|^[^/]*\(/.*\) (0x[0-9a-f]*)$|\1|p')
	EOF
done
exit "$status"
