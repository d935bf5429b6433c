#!/bin/sh
# Make build/demo/sample.git, with 3,000 commits of text from Git's source.

set -eu
. contrib/lib.sh
isolate_git

repository=$BUILD/demo/sample.git
test -d "$repository" && exit
PATH=$BUILD/bin:$PATH

say "Making a repository to trace"
read -r _ base <"$BUILD/release"
rm -rf "$repository.tmp"
git init -q --bare -b main "$repository.tmp"
(
	cd "$BUILD/git" &&
	git ls-tree -r --name-only "$base" | grep -E '^[A-Za-z0-9_/.-]*\.(c|h|sh|adoc|perl)$' |
	perl "$top/contrib/demo/history.perl" 3000
) | git -C "$repository.tmp" fast-import --quiet
git -C "$repository.tmp" repack -adfq --no-write-bitmap-index
git -C "$repository.tmp" rev-parse -q --verify v3000 >/dev/null
mv "$repository.tmp" "$repository"
