#ifndef TR2_ANALYZE_RANKINGS_H
#define TR2_ANALYZE_RANKINGS_H

#include "trace2/analyze/account.h"
#include "trace2/analyze/series.h"

/*
 * Commands ranked by several keys of "top" at once, each on its own: for all of the
 * time in groups, and for each slice of it in a series.
 *
 * A key may have thousands of names, which do not stay in the processor's cache
 * while the next command is being parsed. So commands are gathered in a batch, and
 * then ranked by one key after another.
 */

/* The series has one more, after these: the activity. */
#define TR2_RANKINGS_KEYS 8
extern const char *const tr2_rankings_keys[TR2_RANKINGS_KEYS];

struct tr2_rankings {
	/* Until they are finished, only the totals of the slices are current. */
	struct tr2_groups groups[TR2_RANKINGS_KEYS];
	struct tr2_series series;
	struct tr2_group all;

	/* Private. */
	const char *keys[TR2_RANKINGS_KEYS];
	size_t buckets;
	struct tr2_rankings_waiting *batch;
	size_t nr_waiting, value_bytes;

	/* Those of the batch, each ended by NUL. */
	struct strbuf values[TR2_RANKINGS_KEYS];
};

void tr2_rankings_init(struct tr2_rankings *rankings);
void tr2_rankings_add(struct tr2_rankings *rankings, const struct tr2_command *command,
		      const struct tr2_account *account, bool failed);
void tr2_rankings_finish(struct tr2_rankings *rankings);
void tr2_rankings_release(struct tr2_rankings *rankings);

#endif /* TR2_ANALYZE_RANKINGS_H */
