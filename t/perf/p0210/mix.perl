#!/usr/bin/perl
# usage: mix.perl <folder for input files>
#
# Print, for "test-tool paired-runs", the commands that a forge would run in the
# current repository. The kinds and their counts are what Gitea 1.25 ran for 19
# pages and 10 calls of its API. Then comes the server's side of 10 polls, 3
# fetches and a clone. Commits and paths are taken from the recent history, so
# the same repository always gives the same commands.

use strict;
use warnings;

my $folder = shift or die "usage: mix.perl <folder for input files>\n";

sub git {
	open(my $output, '-|', 'git', @_) or die "cannot run git: $!\n";
	chomp(my @lines = <$output>);
	close($output) or die "git @_ failed\n";
	return @lines;
}

my ($branch) = git(qw(symbolic-ref HEAD));
my @commits = git(qw(rev-list --first-parent --min-parents=1 -200 HEAD));
my @changed = git(qw(log --first-parent -m -50 --format= --name-only --diff-filter=M));
my %exists = map { $_ => 1 } git(qw(ls-tree -r --name-only HEAD));
my @paths = grep { $exists{$_} && m{^[\w./-]+$} } @changed;
@commits && @paths or die "the repository has too little history\n";

sub commit { return $commits[$_[0] % @commits] }
sub path { return $paths[$_[0] % @paths] }

my $inputs = 0;

sub input_file {
	my $name = "$folder/" . $inputs++;
	open(my $file, '>', $name) or die "cannot write $name: $!\n";
	print $file @_;
	close($file) or die "cannot write $name: $!\n";
	return "'$name'";
}

# How a command gets its input: none, all at once, or a line for each answer.
sub plain { return "/dev/null 0 @_" }
sub fed { return input_file(shift) . " 0 @_" }
sub asked { return input_file(map { "$_\n" } @{shift()}) . " 1 @_" }

sub packets {
	return join('', map { /^000[01]$/ ? $_ : sprintf("%04x%s\n", 5 + length, $_) } @_);
}

my ($hash) = git(qw(rev-parse --show-object-format));

sub request {
	my $command = shift;
	return fed(packets("command=$command", "object-format=$hash", '0001', @_, '0000'),
		   'upload-pack --stateless-rpc .');
}

# Over HTTP, each request is a process of its own.
sub poll {
	return (plain('upload-pack --stateless-rpc --advertise-refs .'),
		request('ls-refs', qw(peel symrefs),
			map { "ref-prefix $_" } qw(HEAD refs/heads/ refs/tags/)));
}

sub fetch {
	return (poll(), request('fetch', qw(thin-pack no-progress ofs-delta), @_, 'done'));
}

my @others = (
	sub { plain('ls-tree -l', commit($_)) },
	sub { plain('merge-base', $branch, commit(10 * $_)) },
	sub { plain('rev-list --max-count=1', $branch, '--', path($_)) },
	sub { plain('symbolic-ref HEAD') },
	sub { plain('show-ref --tags') },
);

# The label, the count, and what gives the commands for the number in $_.
my @kinds = (
	['rev-parse', 50, sub { plain('rev-parse', $_ % 2 ? $branch : '--git-dir') }],
	['log', 33, sub { plain('log --max-count=10 --pretty=format:%H', commit($_)) }],
	['cat-file', 27, sub {
		asked([commit($_), commit($_) . '^{tree}', 'HEAD:' . path($_), commit($_ + 1)],
		      'cat-file --batch');
	}],
	['hash-object', 25, sub { fed('', 'hash-object --stdin') }],
	['batch-check', 24, sub { asked([$branch, commit($_)], 'cat-file --batch-check') }],
	['diff', 19, sub {
		plain('diff -M', $_ % 2 ? '--shortstat' : '--patch', commit($_) . '^', commit($_));
	}],
	['show-ref', 15, sub { plain('show-ref --verify --', $branch) }],
	# A forge stops reading when it has the last commit of each file.
	['name-status', 11, sub {
		plain('log --name-status -c --format=%H%x00%P --parents --no-renames -t -z -50',
		      commit($_));
	}],
	['check-attr', 7, sub {
		fed(path($_) . "\0", 'check-attr --stdin -z --source=HEAD',
		    'linguist-vendored linguist-generated linguist-language');
	}],
	['rev-list', 5, sub { plain('rev-list --count', commit($_)) }],
	['diff-tree', 3, sub { plain('diff-tree --raw -r --root', commit($_)) }],
	['for-each-ref', 3, sub { plain('for-each-ref --sort=-committerdate refs/heads/') }],
	['other', 15, sub { $others[$_ % @others]->() }],
	['poll', 10, \&poll],
	['fetch', 3, sub { fetch('want ' . commit(0), 'have ' . commit(5 ** $_)) }],
	['clone', 1, sub {
		fetch(map { "want $_" } git(qw(rev-parse --branches --tags)));
	}],
);

# Spread each kind evenly over the run, as a forge does not sort its commands.
my @mix;
for my $kind (@kinds) {
	my ($label, $count, $commands) = @$kind;
	for (0 .. $count - 1) {
		push(@mix, [($_ + 0.5) / $count, map { "$label $_\n" } $commands->()]);
	}
}
print @$_[1 .. $#$_] for sort { $a->[0] <=> $b->[0] } @mix;
