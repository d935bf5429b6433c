.PHONY: perf

## perf: compare stock and patched Git on our perf tests, or on any: P="p5303 ..."
perf: sample-repository stock
	@contrib/source/packages.sh perf
	@contrib/perf/run.sh $(P)
