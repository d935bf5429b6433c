#include "git-compat-util.h"
#include "gettext.h"
#include "parse-options.h"
#include "trace2/cmd/input.h"
#include "trace2/cmd/output.h"
#include "trace2/cmd/page.h"
#include "trace2/cmd/weight.h"
#include "trace2/view/changes.h"

int tr2_page_parse_weight(const struct option *opt, const char *arg, int unset)
{
	enum tr2_page_weight *weight = opt->value;
	bool by_cpu;

	if (tr2_weight_parse(&(struct option){ .value = &by_cpu }, arg, unset))
		return -1;
	*weight = by_cpu ? TR2_PAGE_CPU : TR2_PAGE_WALL;
	return 0;
}

struct page_reading {
	struct tr2_page *page;
	struct tr2_comparison *comparison; /* or NULL */
};

static void add_to_baseline(const struct tr2_command *command, void *data)
{
	struct page_reading *reading = data;

	tr2_comparison_add(reading->comparison, TR2_BEFORE, command);
}

static void add_to_page(const struct tr2_command *command, void *data)
{
	struct page_reading *reading = data;

	tr2_page_add(reading->page, command);
	if (reading->comparison)
		tr2_comparison_add(reading->comparison, TR2_AFTER, command);
}

static int read_input(struct page_reading *reading, struct tr2_input *input, int nr,
		      const char **paths)
{
	struct tr2_page *page = reading->page;
	int ret;

	input->fn = add_to_page;
	input->data = reading;
	ret = tr2_input_read(input, nr, paths);
	page->filtered_out = input->stats.commands - input->commands;
	page->problems = input->problems;
	page->evicted = input->stats.evicted;
	return ret;
}

/* Whether the input that was just read is missing or no trace, and not merely empty. */
static bool is_unreadable(const struct tr2_input *input)
{
	return !input->stats.commands && input->problems;
}

/* Return -1 if the baseline is unreadable; otherwise as tr2_input_read() does. */
static int read_with_baseline(struct tr2_page *page, const char *baseline,
			      struct tr2_input *input, int nr, const char **paths)
{
	struct tr2_comparison comparison;
	struct page_reading reading = { page, &comparison };
	struct tr2_changes changes;
	int ret;

	tr2_comparison_init(&comparison);
	input->fn = add_to_baseline;
	input->data = &reading;
	ret = tr2_input_read(input, 1, &baseline);
	if (is_unreadable(input)) {
		tr2_comparison_release(&comparison);
		return error(_("cannot read the baseline '%s'"), baseline);
	}
	ret |= read_input(&reading, input, nr, paths);
	tr2_changes_find(&changes, &comparison);
	tr2_changes_write(&page->changes, &changes, true);
	tr2_changes_release(&changes);
	tr2_comparison_release(&comparison);
	return ret;
}

int tr2_page_export(const struct tr2_page_options *options, struct tr2_input *input,
		    struct tr2_output *output, int nr, const char **paths)
{
	const char *baseline = options->baseline;
	struct strbuf html = STRBUF_INIT;
	struct tr2_page *page;
	bool wanted;
	int ret;

	if (baseline && !strcmp(baseline, "-") && tr2_input_reads_stdin(nr, paths))
		die(_("the trace and the baseline cannot both be standard input"));
	tr2_output_refuse_to_overwrite(output, !!baseline, &baseline);

	page = tr2_page_new(options->weight);
	input->connections_apart = true;
	if (baseline)
		ret = read_with_baseline(page, baseline, input, nr, paths);
	else
		ret = read_input(&(struct page_reading){ .page = page }, input, nr, paths);

	/* A quiet day gets a page that says so, lest yesterday's be taken for it. */
	wanted = !is_unreadable(input);
	if (ret < 0 || tr2_page_finish(page) < 0) {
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
