#include "git-compat-util.h"
#include "gettext.h"
#include "hashmap.h"
#include "trace2/analyze/activities/activities.h"
#include "trace2/read/model.h"

const struct tr2_activity *const tr2_activity_tables[] = {
	tr2_activities_of_history, tr2_activities_of_diffs,
	tr2_activities_of_work_trees, tr2_activities_of_objects,
	tr2_activities_of_refs, tr2_activities_of_means,
	tr2_activities_of_roles, NULL
};

const struct tr2_activity tr2_activity_other = {
	.name = "other",
	.title = N_("other"),
};

/* From the names in one of the lists of all rows to those rows. */
struct activity_key {
	struct hashmap_entry entry;
	const char *name;
	size_t len;

	/* A function may be both: reading objects is a last resort and a means. */
	const struct tr2_activity *why, *how;
};

static struct hashmap functions, regions, commands;

static int compare_entries(const void *data UNUSED,
			   const struct hashmap_entry *one,
			   const struct hashmap_entry *two,
			   const void *key UNUSED)
{
	const struct activity_key *a =
		container_of(one, const struct activity_key, entry);
	const struct activity_key *b =
		container_of(two, const struct activity_key, entry);

	return a->len != b->len || memcmp(a->name, b->name, a->len);
}

static struct activity_key key_for(const char *name, size_t len)
{
	struct activity_key key = { .name = name, .len = len };

	hashmap_entry_init(&key.entry, tr2_hash(name, len, 0));
	return key;
}

static void index_names(struct hashmap *index, const char *const *names,
			const struct tr2_activity *row)
{
	for (; names && *names; names++) {
		const char *name = *names + (**names == '?');
		struct activity_key key = key_for(name, strlen(name)), *entry;
		const struct tr2_activity **slot;

		entry = hashmap_get_entry(index, &key, entry, NULL);
		if (!entry) {
			DUP_ARRAY(entry, &key, 1);
			hashmap_add(index, &entry->entry);
		}
		slot = row->rank == TR2_RANK_MEANS ? &entry->how : &entry->why;
		if (*slot)
			BUG("'%s' is in both '%s' and '%s'", name, (*slot)->name,
			    row->name);
		*slot = row;
	}
}

static void index_rows(void)
{
	hashmap_init(&functions, compare_entries, NULL, 0);
	hashmap_init(&regions, compare_entries, NULL, 0);
	hashmap_init(&commands, compare_entries, NULL, 0);
	for (size_t i = 0; tr2_activity_tables[i]; i++)
		for (const struct tr2_activity *row = tr2_activity_tables[i];
		     row->name; row++) {
			index_names(&functions, row->functions, row);
			index_names(&regions, row->regions, row);
			index_names(&commands, row->commands, row);
		}
}

static bool replaces(const struct tr2_activity *inner,
		     const struct tr2_activity *outer)
{
	if (!outer)
		return true;
	return outer->rank != TR2_RANK_DECISIVE &&
	       inner->rank != TR2_RANK_LAST_RESORT;
}

/* Return false if no row has the name. */
static bool enter(struct tr2_doing *doing, struct hashmap *index,
		  const char *name, size_t len)
{
	struct activity_key key = key_for(name, len);
	const struct activity_key *found;

	if (!index->tablesize)
		index_rows();
	found = hashmap_get_entry(index, &key, entry, NULL);
	if (!found)
		return false;

	/* A means around the reason for the work is not how that was done. */
	if (found->why && replaces(found->why, doing->why))
		*doing = (struct tr2_doing){ .why = found->why };
	if (found->how)
		doing->how = found->how;
	return true;
}

void tr2_doing_command(struct tr2_doing *doing, const char *name)
{
	enter(doing, &commands, name, strlen(name));
}

void tr2_doing_region(struct tr2_doing *doing, const char *name)
{
	if (!enter(doing, &regions, name, strlen(name)) && strchr(name, '/'))
		enter(doing, &regions, name, strcspn(name, "/") + 1);
}

/* The compiler gives its variants of a function names like "walk.isra.0". */
void tr2_doing_function(struct tr2_doing *doing, const char *name)
{
	enter(doing, &functions, name, strcspn(name, "."));
}

const char *tr2_activity_kind_name(enum tr2_activity_kind kind)
{
	static const char *const names[] = {
		[TR2_ACTIVITY_WORK] = "work",
		[TR2_ACTIVITY_WAIT] = "wait",
		[TR2_ACTIVITY_PERSON] = "person",
	};

	return names[kind];
}
