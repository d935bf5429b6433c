#ifndef TR2_CMD_WEIGHT_H
#define TR2_CMD_WEIGHT_H

/* The option of all subcommands that can write stacks. */

struct option;

int tr2_weight_parse(const struct option *opt, const char *arg, int unset);

#define OPT_TR2_WEIGHT(output)                                           \
	OPT_CALLBACK_F(0, "by", &(output)->options.by_cpu, "(wall|cpu)", \
		       N_("the time by which stacks are weighed"),       \
		       PARSE_OPT_NONEG, tr2_weight_parse)

#endif /* TR2_CMD_WEIGHT_H */
