#!/usr/bin/perl
#
# usage: magnify.perl <name>.tree...
#
# Make a command in a tiny repository look as if it had done a million times the
# work, so that every cause which it has a trace of becomes a finding. What it
# saw of the state of the repository, and thus the cure, stays as it was.
#
# Reads <name>.tree and <name>.event, and keeps the outermost process of each.
# Writes <name>.record.log and <name>.event.log; and <name>.old.log, which has
# only the facts that the first release of the format had.

use strict;
use warnings;
use JSON::PP;

my $factor = 1000000;
my $json = JSON::PP->new->utf8->canonical;
my @timed = qw(objects_loose pack_misses commits_parsed path_misses refs_loose);
my @counts = (@timed, qw(objects_loose_borrowed refs_packed));
my @later_facts = qw(lender_largest lender_of_loose lender_of_packs lender_packs
	objects_loose_borrowed own_bitmap owner prefix split_graph);

sub outermost {
	open my $in, '<', $_[0] or die "$_[0]: $!";
	return map { $json->decode($_) } grep { !m{"sid":"[^"]*/} } <$in>;
}

# Readers tell a line by its first key.
sub save {
	my ($file, $first, @objects) = @_;
	open my $out, '>', $file or die "$file: $!";
	for my $object (@objects) {
		my %rest = %$object;
		my $head = $json->encode({ $first => delete $rest{$first} });
		print $out substr($head, 0, -1), ',', substr($json->encode(\%rest), 1), "\n";
	}
	close $out or die "$file: $!";
}

sub magnify {
	defined and $_ *= $factor for @_;
}

sub magnify_record {
	my ($record) = @_;
	my $facts = $record->{facts};

	delete @$record{qw(waits timers)};
	magnify($record->{t}[2]);
	for my $node (@{$record->{nodes}}) {
		magnify(@$node[2 .. 4]);
		next unless ref $node->[-1] eq 'HASH';
		magnify($node->[-1]{$_}) for grep { $node->[-1]{$_} } qw(min max end);
	}
	magnify($_->[4]) for grep { $_->[3] eq 'refs' } @{$record->{data}};
	magnify($facts->{$_}) for grep { $facts->{$_} } @counts;
	$facts->{"${_}_us"} = 2000000 for grep { $facts->{$_} } @timed;
	$facts->{reverse_index_us} = 2000000 if $facts->{objects_sorted};
	$facts->{packed_refs_sort_us} = 2000000 if $facts->{packed_refs_bytes};
	@$facts{qw(ref_folder ref_folder_refs)} = ('refs/pull/', 1000 * $factor);
}

for my $name (map { s/\.tree$//r } @ARGV) {
	my ($record) = outermost("$name.tree");
	magnify_record($record);
	save("$name.record.log", 'tree', $record);

	my $facts = $record->{facts};
	delete @$facts{@later_facts};
	delete $facts->{partial} if ($facts->{multi_pack_index} // '') eq 'yes';
	save("$name.old.log", 'tree', $record);

	my @events = outermost("$name.event");
	for my $event (@events) {
		magnify($event->{$_}) for grep { $event->{$_} } qw(t_abs t_rel);
		magnify($event->{value}) if ($event->{key} // '') eq 'refs';
	}
	save("$name.event.log", 'event', @events);
}
