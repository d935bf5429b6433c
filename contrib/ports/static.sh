#!/bin/sh
# Link the usual build statically, with the machine's C library, and profile it.

set -eu
. contrib/lib.sh
. contrib/ports/lib.sh

link_statically "$BUILD/git" "$BUILD/ports/static/git"
contrib/ports/stacks.sh "$BUILD/ports/static/git"
