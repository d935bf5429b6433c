export CC LIBRARIES FRAME_POINTERS ICONV_PREFIX ICONV_TARBALL

.PHONY: update-libraries

## update-libraries: fetch zlib, pcre2 and expat afresh, for their security fixes
update-libraries:
	@rm -rf "$(or $(DOWNLOADS),$(BUILD)/downloads)/libraries" "$(BUILD)/libs"
	@contrib/libs/build.sh
