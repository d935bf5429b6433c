#ifndef TR2_CMD_OUTPUT_H
#define TR2_CMD_OUTPUT_H

#include "trace2/export/export.h"

struct option;
struct repository;
struct tr2_input;

/* Where an exporter's text goes. */
struct tr2_output {
	struct tr2_export export;
	struct tr2_export_options options;
	const char *path;
	int fd;
};

#define TR2_OUTPUT_INIT \
	{               \
		.fd = 1 \
	}

#define OPT_TR2_OUTPUT(output) \
	OPT_STRING('o', "output", &(output)->path, N_("file"), N_("write to this file"))

#define OPT_TR2_BY(output)                                                          \
	OPT_CALLBACK_F(0, "by", &(output)->options.by_cpu, "(wall|cpu)",            \
		       N_("the time by which stacks are weighed"), PARSE_OPT_NONEG, \
		       tr2_output_parse_by)

int tr2_output_parse_by(const struct option *opt, const char *arg, int unset);

#define OPT_TR2_PERF(output)                                            \
	OPT_STRING(0, "perf", &(output)->options.perf_path, N_("file"), \
		   N_("weigh stacks by these samples from 'perf script'"))

/* Read the input, write it in `format`, release both, and return the exit code. */
int tr2_output_export(const struct tr2_format *format, struct tr2_input *input,
		      struct tr2_output *output, int nr, const char **paths);

/* The `fn` of an input, for a caller that begins and ends the export itself. */
void tr2_output_add_command(const struct tr2_command *command, void *data);

/* Write the rest of the `text` if it is `wanted`, and release it. */
void tr2_output_finish(struct tr2_output *output, struct strbuf *text, bool wanted);

/* Die if the output is one of the `inputs`. */
void tr2_output_refuse_to_overwrite(const struct tr2_output *output, int nr, const char **inputs);

/* Follow pager.trace2, if that is set. */
void tr2_start_pager(struct repository *repo, bool by_default);

/* Whether --format=(text|json) or --json ask for JSON. Die on any other format. */
bool tr2_wants_json(const char *format, int json);

#endif /* TR2_CMD_OUTPUT_H */
