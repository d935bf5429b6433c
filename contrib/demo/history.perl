#!/usr/bin/perl
# usage: history.perl <commits> <paths | git fast-import
#
# Invent a history in which the given files are written piece by piece. The
# content is real, so it compresses and deltifies as a real project's does.

use strict;
use warnings;

my $nr_commits = shift // die "usage: history.perl <commits> <paths\n";
my $files_per_commit = 5;
my $pieces = 8;

chomp(my @paths = grep { chomp; -f && !-l && -T } <STDIN>);
my %written;

# Our own generator, so that every machine makes the same repository.
my $seed = 1;
sub pick {
	my ($below) = @_;
	$seed = ($seed * 48271) % 2147483647;
	return $seed % $below;
}

sub next_version {
	my ($path) = @_;
	open(my $fh, '<', $path) or die "cannot read $path: $!\n";
	my @lines = <$fh>;
	my $step = ++$written{$path};
	my $keep = int(@lines * $step / $pieces) + 1;
	if ($keep < @lines) {
		splice(@lines, $keep);
	} elsif (@lines) {
		splice(@lines, pick(scalar @lines), 1 + pick(4));
	}
	return join('', @lines);
}

sub data {
	my ($text) = @_;
	print 'data ', length($text), "\n", $text, "\n";
}

for my $nr (1 .. $nr_commits) {
	my $when = 1600000000 + 3600 * $nr;
	print "commit refs/heads/main\nmark :$nr\n";
	print "committer Demo <demo\@example.invalid> $when +0000\n";
	data("Change $nr\n");
	for (1 .. $files_per_commit) {
		# A few files get most of the changes.
		my $path = $paths[pick(1 + pick(scalar @paths)) * 7919 % @paths];
		print "M 100644 inline $path\n";
		data(next_version($path));
	}
	print "reset refs/tags/v$nr\nfrom :$nr\n\n" unless $nr % 500;
}
