# shellcheck shell=sh disable=SC1091,SC2034,SC2154
# Sourced by the interop tests, after test-lib.sh.

. "$TEST_DIRECTORY"/lib-trace2-export.sh

interop=$PROJECT_DIR/contrib/interop
monitoring=$PROJECT_DIR/contrib/monitoring
installed=$BUILD/interop
PATH=$PATH:$installed/debian/usr/bin

socket_dir=$(mktemp -d "${TMPDIR:-/tmp}/interop.XXXXXX") || exit
socket=$socket_dir/socket
test_atexit "rm -rf '$socket_dir'"

# free_addresses <variable>...: give each a different "127.0.0.1:<port>".
free_addresses () {
	eval "$(perl -MIO::Socket::INET -e '
		for my $name (@ARGV) {
			push @open, IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1);
			print "$name=127.0.0.1:", $open[-1]->sockport, "\n";
		}' "$@")"
}

# start_server <name> <command>...: until the end of the script.
start_server () {
	server_log=$1.log
	shift
	"$@" >"$server_log" 2>&1 &
	server_pids="$server_pids $!"
	test_atexit "kill $! && wait $! || :"
}

get () {
	curl --silent --show-error --fail --get "$@"
}

test_loopback_only () {
	ss -H -l -n -t -u -p >sockets &&
	for pid in $server_pids
	do
		grep "pid=$pid," sockets >listening &&
		awk '$5 !~ /^127\.0\.0\.1:/' listening >open &&
		test_must_be_empty open || return 1
	done
}

# Make "server.git", with a pre-receive hook that runs Git and takes a while.
setup_server () {
	test_commit_bulk 50 &&
	git reset -q --hard &&
	git clone -q --bare --no-local . server.git &&
	git -C server.git config receive.autoGC false &&
	test_hook --setup -C server.git pre-receive <<-\EOF
	read old new ref &&
	git rev-list --count "$new" &&
	sleep 0.3 &&
	test "$ref" != refs/heads/forbidden
	EOF
}

# served <program> <target> [<variable>=<value>]: a command line for
# --upload-pack or --receive-pack that traces the server's side alone.
served () {
	echo "GIT_TRACE2_TREE='$2' ${3-} git $1"
}
