#!/bin/sh
# usage: branch.sh <version suffix>
#
# Gitaly's build fetches Git from a repository. Make one, build/gitaly.git,
# whose branch is the release and then a commit for each patch.

set -eu
. contrib/lib.sh
. contrib/stack/lib.sh

read_release
repository=$BUILD/gitaly.git
branch=trace2-tree

test -d "$repository" || git init -q --bare --template= -b $branch "$repository"
git -C "$repository" fetch -q --no-tags "$tree" "+HEAD:refs/heads/$branch"

cat <<EOF
The branch $branch of $repository has the patched tree.
Push it where you like, or build it from there, in Gitaly's source:

    make build-bundled-git-master \\
        GIT_REPO_URL=file://$repository \\
        GIT_VERSION_MASTER=$(git -C "$repository" rev-parse $branch) \\
        OVERRIDE_GIT_VERSION=$version$1

Documentation/trace2-gitaly.adoc has the options for tracing and frame pointers.
EOF
