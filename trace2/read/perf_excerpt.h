#ifndef TR2_READ_PERF_EXCERPT_H
#define TR2_READ_PERF_EXCERPT_H

/*
 * People cut a perf log down to what seems to matter, often to the lines with
 * "region_leave". Such a line has a duration, so the line that began its region
 * or child can be made up. It belongs further up, so lines are held back here.
 */

struct tr2_perf_line;

/* Starts out as zeros. */
struct tr2_perf_excerpt {
	struct tr2_perf_line **lines;
	size_t nr, alloc, bytes;
	bool has_enter; /* there was a "region_enter" that was not made up */
};

/*
 * Take over what `line` holds, which is left empty. Return whether the excerpt
 * is now full.
 */
bool tr2_perf_excerpt_add(struct tr2_perf_excerpt *excerpt,
			  struct tr2_perf_line *line);

/* Free the lines, but keep `has_enter`. */
void tr2_perf_excerpt_clear(struct tr2_perf_excerpt *excerpt);

#endif /* TR2_READ_PERF_EXCERPT_H */
