#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/activities/activities.h"

/* The index, the work tree, and what is read to deal with them. */

/* clang-format off */
const struct tr2_activity tr2_activities_of_work_trees[] = {
	{
		.name = "read-index",
		.title = N_("reading the index"),
		.functions = TR2_LIST("do_read_index", "read_index_from"),
		.regions = TR2_LIST("index/do_read_index",
			"index/shared/do_read_index"),
		.settings = TR2_LIST("index.version", "index.threads",
			"index.sparse", "index.skipHash", "core.splitIndex",
			"feature.manyFiles"),
		.advice = N_(
			"Make it smaller with index.version=4, or with a "
			"sparse checkout and index.sparse."),
	},
	{
		.name = "write-index",
		.title = N_("writing the index"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("do_write_index", "write_locked_index"),
		.regions = TR2_LIST("index/do_write_index",
			"index/shared/do_write_index", "cache_tree/write"),
		.settings = TR2_LIST("index.version", "index.skipHash",
			"index.sparse", "core.splitIndex", "feature.manyFiles"),
		.advice = N_(
			"The whole index is written for each change. Try "
			"feature.manyFiles, which sets index.version=4 and "
			"index.skipHash, or core.splitIndex; and change many "
			"files with one command."),
	},
	{
		.name = "edit-index",
		.title = N_("adding and removing entries of the index"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("add_index_entry",
			"remove_index_entry_at", "remove_file_from_index",
			"remove_marked_cache_entries"),
		.commands = TR2_LIST("update-index"),
		.advice = N_(
			"Each entry that is added or removed in the middle "
			"moves all behind it. Give paths in sorted order."),
	},
	{
		.name = "hash-index-names",
		.title = N_("indexing the names of files"),
		.functions = TR2_LIST("lazy_init_name_hash"),
		.regions = TR2_LIST("index/name-hash-init"),
		.settings = TR2_LIST("core.ignoreCase"),
		.advice = N_(
			"The cost grows with the index; a sparse checkout "
			"with index.sparse makes that smaller."),
	},
	{
		.name = "check-files",
		.title = N_("checking tracked files for changes"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("refresh_index", "preload_index",
			"preload_thread", "run_diff_files",
			"refresh_cache_ent"),
		.regions = TR2_LIST("index/refresh", "index/preload",
			"status/worktrees", "progress/Refresh index",
			"progress/Refreshing index"),
		.commands = TR2_LIST("diff-files"),
		.settings = TR2_LIST("core.preloadIndex", "core.fsmonitor",
			"core.sparseCheckout"),
		.causes = TR2_LIST("fsmonitor-failed"),
		.advice = N_(
			"Git calls lstat for each tracked file. "
			"core.fsmonitor saves that, core.preloadIndex spreads "
			"it over threads, and a sparse checkout leaves fewer "
			"files."),
	},
	{
		.name = "reread-files",
		.title = N_("reading files again whose times have changed"),
		.functions = TR2_LIST("ce_compare_data",
			"ce_modified_check_fs"),
		.settings = TR2_LIST("core.trustctime", "core.checkStat",
			"core.autocrlf"),
		.advice = N_(
			"The index is stale. git update-index --refresh "
			"stores the new times, which --no-optional-locks and "
			"GIT_OPTIONAL_LOCKS=0 keep status from doing. If it "
			"recurs, find what touches or copies the files, or "
			"try core.trustctime=false and "
			"core.checkStat=minimal."),
	},
	{
		.name = "find-untracked",
		.title = N_("looking for untracked files"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("prep_exclude", "read_directory",
			"read_directory_recursive", "fill_directory",
			"wt_status_collect_untracked"),
		.regions = TR2_LIST("dir/read_directory", "status/untracked"),
		.settings = TR2_LIST("status.showUntrackedFiles",
			"core.untrackedCache", "core.fsmonitor",
			"feature.manyFiles"),
		.causes = TR2_LIST("no-untracked-cache"),
		.advice = N_(
			"Put folders of generated files into .gitignore, as "
			"whole folders. Try core.untrackedCache and "
			"core.fsmonitor, or -uno in place of -uall or "
			"--ignored."),
	},
	{
		.name = "match-ignore-rules",
		.title = N_("matching untracked files against ignore patterns"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("last_matching_pattern",
			"add_patterns_from_buffer"),
		.settings = TR2_LIST("core.excludesFile",
			"core.untrackedCache"),
		.advice = N_(
			"Each path is tried against each pattern. Shorten "
			".gitignore, prefer whole folders to wildcards, and "
			"move patterns into the folders that they are for."),
	},
	{
		.name = "match-attributes",
		.title = N_("matching paths against attributes"),
		.functions = TR2_LIST("git_check_attr", "git_all_attrs",
			"collect_some_attrs"),
		.regions = TR2_LIST("check-attr/paths"),
		.settings = TR2_LIST("core.attributesFile"),
		.advice = N_(
			"Each path is tried against each line. Shorten "
			".gitattributes: one pattern for a kind of file, not "
			"a line for each file."),
	},
	{
		.name = "match-pathspecs",
		.title = N_("matching paths against pathspecs"),
		.functions = TR2_LIST("match_pathspec", "do_match_pathspec",
			"match_pathspec_with_flags", "tree_entry_interesting",
			"add_pathspec_matches_against_index", "parse_pathspec"),
		.advice = N_(
			"Each path is tried against each pathspec. Name a "
			"folder in place of its files, or give the list to "
			"update-index --stdin or checkout-index --stdin."),
	},
	{
		.name = "list-files",
		.title = N_("listing tracked files"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("show_files", "wt_status_print"),
		.regions = TR2_LIST("status/print"),
	},
	{
		.name = "switch-trees",
		.title = N_("merging trees into the index"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("unpack_trees", "traverse_trees"),
		.regions = TR2_LIST("unpack_trees/"),
		.commands = TR2_LIST("read-tree"),
		.settings = TR2_LIST("core.sparseCheckout", "index.sparse"),
		.advice = N_(
			"The cost grows with the number of tracked files; a "
			"sparse checkout with index.sparse lowers it."),
	},
	{
		.name = "check-out-files",
		.title = N_("writing files into the work tree"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("check_updates", "checkout_entry_ca",
			"run_parallel_checkout", "write_pc_item"),
		.regions = TR2_LIST("progress/Updating files",
			"progress/Checking out files", "pcheckout/"),
		.commands = TR2_LIST("checkout--worker", "checkout-index"),
		.settings = TR2_LIST("checkout.workers",
			"checkout.thresholdForParallelism",
			"core.sparseCheckout", "core.autocrlf"),
		.advice = N_(
			"Write in parallel with checkout.workers=0, or write "
			"fewer files with git sparse-checkout."),
	},
	{
		.name = "remove-files",
		.title = N_("removing files"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("unlink_entry", "remove_dirs",
			"remove_dir_recursively", "remove_dir_recurse",
			"remove_path"),
		.advice = N_(
			"The cost is in the number of files. Keep generated "
			"ones outside the work tree, or spare them with clean "
			"-e."),
	},
	{
		.name = "convert-files",
		.title = N_("converting line endings and encodings"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("convert_to_git",
			"convert_to_working_tree_ca_internal", "crlf_to_git",
			"crlf_to_worktree", "will_convert_lf_to_crlf",
			"count_ident", "encode_to_git", "encode_to_worktree",
			"ident_to_git", "ident_to_worktree", "gather_stats"),
		.settings = TR2_LIST("core.autocrlf", "core.eol",
			"core.safecrlf"),
		.advice = N_(
			"Mark files that need no conversion -text in "
			".gitattributes, and check core.autocrlf and "
			"working-tree-encoding."),
	},
	{
		.name = "add-files",
		.title = N_("hashing and storing files"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("index_fd", "index_path", "add_to_index",
			"add_files_to_cache"),
		.regions = TR2_LIST("add/update"),
		.commands = TR2_LIST("hash-object"),
		.settings = TR2_LIST("core.compression",
			"core.looseCompression", "core.bigFileThreshold",
			"core.fsyncMethod"),
		.advice = N_(
			"Compress less with core.looseCompression=1, or 0 for "
			"media and archives. Keep large or generated files "
			"out, with .gitignore or Git LFS."),
	},
	{
		.name = "write-trees",
		.title = N_("computing the trees of the index"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("cache_tree_update",
			"write_index_as_tree", "prime_cache_tree"),
		.regions = TR2_LIST("cache_tree/update",
			"cache-tree/prime_cache_tree"),
		.commands = TR2_LIST("write-tree"),
		.settings = TR2_LIST("index.sparse"),
		.advice = N_(
			"A folder with very many entries is written anew for "
			"each change in it. Split it."),
	},
	{
		.name = "check-cached-trees",
		.title = N_("checking the cached trees of the index"),
		.functions = TR2_LIST("cache_tree_fully_valid",
			"cache_tree_verify"),
		.regions = TR2_LIST("cache_tree/check"),
		.causes = TR2_LIST("many-packs", "loose-objects"),
		.advice = N_(
			"Git looks up the tree of each folder. Repack, so "
			"that each look-up is cheap, or use a sparse index."),
	},
	{
		.name = "match-sparse-patterns",
		.title = N_("applying the sparse checkout"),
		.functions = TR2_LIST("clear_ce_flags", "clear_ce_flags_1",
			"mark_new_skip_worktree", "path_in_sparse_checkout",
			"path_in_cone_mode_sparse_checkout", "update_sparsity",
			"clear_skip_worktree_from_present_files",
			"convert_to_sparse"),
		.regions = TR2_LIST("index/clear_skip_worktree_from_present_files_full",
			"index/clear_skip_worktree_from_present_files_sparse",
			"index/convert_to_sparse"),
		.settings = TR2_LIST("core.sparseCheckoutCone", "index.sparse",
			"sparse.expectFilesOutsideOfPatterns"),
		.advice = N_(
			"Outside cone mode, each path is tried against each "
			"pattern. Use git sparse-checkout set --cone "
			"--sparse-index, with folders."),
	},
	{
		.name = "expand-sparse-index",
		.title = N_("expanding the sparse index"),
		.functions = TR2_LIST("expand_index", "ensure_full_index"),
		.regions = TR2_LIST("index/ensure_full_index",
			"index/expand_index"),
		.settings = TR2_LIST("index.sparse"),
		.advice = N_(
			"This command, or a file outside the cone, needs the "
			"full index. Remove such files and run git "
			"sparse-checkout reapply."),
	},
	{
		.name = "apply-fsmonitor",
		.title = N_("applying the report of the file system monitor"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("refresh_fsmonitor"),
		.regions = TR2_LIST("fsmonitor/apply_results"),
		.settings = TR2_LIST("core.fsmonitor"),
	},
	{
		.name = "watch-files",
		.title = N_("starting or running the file system monitor"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("cmd_fsmonitor__daemon"),
		.advice = N_(
			"On Linux it registers each folder when it starts, so "
			"leave it running."),
	},
	{
		.name = "read-submodules",
		.title = N_("looking at submodules"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("submodule_from_path",
			"repo_read_gitmodules", "is_submodule_active",
			"collect_changed_submodules",
			"calculate_changed_submodule_paths",
			"find_unpushed_submodules", "repo_submodule_init"),
		.settings = TR2_LIST("fetch.recurseSubmodules",
			"submodule.recurse", "push.recurseSubmodules"),
		.advice = N_(
			"Git goes through the new commits for changes to "
			"submodules. Try --no-recurse-submodules, or "
			"fetch.recurseSubmodules=no."),
	},
	{
		.name = "read-config",
		.title = N_("reading the configuration"),
		.functions = TR2_LIST("config_with_options",
			"git_config_from_file_with_options",
			"repo_config_set_multivar_in_file_gently",
			"read_config"),
		.advice = N_(
			"The configuration, or a file that it includes, is "
			"very large. Remove the sections of branches and "
			"remotes that are gone."),
	},
	{
		.name = "find-repository",
		.title = N_("finding the repository"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("setup_git_directory_gently",
			"enter_repo", "init_db", "get_worktrees"),
		.advice = N_(
			"Set GIT_DIR or GIT_CEILING_DIRECTORIES if the "
			"folders above are slow. git worktree prune forgets "
			"work trees that are gone."),
	},
	{ 0 }
};
/* clang-format on */
