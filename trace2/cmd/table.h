#ifndef TR2_CMD_TABLE_H
#define TR2_CMD_TABLE_H

/* What the subcommands that print a summary have in common. */

struct tr2_input;
struct tr2_summary;

/* As tr2_input_read(), into a new `summary` with the `slowest` commands. */
int tr2_table_read(struct tr2_input *input, int nr, const char **paths,
		   struct tr2_summary *summary, size_t slowest);

/* Whether --format=(text|json) or --json ask for JSON. Die on any other. */
bool tr2_table_wants_json(const char *format, int json);

#endif /* TR2_CMD_TABLE_H */
