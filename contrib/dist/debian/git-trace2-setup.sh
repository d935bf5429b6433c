#!/bin/sh
# Switches a server between Debian's Git and that of the package.

set -eu
PATH=/usr/sbin:/usr/bin:/sbin:/bin
umask 022

ours=/usr/lib/git-trace2
templates=/usr/share/git-trace2
state=/var/lib/git-trace2
log=/var/log/git/trace2.json
live=/run/git-trace2
shared_group=git-trace2
our_shell=/usr/local/bin/git-shell

usage () {
	cat <<-EOF
	usage: git-trace2-setup enable [<account>...]
	   or: git-trace2-setup disable

	enable   Put the tracing Git before Debian's, by links in /usr/local, and have
	         it record what these accounts do. The first one owns the log. The
	         default is the accounts that are enabled now, or else "git".
	disable  Go back to Debian's Git. The settings and the logs stay.

	See /usr/share/doc/git-trace2/trace2-production.adoc.
	EOF
}

die () {
	printf 'error: %s\n' "$*" >&2
	exit 1
}

# Print "<link> <our program> <Debian's program>" for all that a server starts.
list_links () {
	for name in git git-receive-pack git-shell git-upload-archive git-upload-pack
	do
		echo "/usr/local/bin/$name $ours/bin/$name /usr/bin/$name"
	done
	name=git-core/git-http-backend
	echo "/usr/local/libexec/$name $ours/libexec/$name /usr/lib/$name"
}

check_links () {
	list_links | while read -r link our_program debians_program
	do
		case $(readlink "$link") in
		"$our_program" | "$debians_program") ;;
		*)
			test ! -e "$link" && test ! -L "$link" ||
			die "$link belongs to another Git; remove that one first"
			;;
		esac
	done
}

# The set-up would shut out whoever writes other files there.
check_log_folder () {
	test -d "${log%/*}" && test "$(stat -c %U "${log%/*}")" != "$1" || return 0
	other=$(find "${log%/*}" -mindepth 1 -maxdepth 1 ! -name "${log##*/}*" -print -quit)
	test -z "$other" || die "${log%/*} is to belong to $1, but holds $other; move that first"
}

# name_dropped_accounts <account>...
name_dropped_accounts () {
	test -f "$state/accounts" || return 0
	tr ' ' '\n' <"$state/accounts" | while read -r before
	do
		printf '%s\n' "$@" | grep -qxF "$before" ||
		echo "warning: $before was enabled before, and is not any more; name all accounts" >&2
	done
}

# point <link> <program>: by a rename, so that no request finds the link missing.
point () {
	mkdir -p "${1%/*}"
	ln -s -f -n "$2" "$1.new"
	mv -T "$1.new" "$1"
}

shell_of () {
	getent passwd "$1" | cut -d: -f7
}

# Debian's git-shell runs Debian's Git, whatever the PATH.
use_our_shell () {
	shell=$(shell_of "$1")
	case $(readlink -f "$shell") in
	/usr/bin/git-shell | /usr/lib/git-core/git-shell)
		# pam_shells would lock the account out otherwise.
		! grep -qsxF "$shell" /etc/shells || add-shell "$our_shell"
		usermod --shell "$our_shell" "$1"
		echo "The shell of $1 is now $our_shell."
		;;
	esac
}

use_our_git () {
	list_links | while read -r link our_program _
	do
		point "$link" "$our_program"
	done
	echo "/usr/local/bin/git is now the tracing Git."
	for account
	do
		use_our_shell "$account"
	done
}

# The links stay, since a server that runs, or its configuration, may name them.
use_debians_git () {
	list_links | while read -r link our_program debians_program
	do
		test "$(readlink "$link")" = "$our_program" || continue
		point "$link" "$debians_program"
		echo "$link now leads to $debians_program."
	done
	for account
	do
		test "$(shell_of "$account")" != "$our_shell" ||
		usermod --shell /usr/bin/git-shell "$account" ||
		echo "warning: the shell of $account is still $our_shell" >&2
	done
}

# Set owner, group and the modes. Several accounts share a group of our own,
# since that of the owner would open its repositories to the others.
choose_permissions () {
	owner=$1
	if test $# = 1
	then
		group=$(id -gn "$owner") folder_mode=700 file_mode=600
		return
	fi
	group=$shared_group folder_mode=770 file_mode=660
	groupadd --system --force "$group"
	for account
	do
		usermod --append --groups "$group" "$account"
	done
	echo "Restart what runs as these accounts, so that it is in the group $group."
}

make_folders () {
	install -d -o "$owner" -g "$group" -m "$folder_mode" "${log%/*}" "$live"
	# The owner may have put a link there, which root must not follow.
	find "${log%/*}" -maxdepth 1 -name "${log##*/}*" -exec chown -h "$owner:$group" {} +
	runuser -u "$owner" -- touch -a "$log"
	runuser -u "$owner" -- chmod "$file_mode" "$log"
}

# install_template <path below /etc>: of a file that is there, keep all but the
# owner and the modes.
install_template () {
	test -e "/etc/$1" || install -D -m 644 "$templates/$1" "/etc/$1"
	sed -i -E -e "s/^([[:space:]]*su) .*/\1 $owner $group/" \
		-e "s/^([[:space:]]*create) .*/\1 $file_mode $owner $group/" \
		-e "s,^(d (${log%/*}|$live))( +[^ ]+){3},\1 $folder_mode $owner $group," \
		-e "s,^(f $log)( +[^ ]+){3},\1 $file_mode $owner $group," "/etc/$1"
}

set_user_of_collector () {
	drop_in=/etc/systemd/system/git-trace2-collect.service.d/git-trace2-setup.conf
	mkdir -p "${drop_in%/*}"
	printf '%s\n' '# Written by git-trace2-setup.' '[Service]' "User=$owner" >"$drop_in"
	test ! -d /run/systemd/system || systemctl daemon-reload
}

# With none of root's variables, which could name another file.
system_config () {
	env -i /usr/bin/git config --system "$@"
}

# set_default <key> <value>: and note it, for when the package is purged.
set_default () {
	system_config --includes "$1" >/dev/null && return
	system_config "$1" "$2"
	echo "$1 $2" >>"$state/settings"
}

# git_as <account> <argument>...: with nothing of root's environment, as under a
# server.
git_as () {
	user=$1
	shift
	env -i PATH="$PATH" runuser -u "$user" -- /usr/local/bin/git "$@"
}

# leave_a_record <account>: so that a first look at the log shows that it works.
leave_a_record () {
	trial=$(runuser -u "$1" -- mktemp -d /tmp/git-trace2-setup.XXXXXX)
	git_as "$1" init --quiet --bare "$trial" || :
	runuser -u "$1" -- rm -rf "$trial"
}

enable_tracing () {
	test $# -gt 0 || set -- git
	for account
	do
		test "$(id -un -- "$account" 2>/dev/null)" = "$account" ||
		die "there is no account '$account'; name the one that runs Git"
	done
	check_links
	check_log_folder "$1"
	name_dropped_accounts "$@"

	mkdir -p "$state"
	choose_permissions "$@"
	make_folders
	install_template tmpfiles.d/git-trace2.conf
	install_template logrotate.d/git-trace2
	set_user_of_collector
	set_default trace2.treeTarget "$log"
	set_default trace2.treeLiveDir "$live"
	set_default trace2.treeProfile true
	echo "$*" >"$state/accounts"
	use_our_git "$@"

	failed=0
	for account
	do
		printf '\nAs %s:\n' "$account"
		git_as "$account" trace2 status || failed=1
		leave_a_record "$account"
	done
	return $failed
}

case $#,${1-} in
1,-h | 1,--help)
	usage
	exit
	;;
*,enable | 1,disable | 1,--removed | 1,--installed) ;;
*)
	usage >&2
	exit 129
	;;
esac
test "$(id -u)" = 0 || die "run this as root"

# The accounts may not be allowed into the current folder.
cd /
action=$1
shift
# shellcheck disable=SC2046
test $# -gt 0 || set -- $(cat "$state/accounts" 2>/dev/null)

case $action in
enable)
	enable_tracing "$@"
	;;
disable)
	use_debians_git "$@"
	rm -f "$state/accounts" "$state/removed"
	;;
# These two are for the package's scripts. A server that was tracing when the
# package was removed does so again when it is back.
--removed)
	use_debians_git "$@"
	test $# = 0 || : >"$state/removed"
	;;
--installed)
	test -e "$state/removed" || exit 0
	rm "$state/removed"
	check_links
	use_our_git "$@"
	;;
esac
