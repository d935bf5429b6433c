#ifndef TR2_READ_FILTER_H
#define TR2_READ_FILTER_H

#include "string-list.h"

struct tr2_command;

enum tr2_filter_choice {
	TR2_FILTER_EITHER,
	TR2_FILTER_ONLY,
	TR2_FILTER_WITHOUT,
};

/*
 * Selects whole commands. All conditions must hold; of a list, any one entry
 * must match any one process. All zero selects everything.
 */
struct tr2_filter {
	struct string_list commands, repos, sids;
	struct string_list rpcs, users, addresses; /* of its request */
	struct string_list facts; /* each must match some process */
	int64_t since_us, until_us; /* it was running between them */
	int64_t min_duration_us, min_busy_us, min_cpu_us;
	unsigned int outcomes; /* as tr2_outcome_parse() gives them */
	enum tr2_filter_choice put_away;
	int failed;
};

bool tr2_filter_match(const struct tr2_filter *filter,
		      const struct tr2_command *command);
void tr2_filter_release(struct tr2_filter *filter);

/* "250ms", "1.5s", "2m", ...; seconds if there is no unit. -1 if malformed. */
int64_t tr2_filter_parse_duration(const char *text);

#endif /* TR2_READ_FILTER_H */
