.PHONY: test lint

## test: run our tests and Git's tests of the code that we touch, or only T="t0214 ..."
test: all stock
	@contrib/source/packages.sh test
	@contrib/check/test.sh $(T)

## lint: check style and warnings of our files, or only of F="<file> ..."
lint: tree
	@contrib/source/packages.sh lint
	@contrib/check/lint.sh $(F)
