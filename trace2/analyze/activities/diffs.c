#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/activities/activities.h"

/* Comparing, searching and merging contents. */

/* clang-format off */
const struct tr2_activity tr2_activities_of_diffs[] = {
	{
		.name = "compare-trees",
		.title = N_("comparing trees"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("log_tree_diff", "log_tree_commit"),
		.regions = TR2_LIST("diff-tree/", "diff/compare"),
		.commands = TR2_LIST("diff-tree", "diff"),
		.causes = TR2_LIST("no-bloom-filters", "many-packs",
			"loose-objects"),
		.advice = N_(
			"Name the paths that matter, or compare fewer "
			"commits."),
	},
	{
		.name = "compare-index",
		.title = N_("comparing the index with a tree"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("run_diff_index", "do_diff_cache",
			"repo_index_has_changes"),
		.regions = TR2_LIST("status/index", "status/initial"),
		.commands = TR2_LIST("diff-index"),
		.settings = TR2_LIST("index.sparse"),
		.advice = N_(
			"This is quick while the index has its cached trees; "
			"git write-tree brings them up to date."),
	},
	{
		.name = "search-diffs",
		.title = N_("searching diffs for text"),
		.functions = TR2_LIST("diffcore_pickaxe"),
		.settings = TR2_LIST("diff.*.textconv"),
		.advice = N_(
			"-S and -G read both versions of every changed file. "
			"Name the paths that matter, leave large ones out "
			"with -- ':!<path>', or narrow the range. -S is "
			"cheaper than -G."),
	},
	{
		.name = "detect-renames",
		.title = N_("detecting renames"),
		.functions = TR2_LIST("diffcore_rename",
			"diffcore_rename_extended", "diffcore_break",
			"detect_and_process_renames"),
		.regions = TR2_LIST("diff/diffcore_rename",
			"diff/inexact renames", "diff/exact renames",
			"diff/basename matches", "merge/renames",
			"progress/Performing inexact rename detection"),
		.settings = TR2_LIST("diff.renameLimit", "diff.renames",
			"merge.renameLimit", "merge.renames",
			"merge.directoryRenames", "status.renames",
			"status.renameLimit"),
		.advice = N_(
			"Each added file is compared with each deleted one, "
			"or with -C with more. Try --no-renames (in a merge, "
			"-X no-renames), -M100%, or a lower diff.renameLimit "
			"or merge.renameLimit; renames are then missed."),
	},
	{
		.name = "diff-contents",
		.title = N_("comparing the contents of files"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("builtin_diff", "diff_flush_patch",
			"diff_flush", "diffcore_skip_stat_unmatch",
			"diff_filespec_check_stat_unmatch"),
		.regions = TR2_LIST("diff/output"),
		.settings = TR2_LIST("diff.algorithm", "diff.context",
			"diff.indentHeuristic", "diff.colorMoved",
			"core.bigFileThreshold", "diff.*.xfuncname"),
		.advice = N_(
			"Mark large generated files -diff in .gitattributes, "
			"or leave them out with -- ':!<path>'. Try another "
			"diff.algorithm, leave out --minimal and "
			"--color-moved, or use --name-status."),
	},
	{
		.name = "count-changes",
		.title = N_("counting changed lines"),
		.functions = TR2_LIST("builtin_diffstat", "show_dirstat",
			"gather_dirstat", "compute_diffstat"),
		.settings = TR2_LIST("diff.algorithm", "core.bigFileThreshold",
			"merge.stat"),
		.advice = N_(
			"--stat and its like compare every changed file. Try "
			"--name-status, --no-stat in a merge or pull, commit "
			"--quiet, or -diff in .gitattributes for large files."),
	},
	{
		.name = "diff-words",
		.title = N_("comparing words"),
		.functions = TR2_LIST("diff_words_show", "diff_words_flush"),
		.settings = TR2_LIST("diff.wordRegex"),
		.advice = N_(
			"Leave out --word-diff, or simplify its regular "
			"expression."),
	},
	{
		.name = "find-moved-lines",
		.title = N_("looking for moved lines to color"),
		.functions = TR2_LIST("mark_color_as_moved",
			"add_lines_to_move_detection",
			"interned_diff_symbol_cmp", "xdiff_hash_string",
			"adjust_last_block"),
		.settings = TR2_LIST("diff.colorMoved", "diff.colorMovedWS"),
		.advice = N_(
			"Try --no-color-moved, or diff.colorMoved=no."),
	},
	{
		.name = "diff-binaries",
		.title = N_("encoding binary patches"),
		.functions = TR2_LIST("emit_binary_diff",
			"emit_binary_diff_body"),
		.advice = N_(
			"Leave out --binary, or give format-patch "
			"--no-binary; the patch then lacks those files."),
	},
	{
		.name = "diff-merges",
		.title = N_("comparing merges with their parents"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("diff_tree_combined", "show_patch_diff",
			"do_remerge_diff"),
		.settings = TR2_LIST("log.diffMerges"),
		.advice = N_(
			"Try --diff-merges=first-parent, or --no-merges."),
	},
	{
		.name = "apply-patches",
		.title = N_("applying patches"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("apply_all_patches", "apply_fragments",
			"find_pos", "parse_chunk", "mailinfo", "split_mail",
			"split_mail_mbox"),
		.commands = TR2_LIST("apply"),
		.settings = TR2_LIST("apply.whitespace",
			"apply.ignoreWhitespace"),
		.advice = N_(
			"A hunk that is far from its stated line has to be "
			"searched for. Make the patch against the version "
			"that it is applied to."),
	},
	{
		.name = "merge-trees",
		.title = N_("merging trees"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("merge_incore_nonrecursive",
			"merge_incore_recursive", "merge_switch_to_result"),
		.regions = TR2_LIST("merge/", "merge-tree/batch"),
	},
	{
		.name = "merge-contents",
		.title = N_("merging the contents of files"),
		.functions = TR2_LIST("ll_merge"),
		.settings = TR2_LIST("merge.renormalize", "merge.conflictStyle",
			"diff.algorithm"),
		.advice = N_(
			"Mark large generated files merge=binary in "
			".gitattributes, and generate them anew. Try -X "
			"diff-algorithm=myers, and without merge.renormalize."),
	},
	{
		.name = "reuse-resolutions",
		.title = N_("looking up recorded resolutions"),
		.functions = TR2_LIST("repo_rerere", "rerere_gc"),
		.settings = TR2_LIST("rerere.enabled"),
		.advice = N_(
			"git rerere gc forgets old resolutions."),
	},
	{
		.name = "search-files",
		.title = N_("searching files for text"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("grep_source", "grep_cache", "grep_tree",
			"grep_directory", "grep_file", "grep_oid"),
		.regions = TR2_LIST("grep/search"),
		.settings = TR2_LIST("grep.threads", "grep.patternType"),
		.advice = N_(
			"Prefer -F or -P to a pattern with back-references or "
			"many alternatives, skip binary files with -I, and "
			"name the paths that matter. The work tree is quicker "
			"to search than a commit."),
	},
	{
		.name = "list-trees",
		.title = N_("listing trees"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("read_tree_at"),
		.regions = TR2_LIST("ls-tree/walk"),
		.causes = TR2_LIST("many-packs", "loose-objects"),
		.advice = N_(
			"Name the folders that matter. Sizes, as with ls-tree "
			"-l, take a look-up for each file."),
	},
	{
		.name = "write-archive",
		.title = N_("writing an archive"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("write_archive_entries",
			"write_archive_entry"),
		.regions = TR2_LIST("archive/write"),
		.commands = TR2_LIST("archive", "upload-archive"),
		.settings = TR2_LIST("core.bigFileThreshold", "tar.*.command"),
		.advice = N_(
			"Compress less, as with -1, or write a plain tar. "
			"export-ignore in .gitattributes leaves paths out. "
			"Keep archives that are asked for often."),
	},
	{ 0 }
};
/* clang-format on */
