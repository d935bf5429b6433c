#!/bin/sh
# Run by dpkg before it takes our files away. It hands the server back to
# Debian's Git, except in an upgrade.

set -e

unit=git-trace2-collect.service

test "$1" = remove || exit 0
git-trace2-setup --removed

# A unit in /etc is the operator's own, and runs another Git, such as Gitaly's.
if test -d /run/systemd/system && test ! -e "/etc/systemd/system/$unit"
then
	deb-systemd-invoke stop "$unit" >/dev/null || :
fi
