# shellcheck shell=sh
# Sourced. Reads Debian's source packages with a private apt state, which
# needs no privileges and leaves the machine's own set-up alone.

# Print "<address> <suite>" for each Debian archive that this machine uses.
apt_archives () {
	command -v apt-get >/dev/null || return 0
	# shellcheck disable=SC2016
	apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
	grep -E '/debian(-security)?/? ' | sort -u
}

# The address of the main one.
apt_archive () {
	apt_archives | awk '!/-security/ { print $1; exit }'
}

# apt_open <folder> <source line>...: direct the two below at these sources.
apt_open () {
	apt_state=$1
	shift
	mkdir -p "$apt_state/lists/partial" "$apt_state/cache" "$apt_state/none" &&
	printf '%s\n' "$@" >"$apt_state/sources.list" &&
	apt_private apt-get update >"$apt_state/log" 2>&1
}

apt_private () {
	apt_program=$1
	shift
	"$apt_program" -q \
		-o Dir::Etc::sourcelist="$apt_state/sources.list" \
		-o Dir::Etc::sourceparts="$apt_state/none" \
		-o Dir::State::lists="$apt_state/lists" \
		-o Dir::Cache="$apt_state/cache" \
		-o APT::Sandbox::User="$(id -un)" \
		-o Acquire::Retries=2 "$@"
}
