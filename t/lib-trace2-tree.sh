# Helpers for the tests of the trace2 tree target.

sane_unset GIT_TRACE2 GIT_TRACE2_PERF GIT_TRACE2_EVENT GIT_TRACE2_REDACT \
	GIT_TRACE2_TREE GIT_TRACE2_TREE_LIVE GIT_TRACE2_TREE_SAMPLE GIT_TRACE2_TREE_PROFILE \
	GIT_TRACE2_PARENT_SAMPLED GIT_TRACE2_PARENT_FD TRACEPARENT traceparent \
	TRACESTATE tracestate

if test_have_prereq MINGW
then
	skip_all='there is no tree target on Windows'
	test_done
fi

# Run a command, with its records in the file "tree".
traced () {
	rm -f tree &&
	env GIT_TRACE2_TREE="$(pwd)/tree" "$@"
}

# Likewise for a script of "test-tool trace2-tree".
steps () {
	traced test-tool trace2-tree run "$@"
}

# Check that the records are valid and look like standard input.
expect_tree () {
	cat >expect &&
	test-tool trace2-tree dump "${1:-tree}" >actual &&
	test_cmp expect actual
}

# tree_value <file> <expression>: print what a Perl expression makes of each
# record. It sees the record as $r, and node("name") finds a region or thread.
tree_value () {
	perl -MJSON::PP -lne '
		BEGIN { $expression = shift }
		sub node { (grep { $_->[$_->[0] eq "r" ? 6 : 5] eq $_[0] } @{$r->{nodes}})[0] }
		$r = decode_json($_);
		@values = eval $expression;
		die $@ if $@;
		print for @values;
	' "$2" "$1"
}

# Succeed if the expression is true of every record.
tree_assert () {
	tree_value "$1" "($2) ? 'yes' : 'no'" >verdicts &&
	test_grep yes verdicts &&
	test_grep ! no verdicts
}

test_lazy_prereq JSON_PP 'perl -MJSON::PP -e 1'

# Wait for a command to succeed, for half a minute at most.
eventually () {
	for attempt in $(test_seq 600)
	do
		"$@" && return
		(
			GIT_TRACE2_TREE=0 GIT_TRACE2_TREE_LIVE=0 &&
			export GIT_TRACE2_TREE GIT_TRACE2_TREE_LIVE &&
			test-tool trace2-tree run sleep 50
		)
	done
	return 1
}

has_lines () {
	test -f "$2" && test "$(wc -l <"$2")" -ge "$1"
}

# dies_of <signal number> <command>...
dies_of () {
	expected_signal=$1 code=0 &&
	shift &&
	{ "$@" || code=$?; } &&
	test_match_signal "$expected_signal" "$code"
}

# A sanitizer has a handler of its own, which we leave alone.
test_lazy_prereq OWN_FAULTS '
	! grep -q "^SANITIZE_.*=.[^'\'']" "$GIT_BUILD_DIR/GIT-BUILD-OPTIONS" &&
	test -z "$TSAN_OPTIONS"
'

# ASan and LSan have Git built with NO_MMAP.
test_lazy_prereq MAPPED_STATUS '
	test "$(uname -s)" = Linux &&
	! grep -q "^SANITIZE_.*=.[^'\'']" "$GIT_BUILD_DIR/GIT-BUILD-OPTIONS"
'

# Ask Git and not the machine, which may be emulating another one.
build_can_sample () {
	test "$(uname -s)" = Linux &&
	git version --build-options >build-options &&
	grep -E "^cpu: (x86_64|aarch64)$" build-options &&
	grep "^sizeof-long: 8$" build-options
}

# Likewise for the C library, which need not be that of the machine.
test_lazy_prereq GLIBC '
	git bugreport -s libc &&
	grep "^libc info: glibc" git-bugreport-libc.txt
'
