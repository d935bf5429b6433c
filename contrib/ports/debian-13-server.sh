#!/bin/sh
# shellcheck disable=SC2016,SC2034
#
# The part of debian-13.sh that runs in the new system: the life of the package
# on a server, from installing to purging. Commands are taken from the README and
# the manual as they stand there. It adds accounts and changes /etc.

set -eu

test -e /etc/disposable-system || {
	echo >&2 'error: this would change the machine; run debian-13.sh instead'
	exit 1
}

project=$(pwd)
production=$project/Documentation/trace2-production.adoc
monitoring=$project/Documentation/trace2-monitoring.adoc
log=/var/log/git/trace2.json
unit=/usr/lib/systemd/system/git-trace2-collect.service
work=/root/work
out=$work/out
mkdir "$work"

# check <title> <commands>: the first command that fails ends the run.
check () {
	set +e
	(set -ex && eval "$2") >"$work/check.log" 2>&1 </dev/null
	failed=$?
	set -e
	if test $failed != 0
	then
		tail -n 40 "$work/check.log" "$out"
		echo "not ok - $1"
		exit 1
	fi
	echo "ok - $1"
}

# A command that begins with "!" would not end the check.
fails () {
	! "$@"
}

has () {
	grep -q "$@" "$out"
}

# block <page> <text>: the first example of the page that has the text. It starts
# after an empty line, unlike the dashes below a heading.
block () {
	awk -v wanted="$2" '
		{ fence = /^(------------|```)$/ }
		fence && inside && index(block, wanted) { printf "%s", block; exit }
		fence { inside = !inside && previous == ""; block = "" }
		!fence { block = block $0 "\n" }
		{ previous = $0 }
	' "$1" | grep .
}

# at_terminal <account> <commands>: root is in the project, others in "/".
at_terminal () {
	printf '%s\n' "$2" >/tmp/pasted
	test "$1" = root && folder=$project || folder=/
	(cd "$folder" && GIT_PAGER="cat" runuser -u "$1" -- \
		script -q -e -c 'bash -e /tmp/pasted' /dev/null) >"$out"
}

paste_from_readme () {
	commands=$(block "$project/README.md" "$1")
	at_terminal root "$commands"
}

# paste_from <page> <text>: after "#" as root, after "$" as the server's account.
paste_from () {
	example=$(block "$1" "$2")
	case $example in
	'# '*) account=root ;;
	*) account=git ;;
	esac
	SHELL=/bin/sh at_terminal $account "$(echo "$example" | sed -n 's/^[#$] //p')"
}

# Debian's Git, which is not traced. It starts an sshd of its own, with no port.
client () {
	GIT_SSH_COMMAND="ssh -i $work/bob -o BatchMode=yes -o StrictHostKeyChecking=no \
		-o 'ProxyCommand=/usr/sbin/sshd -i'" \
	/usr/bin/git -c user.name=Bob -c user.email=bob@example.com "$@"
}

push_and_fetch () {
	rm -rf "$work/copy"
	client -C "$work/repo" commit --allow-empty -m "to $1"
	client -C "$work/repo" push "$1" main
	client clone -b main "$1" "$work/copy"
	test "$(client -C "$work/copy" log -1 --format=%s)" = "to $1"
}

# is_recorded <url> [<filter>...]: a push and a fetch there reach the log.
is_recorded () {
	url=$1
	shift
	runuser -u "$(stat -c %U $log)" -- truncate -s 0 $log
	push_and_fetch "$url"
	git trace2 top --group-by=command "$@" $log >"$out"
	has receive-pack
	has upload-pack
}

is_served_untraced () {
	before=$(cksum <$log)
	push_and_fetch "$1"
	test "$(cksum <$log)" = "$before"
}

wait_until () {
	for _ in $(seq 300)
	do
		"$@" && return
		sleep 0.1
	done
	return 1
}

reinstall () {
	apt-get install -y --reinstall "$project"/build/dist/git-trace2_*.deb
}

ssh_url=git@localhost:a.git

check 'the package installs where there is no Git, no systemd and no account' '
	fails test -e /usr/bin/git
	fails paste_from_readme "apt install"
	has "there is no account .git."
	dpkg --verify git git-trace2 >"$out"
	fails test -s "$out"
	test -z "$(find /usr/local ! -type d ! -name man)"
	fails test -e /etc/gitconfig
	logrotate --debug /etc/logrotate.conf
'

check 'the Git of Debian gains "git trace2", whose status does not mislead' '
	fails git trace2 status >"$out" 2>&1
	has "Debian.s Git writes no records"
	git trace2 record -o "$work/trace" -- git --exec-path >"$out"
	has -x /usr/lib/git-trace2/libexec/git-core
'

check 'a server with the Git of Debian' '
	apt-get install -y --no-install-recommends bash-completion gitolite3 lighttpd \
		man-db openssh-client openssh-server sudo systemd
	mkdir -p /run/sshd
	ssh-keygen -q -t ed25519 -N "" -f "$work/bob"
	useradd --create-home --shell /usr/bin/git-shell git
	install -d -o git /home/git/.ssh
	cp "$work/bob.pub" /home/git/.ssh/authorized_keys
	sudo -u git git -C /home/git init --bare a.git
	client init -b main "$work/repo"
	push_and_fetch $ssh_url
'

check 'the set-up leaves alone a Git that is in /usr/local' '
	echo mine >/usr/local/bin/git-shell
	fails git-trace2-setup enable 2>"$out"
	has "/usr/local/bin/git-shell belongs to another Git"
	fails test -e /etc/gitconfig
	rm /usr/local/bin/git-shell
'

check 'and a folder that holds the logs of others' '
	install -d -o www-data /var/log/git
	touch /var/log/git/hooks.log
	fails git-trace2-setup enable 2>"$out"
	has "holds /var/log/git/hooks.log"
	test "$(stat -c %U /var/log/git)" = www-data
	rm -r /var/log/git
'

check 'the README sets it up, and the first status and top are right' '
	paste_from_readme "apt install"
	has "^Records arrive\."
	fails has -E "^(warning|error)"
	paste_from_readme "git trace2 top"
	has /tmp/git-trace2-setup
	fails has -E "^(warning|error)"
	git version | grep -F .tree
	/usr/bin/git version | grep -v -F .tree
'

check 'the README shows a push and a fetch through git-shell' '
	push_and_fetch $ssh_url
	paste_from_readme "git trace2 top"
	has /home/git/a.git
	is_recorded $ssh_url
	test "$(stat -c "%U %a" $log)" = "git 600"
'

check 'a login shell finds our Git too' '
	usermod --shell /bin/bash git
	is_recorded $ssh_url
	paste_from "$production" "usermod --shell"
'

check 'a profile has the names of functions' '
	seq 5000000 >"$work/numbers"
	GIT_TRACE2_TREE="$work/profile" GIT_TRACE2_TREE_PROFILE=997 git hash-object "$work/numbers"
	git trace2 flamegraph --by=cpu "$work/profile" >"$out"
	has cmd_hash_object
'

check 'man pages, completion, and the commands that Debian adds' '
	for page in git-trace2 gittrace2-regions gitformat-trace2-tree
	do
		man $page >"$out"
		has -i "^ *$page - "
	done
	git trace2 --help | grep flamegraph
	git clone --help | grep -e --depth
	git subtree -h | grep "git subtree add"
	bash -c "
		. /usr/share/bash-completion/bash_completion
		. /usr/share/bash-completion/completions/git
		COMP_WORDS=(git trace2 fla) COMP_CWORD=2 COMP_LINE=\"git trace2 fla\" COMP_POINT=14
		__git_wrap__git_main
		echo \$COMPREPLY
	" >"$out"
	has -x flamegraph
'

check 'the folders are made at boot' '
	rm -r /run/git-trace2 /var/log/git
	systemd-tmpfiles --create git-trace2.conf
	test "$(stat -c "%U %a" /run/git-trace2)" = "git 700"
	is_recorded $ssh_url
'

check 'the log is rotated, and read with what was rotated' '
	logrotate --force /etc/logrotate.d/git-trace2
	test -s $log.1
	is_recorded $ssh_url
	logrotate --force /etc/logrotate.d/git-trace2
	test -s $log.2.gz
	at_terminal git "git trace2 top"
	has "2 rotated files"
	paste_from_readme "git trace2 top"
	has /home/git/a.git
'

check 'the key names the user' '
	paste_from "$production" "system trace2.envVars"
	block "$production" PermitUserEnvironment >/etc/ssh/sshd_config.d/git.conf
	block "$production" environment= |
	sed "s/alice/bob/; s,ssh-ed25519 .*,$(cat "$work/bob.pub")," >/home/git/.ssh/authorized_keys
	is_recorded $ssh_url --user=bob
	paste_from "$production" --user=bob
	has "bob .* shell  *receive-pack"
'

check 'a web server shares the log' '
	paste_from "$production" "enable git www-data"
	install -d -o www-data /srv/git
	sudo -u www-data git -C /srv/git init --bare web.git
	perl -e "print qq(bob:), crypt(q(sesame), q(\$5\$salt\$)), qq(\n)" >/etc/lighttpd/git.htpasswd
	port=$(perl -MIO::Socket::INET -e "
		print IO::Socket::INET->new(LocalAddr => q(127.0.0.1), Listen => 1)->sockport")
	cat >"$work/lighttpd.conf" <<-EOF
	server.document-root = "/srv"
	server.bind = "127.0.0.1"
	server.port = $port
	server.username = "www-data"
	server.groupname = "www-data"
	EOF
	block "$production" server.modules >>"$work/lighttpd.conf"
	lighttpd -f "$work/lighttpd.conf"
	echo "http://bob:sesame@127.0.0.1:$port/git/web.git" >"$work/http_url"
	logrotate --force /etc/logrotate.d/git-trace2
	systemd-tmpfiles --create git-trace2.conf
	is_recorded "$(cat "$work/http_url")" --user=bob
	is_recorded $ssh_url
'

check 'gitolite needs only its account named' '
	useradd --create-home gitolite3
	cp "$work/bob.pub" /tmp
	su - gitolite3 -c "gitolite setup -pk /tmp/bob.pub"
	git-trace2-setup enable git gitolite3 2>"$out"
	has "www-data was enabled before"
	git-trace2-setup enable git www-data gitolite3
	is_recorded gitolite3@localhost:testing --user=bob
'

check 'the other commands of the guide for servers' '
	mkdir -p /var/lib/gitea/data/home
	{ echo "[trace2]" && block "$production" "[git.config]" | sed -n "s/^trace2\.//p"; } \
		>/var/lib/gitea/data/home/.gitconfig
	paste_from "$production" HOME=/var/lib/gitea
	has "^Records arrive\."
	fails client ls-remote git@localhost:missing.git
	paste_from "$production" --outcome=error
	has missing.git
	paste_from "$production" "PID  STATE"
	paste_from "$production" "ps --prune"
'

check 'an upgrade and another set-up keep the settings' '
	git config --system trace2.treeProfile 97
	sed -i "s/rotate 7/rotate 30/" /etc/logrotate.d/git-trace2
	cksum /etc/gitconfig /etc/passwd /etc/*/git-trace2* >"$work/before"
	reinstall
	is_recorded $ssh_url
	git-trace2-setup enable
	cksum /etc/gitconfig /etc/passwd /etc/*/git-trace2* | cmp - "$work/before"
'

# No systemd runs here, so do what it would do for the unit.
check 'the collector counts and keeps commands' '
	sed "s/enable --now/enable/" "$monitoring" >"$work/monitoring"
	paste_from "$work/monitoring" "systemctl enable"
	systemctl is-enabled git-trace2-collect
	systemd-analyze verify git-trace2-collect.service
	install -d -o git -m 700 /run/git-trace2/live /var/log/git-trace2
	start=$(sed -n "/^ExecStart=/,/[^\\\\]\$/p" $unit)
	(cd / && exec setpriv --reuid=git --regid=git --init-groups \
		env -i sh -c "exec ${start#ExecStart=}") &
	collector=$!
	wait_until test -S /run/git-trace2/socket
	push_and_fetch $ssh_url
	fails client ls-remote git@localhost:missing.git
	kill $collector
	wait $collector
	grep "receive-pack" /var/lib/prometheus/node-exporter/git.prom
	paste_from "$monitoring" "explain --since"
	has missing.git
	git config --system trace2.treeTarget $log
	git config --system trace2.treeLiveDir /run/git-trace2
'

check 'a removal leaves the servers working, and installing again resumes' '
	apt-get remove -y git-trace2
	is_served_untraced $ssh_url
	is_served_untraced "$(cat "$work/http_url")"
	reinstall
	is_recorded $ssh_url
	is_recorded "$(cat "$work/http_url")"
'

check 'what was disabled stays so' '
	paste_from "$production" "setup disable"
	reinstall
	is_served_untraced $ssh_url
	paste_from "$production" "apt install"
	is_recorded $ssh_url
'

check 'a purge leaves Git, the logs and the settings of the operator' '
	apt-get purge -y git-trace2
	for url in $ssh_url gitolite3@localhost:testing "$(cat "$work/http_url")"
	do
		is_served_untraced "$url"
	done
	test -s $log
	test -s $log.2.gz
	test -s /var/log/git-trace2/kept.trace
	dpkg --verify git >"$out"
	find /etc /usr /var/lib -name "*git-trace2*" >>"$out"
	find /usr/local -xtype l >>"$out"
	fails test -s "$out"
	git config --system --name-only --list | xargs >"$out"
	has -x "trace2.treeprofile trace2.envvars"
'

check 'the recipe without the package' '
	dpkg-deb -x "$project"/build/dist/git-trace2_*.deb "$work/unpacked"
	cp -a --remove-destination "$work"/unpacked/usr/lib/git-trace2/* /usr/local
	rm -r /run/git-trace2 /var/log/git
	paste_from "$production" "install -d"
	has "^Records arrive\."
	is_served_untraced $ssh_url
	paste_from "$production" "usermod --shell"
	is_recorded $ssh_url
	systemd-tmpfiles --create git-trace2.conf
	logrotate --force /etc/logrotate.d/git-trace2
	is_recorded $ssh_url
'
