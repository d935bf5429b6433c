#!/bin/sh
# Debian's Git runs this for "git trace2", which it does not have.

ours=/usr/lib/git-trace2/bin/git

# "status" speaks for our Git, which may not be the one that the server runs.
if test "${1-}" = status && test "$(readlink /usr/local/bin/git)" != "$ours"
then
	cat >&2 <<-EOF
	warning: Debian's Git writes no records; what follows holds only for $ours
	    git-trace2-setup enable <account that runs Git>
	EOF
fi

# Debian's Git has pointed this at its own programs.
unset GIT_EXEC_PATH
exec "$ours" trace2 "$@"
