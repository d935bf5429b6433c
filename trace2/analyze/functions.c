#include "git-compat-util.h"
#include "strbuf.h"
#include "trace2/analyze/functions.h"

/* The C library exports only some of its functions, so most have no name. */
static bool is_inside_libc(const char *name)
{
	return starts_with(name, "libc.so") && strstr(name, "+0x");
}

/* Such a function counts as its `caller`, which may be NULL. */
static void gather(struct tr2_functions *functions, const struct tr2_call *call,
		   const char *caller)
{
	for (; call; call = call->next) {
		const char *name = call->name;

		if (is_inside_libc(name))
			name = caller ? caller : "(libc)";
		gather(functions, call->callees, name);
		if (!call->samples)
			continue;
		ALLOC_GROW(functions->items, functions->nr + 1,
			   functions->alloc);
		functions->items[functions->nr++] =
			(struct tr2_function){ name, call->samples };
		functions->samples += call->samples;
	}
}

static int compare_names(const void *one, const void *two)
{
	const struct tr2_function *a = one, *b = two;

	return strcmp(a->name, b->name);
}

static int compare_samples(const void *one, const void *two)
{
	const struct tr2_function *a = one, *b = two;

	if (a->samples == b->samples)
		return compare_names(one, two);
	return a->samples < b->samples ? 1 : -1;
}

static struct tr2_functions rank(struct tr2_functions functions)
{
	struct tr2_function *items = functions.items;
	size_t nr = 0;

	QSORT(items, functions.nr, compare_names);
	for (size_t i = 0; i < functions.nr; i++) {
		if (nr && !compare_names(&items[nr - 1], &items[i]))
			items[nr - 1].samples += items[i].samples;
		else
			items[nr++] = items[i];
	}
	functions.nr = nr;
	QSORT(items, nr, compare_samples);
	return functions;
}

struct tr2_functions tr2_functions_of(const struct tr2_node *node)
{
	struct tr2_functions functions = { 0 };

	gather(&functions, node->calls, NULL);
	return rank(functions);
}

struct tr2_functions tr2_functions_below(const struct tr2_node *root)
{
	struct tr2_functions functions = { 0 };

	for (const struct tr2_node *node = root; node;
	     node = tr2_node_next(node, root))
		gather(&functions, node->calls, NULL);
	return rank(functions);
}
