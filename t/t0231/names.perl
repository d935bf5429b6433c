# usage: names.perl (source | manual) <top of Git's source tree>
#
# Print "<kind> <name>" for what the source can emit, or for what
# gittrace2-regions(7) lists. Only detail regions count as regions.

use strict;
use warnings;

my ($from, $top) = @ARGV;
my %names;

sub slurp {
	my ($path) = @_;
	open(my $fh, '<', $path) or die "cannot read $path: $!";
	local $/;
	return <$fh>;
}

chdir($top) or die "cannot enter $top: $!";

if ($from eq 'manual') {
	$_ = slurp('Documentation/gittrace2-regions.adoc');
	$names{"$2 $1"} = 1 while /^`(.*)` \((\w+)\)::$/mg;
} else {
	for my $path (glob('*.c builtin/*.c refs/*.c')) {
		$_ = slurp($path);
		$names{"region $1/" . ($2 // "<$3>")} = 1
			while /trace2_detail_enter\("([^"]+)",\s*(?:"([^"]+)"|(\w+))/g;
		$names{"datum $1/$2"} = 1
			while /trace2_data_\w+\("([^"]+)",[^"]*?,\s*"([^"]+)"/g;
		$names{"datum wait/$1"} = 1 while /trace2_held_lock\("([^"]+)"/g;
		$names{"thread $1"} = 1 while /trace2_thread_start\("([^"]+)"/g;
	}
	# Stock Git has no such file.
	$_ = -e 'trace2/tr2_costly.c' ? slurp('trace2/tr2_costly.c') : '';
	$names{"region $1/$2"} = 1 while /= \{ "(.*)", "(.*)" \}/g;
	for (['timer', 'tmr'], ['counter', 'ctr']) {
		my ($kind, $table) = ($_->[0], slurp("trace2/tr2_$_->[1].c"));
		while ($table =~ /\.category = "(.*)",\s*\.name = "(.*)",([^}]*)/g) {
			my ($category, $name, $rest) = ($1, $2, $3);
			next if $category eq 'test';
			$names{"$kind $category/$name"} = 1;
			$names{"datum $category/$1"} = 1 if $rest =~ /data_key = "(.*)"/;
			$names{"datum $category/$name"} = 1 if $rest =~ /want_datum/;
		}
	}
}

print "$_\n" for sort keys %names;
