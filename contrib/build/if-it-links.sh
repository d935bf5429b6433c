#!/bin/sh
# usage: if-it-links.sh <flag> <compiler> [<other flag>...]
#
# Print the flag if a program links with it. Not every linker takes the script of
# layout.sh; gold, for one, does not.

set -eu

flag=$1
shift
program=$(mktemp)
trap 'rm -f "$program"' EXIT

if echo 'int main(void) { return 0; }' | "$@" "$flag" -x c -o "$program" - 2>/dev/null
then
	echo "$flag"
fi
