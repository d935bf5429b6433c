# shellcheck shell=sh disable=SC2154
# Sourced after contrib/lib.sh. Builds the patched tree as Gitaly does: with
# Meson and its options. We add frame pointers, the order of functions, our
# libraries and the defaults.

. contrib/build/flags.sh

meson_source=$BUILD/meson/git
meson_output=$BUILD/meson/out

# added_options <version suffix>: print what we add to Gitaly's, one to a line.
added_options () {
	order_functions
	# shellcheck disable=SC2086
	test -z "$layout_ldflags" ||
	layout_ldflags=$(contrib/build/if-it-links.sh "$layout_ldflags" ${CC:-cc} \
		${CC_LD:+-fuse-ld=$CC_LD})
	printf -- '-D%s\n' \
		"version=$version$1" "built_from_commit=$base" \
		rust=disabled zlib_backend=zlib \
		"pkg_config_path=$libs/lib/pkgconfig" \
		"c_args=$git_flags $layout_cflags -I$libs/include" \
		"c_link_args=-L$libs/lib $(sed -n 's/^BASIC_LDFLAGS += //p' "$libs/git.mak" | xargs) $layout_ldflags" \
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
		perl=disabled python=disabled
	if test -n "${OLD_GLIBC-}"
	then
		# Hosts with an old glibc have libcrypto.so.1.1 and later ones have
		# libcrypto.so.3, so a bundle for all of them can use neither. HTTPS
		# is libcurl's; the option is only about "git imap-send".
		printf -- '-D%s\n' sha1_unsafe_backend=block https_backend=none
	else
		printf -- '-D%s\n' sha1_unsafe_backend=openssl
	fi
	test -z "${FIPS_MODE-}" || printf -- '-D%s\n' sha256_backend=openssl
	added_options "$1"
}

# run_meson <file with options> <argument>...
run_meson () {
	options_file=$1
	shift
	tr '\n' '\0' <"$options_file" |
	xargs -0 meson "$@" >"$BUILD/meson/log" 2>&1 ||
	die "Meson failed; $BUILD/meson/log ends:" "$(tail -n 15 "$BUILD/meson/log")"
}

# meson_build <version suffix> [<target>...]
meson_build () {
	contrib/source/packages.sh meson
	contrib/libs/build.sh
	contrib/stack/checkout.sh "$meson_source" patched
	read -r version base <"$BUILD/release"

	# Meson remembers the options and libraries that it has once seen, so we
	# start afresh when they change. The defaults are the exception: each is
	# always given, if only as empty, and they reach just one file.
	meson_options "$1" >"$BUILD/meson/options"
	grep -v '^-Ddefault_trace2_' "$BUILD/meson/options" |
	write_if_changed "$BUILD/meson/fixed-options"
	stamp=$meson_output/configured
	if ! test -f "$stamp" ||
	   test -n "$(find "$BUILD/meson/fixed-options" "$libs/inputs" -newer "$stamp")"
	then
		say "Configuring with Meson"
		rm -rf "$meson_output"
		run_meson "$BUILD/meson/options" setup "$meson_output" "$meson_source"
		cp "$BUILD/meson/options" "$stamp"
	elif ! cmp -s "$BUILD/meson/options" "$stamp"
	then
		say "Changing the built-in settings"
		rm "$stamp"
		grep '^-Ddefault_trace2_' "$BUILD/meson/options" >"$BUILD/meson/defaults"
		run_meson "$BUILD/meson/defaults" setup --reconfigure "$meson_output" "$meson_source"
		cp "$BUILD/meson/options" "$stamp"
	fi
	shift
	ninja -C "$meson_output" -j"${JOBS:-$(nproc)}" "$@"
}

unset MAKEFLAGS MAKELEVEL GIT_VERSION DESTDIR
