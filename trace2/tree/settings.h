#ifndef TR2_TREE_SETTINGS_H
#define TR2_TREE_SETTINGS_H

/* How a process that is traced keeps its record. */
struct tr2_settings {
	const char *live_directory; /* may be NULL */
	unsigned int timeout_ms;
	int sample_rate; /* of the profiler, which is off unless positive */
	bool redact, unfold;
};

/* A value that makes no sense earns a warning, and the default. */
struct tr2_settings tr2_settings_read(void);

#endif /* TR2_TREE_SETTINGS_H */
