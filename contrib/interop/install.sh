#!/bin/sh
# Put the programs that run our Git or read its output below build/interop.
# None of them is installed as a service. With the argument "otel-collector",
# put only the OpenTelemetry Collector's decoder there; with "clickhouse", that too.
# With "servers", leave out what Go builds, speedscope, sshd, gitolite and lighttpd.
# With "browser", put only what drives Chromium there.

set -eu
. contrib/lib.sh
. contrib/source/apt.sh
. contrib/source/conda.sh

dir=$BUILD/interop
mkdir -p "$dir"

# once <function> <what>: run it, unless it has already succeeded.
once () {
	key=$(cat "$0" contrib/interop/package*.json \
		contrib/interop/go/go.* contrib/interop/go/*/*.go | cksum)
	test "$(cat "$dir/$1.done" 2>/dev/null)" != "$key" || return 0
	say "Installing $2"
	rm -rf "${dir:?}/$1"
	("install_$1" "$dir/$1") >"$dir/$1.log" 2>&1 ||
	die "could not install $2:" "$(tail -n 10 "$dir/$1.log")"
	echo "$key" >"$dir/$1.done"
}

open_debian () {
	sources=$(apt_archives | sed 's/.*/deb & main/')
	test -n "$sources" || die "this comes from Debian's archive, which apt is not set up for"
	apt_open "$1/apt" "$sources"
}

# Installed as packages, these would start and listen on every interface.
install_debian () {
	open_debian "$1" &&
	cd "$1" &&
	apt_private apt-get download prometheus prometheus-node-exporter &&
	# Later suites have it as a package of its own.
	{ apt_private apt-get download promtool || :; } &&
	for package in *.deb
	do
		dpkg -x "$package" . || return
	done &&
	rm -rf apt ./*.deb
}

install_conda () {
	conda_create "$1" gitea=1.25 jaeger-all-in-one=1.31 opentelemetry-proto
}

# Debian 12's Go is too old for the modules in contrib/interop/go.
install_go () {
	conda_create "$1" go-nocgo=1.26
}

# go_build <folder> <package>...: unoptimized, as they read only a few files.
go_build () {
	output=$1 &&
	shift &&
	unset GOROOT &&
	GOTOOLCHAIN=local GOWORK=off CGO_ENABLED=0 \
	GOCACHE=$dir/go/cache GOMODCACHE=$dir/go/modules \
		"$dir/go/bin/go" -C contrib/interop/go build -mod=readonly -modcacherw \
		-buildvcs=false -gcflags='all=-N -l -dwarf=false' -ldflags='-s -w' \
		-o "$output/" "$@"
}

install_pdata () {
	go_build "$1" ./otlp-decode
}

install_profiles () {
	go_build "$1" ./parca-read cmd/pprof
}

install_npm () {
	mkdir "$1" &&
	cp contrib/interop/package.json contrib/interop/package-lock.json "$1" &&
	cd "$1" &&
	npm ci --ignore-scripts --no-audit --no-fund
}

# unpack <folder> <package>...: with all that they need and this machine lacks.
# shellcheck disable=SC2046
unpack () {
	open_debian "$1" &&
	cd "$1" &&
	shift &&
	apt_private apt-get -s -o Dir::State::status=/var/lib/dpkg/status \
		--no-install-recommends install "$@" >plan &&
	apt_private apt-get download $({
		printf '%s\n' "$@" && awk '$1 == "Inst" { print $2 }' plan
	} | sort -u) &&
	for package in *.deb
	do
		dpkg -x "$package" . || return
	done &&
	rm -rf apt ./*.deb
}

install_clickhouse () {
	unpack "$1" clickhouse-server clickhouse-client
}

# With the two wrappers, sshd needs neither an account nor root.
install_sshd () {
	unpack "$1" openssh-server openssh-client gitolite3 lighttpd \
		libnss-wrapper libuid-wrapper &&
	# Debian has built the place of gitolite into its two programs.
	sed -i "s|'/usr/share/gitolite3'|'$1/usr/share/gitolite3'|" \
		usr/bin/gitolite usr/share/gitolite3/gitolite-shell
}

if test "${1-}" = otel-collector
then
	contrib/source/packages.sh test
	once go Go
	once pdata "the OpenTelemetry Collector's decoder"
	exit
fi

if test "${1-}" = browser
then
	contrib/source/packages.sh browser
	command -v npm >/dev/null || contrib/source/packages.sh npm
	once npm "speedscope and Playwright"
	exit
fi

once debian "Prometheus and node_exporter"
once conda "Gitea, Jaeger and the OTLP schema"
test "${1-}" != servers || exit 0

contrib/source/packages.sh test interop
command -v npm >/dev/null || contrib/source/packages.sh npm
once go Go
once pdata "the OpenTelemetry Collector's decoder"
once profiles "pprof and Parca's reader"
once npm "speedscope and Playwright"
once sshd "sshd, gitolite and lighttpd"
test "${1-}" != clickhouse || once clickhouse ClickHouse
