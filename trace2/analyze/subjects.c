#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/analyze/subjects.h"

/* The share from which a single subject is named, and a group of them. */
#define SINGLE_SHARE 0.2
#define GROUP_SHARE  0.5

/* With less time, it may be the chance of a sample or two. */
#define MIN_US 10000

static void add(struct tr2_subjects *subjects, const char *name, double share)
{
	for (size_t i = 0; i < subjects->nr; i++)
		if (!strcmp(subjects->items[i].name, name))
			return;
	if (subjects->nr == TR2_SUBJECTS_MAX)
		return;
	subjects->items[subjects->nr].name = xstrdup(name);
	subjects->items[subjects->nr++].share = share < 1 ? share : 1;
}

static void tally_folders(struct tr2_tally *folders,
			  const struct tr2_tally_item *item)
{
	for (const char *slash = item->name; (slash = strchr(slash, '/'));) {
		char *folder = xmemdupz(item->name, ++slash - item->name);

		tr2_tally_add(folders, folder, item->us);
		free(folder);
	}
}

/* A name like "v1.2" has no extension, and neither has ".profile". */
static void tally_extension(struct tr2_tally *kinds,
			    const struct tr2_tally_item *item)
{
	const char *dot = strrchr(item->name, '.');
	char *kind;

	if (!dot || dot == item->name || dot[-1] == '/' || strchr(dot, '/') ||
	    strspn(dot + 1, "0123456789") == strlen(dot + 1))
		return;
	kind = xstrfmt("*%s", dot);
	tr2_tally_add(kinds, kind, item->us);
	free(kind);
}

/*
 * Of the groups with at least half of the time, all lie within each other. Name
 * the narrowest that has nearly as much as the widest: "build/" with 95%, and
 * not "build/debug/" with 55%.
 */
static void add_group(struct tr2_subjects *subjects, struct tr2_tally *groups,
		      double all_us)
{
	const struct tr2_tally_item *best = NULL;

	tr2_tally_sort(groups);
	for (size_t i = 0; i < groups->nr; i++) {
		const struct tr2_tally_item *item = groups->items[i];

		if (item->us < GROUP_SHARE * all_us || item->us < MIN_US ||
		    item->us < 0.9 * groups->items[0]->us)
			break;
		if (!best || strlen(item->name) > strlen(best->name))
			best = item;
	}
	if (best)
		add(subjects, best->name, best->us / all_us);
	tr2_tally_release(groups);
}

struct tr2_subjects tr2_subjects_of(const struct tr2_ledger_entry *entry)
{
	const struct tr2_tally *tally = &entry->subjects;
	double all_us = tally->total_us > entry->us ? tally->total_us : entry->us;
	struct tr2_subjects subjects = { 0 };

	if (tally->nr && tally->items[0]->us < GROUP_SHARE * all_us) {
		struct tr2_tally folders = { 0 }, kinds = { 0 };

		for (size_t i = 0; i < tally->nr; i++) {
			tally_folders(&folders, tally->items[i]);
			tally_extension(&kinds, tally->items[i]);
		}
		add_group(&subjects, &folders, all_us);
		add_group(&subjects, &kinds, all_us);
	}
	for (size_t i = 0; i < tally->nr; i++) {
		const struct tr2_tally_item *item = tally->items[i];

		if (item->us < SINGLE_SHARE * all_us || item->us < MIN_US)
			break;
		add(&subjects, item->name, item->us / all_us);
	}
	return subjects;
}

void tr2_subjects_release(struct tr2_subjects *subjects)
{
	for (size_t i = 0; i < subjects->nr; i++)
		free(subjects->items[i].name);
}
