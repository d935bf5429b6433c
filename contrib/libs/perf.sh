#!/bin/sh
# usage: perf.sh <version suffix>
#
# Run p0214 on three builds: with no frame pointers, as "make" builds Git, and
# with Gitaly's options.

set -eu
. contrib/lib.sh
. contrib/gitaly/meson.sh

meson_build "$1"
PERF_BUILDS="no-frame-pointers=$BUILD/no-frame-pointers/git patched=$BUILD/git gitaly=$meson_output" \
	exec contrib/perf/run.sh p0214
