#ifndef TR2_COLLECT_ROTATED_H
#define TR2_COLLECT_ROTATED_H

/*
 * A file that is appended to and, before it would pass `max_size`, renamed to
 * "<path>.1", that to "<path>.2", and so on. Only its owner may read it.
 */
struct tr2_rotated_file {
	const char *path;
	size_t max_size;
	/* How many files there are at most, with the current one. */
	int max_files;

	/* private */
	bool is_open, failing;
	int fd;
};

/* Report an error and return -1, or 0. Writing opens the file as well. */
int tr2_rotated_open(struct tr2_rotated_file *file);

/*
 * Append all of `buf` to one file, or nothing and return -1. Only the first
 * of a run of failures is reported.
 */
int tr2_rotated_write(struct tr2_rotated_file *file, const char *buf,
		      size_t len);

void tr2_rotated_close(struct tr2_rotated_file *file);

#endif /* TR2_COLLECT_ROTATED_H */
