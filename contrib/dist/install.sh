#!/bin/sh
# usage: install.sh <destination folder> <prefix>
#
# Copy the built Git, which runs wherever it is put, and add man pages and the
# project's guides. Files that are not ours are left alone.

set -eu
. contrib/lib.sh
unset MAKEFLAGS MAKELEVEL GIT_VERSION PREFIX DESTDIR
umask 022

# Neither sh nor make expands the tilde in "make install PREFIX=~/opt".
prefix=$2
case $prefix in
\~ | \~/*) prefix=$HOME${prefix#?} ;;
/*) ;;
*) die "PREFIX is '$prefix'; it must be an absolute path" ;;
esac
root=$1$prefix

case ${MAN_PAGES:=ours} in
ours)
	pages=$(cd Documentation && awk 'FNR == 1 && /^git.*\([157]\)$/ {
		sub(/\(/, "."); sub(/\)/, ""); print
	}' git*.adoc)
	;;
all) pages='man' ;;
none) pages= ;;
*) die "MAN_PAGES is '$MAN_PAGES'; it must be 'ours', 'all' or 'none'" ;;
esac

mkdir -p "$root" 2>/dev/null && test -w "$root" ||
die "cannot write to $root; choose another PREFIX, or run this as root"

stage=$(mktemp -d "$BUILD/install.XXXXXX")
trap 'rm -rf "$stage"' EXIT
trap 'exit 130' HUP INT TERM
cp -PR "$BUILD/bin" "$BUILD/libexec" "$BUILD/share" "$stage"
rm "$stage/bin/.installed"

if test -n "$pages"
then
	contrib/source/packages.sh man
	# Debian's asciidoc runs the first python3 that it finds, but needs Debian's.
	asciidoc --version >/dev/null 2>&1 || PATH=/usr/bin:$PATH
	manual=$BUILD/git/Documentation
	# shellcheck disable=SC2086
	make -C "$manual" --no-print-directory -j"${JOBS:-$(nproc)}" $pages
	test "$MAN_PAGES" = ours || pages=$(cd "$manual" && echo *.[157])
	for page in $pages
	do
		install -D -m 644 "$manual/$page" "$stage/share/man/man${page##*.}/$page"
	done
fi

guides=$stage/share/doc/git-trace2
mkdir -p "$guides"
cp COPYING "$guides"
# The man pages too, since the guides link to their sources.
cp -R Documentation/*.adoc Documentation/trace2 "$guides"
contrib/build/manifest.sh >"$guides/manifest.txt"
# These libraries are linked in, and their licences ask to go with them.
for licence in zlib/LICENSE pcre2/LICENCE pcre2/LICENCE.md expat/expat/COPYING iconv/COPYING.LIB
do
	test ! -f "$BUILD/libs/src/$licence" ||
	cp "$BUILD/libs/src/$licence" "$guides/COPYING.${licence%%/*}"
done

# Unlike cp, tar replaces a running program and does not write through a link.
chmod -R u=rwX,go=rX "$stage"
# It gets no folders, so that those which are there keep their owner and mode.
(cd "$stage" && find bin libexec share -type d) | (cd "$root" && xargs mkdir -p)
# shellcheck disable=SC2046
(cd "$stage" && tar -c -f all.tar $(find bin libexec share ! -type d))
tar -x --no-same-owner -C "$root" -f "$stage/all.tar"
