#!/usr/bin/perl
# usage: report.perl <title> (cpu | faults | memory) <pattern of labels> <runs
#
# Print a table from the output of "test-tool paired-runs", with a line for each
# variant. The runs whose label matches are added up for each round. Variants are
# compared within a round, and the table has the medians of those comparisons.
#
# A variant such as "ours+all" is "ours" with some tracing. What it adds is
# counted from there, and set against what "stock+event" adds to "stock".

use strict;
use warnings;

my ($title, $measure, $labels) = @ARGV;
my %columns = (cpu => 3, faults => 4, memory => 5);
my $column = $columns{$measure} // die "'$measure' is not a measure\n";

my %totals;
while (<STDIN>) {
	my @fields = split;
	my ($round, $label, $variant) = @fields;
	$totals{$variant}[$round] += $fields[$column] if $label =~ /^(?:$labels)$/;
}
$totals{stock} or die "no run of stock Git matches '$labels'\n";

sub quantile {
	my ($share, @values) = @_;
	my @sorted = sort { $a <=> $b } @values;
	my $place = $share * $#sorted;
	my $below = int($place);
	return $sorted[$below] if $below == $#sorted;
	return $sorted[$below] + ($place - $below) * ($sorted[$below + 1] - $sorted[$below]);
}

sub each_round {
	my ($compare, $variant, $base) = @_;
	return map { $compare->($totals{$variant}[$_], $totals{$base}[$_]) } 0 .. $#{$totals{$base}};
}

sub ratios { return each_round(sub { $_[0] / $_[1] }, @_) }
sub added { return quantile(0.5, each_round(sub { $_[0] - $_[1] }, @_)) }

my $by_event = added('stock+event', 'stock');
my $format = "  %-13s %10s %9s %14s %8s %9s %9s\n";

print "$title\n";
printf $format, '', 'median', 'of stock', 'quartiles', 'of off', 'added', 'of event';
for my $variant (sort { ($b =~ /^stock/) <=> ($a =~ /^stock/) or $a cmp $b } keys %totals) {
	my @ratios = ratios($variant, 'stock');
	my @tracing = ('') x 3;
	if (my ($off) = $variant =~ /^(.*)\+/) {
		my $added = added($variant, $off);
		@tracing = (sprintf('%.3f', quantile(0.5, ratios($variant, $off))),
			    sprintf('%.0f', $added),
			    $by_event > 0 ? sprintf('%.2f', $added / $by_event) : '-');
	}
	my $line = sprintf($format, $variant,
			   sprintf('%.0f', quantile(0.5, @{$totals{$variant}})),
			   sprintf('%.3f', quantile(0.5, @ratios)),
			   sprintf('%.3f..%.3f', map { quantile($_, @ratios) } 0.25, 0.75),
			   @tracing);
	print $line =~ s/ +$//r;
}
print "\n";
