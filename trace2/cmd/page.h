#ifndef TR2_CMD_PAGE_H
#define TR2_CMD_PAGE_H

#include "trace2/view/page.h"

/* What "report" does for --format=html. */

struct option;
struct tr2_input;
struct tr2_output;

struct tr2_page_options {
	const char *baseline; /* an input, or NULL */
	enum tr2_page_weight weight;
};

/* For an option whose value is an enum tr2_page_weight. */
int tr2_page_parse_weight(const struct option *opt, const char *arg, int unset);

/* Read the input, write its page, release both, and return the exit code. */
int tr2_page_export(const struct tr2_page_options *options, struct tr2_input *input,
		    struct tr2_output *output, int nr, const char **paths);

#endif /* TR2_CMD_PAGE_H */
