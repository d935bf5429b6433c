# usage: httpd.perl <root> <file for the port>
#
# Serve the repositories in <root> on loopback, also when asked as a proxy. The
# first component of a path says how to behave. A request for a tunnel is
# refused after a second, and on anything but HTTP we hang up.

use strict;
use warnings;
use IO::Socket::INET;

my ($root, $port_file) = @ARGV;

sub spew {
	my ($path, $text) = @_;
	open(my $fh, '>', $path) or die "cannot write $path: $!";
	print $fh $text;
	close($fh);
}

sub read_body {
	my ($client, $headers) = @_;
	my $body = '';

	read($client, $body, $headers->{'content-length'} // 0);
	while ($headers->{'transfer-encoding'}) {
		my $size = hex(<$client> =~ s/\s+//r);
		read($client, $body, $size, length($body));
		<$client>;
		last unless $size;
	}
	return $body;
}

sub run_backend {
	my ($method, $target, $headers, $body) = @_;
	my ($path, $query) = split(/\?/, $target);

	spew("body.$$", $body);
	local %ENV = (%ENV,
		GIT_PROJECT_ROOT => $root, GIT_HTTP_EXPORT_ALL => 1,
		REMOTE_USER => 'user', REQUEST_METHOD => $method,
		PATH_INFO => $path, QUERY_STRING => $query // '',
		CONTENT_TYPE => $headers->{'content-type'} // '',
		GIT_PROTOCOL => $headers->{'git-protocol'} // '');
	return scalar(qx(git http-backend <body.$$));
}

sub serve {
	my ($client) = @_;
	read($client, my $initial, 1);
	return unless $initial =~ /[A-Z]/;
	my ($method, $target) = split(' ', $initial . <$client>);
	my %headers;
	my $answer = sub {
		print $client "HTTP/1.1 $_[0]\r\nConnection: close\r\n", $_[1] // "\r\n";
	};

	$headers{lc $1} = $2 while <$client> =~ /^(.*?): (.*)\r$/;
	if ($method eq 'CONNECT') {
		sleep(1);
		return $answer->('403 Forbidden');
	}
	my ($how, $path) = $target =~ m{^(?:http://[^/]*)?/([^/]*)(.*)};
	sleep(1) if $how eq 'slow-read' && $headers{'transfer-encoding'};
	my $body = read_body($client, \%headers);

	return $answer->("302 Found\r\nLocation: /plain$path") if $how eq 'moved';
	return $answer->("401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"r\"")
		if $how eq 'private' && !$headers{authorization};
	return $answer->("429 Too Many Requests\r\nRetry-After: 1")
		if $how eq 'busy' && mkdir('was-busy');

	my $reply = run_backend($method, $path, \%headers, $body);
	my $tail = substr($reply, -4, 4, '');
	sleep(1) if $how eq 'slow-start' && $method eq 'GET';
	$answer->('200 OK', $reply);
	sleep(1) if $how eq 'slow-end' && $method eq 'GET';
	$tail = 'bad!' if $how eq 'garbled' && $method eq 'POST';
	print $client $tail;
}

my $listener = IO::Socket::INET->new(LocalAddr => '127.0.0.1', Listen => 16)
	or die "cannot listen: $!";
spew("$port_file.tmp", $listener->sockport);
rename("$port_file.tmp", $port_file);

$SIG{CHLD} = 'IGNORE';
while (my $client = $listener->accept) {
	next if fork;
	$SIG{CHLD} = 'DEFAULT';
	serve($client);
	exit;
}
