#!/bin/sh
# usage: needed-glibc.sh <program>...
#
# Print the oldest version of glibc that loads all these programs: the newest
# among the versions of their symbols. Print nothing if they do not use glibc.

set -eu

versions=$(LC_ALL=C readelf -W --version-info "$@")

# Packed relocations came with 2.36, and have a name in place of a number.
echo "$versions" |
sed -n -e 's/GLIBC_ABI_DT_RELR/GLIBC_2.36/' -e 's/.* Name: GLIBC_\([0-9.]*\) .*/\1/p' |
sort -t . -k 1,1n -k 2,2n -k 3,3n | tail -n 1
