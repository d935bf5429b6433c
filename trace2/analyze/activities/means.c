#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/activities/activities.h"

/* How work is done, whatever it is for. */

/* clang-format off */
const struct tr2_activity tr2_activities_of_means[] = {
	{
		.name = "inflating",
		.title = N_("inflating"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("git_inflate"),
		.settings = TR2_LIST("core.deltaBaseCacheLimit",
			"core.packedGitLimit", "core.packedGitWindowSize"),
	},
	{
		.name = "compressing",
		.title = N_("compressing"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("git_deflate"),
		.settings = TR2_LIST("core.compression",
			"core.looseCompression", "pack.compression"),
	},
	{
		.name = "hashing",
		.title = N_("hashing"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("?git_hash_update", "git_SHA1DCUpdate",
			"SHA1DCUpdate", "sha1_process", "blk_SHA256_Update",
			"?SHA1_Update", "?EVP_DigestUpdate"),
	},
	{
		.name = "following-deltas",
		.title = N_("following deltas"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("patch_delta", "packed_to_object_type",
			"unpack_entry"),
		.settings = TR2_LIST("core.deltaBaseCacheLimit", "pack.depth"),
		.advice = N_(
			"Objects are rebuilt from long chains of deltas. "
			"Raise core.deltaBaseCacheLimit, or repack with -f "
			"and a lower --depth."),
	},
	{
		.name = "computing-deltas",
		.title = N_("computing deltas"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("create_delta", "create_delta_index"),
	},
	{
		.name = "searching-packs",
		.title = N_("searching packs"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("find_pack_entry_one", "bsearch_pack",
			"bsearch_midx", "fill_midx_entry"),
		.settings = TR2_LIST("core.multiPackIndex"),
	},
	{
		.name = "mapping-packs",
		.title = N_("mapping parts of packs"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("use_pack"),
		.settings = TR2_LIST("core.packedGitLimit",
			"core.packedGitWindowSize"),
		.advice = N_(
			"If core.packedGitLimit or core.packedGitWindowSize "
			"is set low, Git maps the same parts again and again."),
	},
	{
		.name = "looking-up-objects",
		.title = N_("looking up objects in memory"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("lookup_object", "create_object"),
	},
	{
		.name = "parsing-commits",
		.title = N_("parsing commits"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("parse_commit_buffer",
			"fill_commit_in_graph"),
		.settings = TR2_LIST("core.commitGraph"),
	},
	{
		.name = "comparing-trees",
		.title = N_("comparing trees"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("ll_diff_tree_paths"),
	},
	{
		.name = "comparing-lines",
		.title = N_("comparing lines"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("xdl_diff", "xdl_do_diff", "xdl_merge"),
		.settings = TR2_LIST("diff.algorithm"),
	},
	{
		.name = "scoring-similarity",
		.title = N_("scoring similarity"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("diffcore_count_changes"),
	},
	{
		.name = "matching-expressions",
		.title = N_("matching regular expressions"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("?regexec", "?re_search",
			"?pcre2_match_8", "?pcre2_jit_match_8", "pcre2match",
			"kwsexec"),
	},
	{
		.name = "matching-wildcards",
		.title = N_("matching wildcards"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("wildmatch"),
	},
	{
		.name = "sorting",
		.title = N_("sorting"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("git_stable_qsort", "git_qsort_s",
			"msort_with_tmp", "?qsort", "?qsort_r"),
	},
	{
		.name = "allocating",
		.title = N_("allocating memory"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("?malloc", "?calloc", "?realloc", "?free",
			"?cfree"),
	},
	{
		.name = "file-system",
		.title = N_("in the file system"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("?lstat", "?lstat64", "?stat", "?stat64",
			"?fstat64", "?fstatat", "?fstatat64", "?open",
			"?open64", "?openat", "?close", "?opendir", "?closedir",
			"?readdir", "?readdir64", "?getdents64", "?access",
			"?mkdir", "?rmdir", "?unlink", "?rename", "?link",
			"?readlink", "?utime"),
	},
	{
		.name = "reading-and-writing",
		.title = N_("reading and writing in the kernel"),
		.rank = TR2_RANK_MEANS,
		.functions = TR2_LIST("?read", "?write", "?pread", "?pread64",
			"?writev", "?recv", "?send", "?poll"),
	},
	{ 0 }
};
/* clang-format on */
