#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/analyze/pack_stats.h"

#define WRITTEN 0

const struct tr2_pack_stat tr2_pack_stats[TR2_PACK_STATS_NR] = {
	[WRITTEN] = { "written", "written-objects-total",
		      "written_object_count" },
	{ "written/delta", "written-objects-delta",
	  "written_object_delta_count" },
	{ "reused", "reused-objects-total", "reused_objects_count" },
	{ "reused/delta", "reused-objects-delta",
	  "reused_objects_delta_count" },
	{ "pack-reused", "pack-reused-objects", "pack_reused_objects_count" },
	{ "packs-reused", "pack-reused-packfiles",
	  "pack_reused_packfiles_count" },
	{ "loosen_unused_packed_objects/loosened",
	  "loosened-unused-pack-objects-total",
	  "loosened_unused_packed_objects" },
	{ "stdin_packs_found", "stdin-packs-found", "stdin_packs_found" },
	{ "stdin_packs_hints", "stdin-packs-hints", "stdin_packs_hints" },
};

/* What older versions reported instead of "written", and newer ones too. */
static const char wrote[] = "write_pack_file/wrote";

const char *tr2_pack_stats_stage(const struct tr2_node *node)
{
	const char *label;

	if (node->kind == TR2_NODE_REGION &&
	    skip_prefix(node->name, "pack-objects/", &label) &&
	    (!strcmp(label, "enumerate-objects") ||
	     !strcmp(label, "prepare-pack") ||
	     !strcmp(label, "write-pack-file")))
		return label;
	return NULL;
}

int tr2_pack_stats_index(const struct tr2_datum *datum)
{
	const char *key;

	if (!datum->has_sum || !skip_prefix(datum->name, "pack-objects/", &key))
		return -1;
	for (int i = 0; i < TR2_PACK_STATS_NR; i++)
		if (!strcmp(key, tr2_pack_stats[i].key))
			return i;
	return strcmp(key, wrote) ? -1 : WRITTEN;
}

void tr2_pack_stats_get(const struct tr2_process *process,
			int64_t values[TR2_PACK_STATS_NR])
{
	const struct tr2_node *root = &process->node;
	int64_t written_of_old = TR2_UNKNOWN;

	for (int i = 0; i < TR2_PACK_STATS_NR; i++)
		values[i] = TR2_UNKNOWN;

	for (const struct tr2_node *node = root; node;
	     node = tr2_node_next(node, root)) {
		if (node->process != process)
			continue;
		for (const struct tr2_datum *d = node->data; d; d = d->next) {
			int i = tr2_pack_stats_index(d);
			int64_t *value;

			if (i < 0)
				continue;
			value = ends_with(d->name, wrote) ? &written_of_old :
							    &values[i];
			*value = tr2_sum(tr2_max(*value, 0), d->sum);
		}
	}
	if (values[WRITTEN] == TR2_UNKNOWN)
		values[WRITTEN] = written_of_old;
}
