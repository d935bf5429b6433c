# usage: otlp.perl <request
#
# Spell an OTLP request that is in protobuf as OTLP/JSON.

use strict;
use warnings;

# By field number: the key, with "[]" if it is repeated, and the type.
my %messages = (
	request => { 1 => 'resourceSpans[] resource_spans' },
	resource_spans => { 1 => 'resource resource', 2 => 'scopeSpans[] scope_spans' },
	resource => { 1 => 'attributes[] pair' },
	scope_spans => { 1 => 'scope scope', 2 => 'spans[] span' },
	scope => { 1 => 'name string' },
	span => {
		1 => 'traceId id', 2 => 'spanId id', 3 => 'traceState string',
		4 => 'parentSpanId id', 5 => 'name string', 6 => 'kind enum',
		7 => 'startTimeUnixNano fixed64', 8 => 'endTimeUnixNano fixed64',
		9 => 'attributes[] pair', 11 => 'events[] event',
		15 => 'status status', 16 => 'flags fixed32',
	},
	event => { 1 => 'timeUnixNano fixed64', 2 => 'name string', 3 => 'attributes[] pair' },
	status => { 2 => 'message string', 3 => 'code enum' },
	pair => { 1 => 'key string', 2 => 'value value' },
	value => {
		1 => 'stringValue string', 2 => 'boolValue bool', 3 => 'intValue int64',
		4 => 'doubleValue double', 5 => 'arrayValue array',
	},
	array => { 1 => 'values[] value' },
);

sub quote {
	return '"' . ($_[0] =~ s/([\0-\x1f"\\])/sprintf('\u%04x', ord $1)/ger) . '"';
}

# The wire type, and how to get from the value to JSON.
my %scalars = (
	enum => [0, sub { $_[0] }],
	bool => [0, sub { $_[0] ? 'true' : 'false' }],
	int64 => [0, sub { quote(unpack 'q', pack 'Q', $_[0]) }],
	fixed64 => [1, sub { quote(unpack 'Q<', $_[0]) }],
	double => [1, sub { unpack 'd<', $_[0] }],
	string => [2, \&quote],
	id => [2, sub { quote(unpack 'H*', $_[0]) }],
	fixed32 => [5, sub { unpack 'V', $_[0] }],
);

sub take {
	my ($in, $len) = @_;
	die "cut short" if $len > length $$in;
	return substr($$in, 0, $len, '');
}

sub take_varint {
	my ($in) = @_;
	for (my ($value, $shift) = (0, 0); ; $shift += 7) {
		my $byte = ord take($in, 1);
		$value |= ($byte & 0x7f) << $shift;
		return $value if $byte < 0x80;
	}
}

sub decode {
	my ($message, $in) = @_;
	my %values;
	while (length $in) {
		my $tag = take_varint(\$in);
		my $field = $messages{$message}{$tag >> 3} or die "$message has no tag $tag";
		my ($key, $type) = split ' ', $field;
		my ($wire, $to_json) = @{$scalars{$type} // [2, sub { decode($type, @_) }]};
		die "$key has the wrong wire type" if ($tag & 7) != $wire;
		push @{$values{$key}}, $to_json->(
			$wire == 0 ? take_varint(\$in) :
			take(\$in, $wire == 2 ? take_varint(\$in) : $wire == 1 ? 8 : 4));
	}
	return '{' . join(',', map {
		my $list = join ',', @{$values{$_}};
		/(.*)\[\]$/ ? "\"$1\":[$list]" : "\"$_\":$list";
	} keys %values) . '}';
}

binmode STDIN;
binmode STDOUT;
print decode('request', do { local $/; <STDIN> }), "\n";
