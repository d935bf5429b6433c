#!/bin/sh
# usage: tarball.sh <version suffix>
#
# Pack an installation into build/dist/, and write its checksum beside it.

set -eu
. contrib/lib.sh
. contrib/build/flags.sh

read -r version _ <"$BUILD/release"
name=git-$version$1-$(uname -s | tr '[:upper:]' '[:lower:]')-$target_cpu
stage=$BUILD/dist.tmp

rm -rf "$stage"
contrib/dist/install.sh "$stage" "/$name"
tar -c -z --sort=name --owner=0 --group=0 --numeric-owner \
	-C "$stage" -f "$stage/$name.tar.gz" "$name"

mkdir -p "$BUILD/dist"
mv "$stage/$name.tar.gz" "$BUILD/dist"
rm -rf "$stage"
cd "$BUILD/dist"
sha256sum "$name.tar.gz" >"$name.tar.gz.sha256"
say "Wrote $BUILD/dist/$name.tar.gz"
