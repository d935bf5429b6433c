#include "git-compat-util.h"
#include "quote.h"
#include "trace2/analyze/cause.h"
#include "trace2/read/facts.h"
#include "trace2/tr2_secret.h"

static bool is_among(const char *name, const char *const *names)
{
	while (*names && strcmp(*names, name))
		names++;
	return *names;
}

const struct tr2_datum *tr2_cause_datum(const struct tr2_node *process,
					const char *name)
{
	const struct tr2_datum *last = NULL;

	for (const struct tr2_node *node = process; node;
	     node = tr2_region_next(node, process)) {
		const struct tr2_datum *datum = tr2_datum_find(node->data, name);

		if (datum)
			last = datum;
	}
	return last;
}

int64_t tr2_cause_number(const struct tr2_node *process, const char *name)
{
	const struct tr2_datum *datum = tr2_cause_datum(process, name);

	return datum && datum->has_sum ? datum->sum : 0;
}

static int64_t work_of(const struct tr2_node *region)
{
	const struct tr2_states *states = region->states;
	int64_t us;

	if (!states)
		return region->wall_us;
	us = states->us[TR2_STATE_RUNNING] + states->us[TR2_STATE_THREADS];

	/* The threads that it waited for may have had no core either. */
	if (region->cpu_us >= 0)
		us = tr2_min(us, region->cpu_us);
	return us + states->us[TR2_STATE_DISK];
}

int64_t tr2_cause_work(const struct tr2_node *process,
		       const char *const *regions)
{
	int64_t us = 0;

	for (const struct tr2_node *node = process; node;
	     node = tr2_region_next(node, process))
		if (node != process && is_among(node->name, regions))
			us = tr2_sum(us, work_of(node));
	return us;
}

bool tr2_cause_within(const struct tr2_node *process, const char *const *names)
{
	for (const struct tr2_node *node = process; node; node = node->parent)
		if (node->kind == TR2_NODE_PROCESS &&
		    is_among(node->name, names))
			return true;
	return false;
}

bool tr2_cause_has_argument(const char **argv, const char *argument)
{
	return is_among(argument, argv);
}

/* The path in a record may be cut or redacted, or hide a line from its reader. */
static bool is_fit_to_paste(const char *path)
{
	static const char *const marks[] = {
		TR2_REDACTED,
		TR2_TREE_REPLACEMENT,
		"\xe2\x80", /* the ellipsis, and marks that reorder a line */
		"\xe2\x81",
	};

	for (const unsigned char *p = (const unsigned char *)path; *p; p++)
		if (*p < ' ' || *p == 0x7f || *p == '\\' ||
		    (*p == 0xc2 && p[1] < 0xa0))
			return false;
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (strstr(path, marks[i]))
			return false;
	return *path == '/';
}

void tr2_cause_add_git(struct strbuf *out, const struct tr2_node *process)
{
	const char *repo = process->process->repo;

	strbuf_complete_line(out);
	strbuf_addstr(out, "git -C ");
	if (repo && is_fit_to_paste(repo) &&
	    !tr2_facts_text(process->process, "work_tree"))
		sq_quote_buf_pretty(out, repo);
	else
		strbuf_addstr(out, "\"${REPO:?}\"");
	strbuf_addch(out, ' ');
}

bool tr2_cause_is_plain(const char *text)
{
	while (isalnum(*text) || (*text && strchr("-_./@", *text)))
		text++;
	return !*text;
}
