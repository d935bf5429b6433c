#include "git-compat-util.h"
#include "trace2.h"
#include "trace2/tr2_costly.h"
#include "trace2/tr2_tls.h"

/* More than a command line needs, but no region for each line of a batch. */
#define MAX_ENTRIES 16

static const char *const names[TR2_COSTLY_NR][2] = {
	[TR2_COSTLY_REVISIONS] = { "revision", "resolve" },
	[TR2_COSTLY_PACKS] = { "packfile", "open" },
	[TR2_COSTLY_CACHE_TREE] = { "cache_tree", "check" },
};

void tr2_costly_enter(struct tr2_costly *step)
{
	static unsigned char entries[TR2_COSTLY_NR];

	if (step->entered || !trace2_is_enabled() || !tr2tls_is_main_thread() ||
	    entries[step->kind] == MAX_ENTRIES)
		return;

	/*
	 * Many commands have a region for this already, such as "log/setup".
	 * The thread itself counts as one.
	 */
	if (step->kind == TR2_COSTLY_REVISIONS &&
	    tr2tls_get_self()->nr_open_regions > 1)
		return;

	entries[step->kind]++;
	step->entered = true;
	trace2_detail_enter(names[step->kind][0], names[step->kind][1], NULL);
}

void tr2_costly_leave_entered(struct tr2_costly *step)
{
	step->entered = false;
	trace2_detail_leave(names[step->kind][0], names[step->kind][1], NULL);
}

void tr2_costly_revision_arg(struct tr2_costly *step, const char *arg)
{
	static const char options[][18] = {
		"--all",
		"--alternate-refs",
		"--branches",
		"--glob",
		"--indexed-objects",
		"--reflog",
		"--remotes",
		"--tags",
	};

	if (!trace2_is_enabled())
		return;
	tr2_costly_count(step);
	if (*arg != '-' && strstr(arg, "..."))
		tr2_costly_enter(step);
	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		const char *rest;

		if (skip_prefix(arg, options[i], &rest) &&
		    (!*rest || *rest == '='))
			tr2_costly_enter(step);
	}
}
