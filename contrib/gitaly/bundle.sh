#!/bin/sh
# usage: bundle.sh <version suffix>
#
# Build the three programs that Gitaly embeds, under its names, and a manifest
# of all that they were made from.

set -eu
. contrib/lib.sh
. contrib/gitaly/meson.sh

programs='git git-remote-http git-http-backend'
bundle=$BUILD/gitaly
suffix=${GITALY_SUFFIX:-master}
case $suffix in
*[!A-Za-z0-9._-]*) die "GITALY_SUFFIX is '$suffix'; it may hold only letters, digits and ._-" ;;
esac

# Git would warn about these on every run, or silently not trace.
case ${DEFAULT_TRACE2_TREE-} in
'' | /* | af_unix:/* | af_unix:stream:/* | af_unix:dgram:/*) ;;
*) die "DEFAULT_TRACE2_TREE must be an absolute path, or af_unix:<absolute path>" ;;
esac
case ${DEFAULT_TRACE2_TREE_LIVE-} in
'' | /*) ;;
*) die "DEFAULT_TRACE2_TREE_LIVE must be an absolute path" ;;
esac
echo "${DEFAULT_TRACE2_TREE_SAMPLE:-1}" | grep -Eqx '0(\.[0-9]+)?|1(\.0+)?' ||
die "DEFAULT_TRACE2_TREE_SAMPLE must be a share from 0 to 1, such as 0.01"

manifest () {
	contrib/build/manifest.sh
	echo "compiler: $(${CC:-cc} --version | sed 1q)"
	sed "s/^/meson option: /; s|$BUILD|build|g" "$BUILD/meson/options"
	for program in $programs
	do
		file=gitaly-$program-$suffix
		echo "program: $file"
		(cd "$bundle" && sha256sum "$file") | sed 's/^/    /'
		readelf -d "$bundle/$file" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/    needs \1/p'
	done
}

# shellcheck disable=SC2086
meson_build "$1" $programs

mkdir -p "$bundle"
for program in $programs
do
	check_programs "$BUILD/meson/options" "$meson_output/$program"
	install "$meson_output/$program" "$bundle/gitaly-$program-$suffix"
done
manifest >"$bundle/manifest-$suffix.txt"

say "The bundle is in $bundle"
test -n "${DEFAULT_TRACE2_TREE-}" ||
say "note: Gitaly cannot turn the tree target on; to build a destination in, say" \
    "    make gitaly-git DEFAULT_TRACE2_TREE=<file, folder or socket>"
