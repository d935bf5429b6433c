.PHONY: demo sample-repository

sample-repository: all
	@contrib/demo/repository.sh

## demo: trace a clone, explain a slow command and cure it, in build/demo/
demo: sample-repository
	@contrib/demo/demo.sh
