# usage: writers.perl <socket> <writers> <rounds> <trace>
#
# Each writer sends the records of <trace> <rounds> times, under new sids, and
# as the tree target does: each over a connection of its own.

use strict;
use warnings;
use Socket;

my ($path, $writers, $rounds, $trace) = @ARGV;
my $address = pack_sockaddr_un($path);

open(my $fh, '<', $trace) or die "$trace: $!";
my @records = map { [/^(.*?"sid":")(.*\n)/] } <$fh>;

sub write_records {
	my ($writer) = @_;
	for my $round (1 .. $rounds) {
		for my $record (@records) {
			my $line = "$record->[0]request-$writer-$round/$record->[1]";
			my $socket;
			socket($socket, AF_UNIX, SOCK_STREAM, 0) &&
			connect($socket, $address) &&
			syswrite($socket, $line) == length($line) or die "$path: $!";
		}
	}
}

for my $writer (1 .. $writers) {
	next if fork() // die "fork: $!";
	write_records($writer);
	exit 0;
}
while (wait() > 0) {
	exit 1 if $?;
}
