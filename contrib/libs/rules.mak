export CC LIBRARIES FRAME_POINTERS FUNCTION_ORDER ICONV_PREFIX ICONV_TARBALL

.PHONY: update-libraries

## update-libraries: fetch zlib, pcre2 and expat afresh, for their security fixes
update-libraries:
	@rm -rf "$(or $(DOWNLOADS),$(BUILD)/downloads)/libraries" "$(BUILD)/libs"
	@contrib/libs/build.sh

.PHONY: no-frame-pointers

## no-frame-pointers: build the same Git and libraries without them, to compare
no-frame-pointers:
	@$(MAKE) --no-print-directory all FRAME_POINTERS=no \
		BUILD="$(BUILD)/no-frame-pointers" DOWNLOADS="$(or $(DOWNLOADS),$(BUILD)/downloads)"

.PHONY: perf-profile

## perf-profile: measure whole stacks, and what frame pointers and the fast SHA-1 change
perf-profile: sample-repository no-frame-pointers
	@contrib/source/packages.sh perf
	@contrib/libs/perf.sh $(VERSION_SUFFIX)
