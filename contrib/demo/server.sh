#!/bin/sh
# usage: server.sh <folder>
#
# Make the repositories of a small server there, for day.perl. Two of them have
# something wrong with them.

set -eu
. contrib/lib.sh
isolate_git
PATH=$BUILD/bin:$PATH

server=$1
sample=$BUILD/demo/sample.git

# create <name> <tag>: with the history of the sample up to there.
create () {
	git clone -q --bare "$sample" "$server/$1.git"
	git -C "$server/$1.git" update-ref refs/heads/main "$2"
	git -C "$server/$1.git" config receive.autoGC false
}

maintain () {
	git -C "$server/$1.git" multi-pack-index write --bitmap --no-progress
	git -C "$server/$1.git" commit-graph write --reachable --no-progress
}

rm -rf "$server"
create acme/platform v3000
maintain acme/platform
create tools/deploy v500
maintain tools/deploy
create client v1000

create acme/website v1000
maintain acme/website
mkdir -p "$server/acme/website.git/hooks"
printf '#!/bin/sh\nsleep 0.12\n' >"$server/acme/website.git/hooks/pre-receive"
chmod +x "$server/acme/website.git/hooks/pre-receive"

# It has many branches, and no commit-graph.
create acme/monorepo v3000
git -C "$server/acme/monorepo.git" rev-list main |
awk '{ print "create refs/heads/topic-" NR, $1 }' |
git -C "$server/acme/monorepo.git" update-ref --stdin
git -C "$server/acme/monorepo.git" pack-refs --all
