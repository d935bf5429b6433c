#include "git-compat-util.h"
#include "trace2/tr2_fact.h"
#include "trace2/tr2_tree_keys.h"
#include "trace2/tree/facts.h"

/* As large as the longest name. */
#define ROOM(id, name, kind, combination) char room_##id[sizeof(name)];
union fact_name {
	TR2_FACTS(ROOM)
};

/* Arrays, since every Git would have to relocate pointers when it starts. */
#define NAME(id, name, kind, combination) name,
static const char names[][sizeof(union fact_name)] = { TR2_FACTS(NAME) };

void tr2_facts_start(void)
{
	const char *id = getenv("CORRELATION_ID");

	trace2_facts_wanted = true;
	if (id && *id)
		trace2_fact_text(TRACE2_FACT_CORRELATION_ID, id, strlen(id));
}

void tr2_facts_write(struct tr2_text *out)
{
	bool any = false;

	for (enum trace2_fact fact = tr2_fact_next(0); fact < TRACE2_FACT_NR;
	     fact = tr2_fact_next(fact + 1)) {
		const char *word;
		uint64_t number;

		if (!tr2_fact_get(fact, &number, &word))
			continue;
		if (!any)
			tr2_text_open(out, TR2_TREE_KEY_FACTS, '{');
		tr2_text_put_key(out, names[fact]);
		if (word)
			tr2_text_add_string(out, NULL, word);
		else
			tr2_text_add_int(out, number);
		any = true;
	}
	if (any)
		tr2_text_add_raw(out, "}");
}
