.PHONY: test-interop test-clickhouse test-otel-collector

## test-interop: test the exporters against Prometheus, Jaeger, OTLP, speedscope, pprof, Parca, Gitea, gitolite and lighttpd, and the page in Chromium
test-interop: sample-repository
	@contrib/interop/install.sh
	@TEST_OPTS="--immediate $(or $(TEST_OPTS),--verbose-log -x)" contrib/check/test.sh contrib/interop/interop-*.sh

## test-clickhouse: have Debian's ClickHouse rank a Gitea's commands from their log fields
test-clickhouse: sample-repository
	@contrib/interop/install.sh clickhouse
	@TEST_OPTS="--immediate $(or $(TEST_OPTS),--verbose-log -x)" contrib/check/test.sh contrib/interop/interop-gitea-top.sh

## test-otel-collector: have the OpenTelemetry Collector decode our JSON and protobuf
test-otel-collector: all
	@contrib/interop/install.sh otel-collector
	@contrib/check/test.sh contrib/interop/interop-otel-collector.sh
