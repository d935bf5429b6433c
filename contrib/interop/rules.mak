.PHONY: test-interop

## test-interop: test the exporters against Prometheus, Jaeger, OTLP, speedscope, pprof and Gitea
test-interop: all
	@contrib/interop/install.sh
	@TEST_OPTS="--immediate $(TEST_OPTS)" contrib/check/test.sh contrib/interop/interop-*.sh
