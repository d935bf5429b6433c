export GITALY_BIN

.PHONY: test-gitaly test-gitaly-bundle test-gitaly-suite perf-gitaly

## test-gitaly: run Debian's Gitaly, or that in GITALY_BIN, with our bundle, Prometheus and Jaeger
test-gitaly: sample-repository test-gitaly-bundle
	@contrib/source/packages.sh test gitaly
	@contrib/interop/install.sh servers
	@contrib/gitaly-test/build.sh
	@JOBS=1 contrib/check/test.sh $(or $(T),contrib/gitaly-test/gitaly-*.sh)

## test-gitaly-bundle: only build the bundle of that test, for a GITALY_BIN to embed
test-gitaly-bundle: tree
	@contrib/gitaly-test/bundle.sh $(VERSION_SUFFIX) unit

## test-gitaly-suite: compare Gitaly's own tests with stock Git and with ours, or those of T="git/catfile ..."
test-gitaly-suite: all stock
	@contrib/source/packages.sh test
	@contrib/gitaly-test/bundle.sh $(VERSION_SUFFIX) everything
	@GITALY_BIN= contrib/gitaly-test/build.sh
	@contrib/gitaly-test/suite.sh $(T)

## perf-gitaly: measure, with perf, the share of that Gitaly's CPU time that tracing takes
perf-gitaly: sample-repository
	@contrib/source/packages.sh test gitaly perf
	@contrib/gitaly-test/bundle.sh $(VERSION_SUFFIX) unit-with-profiler
	@contrib/gitaly-test/build.sh
	@contrib/check/test.sh contrib/gitaly-test/cost.sh
	@cat $(BUILD)/gitaly-test/cost.txt
