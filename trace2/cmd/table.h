#ifndef TR2_CMD_TABLE_H
#define TR2_CMD_TABLE_H

/* What the subcommands that print a summary have in common. */

struct option;
struct tr2_input;
struct tr2_summary;

/* As tr2_input_read(), into a `summary`, which it finishes. */
int tr2_table_read(struct tr2_input *input, int nr, const char **paths,
		   struct tr2_summary *summary);

/* Whether --format=(text|json) or --json ask for JSON. Die on any other. */
bool tr2_table_wants_json(const char *format, int json);

/* "-n", for a size_t that stays 0 unless it is given. */
#define OPT_TR2_LIMIT(limit, help)                                 \
	OPT_CALLBACK_F('n', "max-count", (limit), N_("n"), (help), \
		       PARSE_OPT_NONEG, tr2_table_parse_limit)
int tr2_table_parse_limit(const struct option *opt, const char *arg, int unset);

#endif /* TR2_CMD_TABLE_H */
