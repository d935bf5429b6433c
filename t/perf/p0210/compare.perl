#!/usr/bin/perl
# usage: compare.perl (wall | cpu) <rounds> <setting>... -- <shell command>
#
# Run the command with each environment setting in turn, over and over, so that
# all of them meet the same drift of the machine. Print, for each setting after
# the first, the median of what it took more than the first in the same round;
# then the median of the first itself. All in microseconds.

use strict;
use warnings;
use Time::HiRes qw(time);

my ($clock, $rounds, @settings) = @ARGV;
my $command = pop @settings;
pop @settings;

# times() counts in hundredths of a second, so repeat until that is fine enough.
my $repeats = $clock eq 'cpu' ? 40 : 1;

sub now {
	return time if $clock eq 'wall';
	my (undef, undef, $user, $system) = times;
	return $user + $system;
}

sub measure {
	my ($name, $value) = split(/=/, shift, 2);
	local $ENV{$name} = $value;
	unlink($value) if $value =~ m{^/};
	my $start = now();
	system('sh', '-c', $command) == 0 or die "'$command' failed\n" for 1 .. $repeats;
	return (now() - $start) * 1e6 / $repeats;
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
