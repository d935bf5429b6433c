# shellcheck disable=SC2089,SC2090,SC3043
# Helpers for tests of the regions and data in a GIT_TRACE2_EVENT log.

# Run a command, with its events going to a fresh file "trace", and check
# that its regions are balanced.
traced () {
	rm -f trace &&
	(
		GIT_TRACE2_EVENT="$(pwd)/trace" &&
		# Maintenance must have ended by the time that the trace is read.
		GIT_CONFIG_PARAMETERS="'maintenance.autoDetach=false'" &&
		export GIT_TRACE2_EVENT GIT_CONFIG_PARAMETERS &&
		"$@"
	) &&
	test_regions_balanced trace
}

# Check that each thread leaves the regions it enters, by name and in
# order, with the "nesting" of its stack, and that a child which is waited
# for ends in the region that it started in. Progress meters do not count
# for the latter, nor does the connection of a client, which is made on
# first use.
test_regions_balanced () {
	awk '
	function field(name) {
		if (!match($0, "\"" name "\":(\"[^\"]*\"|[0-9]+)"))
			return ""
		return substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 3)
	}
	function fail(why) {
		print FILENAME ":" FNR ": " why
		failed = 1
	}
	{
		event = field("event")
		thread = field("sid") field("thread")
		name = field("category") "/" field("label")
		top = depth[thread] + 0
	}
	event == "\"region_enter\"" {
		depth[thread] = ++top
		stack[thread, top] = name
		owner[thread, top] = name ~ /^"progress"/ ? owner[thread, top - 1] : FNR
		if (field("nesting") + 0 != top)
			fail(name " is not at level " top)
	}
	event == "\"region_leave\"" {
		if (stack[thread, top] != name)
			fail("left " name " while in " stack[thread, top])
		depth[thread] = top - 1
	}
	event == "\"child_start\"" && field("child_class") !~ /^"(transport|remote)/ {
		started[field("sid"), field("child_id")] = owner[thread, top]
	}
	event == "\"child_exit\"" && (field("sid"), field("child_id")) in started {
		if (started[field("sid"), field("child_id")] != owner[thread, top])
			fail("a region holds one end of a child")
	}
	END {
		for (thread in depth)
			if (depth[thread] > 0)
				fail("never left " stack[thread, depth[thread]])
		exit failed || !NR
	}' "$1"
}

# test_regions <category> <label>...: "trace" has each of these regions.
test_regions () {
	local category="$1" label &&
	shift &&
	for label
	do
		test_region "$category" "$label" trace >/dev/null || {
			echo >&2 "no region $category/$label"
			return 1
		}
	done
}

# trace_datum <category> <key>: print the last such value in "trace".
trace_datum () {
	sed -n "s|.*\"category\":\"$1\",\"key\":\"$2\",\"value\":\"\(.*\)\"}|\1|p" trace |
	sed -n '$p'
}

# test_datum <category> <key> <value>
test_datum () {
	echo "$3" >expect.datum &&
	trace_datum "$1" "$2" >actual.datum &&
	test_cmp expect.datum actual.datum
}
