# shellcheck shell=sh
# Sourced. Reads Debian's source packages with a private apt state, which
# needs no privileges and leaves the machine's own set-up alone.

# An address does not tell whose archive it is: Debian's may be a list of mirrors
# in a file, and a vendor's may end in "/debian". Its Release file does.

# apt_targets <format> [<option>]: one line for each suite in the machine's set-up.
apt_targets () {
	apt-get indextargets ${2:+"$2"} --format "\$(REPO_URI) \$(RELEASE)$1" 2>/dev/null |
	awk '!seen[$1, $2]++'
}

# apt_ask_origin <address> <suite>: print "<origin>/<label>" from its Release
# file, for a suite that "apt-get update" has not fetched. No signature is
# checked here, as all that is later taken from an archive is.
apt_ask_origin () {
	apt_state=$BUILD/apt/origin-$(echo "$1 $2" | cksum | cut -d' ' -f1)
	if ! test -s "$apt_state/origin"
	then
		# With no such target, apt fetches the Release file and no index.
		apt_prepare "deb [trusted=yes target=none] $1 $2 main" &&
		apt_private apt-get -o Acquire::Retries=1 -o Acquire::http::Timeout=15 \
			update >"$apt_state/log" 2>&1 || :
		cat "$apt_state"/lists/*Release 2>/dev/null | awk '
			sub(/^Origin: */, "") { origin = $0 }
			sub(/^Label: */, "") { label = $0 }
			END { if (NR) print origin "/" label }
		' >"$apt_state/origin"
	fi
	cat "$apt_state/origin"
}

# Print "<address> <suite> <label>" for each suite of Debian's that this machine
# uses. The label is "Debian" or "Debian-Security".
apt_debian_suites () (
	command -v apt-get >/dev/null || return 0
	# shellcheck disable=SC2016
	fetched=$(apt_targets ' $(ORIGIN)/$(LABEL)')
	apt_targets '' --no-release-info | while read -r address suite
	do
		# Neither a disc nor a folder without suites is the archive.
		case "$address $suite" in
		cdrom:* | */ | *' ') continue ;;
		esac
		origin=$(echo "$fetched" | grep -F "$address $suite " | sed 1q | cut -d' ' -f3-)
		case ${origin:=$(apt_ask_origin "$address" "$suite" </dev/null)} in
		Debian/Debian | Debian/Debian-Security) echo "$address $suite ${origin#*/}" ;;
		esac
	done
)

# Print "<address> <suite>" for each of them.
apt_archives () {
	apt_debian_suites | cut -d' ' -f1,2
}

# The address of the main archive.
apt_archive () {
	apt_debian_suites | awk '$3 == "Debian" && !found++ { print $1 }'
}

# apt_prepare <source line>...: set up the state in $apt_state.
apt_prepare () {
	mkdir -p "$apt_state/lists/partial" "$apt_state/cache" "$apt_state/none" &&
	printf '%s\n' "$@" >"$apt_state/sources.list"
}

# apt_open <folder> <source line>...: direct apt_private at these sources.
apt_open () {
	apt_state=$1
	shift
	apt_prepare "$@" &&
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
