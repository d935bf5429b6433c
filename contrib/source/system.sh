#!/bin/sh
# Fail on a system where the build cannot work, before anything is fetched.

set -eu
. contrib/lib.sh

system=$(uname -s)
test "$system" = Linux ||
die "this builds only on Linux, and this system is $system." \
    "Use a Linux container or virtual machine."
