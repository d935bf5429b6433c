#!/usr/bin/perl
# usage: httpd.perl <port file> <project root> <exec path>
#
# For tests: serve smart HTTP on a free port of the loopback interface, with
# nothing in the environment of git-http-backend but what it needs.

use strict;
use warnings;
use IO::Socket::INET;

my ($port_file, $root, $exec_path) = @ARGV;
my $server = IO::Socket::INET->new(LocalAddr => '127.0.0.1', Listen => 5)
	or die "cannot listen: $!";
open my $port, '>', $port_file or die "cannot write $port_file: $!";
print $port $server->sockport, "\n";
close $port;

# Do not outlive a test that was killed.
alarm 300;

while (my $client = $server->accept) {
	# Byte by byte, so as to leave the body for the backend.
	my $head = '';
	while ($head !~ /\r\n\r\n\z/) {
		sysread $client, $head, 1, length $head or last;
	}
	my ($method, $path, $query) = $head =~ /^(\w+) ([^? ]+)\??(\S*)/ or next;
	my %header = map { /^([\w-]+): (.*)/ ? (lc $1, $2) : () } split /\r\n/, $head;

	my $pid = open(my $backend, '-|') // die "cannot fork: $!";
	if (!$pid) {
		%ENV = (
			GIT_EXEC_PATH => $exec_path,
			GIT_CONFIG_NOSYSTEM => 1,
			GIT_PROJECT_ROOT => $root,
			GIT_HTTP_EXPORT_ALL => 1,
			REMOTE_USER => 'tester',
			REQUEST_METHOD => $method,
			PATH_INFO => $path,
			QUERY_STRING => $query,
			CONTENT_TYPE => $header{'content-type'} // '',
			CONTENT_LENGTH => $header{'content-length'} // 0,
			HTTP_CONTENT_ENCODING => $header{'content-encoding'} // '',
			HTTP_GIT_PROTOCOL => $header{'git-protocol'} // '',
		);
		open STDIN, '<&', $client or die "cannot read the request: $!";
		exec { "$exec_path/git-http-backend" } "git-http-backend"
			or die "cannot run the backend: $!";
	}
	my $response = do { local $/; <$backend> };
	close $backend;
	my ($status) = $response =~ /\AStatus: ([^\r]*)/;
	print $client 'HTTP/1.0 ', $status // '200 OK', "\r\n", $response;
	close $client;
}
