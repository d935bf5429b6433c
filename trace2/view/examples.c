#include "git-compat-util.h"
#include "trace2/view/examples.h"

struct tr2_example {
	int64_t time_us, score;
	struct strbuf json;
	int lists; /* that it is in */
	bool written;
};

static void let_go(struct tr2_example *example)
{
	if (!example || --example->lists)
		return;
	strbuf_release(&example->json);
	free(example);
}

static bool beats(int64_t score, const struct tr2_example *other)
{
	return !other || score > other->score;
}

static void insert(struct tr2_example **list, size_t nr, struct tr2_example *example)
{
	size_t at = nr - 1;

	if (!beats(example->score, list[at]))
		return;
	let_go(list[at]);
	for (; at && beats(example->score, list[at - 1]); at--)
		list[at] = list[at - 1];
	list[at] = example;
	example->lists++;
}

static struct tr2_example **list_for(struct tr2_examples *examples,
				     const struct tr2_series *series, int64_t time_us)
{
	return examples->by_slice[tr2_series_number(series, time_us) %
				  TR2_SERIES_MAX_SLICES];
}

/* The series has merged slices, so their examples compete. */
static void follow_series(struct tr2_examples *examples, const struct tr2_series *series)
{
	const struct tr2_examples old = *examples;

	memset(examples->by_slice, 0, sizeof(examples->by_slice));
	examples->step_us = series->step_us;
	for (size_t slice = 0; slice < TR2_SERIES_MAX_SLICES; slice++) {
		for (size_t i = 0; i < TR2_EXAMPLES_PER_SLICE; i++) {
			struct tr2_example *example = old.by_slice[slice][i];

			if (example)
				insert(list_for(examples, series, example->time_us),
				       TR2_EXAMPLES_PER_SLICE, example);
			let_go(example);
		}
	}
}

struct strbuf *tr2_examples_offer(struct tr2_examples *examples,
				  const struct tr2_series *series,
				  int64_t time_us, int64_t score)
{
	struct tr2_example **of_slice, *example;

	if (examples->step_us != series->step_us)
		follow_series(examples, series);
	of_slice = list_for(examples, series, time_us);
	if (!beats(score, of_slice[TR2_EXAMPLES_PER_SLICE - 1]) &&
	    !beats(score, examples->overall[TR2_EXAMPLES_OVERALL - 1]))
		return NULL;

	example = xmalloc(sizeof(*example));
	*example = (struct tr2_example){
		.time_us = time_us,
		.score = score,
		.json = STRBUF_INIT,
	};
	insert(of_slice, TR2_EXAMPLES_PER_SLICE, example);
	insert(examples->overall, TR2_EXAMPLES_OVERALL, example);
	return &example->json;
}

static void add_if_it_fits(struct strbuf *items, struct tr2_example *example,
			   size_t room)
{
	if (!example || example->written || items->len + example->json.len > room)
		return;
	if (items->len)
		strbuf_addch(items, ',');
	strbuf_addbuf(items, &example->json);
	example->written = true;
}

void tr2_examples_write(struct strbuf *out, struct tr2_examples *examples,
			size_t room)
{
	struct strbuf items = STRBUF_INIT;

	for (size_t i = 0; i < TR2_EXAMPLES_OVERALL; i++)
		add_if_it_fits(&items, examples->overall[i], room);

	/* No slice gets a second before each has had its first. */
	for (size_t i = 0; i < TR2_EXAMPLES_PER_SLICE; i++)
		for (size_t slice = 0; slice < TR2_SERIES_MAX_SLICES; slice++)
			add_if_it_fits(&items, examples->by_slice[slice][i], room);
	strbuf_addf(out, "[%s]\n", items.buf);
	strbuf_release(&items);
}

void tr2_examples_release(struct tr2_examples *examples)
{
	for (size_t i = 0; i < TR2_EXAMPLES_OVERALL; i++)
		let_go(examples->overall[i]);
	for (size_t slice = 0; slice < TR2_SERIES_MAX_SLICES; slice++)
		for (size_t i = 0; i < TR2_EXAMPLES_PER_SLICE; i++)
			let_go(examples->by_slice[slice][i]);
}
