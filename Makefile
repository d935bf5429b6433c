# Builds Git with our patches and files. "make help" lists the targets, which
# are the lines marked "##" here and in contrib/*/rules.mak.

## all: build build/bin/git (the default)
all:

-include config.mak

BUILD ?= build
override BUILD := $(abspath $(BUILD))
export BUILD DOWNLOADS JOBS NO_INSTALL GIT_MAKE_FLAGS
export GIT_VERSION GIT_TARBALL GIT_SHA256 GIT_CHECKOUT LAST_TOPIC RUST

VERSION_SUFFIX = .tree1

# The steps share build/git; each of them runs its own jobs in parallel.
.NOTPARALLEL:
.PHONY: all buildable release tree stock save amend resolved clean help

all: buildable tree
	@contrib/build/compile.sh $(BUILD)/git $(BUILD) $(VERSION_SUFFIX)

# Name all that is missing at once, and before anything is fetched.
buildable:
	@contrib/source/system.sh
	@contrib/source/packages.sh build $(or $(LIBRARIES),source)-libraries

release:
	@contrib/source/packages.sh build
	@contrib/source/release.sh

## tree: only update the patched source in build/git
tree: release
	@contrib/stack/apply.sh

## stock: build the same release, unpatched, as build/stock/bin/git
stock: buildable release
	@contrib/stack/checkout.sh $(BUILD)/stock/git stock
	@contrib/build/compile.sh $(BUILD)/stock/git $(BUILD)/stock ''

## save: write the commits of build/git back to patches/ and our files
save:
	@contrib/stack/save.sh
	@contrib/stack/apply.sh

## amend: fold the changes in build/git into patch number PATCH, and save
amend:
	@contrib/stack/amend.sh $(PATCH)
	@contrib/stack/save.sh
	@contrib/stack/apply.sh

## resolved: write back the patches that did not apply, from build/conflict
resolved:
	@contrib/stack/resolved.sh

include $(sort $(wildcard contrib/*/rules.mak))

## clean: remove all that was built, but keep the downloads
clean:
	@contrib/stack/clean.sh

## help: show this list
help:
	@sed -n 's/^## //p' $(MAKEFILE_LIST) | \
	awk -F': ' '{ printf "make %-18s %s\n", $$1, substr($$0, length($$1) + 3) }'
	@echo
	@echo 'Documentation/trace2-building.adoc has the variables.'
