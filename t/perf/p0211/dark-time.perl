# usage: dark-time.perl [--top] <event log>
#
# Print the largest share, in percent and rounded up, of a server-side
# process that lies outside every region and child. Processes of up to
# 100 ms are passed over, unless there is no other; then the longest one
# counts. Each process is also described on the standard error.
#
# With --top, only the process that started the others counts, even if it
# is a client.

use strict;
use warnings;
use POSIX qw(ceil);
use Time::Local qw(timegm);

# These three cover all of pack-objects while explaining none of it.
my $too_coarse = qr/"label":"(enumerate-objects|prepare-pack|write-pack-file)"/;
my $client = qr{^(clone|fetch|push|ls-remote)(?!.*/(upload|receive)-pack)};
my %processes;

my $top = @ARGV && $ARGV[0] eq '--top' && shift;

# In a client, the connection and fetch-one also last for the whole command.
my $whole_client = qr{"child_class":"(transport/|remote-)|"label":"fetch-one"};
my %connections;

while (<>) {
	my ($event, $sid) = /^\{"event":"(\w+)","sid":"([^"]+)","thread":"main"/ or next;
	my @t = /"time":"(\d+)-(\d+)-(\d+)T(\d+):(\d+):([\d.]+)Z"/ or die "no time: $_";
	my $now = timegm(0, $t[4], $t[3], $t[2], $t[1] - 1, $t[0]) + $t[5];
	my $process = $processes{$sid} //= { spans => [] };

	if ($top) {
		my ($child) = /"child_id":(\d+)/;

		next if $sid =~ m{/};
		$connections{$child} = 1 if defined $child && /$whole_client/;
		next if defined $child ? $connections{$child} : /$whole_client/;
	}

	if ($event eq 'cmd_name') {
		($process->{name}) = /"hierarchy":"([^"]+)"/;
	} elsif ($event eq 'atexit') {
		($process->{wall}) = /"t_abs":([\d.]+)/;
	} elsif ($event eq 'child_exit' || ($event eq 'region_leave' && !/$too_coarse/)) {
		my ($length) = /"t_rel":([\d.]+)/;
		push @{$process->{spans}}, [$now - $length, $now];
	}
}

my @servers = sort { $b->{wall} <=> $a->{wall} }
	grep { $_->{wall} && $_->{name} && ($top || $_->{name} !~ $client) }
	values %processes;
die "no server-side process in the log\n" unless @servers;

my $worst = 0;
for my $process (@servers) {
	my ($covered, $end) = (0, 0);

	last if $process->{wall} <= 0.1 && $process != $servers[0];
	for (sort { $a->[0] <=> $b->[0] } @{$process->{spans}}) {
		next if $_->[1] <= $end;
		$covered += $_->[1] - ($_->[0] > $end ? $_->[0] : $end);
		$end = $_->[1];
	}

	my $dark = 100 * (1 - $covered / $process->{wall});
	printf STDERR "%6.0f ms %5.1f%% dark  %s\n",
		1000 * $process->{wall}, $dark, $process->{name};
	$worst = $dark if $dark > $worst;
}
print ceil($worst), "\n";
