#include "git-compat-util.h"
#include "gettext.h"
#include "trace2/analyze/activities/activities.h"

/* Reading, packing, receiving and checking objects. */

/* clang-format off */
const struct tr2_activity tr2_activities_of_objects[] = {
	{
		.name = "read-objects",
		.title = N_("reading objects"),
		.rank = TR2_RANK_LAST_RESORT,
		.functions = TR2_LIST("odb_read_object",
			"odb_read_object_info_extended", "odb_has_object",
			"parse_object_with_flags", "repo_parse_commit_internal",
			"odb_stream_blob_to_fd"),
		.settings = TR2_LIST("core.deltaBaseCacheLimit",
			"core.multiPackIndex"),
		.causes = TR2_LIST("many-packs", "loose-objects"),
	},
	{
		.name = "serve-objects",
		.title = N_("answering requests for objects"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("batch_one_object", "batch_object_write",
			"cat_one_file"),
		.regions = TR2_LIST("cat-file/batch"),
		.commands = TR2_LIST("cat-file"),
		.settings = TR2_LIST("core.deltaBaseCacheLimit",
			"core.multiPackIndex"),
		.causes = TR2_LIST("many-packs", "loose-objects"),
		.advice = N_(
			"Ask by object id rather than by <commit>:<path>, and "
			"with --buffer. With --batch-all-objects, --unordered "
			"reads in the order of the pack."),
	},
	{
		.name = "write-objects",
		.title = N_("writing loose objects"),
		.rank = TR2_RANK_LAST_RESORT,
		.functions = TR2_LIST("write_loose_object",
			"?odb_write_object_ext"),
		.settings = TR2_LIST("core.compression",
			"core.looseCompression", "core.fsync"),
	},
	{
		.name = "open-packs",
		.title = N_("listing and opening packs"),
		.functions = TR2_LIST("prepare_packed_git_one",
			"open_pack_index", "open_packed_git",
			"open_packed_git_1", "load_multi_pack_index",
			"?packfile_store_prepare", "?packfile_store_reprepare",
			"odb_reprepare", "odb_prepare_alternates"),
		.regions = TR2_LIST("packfile/open"),
		.settings = TR2_LIST("core.multiPackIndex",
			"core.packedGitLimit"),
		.causes = TR2_LIST("many-packs"),
		.advice = N_(
			"There are many packs or alternates, or Git lists "
			"them anew for each object that it misses. Repack, or "
			"write a multi-pack index."),
	},
	{
		.name = "list-loose-objects",
		.title = N_("listing loose objects"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("for_each_file_in_obj_subdir",
			"for_each_loose_file_in_source"),
		.causes = TR2_LIST("loose-objects"),
		.advice = N_(
			"Pack them with git repack -d."),
	},
	{
		.name = "reverse-index",
		.title = N_("computing the order of objects in a pack"),
		.functions = TR2_LIST("create_pack_revindex",
			"create_pack_revindex_in_memory", "load_pack_revindex"),
		.settings = TR2_LIST("pack.readReverseIndex",
			"pack.writeReverseIndex"),
		.causes = TR2_LIST("no-reverse-index"),
		.advice = N_(
			"A .rev file beside the pack saves this. A repack "
			"with pack.writeReverseIndex writes one."),
	},
	{
		.name = "find-objects-to-pack",
		.title = N_("walking history for the objects to pack"),
		.regions = TR2_LIST("pack-objects/prepare-walk",
			"pack-objects/mark-edges", "pack-objects/traverse",
			"pack-objects/path-walk"),
		.settings = TR2_LIST("pack.useBitmaps", "pack.useSparse",
			"pack.usePathWalk", "core.commitGraph"),
		.causes = TR2_LIST("no-bitmap", "no-commit-graph", "many-packs",
			"loose-objects"),
		.advice = N_(
			"A current bitmap saves this walk for clones and "
			"fetches, unless they are shallow or use a filter "
			"that it cannot answer. A repack always walks, unless "
			"it is geometric."),
	},
	{
		.name = "list-objects-to-pack",
		.title = N_("listing the objects to pack"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("add_object_entry"),
		.regions = TR2_LIST("pack-objects/enumerate-objects",
			"progress/Enumerating objects"),
		.commands = TR2_LIST("pack-objects"),
		.causes = TR2_LIST("no-bitmap", "many-packs"),
		.advice = N_(
			"For a fetch, see that there is a current bitmap. git "
			"repack --geometric=2 leaves the large packs alone."),
	},
	{
		.name = "use-bitmaps",
		.title = N_("finding objects with bitmaps"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("prepare_bitmap_walk",
			"traverse_bitmap_commit_list",
			"reuse_partial_packfile_from_bitmap",
			"prepare_bitmap_git", "test_bitmap_walk"),
		.regions = TR2_LIST("pack-objects/bitmap-walk",
			"pack-objects/bitmap-traverse",
			"pack-objects/reuse-select", "rev-list/bitmap"),
		.settings = TR2_LIST("pack.useBitmapBoundaryTraversal",
			"pack.writeBitmapLookupTable", "pack.allowPackReuse"),
		.advice = N_(
			"pack.writeBitmapLookupTable lets Git load only the "
			"bitmaps that it needs."),
	},
	{
		.name = "walk-beyond-bitmaps",
		.title = N_("walking the history that the bitmap does not cover"),
		.functions = TR2_LIST("fill_in_bitmap"),
		.regions = TR2_LIST("pack-bitmap/boundary-traverse",
			"pack-bitmap/boundary-fill-in"),
		.settings = TR2_LIST("pack.useBitmapBoundaryTraversal",
			"pack.preferBitmapTips"),
		.causes = TR2_LIST("no-bitmap"),
		.advice = N_(
			"The bitmap is older than these commits, or has none "
			"near them. Repack with a new bitmap; "
			"pack.preferBitmapTips names the refs that should get "
			"one."),
	},
	{
		.name = "delta-islands",
		.title = N_("marking delta islands"),
		.functions = TR2_LIST("load_delta_islands",
			"resolve_tree_islands"),
		.regions = TR2_LIST("pack-objects/delta-islands"),
		.settings = TR2_LIST("pack.island", "repack.useDeltaIslands"),
		.advice = N_(
			"Fewer islands, or narrower patterns in pack.island, "
			"cost less."),
	},
	{
		.name = "include-tags",
		.title = N_("looking for the tags that point into the pack"),
		.regions = TR2_LIST("pack-objects/include-tags"),
		.causes = TR2_LIST("many-refs", "loose-refs"),
		.advice = N_(
			"Git looks at every tag. Clients that need none can "
			"fetch with --no-tags."),
	},
	{
		.name = "find-unreachable",
		.title = N_("sorting out unreachable objects"),
		.functions = TR2_LIST("mark_reachable_objects",
			"add_unseen_recent_objects_to_traversal"),
		.regions = TR2_LIST("pack-objects/cruft", "pack-objects/recent",
			"pack-objects/unreachable", "pack-objects/loosen",
			"reachable/"),
		.settings = TR2_LIST("gc.cruftPacks", "gc.pruneExpire",
			"gc.maxCruftSize"),
		.causes = TR2_LIST("loose-objects"),
		.advice = N_(
			"Keep them in a cruft pack, with gc.cruftPacks, "
			"rather than loose."),
	},
	{
		.name = "inspect-objects",
		.title = N_("reading the sizes and delta bases of objects"),
		.functions = TR2_LIST("get_object_details"),
		.regions = TR2_LIST("pack-objects/object-details",
			"pack-objects/break-chains",
			"progress/Counting objects"),
		.settings = TR2_LIST("pack.allowPackReuse"),
		.causes = TR2_LIST("no-pack-reuse", "many-packs",
			"loose-objects"),
		.advice = N_(
			"What is sent verbatim needs none of this. That takes "
			"a bitmap, and with several packs "
			"pack.allowPackReuse=multi."),
	},
	{
		.name = "search-deltas",
		.title = N_("searching for deltas"),
		.functions = TR2_LIST("find_deltas", "ll_find_deltas",
			"threaded_find_deltas"),
		.regions = TR2_LIST("pack-objects/delta-search",
			"pack-objects/path-delta-search",
			"pack-objects/delta-sort",
			"progress/Compressing objects"),
		.settings = TR2_LIST("pack.window", "pack.depth",
			"pack.threads", "pack.windowMemory",
			"core.bigFileThreshold", "gc.aggressiveWindow",
			"gc.aggressiveDepth"),
		.causes = TR2_LIST("delta-search", "repeated-request"),
		.advice = N_(
			"Mark media and archives -delta in the attributes, or "
			"lower core.bigFileThreshold. Use a smaller "
			"pack.window or more pack.threads, and leave out -f "
			"and --aggressive, so that stored deltas are reused."),
	},
	{
		.name = "prepare-pack",
		.title = N_("preparing a pack"),
		.rank = TR2_RANK_GENERAL,
		.regions = TR2_LIST("pack-objects/prepare-pack"),
		.settings = TR2_LIST("pack.window", "pack.depth",
			"pack.threads", "core.bigFileThreshold"),
		.causes = TR2_LIST("delta-search"),
		.advice = N_(
			"This is mostly the search for deltas. Mark media "
			"-delta in the attributes, use a smaller pack.window, "
			"and leave out -f and --aggressive."),
	},
	{
		.name = "write-pack",
		.title = N_("writing a pack"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("write_pack_file", "write_reuse_object",
			"write_reused_pack"),
		.regions = TR2_LIST("pack-objects/write-pack-file",
			"pack-objects/reuse-pack", "progress/Writing objects"),
		.settings = TR2_LIST("pack.allowPackReuse",
			"pack.packSizeLimit"),
		.causes = TR2_LIST("no-pack-reuse", "repeated-request"),
		.advice = N_(
			"The cost grows with the size. Clients can ask for "
			"less, with --filter or --single-branch; a server can "
			"cache packs or offer bundles."),
	},
	{
		.name = "compress-objects",
		.title = N_("compressing objects for a pack"),
		.functions = TR2_LIST("write_no_reuse_object",
			"write_large_blob_data", "do_compress"),
		.settings = TR2_LIST("pack.compression", "core.compression",
			"pack.deltaCacheSize"),
		.causes = TR2_LIST("loose-objects", "delta-search"),
		.advice = N_(
			"Objects that are loose, or whose delta cannot be "
			"reused, are compressed for each pack anew. Repack "
			"once, without -F, or lower pack.compression."),
	},
	{
		.name = "write-pack-index",
		.title = N_("writing the index of a pack"),
		.functions = TR2_LIST("write_idx_file", "write_rev_file",
			"write_mtimes_file"),
		.regions = TR2_LIST("pack-write/", "index-pack/write-index"),
	},
	{
		.name = "write-bitmaps",
		.title = N_("writing bitmaps"),
		.functions = TR2_LIST("bitmap_writer_build",
			"bitmap_writer_select_commits", "bitmap_writer_finish",
			"bitmap_writer_build_type_index", "write_midx_bitmap"),
		.regions = TR2_LIST("pack-bitmap-write/",
			"pack-objects/bitmap-types",
			"pack-objects/bitmap-select",
			"pack-objects/bitmap-write", "pack-objects/bitmap-tips",
			"midx/write_midx_bitmap",
			"midx/find_commits_for_midx_bitmap",
			"progress/Building bitmaps"),
		.settings = TR2_LIST("repack.writeBitmaps",
			"pack.preferBitmapTips"),
		.advice = N_(
			"The first bitmap costs the most, as later ones reuse "
			"it. A repository that serves no fetches needs none."),
	},
	{
		.name = "write-multi-pack-index",
		.title = N_("writing the multi-pack index"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("write_midx_internal"),
		.regions = TR2_LIST("midx/", "repack/midx"),
		.commands = TR2_LIST("multi-pack-index"),
		.advice = N_(
			"With --incremental, only new packs are indexed."),
	},
	{
		.name = "write-commit-graph",
		.title = N_("writing the commit-graph"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("write_commit_graph",
			"write_commit_graph_reachable"),
		.regions = TR2_LIST("commit-graph/",
			"fetch/write-commit-graph"),
		.commands = TR2_LIST("commit-graph"),
		.settings = TR2_LIST("fetch.writeCommitGraph",
			"gc.writeCommitGraph"),
		.advice = N_(
			"With --split, only new commits are written. "
			"fetch.writeCommitGraph does this in each fetch."),
	},
	{
		.name = "compute-bloom-filters",
		.title = N_("computing Bloom filters"),
		.functions = TR2_LIST("compute_bloom_filters",
			"get_or_compute_bloom_filter"),
		.regions = TR2_LIST("commit-graph/bloom-filters"),
		.settings = TR2_LIST("commitGraph.maxNewFilters"),
		.advice = N_(
			"This compares the trees of each commit once. "
			"--max-new-filters spreads that over several runs."),
	},
	{
		.name = "replace-packs",
		.title = N_("choosing and replacing packs"),
		.rank = TR2_RANK_GENERAL,
		.regions = TR2_LIST("repack/"),
		.commands = TR2_LIST("repack"),
	},
	{
		.name = "prune-objects",
		.title = N_("deleting objects that are not needed"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("prune_packed_objects"),
		.regions = TR2_LIST("prune/", "repack/prune-packed"),
		.commands = TR2_LIST("prune", "prune-packed"),
	},
	{
		.name = "index-pack",
		.title = N_("unpacking and hashing the objects of a pack"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("parse_pack_objects"),
		.regions = TR2_LIST("index-pack/", "progress/Receiving objects",
			"progress/Indexing objects"),
		.commands = TR2_LIST("index-pack"),
		.settings = TR2_LIST("transfer.fsckObjects",
			"fetch.fsckObjects", "receive.fsckObjects",
			"core.bigFileThreshold"),
		.advice = N_(
			"Each object that arrives is inflated and hashed, on "
			"one core. Transfer less: --filter=blob:none, --depth "
			"or --single-branch; or --reference to a local copy."),
	},
	{
		.name = "resolve-deltas",
		.title = N_("resolving the deltas of a pack"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("resolve_deltas", "threaded_second_pass",
			"fix_unresolved_deltas"),
		.regions = TR2_LIST("index-pack/resolve-deltas",
			"index-pack/fix-thin", "index-pack/conclude",
			"progress/Resolving deltas"),
		.settings = TR2_LIST("pack.threads",
			"core.deltaBaseCacheLimit"),
		.advice = N_(
			"Try more pack.threads, and for large files a higher "
			"core.deltaBaseCacheLimit. --filter=blob:none leaves "
			"most deltas on the server."),
	},
	{
		.name = "unpack-objects",
		.title = N_("storing a pack as loose objects"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("unpack_all"),
		.regions = TR2_LIST("unpack-objects/",
			"progress/Unpacking objects"),
		.commands = TR2_LIST("unpack-objects"),
		.settings = TR2_LIST("transfer.unpackLimit",
			"fetch.unpackLimit", "receive.unpackLimit",
			"core.looseCompression", "core.fsyncMethod"),
		.advice = N_(
			"Each object is compressed again, into a file of its "
			"own. With a lower transfer.unpackLimit, such as 1, "
			"the pack is kept as it is."),
	},
	{
		.name = "check-objects",
		.title = N_("checking objects for damage"),
		.functions = TR2_LIST("fsck_object", "fsck_finish",
			"verify_pack"),
		.regions = TR2_LIST("fsck/", "index-pack/check",
			"unpack-objects/check", "commit-graph/verify",
			"midx/verify", "refs/verify"),
		.settings = TR2_LIST("transfer.fsckObjects",
			"fetch.fsckObjects", "receive.fsckObjects",
			"fsck.skipList"),
		.advice = N_(
			"fsck --connectivity-only skips the contents, and "
			"transfer.fsckObjects=false the checks of a transfer; "
			"damage or malice can then go unnoticed."),
	},
	{
		.name = "move-objects",
		.title = N_("copying or moving files of objects"),
		.functions = TR2_LIST("tmp_objdir_migrate",
			"copy_or_link_directory", "copy_file_with_time",
			"dir_iterator_advance"),
		.regions = TR2_LIST("receive-pack/migrate"),
		.settings = TR2_LIST("receive.unpackLimit",
			"transfer.unpackLimit"),
		.advice = N_(
			"The cost is in the number of files. Pack the source "
			"of a local clone, or use --shared; for pushes, lower "
			"receive.unpackLimit."),
	},
	{
		.name = "relay-data",
		.title = N_("passing data on"),
		.rank = TR2_RANK_GENERAL,
		.functions = TR2_LIST("create_pack_file", "recv_sideband",
			"demultiplex_sideband", "rpc_service",
			"run_active_slot", "copy_fd"),
		.regions = TR2_LIST("upload-pack/send-pack"),
	},
	{ 0 }
};
/* clang-format on */
