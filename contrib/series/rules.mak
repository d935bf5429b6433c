.PHONY: series check-commits check-series check-next

## series: write the mail series to build/series/; FROM="Name <mail>" and SIGNOFF=1 are for the sender
series: tree
	@contrib/series/format.sh

## check-commits: compile what each commit touches
check-commits: tree
	@contrib/series/compile.sh

## check-series: apply the series to the release; build and test each commit; run Git's own checks
check-series: series
	@contrib/source/packages.sh test man
	@contrib/series/check.sh '$(FIRST)' '$(LAST)'

## check-next: apply the patches to Debian's newest snapshot of Git's "next"; build, lint and test that
check-next:
	@$(MAKE) --no-print-directory test GIT_VERSION=next BUILD=$(BUILD)/next \
		DOWNLOADS=$(or $(DOWNLOADS),$(BUILD)/downloads)
	@MAKEFLAGS= make -s -C $(BUILD)/next/git/t test-lint

export FROM SIGNOFF
