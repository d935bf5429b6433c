#!/bin/sh
# Put the programs that run our Git or read its output below build/interop.
# None of them is installed as a service. With the argument "otel-collector",
# put only the OpenTelemetry Collector's decoder there; with "clickhouse", that too.
# With "servers", leave out pprof, speedscope, sshd, gitolite and lighttpd.
# With "browser", put only what drives Chromium there.

set -eu
. contrib/lib.sh
. contrib/source/apt.sh

dir=$BUILD/interop
mkdir -p "$dir"

# once <function> <what>: run it, unless it has already succeeded.
once () {
	key=$(cat "$0" contrib/interop/package*.json contrib/interop/*.go | cksum)
	test "$(cat "$dir/$1.done" 2>/dev/null)" != "$key" || return 0
	say "Installing $2"
	rm -rf "${dir:?}/$1"
	("install_$1" "$dir/$1") >"$dir/$1.log" 2>&1 ||
	die "could not install $2:" "$(tail -n 10 "$dir/$1.log")"
	echo "$key" >"$dir/$1.done"
}

# Installed as packages, these would start and listen on every interface.
install_debian () {
	apt_open "$1/apt" "$(apt_archives | sed 's/.*/deb & main/')" &&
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
	conda=$(command -v micromamba || command -v mamba || command -v conda) ||
	die "Gitea, Jaeger and the OTLP schema come from conda-forge." \
	    "Put micromamba, mamba or conda on your PATH."
	"$conda" create -y -q -p "$1" --override-channels -c conda-forge \
		gitea=1.25 jaeger-all-in-one=1.31 opentelemetry-proto
}

# Later releases of Go build their pprof on first use.
install_go () {
	conda=$(command -v micromamba || command -v mamba || command -v conda) &&
	"$conda" create -y -q -p "$1" --override-channels -c conda-forge go-nocgo=1.22
}

install_npm () {
	mkdir "$1" &&
	cp contrib/interop/package.json contrib/interop/package-lock.json "$1" &&
	cd "$1" &&
	npm ci --ignore-scripts --no-audit --no-fund
}

# Only Debian's unstable suite has the Collector, whose source wants a recent Go.
install_pdata () {
	archive=$(apt_archives | awk '!/-security/ { print $1; exit }') &&
	apt_open "$1/apt" "deb $archive sid main" &&
	conda=$(command -v micromamba || command -v mamba || command -v conda) &&
	"$conda" create -y -q -p "$1/go" --override-channels -c conda-forge go-nocgo &&
	cd "$1" &&
	apt_private apt-get download golang-opentelemetry-collector-dev \
		golang-go.uber-multierr-dev golang-github-hashicorp-go-version-dev \
		golang-github-json-iterator-go-dev golang-github-modern-go-concurrent-dev \
		golang-github-modern-go-reflect2-dev &&
	for package in *.deb
	do
		dpkg -x "$package" . || return
	done &&
	GO111MODULE=off GOPATH=$1/usr/share/gocode GOCACHE=$1/cache CGO_ENABLED=0 \
		go/bin/go build -o otlp-decode "$top/contrib/interop/otlp-decode.go" &&
	dpkg-deb -f golang-opentelemetry-collector-dev*.deb Version >version &&
	rm -rf apt cache go usr ./*.deb
}

# unpack <folder> <package>...: with all that they need and this machine lacks.
# shellcheck disable=SC2046
unpack () {
	apt_open "$1/apt" "$(apt_archives | sed 's/.*/deb & main/')" &&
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
once go "Go, for its pprof"
once npm "speedscope and Playwright"
once sshd "sshd, gitolite and lighttpd"
test "${1-}" != clickhouse || once clickhouse ClickHouse
