PORTS = aarch64 musl static debian-13

.PHONY: test-ports

## test-ports: test on AArch64, musl, a static link and Debian 13, or only PORTS="musl ..."
test-ports: all
	@for port in $(PORTS); do \
		test -x contrib/ports/$$port.sh || \
		{ echo "error: there is no port '$$port'" >&2; exit 1; }; \
	done; \
	failed=; \
	for port in $(PORTS); do \
		T='$(T)' contrib/ports/$$port.sh || failed="$$failed $$port"; \
	done; \
	test -z "$$failed" || { echo "error: ports that failed:$$failed" >&2; exit 1; }
