#!/bin/sh
# Run by dpkg after an installation or an upgrade. It turns nothing on that was
# not on before.

set -e

unit=git-trace2-collect.service

case $1 in
configure | abort-remove)
	git-trace2-setup --installed ||
	echo "warning: the server goes on without the tracing Git" >&2
	if test -d /run/systemd/system
	then
		systemctl --system daemon-reload || :
		# This leaves a unit alone that is neither enabled nor running.
		test -z "${2-}" || deb-systemd-invoke restart "$unit" >/dev/null 2>&1 || :
	fi
	test -e /var/lib/git-trace2/accounts ||
	echo "To trace a server, run: git-trace2-setup enable <account that runs Git>"
	;;
esac
