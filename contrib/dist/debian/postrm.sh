#!/bin/sh
# Run by dpkg after a removal. A purge also takes back the settings that
# git-trace2-setup has made, but never the logs.

set -e

unit=git-trace2-collect.service
units=/etc/systemd/system
state=/var/lib/git-trace2

# A value that the operator has changed since is no longer ours.
unset_settings () {
	test -f "$state/settings" && test -x /usr/bin/git || return 0
	while read -r key value
	do
		env -i /usr/bin/git -C / config --system --fixed-value --unset "$key" "$value" || :
	done <"$state/settings"
}

if test "$1" = purge
then
	if test -d "$state"
	then
		unset_settings
		rm -f /etc/tmpfiles.d/git-trace2.conf /etc/logrotate.d/git-trace2 \
			"$units/$unit.d/git-trace2-setup.conf"
		rmdir "$units/$unit.d" 2>/dev/null || :
		rm -r "$state"
	fi
	test -e "$units/$unit" || rm -f "$units/multi-user.target.wants/$unit"
fi

if test -d /run/systemd/system
then
	systemctl --system daemon-reload || :
fi
