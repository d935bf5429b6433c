.PHONY: demo readme-picture sample-repository

sample-repository: all
	@contrib/demo/repository.sh

## demo: trace a clone, explain a slow command and cure it, and make the page of a day, in build/demo/
demo: sample-repository
	@contrib/demo/demo.sh

## readme-picture: take Documentation/page.png again, on a machine that is otherwise idle
readme-picture: sample-repository
	@contrib/interop/install.sh browser
	@contrib/demo/picture.sh
