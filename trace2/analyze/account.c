#include "git-compat-util.h"
#include "trace2/analyze/account_parts.h"
#include "trace2/analyze/activities/activities.h"

/* Fits the parts of a command to its busy time, and adds them up by activity. */

static bool is_busy(const struct tr2_account_part *part)
{
	return part->activity->kind != TR2_ACTIVITY_PERSON;
}

/* A process that is idle between two requests is waiting for its input. */
static bool may_be_idle(const struct tr2_account_part *part)
{
	return part->activity == TR2_ROLE(SENDER);
}

static bool is_not_work(const struct tr2_account_part *part)
{
	return part->yields || part->activity == TR2_ROLE(ASLEEP);
}

static double total_of(const struct tr2_parts *parts,
		       bool (*counts)(const struct tr2_account_part *part))
{
	double us = 0;

	for (size_t i = 0; i < parts->nr; i++)
		if (counts(&parts->items[i]))
			us += parts->items[i].us;
	return us;
}

/* Take what is too much from some of the parts, as far as they have it. */
static void trim(struct tr2_parts *parts, double busy_us,
		 bool (*gives)(const struct tr2_account_part *part))
{
	double excess = total_of(parts, is_busy) - busy_us, have;

	if (excess < 1)
		return;
	have = total_of(parts, gives);
	for (size_t i = 0; i < parts->nr; i++)
		if (gives(&parts->items[i]))
			parts->items[i].us *= excess < have ? 1 - excess / have : 0;
}

/* The parts cover the wall time, of which only the busy time is wanted. */
static void fit(struct tr2_parts *parts, const struct tr2_command *command)
{
	double cpu_us = 0;

	trim(parts, command->busy_us, may_be_idle);
	trim(parts, command->busy_us, is_not_work);
	trim(parts, command->busy_us, is_busy);
	tr2_parts_add(parts, (struct tr2_account_part){
				     .process = command->root,
				     .us = (int64_t)(command->busy_us -
						     total_of(parts, is_busy)),
			     });

	for (size_t i = 0; i < parts->nr; i++)
		cpu_us += parts->items[i].cpu_us;
	for (size_t i = 0; cpu_us > 0 && i < parts->nr; i++)
		parts->items[i].cpu_us *= tr2_max(command->cpu_us, 0) / cpu_us;
}

static int compare_entries(const void *one, const void *two)
{
	const struct tr2_account_entry *a = one, *b = two;

	if (a->us != b->us)
		return a->us < b->us ? 1 : -1;
	return strcmp(a->activity->name, b->activity->name);
}

/* Times are never negative. */
static int64_t rounded(double us)
{
	return (int64_t)(2 * us + 1) / 2;
}

/* Round `*sum + more` rather than `more`, so that the errors do not add up. */
static int64_t round_on(double *sum, double more)
{
	int64_t before = rounded(*sum);

	*sum = *sum + more < (double)TR2_MAX_SUM ? *sum + more : (double)TR2_MAX_SUM;
	return rounded(*sum) - before;
}

static void add_up(struct tr2_account *account, const struct tr2_parts *parts)
{
	double busy_us = 0, person_us = 0, cpu_us = 0;

	account->nr = 0;
	for (size_t i = 0; i < parts->nr; i++) {
		const struct tr2_account_part *part = &parts->items[i];
		int64_t us = round_on(is_busy(part) ? &busy_us : &person_us,
				      part->us);
		int64_t cpu = round_on(&cpu_us, part->cpu_us);
		size_t at = 0;

		if (!us && !cpu)
			continue;
		while (at < account->nr &&
		       account->entries[at].activity != part->activity)
			at++;
		if (at == account->nr)
			account->entries[account->nr++] = (struct tr2_account_entry){
				.activity = part->activity
			};
		account->entries[at].us += us;
		account->entries[at].cpu_us += cpu;
	}
	QSORT(account->entries, account->nr, compare_entries);
}

void tr2_account_make(struct tr2_account *account,
		      const struct tr2_command *command,
		      tr2_account_part_fn *fn, void *data)
{
	struct tr2_parts parts = { 0 };

	tr2_parts_add_process(&parts, &command->root->node);
	fit(&parts, command);
	add_up(account, &parts);
	for (size_t i = 0; fn && i < parts.nr; i++)
		fn(&parts.items[i], data);
	free(parts.items);
}

const struct tr2_activity *tr2_account_largest(const struct tr2_account *account)
{
	for (size_t i = 0; i < account->nr && account->entries[i].us; i++)
		if (account->entries[i].activity->kind != TR2_ACTIVITY_PERSON)
			return account->entries[i].activity;
	return NULL;
}
