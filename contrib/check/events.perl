# usage: events.perl <event log>
#
# Print each event as what a collector knows it by, without times and ids:
# the command, the kind of event and its name. A datum also gets the region
# that its "nesting" field points to, which is how collectors find its owner.

use strict;
use warnings;
use JSON::PP;

my @events = map { JSON::PP->new->decode($_) } <>;
my (%command, %stack);

$command{$_->{sid}} = $_->{hierarchy} for grep { $_->{event} eq 'cmd_name' } @events;

for my $event (@events) {
	my $stack = $stack{"$event->{sid} $event->{thread}"} //= [];
	my $kind = $event->{event};
	my $name = join '/', grep { defined } @$event{qw(category label key name hook_name)};

	if ($kind eq 'region_enter') {
		push @$stack, $name;
		die "$name is not at its nesting level\n" if @$stack != $event->{nesting};
	} elsif ($kind eq 'region_leave') {
		pop @$stack;
	} elsif ($kind =~ /^data/) {
		$name .= ' in ' . ('the process', @$stack)[$event->{nesting} - 1];
	}
	print join(' ', $command{$event->{sid}} // '-', $kind, $name), "\n";
}
