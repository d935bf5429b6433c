#!/bin/sh
# usage: deb.sh <version suffix>
#
# Pack an installation into build/dist/ as the Debian package "git-trace2". It
# shares no path with Debian's git, and changes nothing on a server until
# git-trace2-setup is run. Its own files are in contrib/dist/debian/.

set -eu
. contrib/lib.sh
umask 022

command -v dpkg-deb >/dev/null ||
die "a Debian package can only be made where dpkg is; try 'make dist'"
contrib/source/packages.sh deb

from=contrib/dist/debian
work=$BUILD/deb.tmp
root=$work/debian/git-trace2
prefix=/usr/lib/git-trace2
docs=$root/usr/share/doc/git-trace2

# A later build has to count as newer, even if only a library has changed.
: "${SOURCE_DATE_EPOCH:=$(date +%s)}"
export SOURCE_DATE_EPOCH
read -r release _ <"$BUILD/release"
version=$(echo "$release" | sed 's/[.-]rc/~rc/')$1
version=$version+$(date -u -d "@$SOURCE_DATE_EPOCH" +%Y%m%d.%H%M%S)
architecture=$(dpkg --print-architecture)
maintainer="${DEBFULLNAME:-Local build} <${DEBEMAIL:-nobody@example.invalid}>"

list_programs () {
	find "$root$prefix" -type f -perm -100 | while read -r file
	do
		! readelf -h "$file" >/dev/null 2>&1 || echo "$file"
	done
}

add_git () {
	# Git's own pages would collide with those of Debian's git-man.
	test "${MAN_PAGES-}" = none || export MAN_PAGES=ours
	contrib/dist/install.sh "$root" "$prefix"

	# The symbol table stays, since it gives a profile its names.
	list_programs | xargs strip --strip-debug

	# Debian's git has this command, and nobody should lose it to ours.
	ln -s ../../../git-core/git-subtree "$root$prefix/libexec/git-core/"

	install -D "$from/git-trace2.sh" "$root/usr/bin/git-trace2"
	install -D "$from/git-trace2-setup.sh" "$root/usr/sbin/git-trace2-setup"

	# The completion of Debian's Git loads this for a command that it lacks.
	mkdir -p "$root/usr/share/bash-completion/completions"
	ln -s ../../../lib/git-trace2/share/bash-completion/completions/git \
		"$root/usr/share/bash-completion/completions/git-trace2"
}

# The files for tmpfiles.d and logrotate name an account, and are errors on a
# machine that lacks it. So it is git-trace2-setup that puts them in place.
add_server_files () {
	mkdir -p "$root/usr/lib/systemd/system"
	sed "/^ExecStart=/s,/usr/local,$prefix," contrib/monitoring/git-trace2-collect.service \
		>"$root/usr/lib/systemd/system/git-trace2-collect.service"
	shared=$root/usr/share/git-trace2
	install -D -m 644 contrib/monitoring/git-trace2.tmpfiles "$shared/tmpfiles.d/git-trace2.conf"
	install -D -m 644 contrib/monitoring/git-trace2.logrotate "$shared/logrotate.d/git-trace2"
	install -m 644 contrib/monitoring/alerts.yml contrib/monitoring/dashboard.json "$shared"
}

add_documents () {
	mv "$root$prefix/share/doc" "$root/usr/share/"
	if test -d "$root$prefix/share/man"
	then
		mv "$root$prefix/share/man" "$root/usr/share/"
		find "$root/usr/share/man" -type f -exec gzip -9n {} +
	fi

	rm "$docs/COPYING"
	cp "$from/copyright" "$docs"
	for licence in "$docs"/COPYING.*
	do
		test -f "$licence" || continue
		printf '\n\n===== %s, which is linked in =====\n\n' "${licence##*.}"
		cat "$licence"
		rm "$licence"
	done >>"$docs/copyright"

	gzip -9n >"$docs/changelog.gz" <<-EOF
	git-trace2 ($version) unstable; urgency=medium

	  * Built on Git $release, from the sources in manifest.txt.

	 -- $maintainer  $(date -u -R -d "@$SOURCE_DATE_EPOCH")
	EOF
}

add_control_files () {
	install -d "$root/DEBIAN"
	for script in postinst prerm postrm
	do
		install "$from/$script.sh" "$root/DEBIAN/$script"
	done
	install -D -m 644 "$from/lintian-overrides" "$root/usr/share/lintian/overrides/git-trace2"
	(cd "$root" && find usr -type f | sort | xargs md5sum) >"$root/DEBIAN/md5sums"

	# dpkg-shlibdeps insists on this file, but needs nothing from it.
	: >"$work/debian/control"
	# shellcheck disable=SC2046
	libraries=$(cd "$work" && dpkg-shlibdeps --warnings=0 -O $(list_programs))
	cat - "$from/control" >"$root/DEBIAN/control" <<-EOF
	Package: git-trace2
	Version: $version
	Architecture: $architecture
	Maintainer: $maintainer
	Installed-Size: $(du -s -k --apparent-size "$root/usr" | cut -f1)
	EOF
	sed -i "s/@LIBRARIES@/${libraries#shlibs:Depends=}/" "$root/DEBIAN/control"
}

rm -rf "$work"
add_git
add_server_files
add_documents
add_control_files

package=git-trace2_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zgzip -z6 --build "$root" "$work/$package" >/dev/null

# Keep only one, so that the README can name it by a pattern.
mkdir -p "$BUILD/dist"
rm -f "$BUILD"/dist/git-trace2_*.deb
mv "$work/$package" "$BUILD/dist"
rm -rf "$work"
say "Wrote $BUILD/dist/$package"
