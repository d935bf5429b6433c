#include "git-compat-util.h"
#include "parse.h"
#include "trace2/analyze/setting.h"

/* Those that depend on the platform or on other settings are left out. */
static const struct {
	const char *key, *value;
} defaults[] = {
	{ "checkout.thresholdForParallelism", "100" },
	{ "checkout.workers", "1" },
	{ "commit.gpgSign", "false" },
	{ "commitGraph.generationVersion", "2" },
	{ "commitGraph.readChangedPaths", "true" },
	{ "core.autocrlf", "false" },
	{ "core.bigFileThreshold", "512m" },
	{ "core.checkStat", "default" },
	{ "core.commitGraph", "true" },
	{ "core.compression", "-1" },
	{ "core.deltaBaseCacheLimit", "96m" },
	{ "core.fsmonitor", "false" },
	{ "core.ignoreCase", "false" },
	{ "core.multiPackIndex", "true" },
	{ "core.preloadIndex", "true" },
	{ "core.sparseCheckout", "false" },
	{ "core.splitIndex", "false" },
	{ "core.trustctime", "true" },
	{ "diff.algorithm", "myers" },
	{ "diff.context", "3" },
	{ "diff.renameLimit", "1000" },
	{ "diff.renames", "true" },
	{ "feature.manyFiles", "false" },
	{ "fetch.negotiationAlgorithm", "consecutive" },
	{ "fetch.prune", "false" },
	{ "fetch.showForcedUpdates", "true" },
	{ "fetch.writeCommitGraph", "false" },
	{ "gc.aggressiveDepth", "50" },
	{ "gc.aggressiveWindow", "250" },
	{ "gc.auto", "6700" },
	{ "gc.autoDetach", "true" },
	{ "gc.autoPackLimit", "50" },
	{ "gc.cruftPacks", "true" },
	{ "gc.writeCommitGraph", "true" },
	{ "index.sparse", "false" },
	{ "log.follow", "false" },
	{ "log.mailmap", "true" },
	{ "log.showSignature", "false" },
	{ "maintenance.auto", "true" },
	{ "maintenance.autoDetach", "true" },
	{ "merge.renameLimit", "7000" },
	{ "merge.renormalize", "false" },
	{ "pack.allowPackReuse", "true" },
	{ "pack.depth", "50" },
	{ "pack.readReverseIndex", "true" },
	{ "pack.threads", "0" },
	{ "pack.useBitmaps", "true" },
	{ "pack.useSparse", "true" },
	{ "pack.window", "10" },
	{ "pack.windowMemory", "0" },
	{ "pack.writeReverseIndex", "true" },
	{ "protocol.version", "2" },
	{ "push.negotiate", "false" },
	{ "receive.autogc", "true" },
	{ "status.aheadBehind", "true" },
	{ "status.showUntrackedFiles", "normal" },
	{ "submodule.fetchJobs", "1" },
	{ "submodule.recurse", "false" },
	{ "transfer.fsckObjects", "false" },
	{ "transfer.unpackLimit", "100" },
};

/* "yes" is "true", and "1k" is "1024". */
static bool means_the_same(const char *value, const char *standard)
{
	int64_t a, b;

	if (git_parse_int64(standard, &b))
		return git_parse_int64(value, &a) && a == b;
	if (git_parse_maybe_bool(standard) >= 0)
		return git_parse_maybe_bool(value) == git_parse_maybe_bool(standard);
	return !strcasecmp(value, standard);
}

const char *tr2_setting_of(const struct tr2_process *process, const char *key)
{
	const char *value = NULL;

	for (const struct tr2_param *p = process->settings; p; p = p->next)
		if (!strcasecmp(p->key, key))
			value = p->value ? p->value : "true";
	for (size_t i = 0; value && i < ARRAY_SIZE(defaults); i++)
		if (!strcmp(defaults[i].key, key) &&
		    means_the_same(value, defaults[i].value))
			return NULL;
	return value;
}
