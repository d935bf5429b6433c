.PHONY: demo sample-repository

sample-repository: all
	@contrib/demo/repository.sh

## demo: trace a clone, a push and a repack, and draw them, in build/demo/
demo: sample-repository
	@contrib/demo/demo.sh
