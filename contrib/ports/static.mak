# Read after Git's Makefile. Links the same objects once more, as STATIC_GIT.
$(STATIC_GIT): git$X
	$(CC) $(ALL_CFLAGS) -static -o $@ $(ALL_LDFLAGS) \
		git.o $(BUILTIN_OBJS) $(filter %.o,$(GITLIBS)) $(LIBS)
