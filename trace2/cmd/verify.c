#include "git-compat-util.h"
#include "gettext.h"
#include "parse-options.h"
#include "trace2/cmd/cmd.h"
#include "trace2/cmd/input.h"

struct counts {
	int64_t processes, regions, children, unfinished, killed, ambiguous;
};

static void count_command(const struct tr2_command *command, void *data)
{
	const struct tr2_node *root = &command->root->node;
	struct counts *counts = data;

	for (const struct tr2_node *node = root; node;
	     node = tr2_node_next(node, root)) {
		int64_t regions = 0, children = node->spawn ? node->count : 0;

		if (node->kind == TR2_NODE_PROCESS) {
			counts->processes++;
			counts->killed += tr2_process_killed(node->process);
			counts->ambiguous += node->process->link ==
					     TR2_LINK_AMBIGUOUS;
			regions = node->process->dropped[TR2_DROPPED_REGIONS];
			children = node->process->dropped[TR2_DROPPED_CHILDREN];
		} else if (node->kind == TR2_NODE_REGION) {
			regions = node->count;
			counts->unfinished = tr2_sum(counts->unfinished,
						     node->unfinished);
		}
		counts->regions = tr2_sum(counts->regions, regions);
		counts->children = tr2_sum(counts->children, children);
	}
}

int cmd_trace2_verify(int argc, const char **argv, const char *prefix UNUSED,
		      struct repository *repo UNUSED)
{
	static const struct option options[] = { OPT_END() };
	struct counts counts = { 0 };
	struct tr2_input input = TR2_INPUT_INIT;
	const struct tr2_reader_stats *stats = &input.stats;

	argc = tr2_input_parse_options(argc, argv, options,
				       tr2_cmd_verify_usage, &input);
	input.fn = count_command;
	input.data = &counts;
	tr2_input_read(&input, argc, argv);
	printf("commands: %" PRIu64 "\nprocesses: %" PRId64
	       "\nregions: %" PRId64 "\n"
	       "children: %" PRId64 "\nunfinished-regions: %" PRId64
	       "\nbad-lines: %" PRIu64 "\n"
	       "bad-files: %" PRIu64 "\nother-lines: %" PRIu64
	       "\nkilled: %" PRId64 "\n"
	       "ambiguous-links: %" PRId64 "\nduplicates: %" PRIu64
	       "\nevicted: %" PRIu64 "\n",
	       input.commands, counts.processes, counts.regions,
	       counts.children, counts.unfinished, stats->bad_lines,
	       stats->bad_sources, stats->other_lines, counts.killed,
	       counts.ambiguous, stats->duplicates, stats->evicted);
	tr2_input_release(&input);
	return stats->bad_lines || stats->bad_sources;
}
