#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/analyze/ledger.h"
#include "trace2/analyze/setting.h"
#include "trace2/read/facts.h"

/*
 * Most parts of most commands are too short to be worth the look-ups. Their time
 * counts, but not towards who spent it, where and on what.
 */
#define TELLING_US	250
#define TELLING_PERCENT 2

struct ledgers {
	struct tr2_ledger *busy, *persons;
	int64_t telling_us;

	/* Parts come process by process, so remember the repository of the last. */
	const struct tr2_process *process;
	const char *repo;
};

static struct tr2_ledger_entry *entry_for(const struct ledgers *ledgers,
					  const struct tr2_activity *activity)
{
	struct tr2_ledger *ledger = activity->kind == TR2_ACTIVITY_PERSON ?
					    ledgers->persons :
					    ledgers->busy;

	for (size_t i = 0; i < ledger->nr; i++)
		if (ledger->entries[i].activity == activity)
			return &ledger->entries[i];
	ALLOC_GROW_BY(ledger->entries, ledger->nr, 1, ledger->alloc);
	ledger->entries[ledger->nr - 1].activity = activity;
	return &ledger->entries[ledger->nr - 1];
}

static void add_means(struct tr2_ledger_entry *entry,
		      const struct tr2_account_part *part)
{
	size_t i = 0;

	while (i < entry->nr_means && entry->means[i].activity != part->means)
		i++;
	if (i == entry->nr_means) {
		ALLOC_GROW_BY(entry->means, entry->nr_means, 1, entry->means_alloc);
		entry->means[i].activity = part->means;
	}
	entry->means[i].us += part->us;
}

static bool is_listed(const char *key, const char *const *keys)
{
	while (keys && *keys && strcmp(*keys, key))
		keys++;
	return keys && *keys;
}

/* Those that are in `done` too have been added already. */
static void add_settings(struct tr2_ledger_entry *entry,
			 const struct tr2_account_part *part,
			 const char *const *keys, const char *const *done)
{
	for (; keys && *keys; keys++) {
		const char *value = tr2_setting_of(part->process, *keys);
		char *setting;

		if (!value || is_listed(*keys, done))
			continue;
		setting = xstrfmt("%s=%s", *keys, value);
		tr2_tally_add(&entry->settings, setting, part->us);
		free(setting);
	}
}

/* Only some samples have kept their subject, and each stands for several. */
static void add_subjects(struct tr2_ledger_entry *entry,
			 const struct tr2_account_part *part)
{
	if (part->subject)
		tr2_tally_add(&entry->subjects, part->subject, part->us);
	if (!part->call)
		return;
	for (const struct tr2_subject *s = part->call->subjects; s; s = s->next)
		/* That it was the top of the tree is no news. */
		if (strcmp(s->text, "./"))
			tr2_tally_add(&entry->subjects, s->text,
				      part->us * s->samples / part->call->samples);
}

static void add_part(const struct tr2_account_part *part, void *data)
{
	struct ledgers *ledgers = data;
	struct tr2_ledger_entry *entry;

	if (part->us < (part->subject ? TELLING_US : ledgers->telling_us) &&
	    !part->processes && !part->call)
		return;
	entry = entry_for(ledgers, part->activity);
	entry->processes = tr2_sum(entry->processes, part->processes);
	entry->failures = tr2_sum(entry->failures, part->failures);
	if (part->us <= 0)
		return;
	if (ledgers->process != part->process) {
		ledgers->process = part->process;
		ledgers->repo = tr2_facts_own_repo(part->process);
	}

	tr2_tally_add(&entry->names, part->process->node.name, part->us);
	if (ledgers->repo)
		tr2_tally_add(&entry->repos, ledgers->repo, part->us);
	if (part->means)
		add_means(entry, part);
	add_subjects(entry, part);
	if (!part->process->settings)
		return;
	add_settings(entry, part, part->activity->settings, NULL);
	if (part->means)
		add_settings(entry, part, part->means->settings,
			     part->activity->settings);
}

void tr2_ledger_add_account(struct tr2_ledger *ledger, struct tr2_ledger *persons,
			    const struct tr2_command *command,
			    struct tr2_account *account)
{
	struct ledgers ledgers = {
		.busy = ledger,
		.persons = persons,
		.telling_us = tr2_max(TELLING_US, command->busy_us / 100 * TELLING_PERCENT),
	};

	tr2_account_make(account, command, add_part, &ledgers);
	for (size_t i = 0; i < account->nr; i++) {
		const struct tr2_account_entry *from = &account->entries[i];
		struct tr2_ledger_entry *entry = entry_for(&ledgers, from->activity);

		entry->us = tr2_sum(entry->us, from->us);
		entry->cpu_us = tr2_sum(entry->cpu_us, from->cpu_us);
	}
	ledger->commands++;
	ledger->busy_us = tr2_sum(ledger->busy_us, command->busy_us);
}

void tr2_ledger_add(struct tr2_ledger *ledger, struct tr2_ledger *persons,
		    const struct tr2_command *command)
{
	struct tr2_account account;

	tr2_ledger_add_account(ledger, persons, command, &account);
}

static int compare_entries(const void *one, const void *two)
{
	const struct tr2_ledger_entry *a = one, *b = two;

	if (a->us != b->us)
		return a->us < b->us ? 1 : -1;
	return strcmp(a->activity->name, b->activity->name);
}

static int compare_means(const void *one, const void *two)
{
	const struct tr2_ledger_means *a = one, *b = two;

	if (a->us != b->us)
		return a->us < b->us ? 1 : -1;
	return strcmp(a->activity->name, b->activity->name);
}

void tr2_ledger_finish(struct tr2_ledger *ledger)
{
	QSORT(ledger->entries, ledger->nr, compare_entries);
	for (size_t i = 0; i < ledger->nr; i++) {
		struct tr2_ledger_entry *entry = &ledger->entries[i];

		tr2_tally_sort(&entry->names);
		tr2_tally_sort(&entry->repos);
		tr2_tally_sort(&entry->settings);
		tr2_tally_sort(&entry->subjects);
		QSORT(entry->means, entry->nr_means, compare_means);
	}
}

void tr2_ledger_release(struct tr2_ledger *ledger)
{
	for (size_t i = 0; i < ledger->nr; i++) {
		struct tr2_ledger_entry *entry = &ledger->entries[i];

		tr2_tally_release(&entry->names);
		tr2_tally_release(&entry->repos);
		tr2_tally_release(&entry->settings);
		tr2_tally_release(&entry->subjects);
		free(entry->means);
	}
	free(ledger->entries);
}

const struct tr2_activity *tr2_ledger_main_means(const struct tr2_ledger_entry *entry)
{
	return entry->nr_means && 2 * entry->means[0].us >= entry->us ?
		       entry->means[0].activity :
		       NULL;
}
