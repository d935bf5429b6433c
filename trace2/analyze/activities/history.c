#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/activities/activities.h"

/* Finding, walking and showing commits. */

/* clang-format off */
const struct tr2_activity tr2_activities_of_history[] = {
	{
		.name = "resolve-revisions",
		.title = N_("resolving revisions"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("setup_revisions", "handle_revision_arg",
			"get_oid_with_context_1", "read_revisions_from_stdin"),
		.regions = TR2_LIST("revision/resolve", "log/setup",
			"rev-list/setup", "diff/revisions",
			"pack-objects/read-revs", "archive/setup",
			"ls-tree/setup", "bundle/setup", "last-modified/setup"),
		.causes = TR2_LIST("many-refs", "loose-refs", "many-packs"),
		.advice = N_(
			"Name only the refs that are needed, rather than "
			"--all, and give full object ids."),
	},
	{
		.name = "abbreviate-ids",
		.title = N_("shortening and completing object ids"),
		.functions = TR2_LIST("repo_find_unique_abbrev_r",
			"get_short_oid", "?odb_find_abbrev_len"),
		.settings = TR2_LIST("core.abbrev", "core.multiPackIndex"),
		.causes = TR2_LIST("many-packs", "loose-objects"),
		.advice = N_(
			"Each short id is checked against every pack and the "
			"loose objects. Repack, or ask for full ids with "
			"--no-abbrev or %H."),
	},
	{
		.name = "walk-history",
		.title = N_("walking history"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("get_revision", "prepare_revision_walk",
			"limit_list", "process_parents"),
		.regions = TR2_LIST("log/walk", "rev-list/prepare-walk",
			"format-patch/walk", "replay/walk", "shortlog/collect",
			"bundle/prerequisites"),
		.commands = TR2_LIST("rev-list", "log"),
		.settings = TR2_LIST("core.commitGraph"),
		.causes = TR2_LIST("no-commit-graph", "many-packs",
			"loose-objects"),
		.advice = N_(
			"Limit the walk with a range, -n or --since. A "
			"commit-graph makes each step cheaper, and lets "
			"--graph and --topo-order start at once."),
	},
	{
		.name = "sort-commits",
		.title = N_("putting commits in order"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("sort_in_topological_order",
			"init_topo_walk", "expand_topo_walk",
			"compute_indegrees_to_depth",
			"?commit_list_insert_by_date",
			"commit_list_sort_by_date"),
		.settings = TR2_LIST("core.commitGraph",
			"commitGraph.generationVersion"),
		.causes = TR2_LIST("no-commit-graph"),
		.advice = N_(
			"--graph and --topo-order read all of history first, "
			"unless there is a commit-graph. Fewer starting "
			"points help too."),
	},
	{
		.name = "compare-branches",
		.title = N_("finding which branches have each commit"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("cmd_show_branch"),
		.causes = TR2_LIST("no-commit-graph"),
		.advice = N_(
			"Git walks until all of the branches meet. Name fewer, "
			"or ask git merge-base."),
	},
	{
		.name = "walk-objects",
		.title = N_("walking commits and trees"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("traverse_commit_list_filtered",
			"mark_edges_uninteresting", "walk_objects_by_path"),
		.regions = TR2_LIST("rev-list/traverse", "rev-list/mark-edges",
			"path-walk/"),
		.causes = TR2_LIST("no-bitmap", "no-commit-graph", "many-packs",
			"loose-objects"),
		.advice = N_(
			"With a reachability bitmap, rev-list "
			"--use-bitmap-index needs no walk. Leave out "
			"--objects if commits are enough."),
	},
	{
		.name = "follow-paths",
		.title = N_("following paths through history"),
		.functions = TR2_LIST("try_to_simplify_commit",
			"rev_compare_tree", "simplify_merges",
			"compact_treesame"),
		.regions = TR2_LIST("last-modified/walk"),
		.settings = TR2_LIST("core.commitGraph",
			"commitGraph.readChangedPaths"),
		.causes = TR2_LIST("no-bloom-filters", "no-commit-graph"),
		.advice = N_(
			"Bloom filters skip most commits: git commit-graph "
			"write --reachable --changed-paths. They do not help "
			"a pathspec that begins with a wildcard or has magic "
			"such as icase or exclude."),
	},
	{
		.name = "follow-renames",
		.title = N_("following a file across renames"),
		.functions = TR2_LIST("try_to_follow_renames"),
		.settings = TR2_LIST("diff.renameLimit", "log.follow"),
		.advice = N_(
			"Leave out --follow, or turn log.follow off."),
	},
	{
		.name = "follow-lines",
		.title = N_("following lines through history"),
		.functions = TR2_LIST("line_log_filter",
			"line_log_process_ranges_arbitrary_commit",
			"line_log_init"),
		.settings = TR2_LIST("commitGraph.readChangedPaths",
			"diff.renames"),
		.causes = TR2_LIST("no-bloom-filters", "no-commit-graph"),
		.advice = N_(
			"Give -L a range of commits or -n, and write a "
			"commit-graph with --changed-paths."),
	},
	{
		.name = "search-messages",
		.title = N_("searching commit messages"),
		.functions = TR2_LIST("commit_match", "grep_buffer",
			"get_oid_oneline"),
		.settings = TR2_LIST("grep.patternType", "log.mailmap"),
		.advice = N_(
			"--grep, --author and :/text read every commit. "
			"Narrow the range, and prefer -F or -P to a costly "
			"pattern."),
	},
	{
		.name = "find-ancestors",
		.title = N_("finding merge bases and ancestors"),
		.functions = TR2_LIST("paint_down_to_common",
			"repo_in_merge_bases_many", "get_merge_bases_many_0",
			"commit_contains", "can_all_from_reach_with_flag",
			"ahead_behind", "tips_reachable_from_bases",
			"get_reachable_subset", "reduce_heads", "reach_filter",
			"get_branch_base_for_tip", "repo_is_descendant_of"),
		.regions = TR2_LIST("merge-base/walk", "merge-tree/bases"),
		.commands = TR2_LIST("merge-base"),
		.settings = TR2_LIST("core.commitGraph",
			"commitGraph.generationVersion",
			"fetch.showForcedUpdates"),
		.causes = TR2_LIST("no-commit-graph"),
		.advice = N_(
			"A current commit-graph ends these searches early. "
			"Ask --contains or --merged of fewer refs; in a "
			"fetch, try --no-show-forced-updates."),
	},
	{
		.name = "count-ahead-behind",
		.title = N_("counting commits ahead of and behind the upstream"),
		.functions = TR2_LIST("stat_tracking_info", "stat_branch_pair"),
		.settings = TR2_LIST("status.aheadBehind", "core.commitGraph"),
		.causes = TR2_LIST("no-commit-graph"),
		.advice = N_(
			"Try status.aheadBehind=false or --no-ahead-behind, "
			"and branch without -v. A commit-graph makes the "
			"count cheaper."),
	},
	{
		.name = "name-commits",
		.title = N_("naming commits after tags"),
		.functions = TR2_LIST("describe_commit", "describe_blob",
			"name_tips", "create_or_update_name"),
		.regions = TR2_LIST("describe/read-refs", "name-rev/"),
		.settings = TR2_LIST("core.commitGraph"),
		.causes = TR2_LIST("no-commit-graph", "loose-refs",
			"many-refs"),
		.advice = N_(
			"Consider fewer tags with --match, --refs or "
			"--candidates, or use --first-parent. A commit-graph "
			"makes the walk cheaper."),
	},
	{
		.name = "blame",
		.title = N_("assigning lines to commits"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("assign_blame", "setup_scoreboard"),
		.regions = TR2_LIST("blame/"),
		.settings = TR2_LIST("diff.algorithm",
			"commitGraph.readChangedPaths", "blame.ignoreRevsFile"),
		.causes = TR2_LIST("no-bloom-filters", "no-commit-graph"),
		.advice = N_(
			"Blame fewer lines with -L, or less history with a "
			"range or --since. Bloom filters in the commit-graph "
			"skip the commits that left the file alone."),
	},
	{
		.name = "blame-copies",
		.title = N_("looking for moved and copied lines"),
		.functions = TR2_LIST("find_copy_in_parent",
			"find_copy_in_blob", "find_move_in_parent"),
		.advice = N_(
			"Each further -C has blame search more files. Use "
			"fewer, or leave out -C and -M."),
	},
	{
		.name = "compare-patches",
		.title = N_("looking for equal patches"),
		.functions = TR2_LIST("cherry_pick_list", "commit_patch_id",
			"add_commit_patch_id", "patch_id_iter_first",
			"get_one_patchid", "flush_one_hunk", "cmd_patch_id"),
		.regions = TR2_LIST("cherry/"),
		.advice = N_(
			"Git hashes the patch of each commit on both sides. "
			"In a rebase, --reapply-cherry-picks skips that; "
			"elsewhere narrow the range, or leave out "
			"--cherry-pick."),
	},
	{
		.name = "match-series",
		.title = N_("matching two series of patches"),
		.functions = TR2_LIST("get_correspondences",
			"compute_assignment", "read_patches",
			"show_range_diff"),
		.advice = N_(
			"range-diff compares each commit with each of the "
			"other side. Give it shorter ranges."),
	},
	{
		.name = "format-commits",
		.title = N_("formatting commits"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("show_log", "pretty_print_commit",
			"repo_format_commit_message", "shortlog_add_commit"),
		.regions = TR2_LIST("shortlog/output", "format-patch/output"),
		.settings = TR2_LIST("log.mailmap", "log.showSignature",
			"format.pretty"),
		.advice = N_(
			"Ask for fewer commits with -n, or for less of each "
			"with --format."),
	},
	{
		.name = "decorate-commits",
		.title = N_("finding the refs that point at commits"),
		.functions = TR2_LIST("load_ref_decorations"),
		.settings = TR2_LIST("log.decorate", "log.excludeDecoration",
			"log.initialDecorationSet"),
		.causes = TR2_LIST("loose-refs", "many-refs"),
		.advice = N_(
			"Try --no-decorate, or leave most refs out with "
			"--decorate-refs or log.excludeDecoration."),
	},
	{
		.name = "draw-graph",
		.title = N_("drawing the graph of commits"),
		.functions = TR2_LIST("graph_update", "graph_next_line",
			"graph_show_commit"),
		.advice = N_(
			"The cost grows with the number of parallel branches. "
			"Leave out --graph or --all, or use --first-parent."),
	},
	{
		.name = "notes",
		.title = N_("reading and writing notes"),
		.functions = TR2_LIST("load_display_notes",
			"format_display_notes", "init_notes", "get_note",
			"write_notes_tree", "notes_merge"),
		.settings = TR2_LIST("notes.displayRef"),
		.advice = N_(
			"Try --no-notes, or show fewer refs of notes."),
	},
	{
		.name = "mailmap",
		.title = N_("applying the mailmap"),
		.functions = TR2_LIST("read_mailmap", "map_user",
			"apply_mailmap_to_header"),
		.settings = TR2_LIST("log.mailmap", "mailmap.file",
			"mailmap.blob"),
		.advice = N_(
			"Try --no-mailmap, or log.mailmap=false."),
	},
	{
		.name = "bisect",
		.title = N_("choosing a commit to test"),
		.functions = TR2_LIST("find_bisection"),
		.advice = N_(
			"Mark a good commit that is closer, or bisect with "
			"--first-parent."),
	},
	{
		.name = "shallow-boundary",
		.title = N_("finding the boundary of a shallow history"),
		.functions = TR2_LIST("get_shallow_commits",
			"get_shallow_commits_by_rev_list",
			"assign_shallow_commits_to_refs", "prune_shallow"),
		.regions = TR2_LIST("upload-pack/shallow",
			"receive-pack/shallow", "repack/prune-shallow"),
		.advice = N_(
			"Shallow fetches are dear for a server, above all of "
			"many branches or into an existing clone. Try "
			"--single-branch, or --filter=blob:none in place of "
			"--depth."),
	},
	{
		.name = "replay-commits",
		.title = N_("picking and creating commits"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("do_pick_commit", "sequencer_make_script",
			"sequencer_continue", "complete_action",
			"todo_list_rearrange_squash", "todo_list_write_to_file",
			"commit_tree_extended"),
		.regions = TR2_LIST("replay/pick"),
		.advice = N_(
			"Each commit has the index and the work tree updated. "
			"git replay needs neither."),
	},
	{
		.name = "export-history",
		.title = N_("exporting history"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("export_blob", "cmd_fast_export"),
		.advice = N_(
			"With --no-data, fast-export leaves the contents of "
			"files out."),
	},
	{
		.name = "import-history",
		.title = N_("importing history"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("parse_new_commit", "store_object"),
		.regions = TR2_LIST("fast-import/"),
		.settings = TR2_LIST("core.bigFileThreshold",
			"core.compression", "pack.compression", "pack.depth"),
		.advice = N_(
			"Use fewer checkpoints, and a lower core.compression "
			"if a repack follows anyway."),
	},
	{ 0 }
};
/* clang-format on */
