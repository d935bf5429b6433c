#!/usr/bin/perl
# usage: kill.perl <seed> <runs> <record file> <input file> <command>...
#
# Kill the command at random moments after its target has started, with each
# signal in turn. It must end promptly, and with one record that says how.

use strict;
use warnings;
use Cwd qw(getcwd);
use POSIX qw(:sys_wait_h SIGHUP SIGINT SIGQUIT SIGABRT SIGPIPE SIGTERM);
use Time::HiRes qw(sleep time);

my ($seed, $runs, $records, $input, @command) = @ARGV;
my @signals = (SIGHUP, SIGINT, SIGQUIT, SIGTERM);
# TSan takes these two for synchronous, and handles them inside its own runtime.
push(@signals, SIGABRT, SIGPIPE) unless $ENV{TSAN_OPTIONS};
my $live = getcwd() . '/live';
my $patience = 60;
my $killed = 0;

srand($seed);
mkdir($live);
open(my $log, '+>', $records) or die "cannot write $records: $!\n";
$ENV{GIT_TRACE2_TREE} = getcwd() . "/$records";
$ENV{GIT_TRACE2_TREE_LIVE} = $live;
$ENV{GIT_TRACE2_TREE_PROFILE} = 1000;

sub status_files {
	opendir(my $dir, $live) or die "cannot read $live: $!\n";
	return grep { !/^\./ } readdir($dir);
}

# The file is made before the signals are caught, and written after.
sub has_started {
	return scalar grep { -s "$live/$_" } status_files();
}

# Return the wait status of the process, or undef once $done says so.
sub watch {
	my ($pid, $done) = @_;
	for (my $deadline = time + $patience; time < $deadline; sleep 0.0002) {
		return $? if waitpid($pid, WNOHANG) == $pid;
		return undef if $done->();
	}
	kill 'KILL', $pid;
	die "the command hangs\n";
}

# Aim within the time that a run takes, so that the exit is hit too.
my $span = 0.05;
for my $run (1 .. $runs) {
	my $signal = $signals[$run % @signals];
	my $pid = fork // die "cannot fork: $!\n";
	unless ($pid) {
		$SIG{$_} = 'DEFAULT' for qw(HUP INT QUIT PIPE);
		open(STDIN, '<', $input) && open(STDOUT, '>', '/dev/null') &&
		exec('sh', '-c', 'ulimit -c 0 && exec "$@"', 'sh', @command);
		POSIX::_exit(127);
	}

	my $status = watch($pid, \&has_started);
	unless (defined $status) {
		sleep(rand($span));
		kill $signal, $pid;
		$status = watch($pid, sub { 0 });
	}
	$span *= $status ? 1.02 : 0.85 if $input ne '/dev/null';

	seek($log, 0, 1);
	my @lines = <$log>;
	die "run $run: ${\ scalar @lines} records after signal $signal, wait status $status\n"
		if @lines != 1;
	die "run $run: a status file is left\n" if status_files();
	die "run $run: wait status $status after signal $signal\n"
		if $status && ($status & 127) != $signal;

	# A signal can also come when the record is written already.
	my $ending = $status ? qr/"signal":$signal,|"exit":0,/ : qr/"exit":0,/;
	die "run $run: wrong ending in $lines[0]" if $lines[0] !~ $ending;
	$killed++ if $lines[0] =~ /"signal":/;
}
die "no run was killed\n" unless $killed;
print "$killed of $runs runs were killed before their exit\n";
