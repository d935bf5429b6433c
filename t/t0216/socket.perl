#!/usr/bin/perl
# usage: socket.perl (stream | dgram) (read | stall) <path> <command>...
#
# Run the command while listening on a Unix socket. With "read", print what
# arrives. With "stall", take nothing. Exit as the command does.

use strict;
use warnings;
use IO::Select;
use IO::Socket::UNIX;
use POSIX qw(:sys_wait_h);

my ($type, $mode, $path, @command) = @ARGV;
unlink($path);
my $server = IO::Socket::UNIX->new(
	Local => $path,
	$type eq 'stream' ? (Type => SOCK_STREAM, Listen => 1) : (Type => SOCK_DGRAM),
) or die "cannot listen on $path: $!\n";

my $pid = fork // die "cannot fork: $!\n";
exec(@command) || POSIX::_exit(127) unless $pid;

my $sources = IO::Select->new($server);
my ($status, %received);
while ($mode eq 'read') {
	$status = $? if !defined $status && waitpid($pid, WNOHANG) == $pid;
	my @ready = $sources->can_read(defined $status ? 0 : 0.05);
	last if !@ready && defined $status;
	for my $source (@ready) {
		if ($source == $server && $type eq 'stream') {
			$sources->add(scalar $server->accept);
		} elsif (sysread($source, my $bytes, 65536)) {
			$received{$source} .= $bytes;
			print $1 if $received{$source} =~ s/\A(.*\n)//s;
		} else {
			$sources->remove($source);
		}
	}
}
unless (defined $status) {
	waitpid($pid, 0);
	$status = $?;
}
unlink($path);
exit($status ? 1 : 0);
