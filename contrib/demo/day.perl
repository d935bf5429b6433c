#!/usr/bin/perl
# usage: day.perl <folder> <requests> >records
#
# Play a working day on the server that server.sh has made in the folder. Every
# record is that of a command which really runs. Only its date is changed, to when
# the request would have come yesterday, so that a day takes less than a minute.

use strict;
use warnings;
use Time::HiRes qw(time);

my ($server, $nr_requests) = @ARGV;
die "usage: day.perl <folder> <requests>\n" unless $nr_requests;

my $hour = 3600;
my $midnight = (int(time / (24 * $hour)) - 1) * 24 * $hour;
my $trace = "$server/request.json";

my @people = qw(alice alice alice bob bob carol dmitri erin);
my @repos = map "$server/$_.git", qw(acme/platform acme/platform acme/monorepo
	acme/website acme/website tools/deploy);
my ($platform, $monorepo, $website) = @repos[0, 2, 3];
my %address = (ci => '192.0.2.10', mirror => '192.0.2.11');
$address{$people[$_]} = '198.51.100.' . (20 + $_) for 0 .. $#people;

# Our own generator, so that every machine plays the same day.
my $seed = 7;
sub pick {
	my ($below) = @_;
	$seed = ($seed * 48271) % 2147483647;
	return $seed % $below;
}

sub one_of { return $_[pick(scalar @_)] }

sub any_time { return pick(24 * $hour) }

# Mostly in the morning or in the afternoon.
sub office_time {
	return one_of(5, 10) * $hour + pick(5 * $hour) + pick(5 * $hour);
}

# Run a line for the shell, and print its records as if that had been at $when.
sub serve {
	my ($when, $user, $line) = @_;
	local @ENV{qw(REMOTE_USER REMOTE_ADDR)} = ($user, $address{$user});
	my $shift_us = int(1e6 * ($midnight + $when - time));

	system("exec >/dev/null 2>&1 </dev/null; $line");
	open(my $records, '<', $trace) or die "'$line' has left no trace: $!\n";
	while (<$records>) {
		s/"t":\[\K(\d+)/$1 + $shift_us/e;
		print;
	}
	unlink $trace;
}

my $traced = "GIT_TRACE2_TREE='$trace' GIT_TRACE2_TREE_PROFILE=true " .
	'GIT_TRACE2_ENV_VARS=REMOTE_USER,REMOTE_ADDR git';

sub in_repo {
	my ($repo, $arguments) = @_;
	return "$traced -C '$repo' $arguments";
}

sub packets {
	return join '', map sprintf('%04x%s\\n', length($_) + 5, $_), @_;
}

# Only the server's side is run, with the request that a client would send.
sub request {
	my ($repo, $command, @arguments) = @_;
	my $text = packets("command=$command") . '0001' . packets(@arguments) . '0000';
	return "printf '$text' | GIT_PROTOCOL=version=2 $traced upload-pack '$repo'";
}

my %commits;
sub commit {
	my ($repo, $age) = @_;
	$commits{$repo} //= [split ' ', qx(git -C '$repo' rev-list -200 main)];
	return $commits{$repo}[$age];
}

sub fetch {
	my ($repo, @more) = @_;
	return request($repo, 'fetch', 'thin-pack', 'ofs-delta', 'no-progress',
		'want ' . commit($repo, 0), @more, 'done');
}

sub push_to {
	my ($repo) = @_;
	my $git = "git --git-dir='$server/client.git'";
	return "$git push --receive-pack=\"$traced receive-pack\" '$repo' " .
		"\$($git commit-tree -m $seed -p main main^{tree}):refs/heads/topic-$seed";
}

sub browse {
	return in_repo(one_of(@repos), one_of('log -40 --stat main', 'ls-tree -r -l main',
		'diff --stat main~30 main', 'rev-list --count main', 'show main~' . pick(99)));
}

# How many of a thousand requests are of a kind; and when, for whom, and what.
my @kinds = (
	[330, sub { any_time(), 'ci', request(one_of(@repos), 'ls-refs') }],
	[60, sub { any_time(), 'mirror', fetch($platform, 'have ' . commit($platform, 20)) }],
	[240, sub {
		my $repo = one_of(@repos);
		office_time(), one_of(@people), fetch($repo, 'have ' . commit($repo, 1 + pick(12)));
	}],
	[298, sub { office_time(), one_of(@people), browse() }],
	[12, sub { office_time(), one_of(@people), push_to($website) }],
	[36, sub {
		office_time(), one_of('carol', 'erin'),
			in_repo($monorepo, 'for-each-ref --contains main~' . (1 + pick(9)));
	}],
	[8, sub { office_time(), one_of(@people), in_repo(one_of(@repos), 'log no-such-branch') }],
	[4, sub { office_time(), 'bob', in_repo($platform, 'blame main -- no/such/file') }],

	# After lunch, the jobs of a release all fetch the same commit.
	[12, sub { 14 * $hour + pick($hour * 2 / 3), 'ci', fetch($platform, 'deepen 1') }],
);

my @day;
for my $kind (@kinds) {
	my ($share, $make) = @$kind;
	push @day, [$make->()] for 0 .. $nr_requests * $share / 1000 - 0.001;
}
serve(@$_) for sort { $a->[0] <=> $b->[0] } @day;
