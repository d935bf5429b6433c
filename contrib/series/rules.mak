.PHONY: series check-commits check-series

## series: write the mail series to build/series/; FROM="Name <mail>" and SIGNOFF=1 are for the sender
series: tree
	@contrib/series/format.sh

## check-commits: compile what each commit touches
check-commits: tree
	@contrib/series/compile.sh

## check-series: apply the series to the release; build and test each commit; run Git's own checks
check-series: all series
	@contrib/source/packages.sh test man
	@contrib/series/check.sh $(FIRST)

export FROM SIGNOFF
