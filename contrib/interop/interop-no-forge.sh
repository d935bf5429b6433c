#!/bin/sh

test_description='sshd with gitolite and git-shell, and lighttpd, as the manual sets them up'

. "$TEST_DIRECTORY"/test-lib.sh
. "$PROJECT_DIR"/contrib/interop/lib.sh

root=$installed/sshd
libraries=$(dirname "$root"/usr/lib/*/libnss_wrapper.so)
libraries=$libraries:$root${libraries#"$root/usr"}

# The servers split some paths at blanks, and the trash directory has one.
host=$socket_dir
log=$host/var/log/git/trace2.json
live=$host/run/git-trace2

# recipe <text>: the block of the manual that has it, with its paths below $host.
recipe () {
	awk -v wanted="$1" '
		/^------------$/ && index(block, wanted) { printf "%s", block; exit }
		/^------------$/ { block = ""; next }
		{ block = block $0 "\n" }
	' "$PROJECT_DIR/Documentation/trace2-production.adoc" |
	sed -E -e "s,([ \"])(/var|/run|/srv|/etc)/,\1$host\2/,g" -e "s,/usr/local/,$BUILD/,g" |
	grep .
}

# on_host <command>...: as the account "git" would run it on the server.
on_host () {
	env -i HOME="$host/home/git" GIT_CONFIG_SYSTEM="$host/etc/gitconfig" \
		PATH="$BUILD/bin:$root/usr/bin:/usr/bin:/bin" LD_LIBRARY_PATH="$libraries" "$@"
}

# as_account <name> <command>...
#
# Become a server that takes itself for this account of $host/etc/passwd. sshd
# then neither asks for root's folders nor looks at the accounts of the machine.
# What it starts gets a new environment, and so runs as whoever runs the test.
as_account () {
	uid=$(grep "^$1:" "$host/etc/passwd" | cut -d : -f 3) &&
	shift &&
	exec env -i PATH=/usr/bin:/bin LD_LIBRARY_PATH="$libraries" \
		LD_PRELOAD="libuid_wrapper.so libnss_wrapper.so" UID_WRAPPER=1 \
		UID_WRAPPER_INITIAL_RUID="$uid" UID_WRAPPER_INITIAL_EUID="$uid" \
		UID_WRAPPER_INITIAL_SUID="$uid" UID_WRAPPER_INITIAL_RGID=4201 \
		UID_WRAPPER_INITIAL_EGID=4201 UID_WRAPPER_INITIAL_SGID=4201 \
		NSS_WRAPPER_PASSWD="$host/etc/passwd" NSS_WRAPPER_GROUP="$host/etc/group" "$@"
}

# start_sshd <account> <address>
start_sshd () {
	cat >"$1.conf" <<-EOF &&
	ListenAddress $2
	HostKey $host/keys/host
	PidFile none
	StrictModes no
	PasswordAuthentication no
	SetEnv GIT_CONFIG_SYSTEM=$host/etc/gitconfig PATH=$root/usr/bin:/usr/bin:/bin
	EOF
	# Newer releases are several programs, and have their places built in.
	for part in Session Auth
	do
		program=$root/usr/lib/openssh/sshd-$(echo $part | tr SA sa) &&
		{ ! test -f "$program" || echo "Sshd${part}Path $program"; } || return 1
	done >>"$1.conf" &&
	recipe PermitUserEnvironment >>"$1.conf" &&
	start_server "$1" as_account "$1" "$root/usr/sbin/sshd" -D -e -f "$PWD/$1.conf" &&
	wait_until grep "Server listening" "$1.log"
}

# as <person> <argument of git>...: a client, which is not traced.
as () {
	person=$1 &&
	shift &&
	GIT_SSH_COMMAND="env LD_LIBRARY_PATH=$libraries $root/usr/bin/ssh -F none \
		-i $host/keys/$person -o IdentitiesOnly=yes -o IdentityAgent=none \
		-o BatchMode=yes -o UserKnownHostsFile=$host/keys/known \
		-o StrictHostKeyChecking=accept-new" git "$@"
}

nothing_runs () {
	on_host git trace2 ps >running &&
	! grep running running
}

# At a terminal, with no file named.
trace2 () {
	wait_until nothing_runs >&2 &&
	on_host git trace2 "$@" </dev/ptmx
}

# test_requests <filter>...: expect standard input of the requests that pass.
test_requests () {
	cat >expect &&
	trace2 top --json --group-by=user,address,via,service,repo "$@" >top.json &&
	jq -r ".rows[].group | select(.service) | .repo |= ltrimstr(\"$host\") |
		[.[]] | join(\" \")" top.json >rows &&
	sort rows >actual &&
	test_cmp expect actual
}

test_expect_success 'turn the target on' '
	host=$(cd "$host" && pwd -P) &&
	mkdir -p "$host/etc/lighttpd" "$host/keys" "$host/srv/git" "$host/home/git" \
		"$host/home/shared/.ssh" "$host/var/log/git" "$live" &&
	{ recipe "system trace2.treeTarget" && recipe "system trace2.envVars"; } >steps &&
	sed -n "s/^# git config/git config/p" steps >settings.sh &&
	on_host sh -e settings.sh &&
	on_host git trace2 status &&

	shell=$(recipe "usermod --shell" | cut -d " " -f 4) &&
	cat >"$host/etc/passwd" <<-EOF &&
	git:x:4201:4201::$host/home/git:/bin/sh
	shared:x:4202:4201::$host/home/shared:$shell
	www-data:x:4203:4201::$host:/bin/false
	EOF
	echo git:x:4201: >"$host/etc/group" &&
	for key in host alice bob
	do
		on_host ssh-keygen -q -t ed25519 -N "" -f "$host/keys/$key" || return 1
	done &&
	test_commit_bulk 20 &&
	free_addresses gitolite git_shell web
'

test_expect_success 'start sshd with gitolite' '
	on_host gitolite setup -pk "$host/keys/alice.pub" &&
	rc=$host/home/git/.gitolite.rc &&
	{ recipe "ENV{PATH}" && cat "$rc"; } >rc &&
	cp rc "$rc" &&
	start_sshd git "$gitolite" &&
	as alice clone "ssh://git@$gitolite/gitolite-admin" admin &&
	cp "$host/keys/bob.pub" admin/keydir &&
	git -C admin add keydir &&
	git -C admin commit -m "Let bob in" &&
	as alice -C admin push
'

test_expect_success 'behind gitolite, a request has its user, address, service and repository' '
	as alice push "ssh://git@$gitolite/testing" HEAD:refs/heads/master &&
	as bob clone "ssh://git@$gitolite/testing" by-gitolite &&
	as bob -C by-gitolite fetch &&
	as bob archive --remote="ssh://git@$gitolite/testing" master >archive.tar &&
	test_requests <<-\EOF &&
	alice 127.0.0.1 shell receive-pack /home/git/repositories/gitolite-admin.git
	alice 127.0.0.1 shell receive-pack /home/git/repositories/testing.git
	alice 127.0.0.1 shell upload-pack /home/git/repositories/gitolite-admin.git
	bob 127.0.0.1 shell upload-archive /home/git/repositories/testing.git
	bob 127.0.0.1 shell upload-pack /home/git/repositories/testing.git
	EOF
	trace2 report --user=bob --command=shell >report 2>err &&
	test_grep "^Reading $log .* and the live folder $live\$" err &&
	test_grep "  upload-pack in $host/home/git/repositories/testing.git\$" report &&
	test_grep ! -E "P[0-9a-f]{8}  shell" report
'

test_expect_success 'behind git-shell, the key names the user' '
	git clone --bare . "$host/srv/git/a.git" &&
	line=$(recipe environment=) &&
	for person in alice bob
	do
		echo "${line% ssh-ed25519 *} $(cat "$host/keys/$person.pub")" |
		sed "s/=alice/=$person/" || return 1
	done >"$host/home/shared/.ssh/authorized_keys" &&
	start_sshd shared "$git_shell" &&
	as alice clone "ssh://shared@$git_shell$host/srv/git/a.git" by-shell &&
	as bob -C by-shell push origin HEAD:refs/heads/by-shell &&
	test_requests --repo=a.git <<-\EOF
	alice 127.0.0.1 shell upload-pack /srv/git/a.git
	bob 127.0.0.1 shell receive-pack /srv/git/a.git
	EOF
'

test_expect_success 'start lighttpd' '
	git clone --bare . "$host/srv/git/web.git" &&
	git -C "$host/srv/git/web.git" update-server-info &&
	perl -e "print qq(bob:), crypt(q(open-sesame), q(\$5\$salt\$)), qq(\n)" \
		>"$host/etc/lighttpd/git.htpasswd" &&
	{
		cat <<-EOF &&
		server.document-root = "$host/srv"
		server.upload-dirs = ("$host")
		server.bind = "127.0.0.1"
		server.port = ${web#*:}
		EOF
		recipe server.modules &&
		echo "setenv.add-environment = (\"GIT_CONFIG_SYSTEM\" => \"$host/etc/gitconfig\")"
	} >lighttpd.conf &&
	start_server lighttpd as_account www-data "$root/usr/sbin/lighttpd" -D \
		-m "$root/usr/lib/lighttpd" -f lighttpd.conf &&
	wait_until grep "server started" lighttpd.log &&
	url=http://bob:open-sesame@$web/git/web.git &&
	test_loopback_only
'

test_expect_success 'over HTTP, the same person has the same keys' '
	for version in 0 2
	do
		git -c protocol.version=$version clone "$url" by-http-$version &&
		git -C by-http-$version push origin HEAD:refs/heads/v$version || return 1
	done &&
	GIT_SMART_HTTP=0 git clone "$url" by-dumb-http &&
	test_requests --repo=web.git <<-\EOF &&
	bob 127.0.0.1 http-backend receive-pack /srv/git/web.git
	bob 127.0.0.1 http-backend upload-pack /srv/git/web.git
	EOF
	trace2 top --json --group-by=user,address --repo=testing --repo=a.git \
		--repo=web.git --user=bob >top.json &&
	test_jq top.json .groups 1
'

# Whether the signal comes before the backend has exited is a race.
is_any_signalled () {
	git ls-remote "$url" &&
	trace2 report --json --repo=web.git >report.json &&
	jq -e ".failed > 0" report.json
}

test_expect_success 'a backend that lighttpd has put away is no failure' '
	wait_until is_any_signalled &&
	jq -e ".put_away == .failed" report.json &&
	trace2 report --repo=web.git >report &&
	test_grep "of which failed: 0\$" report &&
	test_grep ! -F -e "[failed]" -e cancelled report
'

test_expect_success 'one that it ends before the answer is' '
	write_script "$host/hang" <<-EOF &&
	: >"$host/hangs"
	while test -f "$host/hangs"
	do
		sleep 0.1
	done
	EOF
	on_host git config --system uploadpack.packObjectsHook "$host/hang" &&
	{ git clone "$url" never & } &&
	client=$! &&
	wait_until test -f "$host/hangs" &&
	on_host git trace2 ps >running &&
	test_grep "upload-pack .* bob 127.0.0.1 " running &&

	# As a web server does at a time-out.
	on_host git trace2 ps --json >running.json &&
	kill "$(jq "[.processes[] | select(.command == \"http-backend\")][-1].pid" running.json)" &&
	wait_until nothing_runs &&
	rm "$host/hangs" &&
	! wait $client &&
	trace2 report --repo=web.git >report &&
	test_grep "of which failed: 1\$" report
'

test_done
