#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/activities/activities.h"

/* Listing, matching and changing refs. */

/* clang-format off */
const struct tr2_activity tr2_activities_of_refs[] = {
	{
		.name = "read-refs",
		.title = N_("going through refs"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("do_for_each_ref_iterator",
			"?do_for_each_ref", "?refs_for_each_ref_ext"),
		.regions = TR2_LIST("show-ref/list", "fsck/snapshot-refs",
			"repack/snapshot-refs", "commit-graph/read-refs"),
		.commands = TR2_LIST("for-each-ref", "show-ref"),
		.causes = TR2_LIST("many-refs", "loose-refs"),
		.advice = N_(
			"The cost grows with the number of refs. Name a "
			"prefix, and keep them packed with git pack-refs "
			"--all."),
	},
	{
		.name = "look-up-refs",
		.title = N_("looking up refs"),
		.rank = TR2_RANK_LAST_RESORT,
		.functions = TR2_LIST("refs_resolve_ref_unsafe",
			"refs_read_raw_ref", "expand_ref"),
		.causes = TR2_LIST("loose-refs"),
		.advice = N_(
			"Give full names, as in refs/heads/main, and keep "
			"refs packed."),
	},
	{
		.name = "read-loose-refs",
		.title = N_("reading loose refs"),
		.functions = TR2_LIST("loose_fill_ref_dir"),
		.causes = TR2_LIST("loose-refs"),
		.advice = N_(
			"Each is a file of its own. git pack-refs --all puts "
			"them into one."),
	},
	{
		.name = "load-packed-refs",
		.title = N_("loading packed-refs"),
		.functions = TR2_LIST("create_snapshot", "get_snapshot",
			"sort_snapshot"),
		.causes = TR2_LIST("packed-refs", "many-refs"),
		.advice = N_(
			"A file that does not say it is sorted is read whole "
			"by every command; git pack-refs --all rewrites it."),
	},
	{
		.name = "rewrite-packed-refs",
		.title = N_("rewriting packed-refs"),
		.functions = TR2_LIST("write_with_updates",
			"packed_transaction_prepare",
			"packed_transaction_finish"),
		.advice = N_(
			"Each deletion of a packed ref rewrites the whole "
			"file. Delete many in one update-ref --stdin, or move "
			"to reftables with git refs migrate."),
	},
	{
		.name = "list-refs",
		.title = N_("filtering, sorting and formatting refs"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("filter_refs", "filter_and_format_refs",
			"ref_array_sort", "format_ref_array_item",
			"populate_value", "apply_ref_filter"),
		.regions = TR2_LIST("ref-filter/", "branch/"),
		.settings = TR2_LIST("branch.sort", "tag.sort"),
		.causes = TR2_LIST("many-refs", "loose-refs"),
		.advice = N_(
			"Sorting by date, and most fields, read the object of "
			"every ref, even with --count. Name a prefix, and "
			"sort by refname or use --no-sort."),
	},
	{
		.name = "advertise-refs",
		.title = N_("listing refs for a client"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("ls_refs", "send_ref", "write_head_info",
			"show_ref_cb"),
		.regions = TR2_LIST("serve/ls-refs", "upload-pack/advertise",
			"upload-pack/mark-refs", "receive-pack/advertise"),
		.settings = TR2_LIST("transfer.hideRefs", "uploadpack.hideRefs",
			"receive.hideRefs"),
		.causes = TR2_LIST("many-refs", "loose-refs"),
		.advice = N_(
			"With protocol v2, a fetch asks only for the refs "
			"that it needs. transfer.hideRefs leaves out others, "
			"which nobody can then fetch or push."),
	},
	{
		.name = "match-hidden-refs",
		.title = N_("matching refs against hideRefs"),
		.functions = TR2_LIST("ref_is_hidden"),
		.settings = TR2_LIST("transfer.hideRefs", "uploadpack.hideRefs",
			"receive.hideRefs"),
		.advice = N_(
			"Each ref is tried against each entry. Hide whole "
			"folders, with few entries."),
	},
	{
		.name = "receive-refs",
		.title = N_("reading the refs of the server"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("get_remote_refs", "get_remote_heads",
			"discover_refs", "parse_git_refs",
			"get_refs_list_using_list"),
		.settings = TR2_LIST("protocol.version"),
		.advice = N_(
			"The server has many refs. Use protocol.version=2, a "
			"narrow refspec and --no-tags, so that it sends "
			"fewer."),
	},
	{
		.name = "match-refspecs",
		.title = N_("matching the refs of both sides"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("get_ref_map", "get_fetch_map",
			"find_non_local_tags", "match_push_refs",
			"ref_remove_duplicates", "get_stale_heads",
			"?refspec_find_match", "check_aliased_updates"),
		.regions = TR2_LIST("fetch/match-refs", "fetch/find-tags",
			"fetch/prune", "fetch/set-head", "fetch/check-local",
			"receive-pack/check-aliases"),
		.settings = TR2_LIST("fetch.prune", "fetch.pruneTags",
			"remote.*.tagOpt", "push.followTags"),
		.causes = TR2_LIST("many-refs"),
		.advice = N_(
			"Narrow the refspec in remote.<name>.fetch, use few "
			"patterns, and try --no-tags. Refs that are left out "
			"are no longer updated."),
	},
	{
		.name = "negotiate",
		.title = N_("working out what both sides have"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("mark_complete_and_common_ref",
			"everything_local", "find_common", "fetch_pack",
			"add_haves", "get_common_commits", "ok_to_give_up"),
		.regions = TR2_LIST("fetch-pack/", "negotiation_v0_v1/",
			"negotiation_v2/", "negotiate_using_fetch/",
			"upload-pack/negotiate", "upload-pack/read-request",
			"upload-pack/check-wants"),
		.settings = TR2_LIST("fetch.negotiationAlgorithm",
			"core.commitGraph"),
		.causes = TR2_LIST("many-refs", "no-commit-graph"),
		.advice = N_(
			"Have the client offer fewer commits, with "
			"fetch.negotiationAlgorithm=skipping or "
			"--negotiation-tip. A commit-graph helps on both "
			"sides."),
	},
	{
		.name = "update-refs",
		.title = N_("updating refs"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("ref_transaction_commit",
			"ref_transaction_prepare", "ref_transaction_update",
			"store_updated_refs", "s_update_ref",
			"refs_verify_refnames_available", "refs_delete_refs",
			"write_remote_refs"),
		.regions = TR2_LIST("update-ref/", "fetch/update-refs",
			"fetch/consume_refs", "receive-pack/update-refs"),
		.commands = TR2_LIST("update-ref"),
		.settings = TR2_LIST("core.logAllRefUpdates", "core.fsync"),
		.causes = TR2_LIST("slow-fsync", "lock-wait"),
		.advice = N_(
			"Each ref takes a lock file, a rename and perhaps a "
			"reflog. Change many in one transaction, as with "
			"--atomic or update-ref --stdin, or move to reftables "
			"with git refs migrate."),
	},
	{
		.name = "pack-refs",
		.title = N_("packing refs"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("refs_optimize",
			"reftable_stack_compact_all",
			"reftable_stack_auto_compact"),
		.regions = TR2_LIST("refs/optimize", "refs/prune-loose"),
		.commands = TR2_LIST("pack-refs"),
		.advice = N_(
			"With --auto, refs are packed only when that is worth "
			"it."),
	},
	{
		.name = "read-reflogs",
		.title = N_("reading reflogs"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("refs_for_each_reflog_ent",
			"refs_for_each_reflog_ent_reverse", "read_ref_at",
			"add_reflogs_to_pending"),
		.settings = TR2_LIST("core.logAllRefUpdates",
			"gc.reflogExpire"),
		.advice = N_(
			"The reflogs are long or many. git reflog expire "
			"shortens them; commits that only they refer to can "
			"then be dropped."),
	},
	{
		.name = "expire-reflogs",
		.title = N_("expiring reflogs"),
		.functions = TR2_LIST("refs_reflog_expire"),
		.regions = TR2_LIST("reflog/expire"),
		.settings = TR2_LIST("gc.reflogExpire",
			"gc.reflogExpireUnreachable"),
		.advice = N_(
			"Telling which entries are unreachable takes a walk "
			"for each ref. If gc.reflogExpireUnreachable equals "
			"gc.reflogExpire, there is none."),
	},
	{
		.name = "update-server-info",
		.title = N_("updating the files for the dumb protocol"),
		.functions = TR2_LIST("update_server_info"),
		.regions = TR2_LIST("receive-pack/server-info",
			"repack/server-info"),
		.settings = TR2_LIST("receive.updateServerInfo",
			"repack.updateServerInfo"),
		.advice = N_(
			"Only the dumb HTTP protocol needs them. If nobody "
			"uses that, turn receive.updateServerInfo off."),
	},
	{ 0 }
};
/* clang-format on */
