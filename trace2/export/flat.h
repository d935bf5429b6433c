#ifndef TR2_EXPORT_FLAT_H
#define TR2_EXPORT_FLAT_H

/*
 * Back ends search and add up plain values only, so a datum that is a JSON
 * object is also given to them member by member.
 */

struct json_writer;
struct mem_pool;
struct tr2_datum;

enum tr2_flat_type {
	TR2_FLAT_INTEGER,
	TR2_FLAT_BOOL,
	TR2_FLAT_REAL,
	TR2_FLAT_TEXT,
};

struct tr2_flat_value {
	enum tr2_flat_type type;
	int64_t number; /* an integer or a bool */
	const char *text; /* or else; a real is as JSON has it, and finite */
};

#define TR2_FLAT_FROM_TEXT(string) \
	((struct tr2_flat_value){ .type = TR2_FLAT_TEXT, .text = (string) })

struct tr2_flat_member {
	const char *path; /* ".key", or ".key.key" in a nested object */
	struct tr2_flat_value value;
};

#define TR2_FLAT_MAX_MEMBERS 32

/*
 * Return how many members there are, with their strings in `pool`. A null is
 * left out, and an array is its text.
 */
size_t tr2_flat_members(struct tr2_flat_member out[TR2_FLAT_MAX_MEMBERS],
			const struct tr2_datum *datum, struct mem_pool *pool);

/* Add a member of the corresponding type to a JSON object. */
void tr2_flat_write(struct json_writer *jw, const char *key,
		    const struct tr2_flat_value *value);

#endif /* TR2_EXPORT_FLAT_H */
