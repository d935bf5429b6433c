# usage: endpoint.perl <dir> [<reply>...]
#
# A tracing back end on the loopback interface. It writes its port to
# <dir>/port, and request N to <dir>/N.head and <dir>/N.body. Each request gets
# the next reply, and the last one is repeated:
#
#   <status>[;<header>[;<body>]]   "@date" in the header is two seconds ahead
#                                  and "%xx" in the body is that byte
#   drop                           hang up
#   hang                           never answer

use strict;
use warnings;
use IO::Socket::INET;

my ($dir, @replies) = @ARGV;
@replies = (200) unless @replies;

sub publish {
	my ($name, $text) = @_;
	open(my $fh, '>', "$dir/tmp") or die "$dir/tmp: $!";
	binmode $fh;
	print $fh $text;
	close($fh) && rename("$dir/tmp", "$dir/$name") or die "$dir/$name: $!";
}

sub http_date {
	my ($day, $month, $mday, $time, $year) = split ' ', scalar gmtime(shift);
	return sprintf('%s, %02d %s %d %s GMT', $day, $mday, $month, $year, $time);
}

$SIG{PIPE} = 'IGNORE';
my $server = IO::Socket::INET->new(LocalAddr => '127.0.0.1', Listen => 16)
	or die "listen: $!";
publish('port', $server->sockport . "\n");

my ($nr, @hanging);
while (my $client = $server->accept) {
	my $head = do { local $/ = "\r\n\r\n"; <$client> } // next;
	my ($length) = $head =~ /^Content-Length: (\d+)/mi;
	read($client, my $body, $length // 0);
	$head =~ s/\r//g;
	$nr++;
	publish("$nr.time", time() . "\n");
	publish("$nr.head", $head);
	publish("$nr.body", $body);

	my ($status, $header, $text) =
		split /;/, @replies > 1 ? shift @replies : $replies[0], 3;
	push @hanging, $client if $status eq 'hang';
	next if $status !~ /^\d/;

	$text //= '{}';
	$text =~ s/%([0-9a-f]{2})/chr hex $1/ge;
	$header = $header ? "$header\r\n" : '';
	$header =~ s/\@date/http_date(time() + 2)/e;
	print $client "HTTP/1.1 $status Status\r\nConnection: close\r\n", $header,
		'Content-Length: ', length($text), "\r\n\r\n", $text;
}
