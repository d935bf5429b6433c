#include "git-compat-util.h"
#include "hashmap.h"
#include "trace2/tr2_subject_paths.h"

/* For each of the two tables. That is a million objects, or 100,000 paths. */
#define MAX_BYTES (4 * 1024 * 1024)

struct table {
	void *bytes;
	size_t size;
};

/*
 * Each path is a byte for its kind, and a string. Each object has the offset of
 * that string, or 0.
 */
static struct table paths, offsets;
static size_t paths_len;

/* Most paths come again with each version. Find them by their hash. */
static uint32_t recent[4096];

/* Unlike ALLOC_GROW(), this does not die. New bytes are zero. */
static bool grow(struct table *table, size_t needed)
{
	size_t size = table->size ? table->size : 4096;
	int saved_errno;
	char *bytes;

	if (needed <= table->size)
		return true;
	if (needed > MAX_BYTES)
		return false;
	while (size < needed)
		size *= 2;
	saved_errno = errno;
	bytes = realloc(table->bytes, size);
	errno = saved_errno;
	if (!bytes)
		return false;
	memset(bytes + table->size, 0, size - table->size);
	table->bytes = bytes;
	table->size = size;
	return true;
}

static const char *path_at(uint32_t offset)
{
	return (const char *)paths.bytes + offset;
}

void tr2_subject_keep_path(size_t number, const char *path, bool is_folder)
{
	char kind = is_folder ? TR2_SUBJECT_FOLDER : TR2_SUBJECT_PATH;
	uint32_t *known;
	size_t len;

	/* A walk by path has made-up names such as "/tags". */
	if (!path || !*path || *path == '/' ||
	    number >= MAX_BYTES / sizeof(*known) ||
	    !grow(&offsets, (number + 1) * sizeof(*known)))
		return;
	len = strlen(path);
	known = &recent[memhash(path, len) % ARRAY_SIZE(recent)];
	if (!*known || path_at(*known)[-1] != kind ||
	    strcmp(path_at(*known), path)) {
		char *at;

		if (!grow(&paths, paths_len + len + 2))
			return;
		at = (char *)paths.bytes + paths_len;
		*at = kind;
		memcpy(at + 1, path, len + 1);
		*known = paths_len + 1;
		paths_len += len + 2;
	}
	((uint32_t *)offsets.bytes)[number] = *known;
}

void tr2_subject_kept_path(struct trace2_subject *subject, size_t number,
			   const struct object_id *oid)
{
	const uint32_t *offset = offsets.bytes;

	if (number < offsets.size / sizeof(*offset) && offset[number])
		tr2_subject_string(subject, path_at(offset[number])[-1],
				   path_at(offset[number]));
	else
		tr2_subject_object(subject, oid);
}
