.PHONY: test-interop test-otel-collector

## test-interop: test the exporters against Prometheus, Jaeger, OTLP, speedscope, pprof and Gitea
test-interop: all
	@contrib/interop/install.sh
	@TEST_OPTS="--immediate $(TEST_OPTS)" contrib/check/test.sh contrib/interop/interop-*.sh

## test-otel-collector: have the OpenTelemetry Collector decode our JSON and protobuf
test-otel-collector: all
	@contrib/interop/install.sh otel-collector
	@contrib/check/test.sh contrib/interop/otel-collector.sh
