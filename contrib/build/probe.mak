# Settings that follow from the compiler. PROBE is the path of probe.sh.
PROBED := $(shell $(PROBE) $(CC) $(CPPFLAGS) $(LDFLAGS) $(LDFLAGS_APPEND))
HOST_CPU := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

# The regexec() of musl needs a NUL at the end of the text.
ifneq ($(filter no-startend,$(PROBED)),)
NO_REGEX = NeedsStartEnd
endif

# Only fsmonitor--daemon needs them.
ifneq ($(filter no-kernel-headers,$(PROBED)),)
FSMONITOR_DAEMON_BACKEND =
FSMONITOR_OS_SETTINGS =
endif

# Whoever says where libcurl is should see the linker's error if it is not there.
ifneq ($(filter no-curl,$(PROBED)),)
ifeq ($(NO_CURL)$(CURLDIR)$(CURL_LDFLAGS)$(filter-out curl-config,$(CURL_CONFIG)),)
NO_CURL = CannotBeLinked
ifeq ($(MAKECMDGOALS)$(MAKE_RESTARTS),all)
$(info warning: libcurl cannot be linked for this target, so there will be no HTTP, \
	and no "git trace2 send" or "collect")
endif
endif
endif
