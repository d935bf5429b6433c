# usage: client.perl <socket> <clients> <stay> <file
#
# Send the same text on each of several connections. If <stay> is a path,
# create that file and keep them open until it is gone.

use strict;
use warnings;
use IO::Socket::UNIX;

my ($path, $nr, $stay) = @ARGV;
my $text = do { local $/; <STDIN> };

$SIG{PIPE} = 'IGNORE';
my @clients = map {
	my $client = IO::Socket::UNIX->new(Peer => $path) or die "$path: $!";
	print $client $text;
	$client;
} 1 .. $nr;

exit unless $stay;
open(my $fh, '>', $stay) or die "$stay: $!";
select(undef, undef, undef, 0.1) while -e $stay;
