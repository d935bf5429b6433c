#!/usr/bin/perl
# usage: compare.perl (wall | cpu) <rounds> <setting>... -- <shell command>
#
# Run the command with each environment setting in turn, over and over, so that
# all of them meet the same drift of the machine. Print, for each setting after
# the first, the median of what it took more than the first in the same round;
# then the median of the first itself. All in microseconds. A setting has a line
# for each variable.

use strict;
use warnings;

my ($clock, $rounds, @settings) = @ARGV;
my $command = pop @settings;
pop @settings;

# Perl's own times() counts only in hundredths of a second.
my $format = $clock eq 'cpu' ? '%3U %3S' : '%3R';

sub measure {
	my %setting = map { split(/=/, $_, 2) } split(/\n/, shift);
	local @ENV{keys %setting} = values %setting;
	local $ENV{TIMEFORMAT} = $format;
	unlink(grep { m{^/} && -f } values %setting);
	open(my $bash, '-|', 'bash', '-c', "{ time $command; } 2>&1") or die "no bash: $!\n";
	my $seconds = 0;
	$seconds += $_ for split(' ', <$bash>);
	close($bash) or die "'$command' failed\n";
	return $seconds * 1e6;
}

sub median {
	my @sorted = sort { $a <=> $b } @_;
	return ($sorted[$#sorted / 2] + $sorted[@sorted / 2]) / 2;
}

my @times;
for my $round (0 .. $rounds - 1) {
	for my $turn (0 .. $#settings) {
		my $i = ($turn + $round) % @settings;
		$times[$i][$round] = measure($settings[$i]);
	}
}
for my $i (1 .. $#settings) {
	printf '%.0f ', median(map { $times[$i][$_] - $times[0][$_] } 0 .. $rounds - 1);
}
printf "%.0f\n", median(@{$times[0]});
