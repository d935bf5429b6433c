#ifndef TR2_FACT_TABLE_H
#define TR2_FACT_TABLE_H

/*
 * Every fact that Git notes, for the writer and the reader alike. A new fact
 * needs a row here, the call that notes it, and its meaning in the section
 * "FACTS" of gitformat-trace2-tree(5).
 *
 * ROW(id, name, kind, how it combines) gives the constant TRACE2_FACT_<id>, and
 * the key in a record, which never changes once it is released. A record has
 * its facts in the order of the rows.
 */
/* clang-format off */
#define TR2_FACTS(ROW) \
	ROW(OBJECTS_LOOSE_US, "objects_loose_us", TIME, SUM) \
	ROW(PACK_MISSES_US, "pack_misses_us", TIME, SUM) \
	ROW(COMMITS_PARSED_US, "commits_parsed_us", TIME, SUM) \
	ROW(ANCESTRY_US, "ancestry_us", TIME, SUM) \
	ROW(PATH_MISSES_US, "path_misses_us", TIME, SUM) \
	ROW(REFS_LOOSE_US, "refs_loose_us", TIME, SUM) \
	ROW(OBJECTS_LOOSE, "objects_loose", COUNT, SUM) \
	ROW(OBJECTS_PACKED, "objects_packed", COUNT, SUM) \
	ROW(PACK_MISSES, "pack_misses", COUNT, SUM) \
	ROW(BYTES_INFLATED, "bytes_inflated", COUNT, SUM) \
	ROW(COMMITS_PARSED, "commits_parsed", COUNT, SUM) \
	ROW(COMMITS_FROM_GRAPH, "commits_from_graph", COUNT, SUM) \
	ROW(COMMIT_TEXTS, "commit_texts", COUNT, SUM) \
	ROW(ANCESTRY_STEPS, "ancestry_steps", COUNT, SUM) \
	ROW(ANCESTRY_OVERSHOOT, "ancestry_overshoot", COUNT, SUM) \
	ROW(TREES_COMPARED, "trees_compared", COUNT, SUM) \
	ROW(PATH_MISSES, "path_misses", COUNT, SUM) \
	ROW(REFS_LOOSE, "refs_loose", COUNT, SUM) \
	ROW(REFS_PACKED, "refs_packed", COUNT, SUM) \
	ROW(THROTTLED_US, "throttled_us", COUNT, SUM) \
	ROW(THROTTLED_THREADS_US, "throttled_threads_us", COUNT, SUM) \
	ROW(OBJECTS_LOOSE_BORROWED, "objects_loose_borrowed", COUNT, SUM) \
	ROW(PACKS, "packs", NUMBER, FIRST) \
	ROW(PACKS_OUTSIDE_MIDX, "packs_outside_midx", NUMBER, FIRST) \
	ROW(PACKS_KIB, "packs_kib", NUMBER, FIRST) \
	ROW(BORROWED_PACKS, "borrowed_packs", NUMBER, FIRST) \
	ROW(PACKED_REFS_BYTES, "packed_refs_bytes", NUMBER, FIRST) \
	ROW(ALTERNATES, "alternates", NUMBER, FIRST) \
	ROW(REF_FOLDER_REFS, "ref_folder_refs", NUMBER, FIRST) \
	ROW(LENDER_PACKS, "lender_packs", NUMBER, FIRST) \
	ROW(OWNER, "owner", NUMBER, FIRST) \
	ROW(REF_FOLDER, "ref_folder", TEXT, FIRST) \
	ROW(MULTI_PACK_INDEX, "multi_pack_index", TEXT, FIRST) \
	ROW(BITMAP, "bitmap", TEXT, FIRST) \
	ROW(COMMIT_GRAPH, "commit_graph", TEXT, FIRST) \
	ROW(BLOOM_FILTERS, "bloom_filters", TEXT, FIRST) \
	ROW(REF_BACKEND, "ref_backend", TEXT, FIRST) \
	ROW(PARTIAL, "partial", TEXT, FIRST) \
	ROW(SHALLOW, "shallow", TEXT, FIRST) \
	ROW(WORK_TREE, "work_tree", TEXT, FIRST) \
	ROW(REQUEST, "request", STAGE, FIRST) \
	ROW(AGENT, "agent", TEXT, FIRST) \
	ROW(FINGERPRINT, "fingerprint", TEXT, FIRST) \
	ROW(CORRELATION_ID, "env:CORRELATION_ID", TEXT, FIRST) \
	ROW(OWN_BITMAP, "own_bitmap", TEXT, FIRST) \
	ROW(SPLIT_GRAPH, "split_graph", TEXT, FIRST) \
	ROW(LENDER_LARGEST, "lender_largest", TEXT, FIRST) \
	ROW(LENDER_OF_PACKS, "lender_of_packs", TEXT, FIRST) \
	ROW(LENDER_OF_LOOSE, "lender_of_loose", TEXT, FIRST) \
	ROW(PREFIX, "prefix", TEXT, FIRST) \
	ROW(PACKS_OPEN_US, "packs_open_us", TIME, SUM) \
	ROW(REVERSE_INDEX_US, "reverse_index_us", TIME, SUM) \
	ROW(PACKED_REFS_SORT_US, "packed_refs_sort_us", TIME, SUM) \
	ROW(PACKED_REFS_WRITE_US, "packed_refs_write_us", TIME, SUM) \
	ROW(OBJECTS_SORTED, "objects_sorted", COUNT, SUM) \
	ROW(OBJECTS_SORTED_BORROWED, "objects_sorted_borrowed", COUNT, SUM) \
	ROW(OBJECTS_OUTSIDE_BITMAP, "objects_outside_bitmap", COUNT, SUM) \
	ROW(COMMIT_GRAPH_UNUSED, "commit_graph_unused", TEXT, FIRST) \
	ROW(GENERATIONS_UNUSED, "generations_unused", TEXT, FIRST) \
	ROW(BLOOM_FILTERS_UNUSED, "bloom_filters_unused", TEXT, FIRST) \
	ROW(MIDX_UNUSED, "midx_unused", TEXT, FIRST) \
	ROW(REVERSE_INDEX_UNUSED, "reverse_index_unused", TEXT, FIRST) \
	ROW(REPLACED, "replaced", TEXT, FIRST) \
	ROW(GRAFTS, "grafts", TEXT, FIRST) \
	ROW(PROTOCOL, "protocol", DATUM, FIRST) \
	ROW(BYTES, "bytes", DATUM, MAX) \
	/* end */
/* clang-format on */

/* What a fact holds, and so which function of tr2_fact.h notes it. */
enum tr2_fact_kind {
	/* Microseconds between trace2_fact_start() and trace2_fact_stop(). */
	TR2_FACT_TIME,

	/* The total of trace2_fact_add(). One that is missing is 0. */
	TR2_FACT_COUNT,

	/* The first trace2_fact_number(). One that is missing is unknown. */
	TR2_FACT_NUMBER,

	/* The first trace2_fact_word(), _text() or _bool(). */
	TR2_FACT_TEXT,

	/* The last trace2_fact_word(), for what moves on as the process does. */
	TR2_FACT_STAGE,

	/* A number that Git reports as a datum. The reader takes it from there. */
	TR2_FACT_DATUM,
};

/* How the values of several processes make that of their command. */
enum tr2_fact_combination {
	TR2_FACT_SUM, /* for work that was done */
	TR2_FACT_MAX,
	TR2_FACT_FIRST,
};

#define TR2_FACT_ID(id, name, kind, combination) TRACE2_FACT_##id,
enum trace2_fact { TR2_FACTS(TR2_FACT_ID) TRACE2_FACT_NR };

#endif /* TR2_FACT_TABLE_H */
