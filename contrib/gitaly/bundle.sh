#!/bin/sh
# usage: bundle.sh <version suffix>
#
# Build the three programs that Gitaly embeds, under its names, with a manifest
# of all that they were made from and the lines that make Gitaly take them. The
# reader goes beside them, under names that Gitaly does not embed.

set -eu
. contrib/lib.sh
. contrib/gitaly/settings.sh
. contrib/gitaly/meson.sh

programs='git git-remote-http git-http-backend'
reader='git-trace2--read git-trace2--helper'
bundle=${GITALY_BUNDLE:-$BUILD/gitaly}

# manifest <suffix>
manifest () {
	echo "$sources"
	echo "compiler: $(${CC:-cc} --version | sed 1q)"
	sed "s/^/meson option: /; s|$BUILD|build|g" "$BUILD/meson/options"
	# shellcheck disable=SC2086
	for file in $(printf "gitaly-%s-$1\n" $programs) $reader
	do
		echo "program: $file"
		(cd "$bundle" && sha256sum "$file") | sed 's/^/    /'
		readelf -d "$bundle/$file" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/    needs \1/p'
		contrib/gitaly/needed-glibc.sh "$bundle/$file" | sed 's/.*/    glibc & or later/'
	done
}

# Copying the programs into Gitaly's tree is not enough: its Makefile builds
# its own over them. An explicit rule wins against that pattern rule.
gitaly_config () {
	cat <<-EOF
	# Embed the Git of "make gitaly-git", and do not build one.
	trace2_bundle = $bundle
	trace2_programs = $(cd "$bundle" && echo gitaly-git-*)
	trace2_fips_mode = ${FIPS_MODE:+yes}
	EOF
	cat <<\EOF
$(addprefix $(CURDIR)/_build/bin/,$(trace2_programs)): \
$(CURDIR)/_build/bin/%: $(trace2_bundle)/% trace2-always
	$(if $(FIPS_MODE),$(if $(trace2_fips_mode),,$(error $(trace2_bundle) was built without FIPS_MODE)))
	mkdir -p $(@D) && install $< $@
.PHONY: trace2-always
.DEFAULT_GOAL :=
EOF
	refuse_old_gitaly
}

# A flag or a library of the user's can tie a program to this machine after all.
check_old_glibc () {
	needed=$(contrib/gitaly/needed-glibc.sh "$1")
	test "$(echo "$needed" | cut -d. -f2)" -le "${OLD_GLIBC#2.}" ||
	die "$1 needs glibc $needed, though it was built for $OLD_GLIBC"
	! readelf -d "$1" | grep -E '\((RPATH|RUNPATH)\)' | grep -qF "$BUILD" ||
	die "$1 would look for its libraries in $BUILD"
}

# shellcheck disable=SC2086
meson_build "$1" $programs $reader

for program in $programs
do
	check_programs "$BUILD/meson/options" "$meson_output/$program"
done
for program in $programs $reader
do
	test -z "${OLD_GLIBC-}" || check_old_glibc "$meson_output/$program"
done
mkdir -p "$bundle"
for program in $reader
do
	install "$meson_output/$program" "$bundle"
done
sources=$(contrib/build/manifest.sh)
for suffix in $suffixes
do
	for program in $programs
	do
		install "$meson_output/$program" "$bundle/gitaly-$program-$suffix"
	done
	manifest "$suffix" >"$bundle/manifest-$suffix.txt"
done
ln -sf "gitaly-git-$suffix" "$bundle/git"
gitaly_config >"$bundle/config.mak"

say "The bundle is in $bundle. To embed it, in Gitaly's source:" \
    "    cat $bundle/config.mak >>config.mak && make build" \
    "To check its destination, on the server and as Gitaly's user:" \
    "    $bundle/git trace2 status --built-in"
test -n "${DEFAULT_TRACE2_TREE-}" ||
say "note: Gitaly cannot turn the tree target on; to build a destination in, say" \
    "    make gitaly-git DEFAULT_TRACE2_TREE=<file, folder or socket>"
