export ROUNDS BEFORE

.PHONY: perf perf-mix hot-functions perf-account perf-account-report

## perf: compare stock and patched Git on our perf tests, or on any: P="p5303 ..."
perf: sample-repository stock
	@contrib/source/packages.sh perf
	@contrib/perf/run.sh $(P)

## perf-mix: measure what tracing costs on the commands of a forge, in ROUNDS=30 rounds
perf-mix: all stock $(if $(GIT_PERF_REPO),,sample-repository)
	@contrib/source/packages.sh perf
	@contrib/perf/mix.sh

## hot-functions: list afresh the functions that are linked side by side
hot-functions: all $(if $(GIT_PERF_REPO),,sample-repository)
	@contrib/source/packages.sh perf
	@contrib/perf/hot-functions.sh

## perf-account: measure the time with no activity in Git's perf tests, or in P="p5303 ..."
perf-account: all $(if $(GIT_PERF_REPO),,sample-repository)
	@contrib/source/packages.sh perf
	@contrib/perf/account-record.sh $(P)
	@contrib/perf/account-report.sh

## perf-account-report: evaluate the logs that perf-account has kept again
perf-account-report: all
	@contrib/perf/account-report.sh
