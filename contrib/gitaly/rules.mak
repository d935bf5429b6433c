export GITALY_SUFFIX DEFAULT_TRACE2_TREE DEFAULT_TRACE2_TREE_SAMPLE DEFAULT_TRACE2_TREE_LIVE
export DEFAULT_TRACE2_TREE_PROFILE DEFAULT_TRACE2_EVENT_DETAIL MESON_OPTIONS FIPS_MODE

.PHONY: gitaly-git gitaly-branch test-meson test-gitaly-glibc

## gitaly-git: build Gitaly's binaries, for both its suffixes, and the reader in build/gitaly/
ifeq ($(GLIBC),)
gitaly-git: buildable tree
	@contrib/gitaly/bundle.sh $(VERSION_SUFFIX)
else
gitaly-git: buildable release
	@contrib/gitaly/old-glibc.sh "$(GLIBC)" $(VERSION_SUFFIX)
endif

## gitaly-branch: put the patched tree on a branch that Gitaly's own build can fetch
gitaly-branch: buildable tree
	@contrib/gitaly/branch.sh $(VERSION_SUFFIX)

## test-meson: build with Meson and Gitaly's options, and run our tests, or T="t0214 ..."
test-meson: buildable tree
	@contrib/source/packages.sh test
	@contrib/gitaly/test-meson.sh $(VERSION_SUFFIX) $(T)

## test-gitaly-glibc: build the bundle for glibc 2.28, and run it with that glibc
test-gitaly-glibc: all
	@contrib/source/packages.sh test test-gitaly-glibc
	@GITALY_BUNDLE="$(BUILD)/glibc-2.28/bundle" contrib/gitaly/old-glibc.sh 2.28 $(VERSION_SUFFIX)
	@contrib/check/test.sh contrib/gitaly/gitaly-old-glibc.sh
