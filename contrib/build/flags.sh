# shellcheck shell=sh disable=SC2034
# Sourced after contrib/lib.sh. What the builds of Git and of its libraries share.

libs=$BUILD/libs

case ${LIBRARIES:=source} in
source | system) ;;
*) die "LIBRARIES is '$LIBRARIES'; it must be 'source' or 'system'" ;;
esac

# What the compiler builds for, which need not be what this machine runs.
target_cpu=$(${CC:-cc} -dumpmachine 2>/dev/null | cut -d- -f1)
target_libc () {
	if echo '#include <limits.h>' | ${CC:-cc} -E -dM - | grep __GLIBC__ >/dev/null
	then
		echo glibc
	else
		echo other
	fi
}

case ${FRAME_POINTERS:=yes}:$target_cpu in
# Only on Arm does the first flag leave out functions that call no other.
yes:aarch64) frame_flags='-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer' ;;
yes:*) frame_flags=-fno-omit-frame-pointer ;;
no:*) frame_flags=-fomit-frame-pointer ;;
*) die "FRAME_POINTERS is '$FRAME_POINTERS'; it must be 'yes' or 'no'" ;;
esac
cflags="-g -O2 $frame_flags"

# Stacks break in the qsort() of glibc. Git has the same merge sort, in C.
git_flags=$frame_flags
test "$FRAME_POINTERS" = no || git_flags="$git_flags -DINTERNAL_QSORT"

case ${FUNCTION_ORDER:=yes} in
yes | no) ;;
*) die "FUNCTION_ORDER is '$FUNCTION_ORDER'; it must be 'yes' or 'no'" ;;
esac

# Set layout_cflags and layout_ldflags to what layout.sh needs. The name of its
# script changes with its text, so that both of Git's build systems link again.
order_functions () {
	test "$FUNCTION_ORDER" = yes || return 0
	layout=$BUILD/layout/$(contrib/build/layout.sh | sha256sum | cut -c1-16).ld
	mkdir -p "$BUILD/layout"
	contrib/build/layout.sh | write_if_changed "$layout"
	layout_cflags='-ffunction-sections -fdata-sections'
	layout_ldflags=-Wl,-T,$layout
}
layout_cflags='' layout_ldflags=''

# Fail if a flag of the user's or of a library's build has undone ours. Files
# that were not built, and machines that the checker cannot judge, pass.
check_frame_pointers () {
	test "$FRAME_POINTERS" = yes || return 0
	for built
	do
		test -f "$built" || continue
		verdict=$(contrib/build/frame-pointers.sh --no-libraries "$built" 2>&1) ||
		case $? in
		1) die "$built does not keep frame pointers:" "$verdict" \
		       "Check your compiler flags, or say FRAME_POINTERS=no." ;;
		*) say "warning: frame pointers were not checked:" "$verdict" ;;
		esac
	done
}

# check_programs <file with their flags> <program>...
check_programs () {
	# A sanitizer's library, the user's own libiconv and the C library in a
	# static link are not ours to fix.
	if grep -q sanitize= "$1" || test -n "${ICONV_PREFIX-}" ||
	   ! readelf -l "$2" 2>/dev/null | grep INTERP >/dev/null
	then
		shift
		(check_frame_pointers "$@") 2>/dev/null ||
		say "note: perf's stacks will break in the sanitizer, libiconv or libc that is linked in"
	else
		shift
		check_frame_pointers "$@"
	fi
}
