#!/bin/sh
# usage: upstream.sh (off | on)...
#
# Run Git's whole test suite on the patched tree, with the tree target off or
# on, and then with a live folder and the profiler at its highest rate. A script
# that fails is run on stock Git too, and counts only if a test fails that does
# not fail there. The records are checked and drawn.

set -eu
. contrib/lib.sh
isolate_git
unset MAKEFLAGS MAKELEVEL

out=$BUILD/upstream
mkdir -p "$out"
git=$BUILD/bin/git
status=0

# run_scripts <source folder> <log> [<script>...]
run_scripts () (
	cd "$1/t"
	log=$2
	shift 2
	test $# -gt 0 || set -- t[0-9]*.sh
	# shellcheck disable=SC2086
	prove --exec /bin/sh --timer -j"${JOBS:-$(nproc)}" "$@" \
		:: --no-chain-lint --no-bin-wrappers ${TEST_OPTS-} </dev/null >"$log" 2>&1 || :
)

# Print "<script> <what failed>" for each line of prove's summary.
failures () {
	awk '/^Test Summary Report/ { summary = 1 }
	     summary && /^t[0-9]/ { script = $1; next }
	     summary && /^  (Failed test|Parse error|Non-zero|   )/ { $1 = $1; print script, $0 }' "$1"
}

# compare_with_stock <mode>
compare_with_stock () {
	failures "$out/$1.log" >"$out/$1.failures"
	test -s "$out/$1.failures" || return 0
	shared_scripts=$(cut -d' ' -f1 "$out/$1.failures" | sort -u | while read -r script
	do
		test ! -f "$BUILD/stock/git/t/$script" || echo "$script"
	done)
	: >"$out/stock.log"
	# shellcheck disable=SC2086
	test -z "$shared_scripts" || run_scripts "$BUILD/stock/git" "$out/stock.log" $shared_scripts
	failures "$out/stock.log" >"$out/stock.failures"
	grep -xF -f "$out/stock.failures" "$out/$1.failures" | sed 's/^/as stock Git: /'
	! grep -vxF -f "$out/stock.failures" "$out/$1.failures" | sed 's/^/OURS: /' | grep .
}

check_records () {
	"$git" trace2 verify "$out/records" || status=1
	"$BUILD/git/t/helper/test-tool" trace2-tree validate "$out/records" || status=1
	"$git" trace2 flamegraph -o "$out/suite.svg" "$out/records" &&
	say "Wrote $out/suite.svg"

	"$git" trace2 export --format=json "$out/records" >"$out/commands.json"
	# The test helpers leave regions open on purpose.
	jq -r '
		def own: .children[]? | select(.kind != "process") | ., own;
		recurse(.children[]?)
		| select(.kind == "process" and .exit_code == 0)
		| select(.argv[0] // "" | endswith("test-tool") | not)
		| .name as $command
		| own | select(.kind == "region" and .unfinished)
		| "\($command): \(.name)"
	' "$out/commands.json" >"$out/left-open"
	rm "$out/commands.json"
	if test -s "$out/left-open"
	then
		say "Regions that successful commands left open:" "$(sort "$out/left-open" | uniq -c)"
		status=1
	fi
}

for mode
do
	say "Running Git's tests with the tree target $mode; see $out/$mode.log"
	if test "$mode" = on
	then
		rm -rf "$out/records" "$out/live"
		mkdir "$out/live"
		GIT_TRACE2_TREE=$out/records GIT_TRACE2_TREE_LIVE=$out/live \
		GIT_TRACE2_TREE_PROFILE=1000 run_scripts "$BUILD/git" "$out/on.log"
		unset GIT_TRACE2_TREE GIT_TRACE2_TREE_LIVE GIT_TRACE2_TREE_PROFILE
	else
		run_scripts "$BUILD/git" "$out/off.log"
	fi
	grep '^Files=' "$out/$mode.log" || die "the tests did not run to their end"
	sed -n 's/.* skipped: /skipped: /p' "$out/$mode.log" | sort | uniq -c | sort -rn
	compare_with_stock "$mode" || status=1
	test "$mode" != on || check_records
done
exit $status
