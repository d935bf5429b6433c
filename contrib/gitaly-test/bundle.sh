#!/bin/sh
# usage: bundle.sh <version suffix> (unit | unit-with-profiler | everything)
#
# Build a bundle for the tests, apart from the one that the user may be about to
# ship. It writes to the collector of the systemd unit, whose paths are moved to
# build/gitaly-test/root; or to a file, with all that can be turned on.

set -eu
. contrib/lib.sh

dir=$BUILD/gitaly-test

# unit_path <option>
unit_path () {
	sed -n "s|.*[[:space:]]--$1=\(/[^ ]*\).*|$dir/root\1|p" \
		contrib/monitoring/git-trace2-collect.service
}

unset GITALY_SUFFIX DEFAULT_TRACE2_TREE_SAMPLE DEFAULT_TRACE2_TREE_PROFILE
unset DEFAULT_TRACE2_EVENT_DETAIL
case $2 in
unit | unit-with-profiler)
	test "$2" = unit || export DEFAULT_TRACE2_TREE_PROFILE=true
	socket=$(unit_path socket)
	test ${#socket} -lt 108 ||
	die "$socket is too long for the path of a socket; give a shorter BUILD"
	export GITALY_BUNDLE="$dir/bundle"
	export DEFAULT_TRACE2_TREE="af_unix:stream:$socket"
	DEFAULT_TRACE2_TREE_LIVE=$(unit_path live)
	;;
everything)
	export GITALY_BUNDLE="$dir/suite/bundle"
	export DEFAULT_TRACE2_TREE="$dir/suite/records"
	export DEFAULT_TRACE2_TREE_PROFILE=true
	DEFAULT_TRACE2_TREE_LIVE=$dir/suite/live
	;;
esac
export DEFAULT_TRACE2_TREE_LIVE
exec contrib/gitaly/bundle.sh "$1"
