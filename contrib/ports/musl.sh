#!/bin/sh
# Build, install, play the demo and run the tests of the writer with musl, and
# with BusyBox as the shell and all of its utilities, as on Alpine.

set -eu
. contrib/lib.sh
. contrib/ports/lib.sh

contrib/source/packages.sh test port-musl
enter_namespace

# Make a folder with BusyBox, and with what Alpine has as packages of their own.
collect_tools () {
	rm -rf "$1"
	mkdir -p "$1"
	busybox --install -s "$1"
	for tool in make git perl prove cc gcc x86_64-linux-gnu-gcc aarch64-linux-gnu-gcc \
		musl-gcc ccache as ld ar ranlib readelf strip cmake curl curl-config jq strace
	do
		! path=$(command -v $tool) || ln -sf "$path" "$1/$tool"
	done
	# Alpine's BusyBox has these, but Debian's is built without them.
	for tool in cksum comm install
	do
		test -e "$1/$tool" || ln -s "$(command -v $tool)" "$1/$tool"
	done
	# These fetch the sources here, and need the tools of Debian themselves.
	for tool in apt-get apt-cache dpkg-query dpkg-source
	do
		path=$(command -v $tool) || continue
		printf '#!/bin/sh\nPATH="%s" exec %s "$@"\n' "$PATH" "$path" >"$1/$tool"
		chmod +x "$1/$tool"
	done
}

collect_tools "$BUILD/ports/busybox"
mount --bind "$(command -v busybox)" /bin/sh
export PATH="$BUILD/ports/busybox"

build_port musl musl-gcc
link_statically "$BUILD/git" "$BUILD/static/git"
contrib/ports/stacks.sh "$BUILD/bin/git" "$BUILD/static/git"

rm -rf "$BUILD/installed"
MAN_PAGES=none contrib/dist/install.sh "$BUILD/installed" /usr/local
"$BUILD/installed/usr/local/bin/git" version

if test -z "${T-}"
then
	say "Playing the demo"
	{ contrib/demo/repository.sh && contrib/demo/demo.sh; } >"$BUILD/demo.log" 2>&1 ||
	die "the demo failed; $BUILD/demo.log ends:" "$(tail -n 20 "$BUILD/demo.log")"
fi

# shellcheck disable=SC2086
contrib/check/test.sh ${T:-$writer_tests t0228}
