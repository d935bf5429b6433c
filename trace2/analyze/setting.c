#include "git-compat-util.h"
#include "parse.h"
#include "trace2/analyze/setting.h"

/* Which values other than the default make Git slower. */
enum harm {
	HARMLESS,
	IF_LOWER,
	IF_HIGHER,
	IF_HIGHER_OR_0, /* which stands for no limit */
	IF_OTHER,
};

/* As on a 64-bit system. Those that depend on other settings are left out. */
static const struct standard {
	const char *key, *value;
	enum harm harm;
} defaults[] = {
	{ "checkout.thresholdForParallelism", "100" },
	{ "checkout.workers", "1" },
	{ "commit.gpgSign", "false" },
	{ "commitGraph.generationVersion", "2", IF_OTHER },
	{ "commitGraph.readChangedPaths", "true", IF_OTHER },
	{ "core.autocrlf", "false" },
	{ "core.bigFileThreshold", "512m" },
	{ "core.checkStat", "default" },
	{ "core.commitGraph", "true", IF_OTHER },
	{ "core.compression", "-1", IF_HIGHER },
	{ "core.deltaBaseCacheLimit", "96m", IF_LOWER },
	{ "core.fsmonitor", "false" },
	{ "core.ignoreCase", "false" },
	{ "core.looseCompression", "1", IF_HIGHER },
	{ "core.multiPackIndex", "true", IF_OTHER },
	{ "core.packedGitLimit", "32768g", IF_LOWER },
	{ "core.packedGitWindowSize", "1g", IF_LOWER },
	{ "core.preloadIndex", "true", IF_OTHER },
	{ "core.sparseCheckout", "false" },
	{ "core.splitIndex", "false" },
	{ "core.trustctime", "true" },
	{ "diff.algorithm", "myers" },
	{ "diff.context", "3", IF_HIGHER },
	{ "diff.renameLimit", "1000", IF_HIGHER_OR_0 },
	{ "diff.renames", "true" },
	{ "feature.manyFiles", "false" },
	{ "fetch.negotiationAlgorithm", "consecutive" },
	{ "fetch.prune", "false" },
	{ "fetch.showForcedUpdates", "true" },
	{ "fetch.unpackLimit", "100", IF_HIGHER },
	{ "fetch.writeCommitGraph", "false", IF_OTHER },
	{ "gc.aggressiveDepth", "50", IF_HIGHER },
	{ "gc.aggressiveWindow", "250", IF_HIGHER },
	{ "gc.auto", "6700" },
	{ "gc.autoDetach", "true", IF_OTHER },
	{ "gc.autoPackLimit", "50" },
	{ "gc.cruftPacks", "true", IF_OTHER },
	{ "gc.writeCommitGraph", "true" },
	{ "index.sparse", "false" },
	{ "log.follow", "false", IF_OTHER },
	{ "log.mailmap", "true" },
	{ "log.showSignature", "false", IF_OTHER },
	{ "maintenance.auto", "true" },
	{ "maintenance.autoDetach", "true", IF_OTHER },
	{ "merge.renameLimit", "7000", IF_HIGHER_OR_0 },
	{ "merge.renormalize", "false", IF_OTHER },
	{ "pack.allowPackReuse", "true" },
	{ "pack.compression", "-1", IF_HIGHER },
	{ "pack.deltaCacheSize", "256m", IF_LOWER },
	{ "pack.depth", "50", IF_HIGHER },
	{ "pack.readReverseIndex", "true", IF_OTHER },
	{ "pack.threads", "0" },
	{ "pack.useBitmaps", "true", IF_OTHER },
	{ "pack.useSparse", "true", IF_OTHER },
	{ "pack.window", "10", IF_HIGHER },
	{ "pack.windowMemory", "0" },
	{ "pack.writeReverseIndex", "true", IF_OTHER },
	{ "protocol.version", "2", IF_LOWER },
	{ "push.negotiate", "false" },
	{ "receive.autogc", "true" },
	{ "receive.unpackLimit", "100", IF_HIGHER },
	{ "status.aheadBehind", "true" },
	{ "status.renameLimit", "1000", IF_HIGHER_OR_0 },
	{ "status.showUntrackedFiles", "normal" },
	{ "submodule.fetchJobs", "1" },
	{ "submodule.recurse", "false" },
	{ "transfer.fsckObjects", "false" },
	{ "transfer.unpackLimit", "100", IF_HIGHER },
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

static bool is_harmful(const char *value, const struct standard *standard)
{
	int64_t number, usual;

	if (standard->harm == IF_OTHER)
		return true;
	if (!git_parse_int64(value, &number) ||
	    !git_parse_int64(standard->value, &usual))
		return false;

	/* For zlib, -1 stands for level 6. */
	if (usual == -1)
		usual = 6;
	if (standard->harm == IF_LOWER)
		return number < usual;
	return standard->harm != HARMLESS &&
	       (number > usual || (!number && standard->harm == IF_HIGHER_OR_0));
}

const char *tr2_setting_quicker_default(const char *setting)
{
	for (size_t i = 0; i < ARRAY_SIZE(defaults); i++) {
		const char *value;

		if (skip_prefix(setting, defaults[i].key, &value) && *value == '=')
			return is_harmful(value + 1, &defaults[i]) ?
				       defaults[i].value :
				       NULL;
	}
	return NULL;
}
