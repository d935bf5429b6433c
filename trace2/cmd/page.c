#include "git-compat-util.h"
#include "gettext.h"
#include "parse-options.h"
#include "trace2/cmd/input.h"
#include "trace2/cmd/output.h"
#include "trace2/cmd/page.h"
#include "trace2/cmd/weight.h"

int tr2_page_parse_weight(const struct option *opt, const char *arg, int unset)
{
	enum tr2_page_weight *weight = opt->value;
	bool by_cpu;

	if (tr2_weight_parse(&(struct option){ .value = &by_cpu }, arg, unset))
		return -1;
	*weight = by_cpu ? TR2_PAGE_CPU : TR2_PAGE_WALL;
	return 0;
}

static void add_command(const struct tr2_command *command, void *page)
{
	tr2_page_add(page, command);
}

int tr2_page_export(const struct tr2_page_options *options, struct tr2_input *input,
		    struct tr2_output *output, int nr, const char **paths)
{
	struct tr2_page *page = tr2_page_new(options->weight);
	struct strbuf html = STRBUF_INIT;
	bool wanted;
	int ret;

	input->connections_apart = true;
	input->fn = add_command;
	input->data = page;
	ret = tr2_input_read(input, nr, paths);
	page->filtered_out = input->stats.commands - input->commands;
	page->problems = input->problems;
	page->evicted = input->stats.evicted;

	/* A quiet day gets a page that says so, lest yesterday's be taken for it. */
	wanted = input->commands || !ret || !input->problems;
	if (tr2_page_finish(page) < 0) {
		wanted = false;
		ret = 1;
	}
	if (wanted)
		tr2_page_write(&html, page);
	tr2_output_finish(output, &html, wanted);
	tr2_page_free(page);
	tr2_input_release(input);
	return ret;
}
