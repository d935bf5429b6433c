# usage: read-pprof.perl <profile
#
# Print the head of a pprof profile, and then a line for each sample: its stack
# as in folded stacks, its values and the keys of its labels. Die unless the ids
# of functions and locations run 1, 2, 3 and so on.

use strict;
use warnings;

sub take_varint {
	my ($bytes, $at) = @_;
	my ($value, $shift) = (0, 0);
	while ($$at < length($$bytes)) {
		my $byte = ord(substr($$bytes, $$at++, 1));
		$value |= ($byte & 0x7f) << $shift;
		return $value if $byte < 0x80;
		$shift += 7;
	}
	die "the profile is cut short";
}

# Return the values of each field of a message, by the number of the field.
sub fields {
	my ($bytes) = @_;
	my $at = 0;
	my @fields = map { [] } 0..15;
	while ($at < length($bytes)) {
		my $tag = take_varint(\$bytes, \$at);
		my $value = take_varint(\$bytes, \$at);
		if (($tag & 7) == 2) {
			$at += $value;
			$value = substr($bytes, $at - $value, $value);
		}
		push @{$fields[$tag >> 3]}, $value;
	}
	return \@fields;
}

sub numbered {
	my @messages = map { fields($_) } @_;
	for my $i (0..$#messages) {
		$messages[$i][1][0] == $i + 1 or die "an id is out of sequence";
	}
	return (undef, @messages);
}

binmode STDIN;
my $profile = fields(do { local $/; <STDIN> });
my @strings = @{$profile->[6]};
my @locations = numbered(@{$profile->[4]});
my @functions = numbered(@{$profile->[5]});
my @names = map { $_ && $strings[$functions[fields($_->[4][0])->[1][0]][2][0]] } @locations;

sub types {
	return map { "$strings[$_->[1][0]]/$strings[$_->[2][0]]" } map { fields($_) } @_;
}

print join(' ', 'types:', types(@{$profile->[1]})), "\n";
print join(' ', 'period:', @{$profile->[12]}, types(@{$profile->[11]})), "\n";
print join(' ', 'date:', @{$profile->[9]}, @{$profile->[10]}), "\n";
for my $sample (map { fields($_) } @{$profile->[2]}) {
	print join(' ', join(';', reverse @names[@{$sample->[1]}]), @{$sample->[2]},
		   map { $strings[fields($_)->[1][0]] } @{$sample->[3]}), "\n";
}
