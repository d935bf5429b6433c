# The settings that all our builds of Git share, patched or not.
CFLAGS = -g -O2 -Wall
USE_LIBPCRE2 = YesPlease
NO_RUST = YesPlease
NO_GETTEXT = YesPlease
NO_GITWEB = YesPlease
NO_OPENSSL = YesPlease
NO_PYTHON = YesPlease
NO_TCLTK = YesPlease

# Find helpers and templates relative to the binary, so that it runs wherever
# it is put, but still read the machine's own system configuration.
RUNTIME_PREFIX = YesPlease
INSTALL_SYMLINKS = YesPlease
prefix = /usr/local
sysconfdir = /etc

# The large buffers of the tree target are mostly never touched. Between its
# small variables, they would give each of those a page to fault in, so put them
# behind all else.
APART = -mcmodel=medium -mlarge-data-threshold=1536
BUFFERS_APART = $(shell $(CC) $(CFLAGS) $(APART) -E - </dev/null >/dev/null 2>&1 && echo $(APART))
trace2/tree/%.o: EXTRA_CPPFLAGS = $(BUFFERS_APART)

# From the archive, the linker takes each object as it finds a need for it, and
# so spreads the code and the variables of Trace2 over many pages. Named one by
# one, they stay together.
git$X: private ALL_LDFLAGS += $(filter trace2.o trace2/%.o,$(LIB_OBJS))

# The profiler finds its tables by this index, and a record names a stripped file
# by its id. GCC asks for no index in a static link, and musl-gcc for neither.
ifeq ($(uname_S),Linux)
BASIC_LDFLAGS += -Wl,--eh-frame-hdr -Wl,--build-id
endif
