# shellcheck shell=sh disable=SC2154
# Sourced after contrib/lib.sh. Builds the patched tree as Gitaly does: with
# Meson and its options. We add frame pointers, our libraries and the defaults.

. contrib/build/flags.sh

meson_source=$BUILD/meson/git
meson_output=$BUILD/meson/out

# added_options <version suffix>: print what we add to Gitaly's, one to a line.
added_options () {
	printf -- '-D%s\n' \
		"version=$version$1" "built_from_commit=$base" zlib_backend=zlib \
		"pkg_config_path=$libs/lib/pkgconfig" \
		"c_args=$git_flags -I$libs/include" \
		"c_link_args=-L$libs/lib $(sed -n 's/^BASIC_LDFLAGS += //p' "$libs/git.mak" | xargs)" \
		"default_trace2_tree=${DEFAULT_TRACE2_TREE-}" \
		"default_trace2_tree_sample=${DEFAULT_TRACE2_TREE_SAMPLE-}" \
		"default_trace2_tree_live=${DEFAULT_TRACE2_TREE_LIVE-}" \
		"default_trace2_tree_profile=${DEFAULT_TRACE2_TREE_PROFILE-}" \
		"default_trace2_event_detail=${DEFAULT_TRACE2_EVENT_DETAIL-}"
	# shellcheck disable=SC2086
	test -z "${MESON_OPTIONS-}" || printf '%s\n' $MESON_OPTIONS
}

meson_options () {
	printf -- '-D%s\n' \
		buildtype=debugoptimized wrap_mode=nofallback \
		curl=enabled iconv=enabled pcre2=enabled \
		expat=disabled gettext=disabled gitweb=disabled \
		perl=disabled python=disabled rust=disabled \
		sha1_unsafe_backend=openssl
	added_options "$1"
}

# meson_build <version suffix> [<target>...]
meson_build () {
	contrib/source/packages.sh meson
	contrib/libs/build.sh
	contrib/stack/checkout.sh "$meson_source" patched
	read -r version base <"$BUILD/release"

	# Meson remembers the options and libraries that it has once seen.
	meson_options "$1" | write_if_changed "$BUILD/meson/options"
	stamp=$meson_output/configured
	if ! test -f "$stamp" ||
	   test -n "$(find "$BUILD/meson/options" "$libs/inputs" -newer "$stamp")"
	then
		say "Configuring with Meson"
		rm -rf "$meson_output"
		tr '\n' '\0' <"$BUILD/meson/options" |
		xargs -0 meson setup "$meson_output" "$meson_source" >"$BUILD/meson/log" 2>&1 ||
		die "Meson failed; $BUILD/meson/log ends:" "$(tail -n 15 "$BUILD/meson/log")"
		touch "$stamp"
	fi
	shift
	ninja -C "$meson_output" -j"${JOBS:-$(nproc)}" "$@"
}

unset MAKEFLAGS MAKELEVEL GIT_VERSION DESTDIR
