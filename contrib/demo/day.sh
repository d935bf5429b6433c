#!/bin/sh
# usage: day.sh <trace> <requests>
#
# Record a day of a small server, whose repositories are left in a folder beside
# the trace.

set -eu
. contrib/lib.sh
isolate_git
PATH=$BUILD/bin:$PATH
GIT_AUTHOR_NAME=Demo GIT_AUTHOR_EMAIL=demo@example.invalid
GIT_COMMITTER_NAME=Demo GIT_COMMITTER_EMAIL=demo@example.invalid
export GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL

server=$(cd "$(dirname "$1")" && pwd -P)/repositories
contrib/demo/server.sh "$server"
perl contrib/demo/day.perl "$server" "$2" >"$1"
