#include "git-compat-util.h"
#include "trace2/read/samples.h"

/* The code that walks the calls is recursive, so limit their depth. */
#define MAX_CALL_DEPTH 256

/* A name is hashed for each call that has it, so a long one is costly. */
#define MAX_NAME_LEN 256
#define MAX_CALLS    (4 * (size_t)TR2_TREE_MAX_CALLS)
#define MAX_SUBJECTS (4 * (size_t)TR2_TREE_MAX_SUBJECTS)

/* So that the samples of a record can be added up. */
#define MAX_SAMPLES UINT32_MAX

struct numbered_call {
	struct tr2_call call, **list;
	size_t depth;
};

static const char **parse_functions(struct tr2_part *part,
				    const struct tr2_json_token *array,
				    size_t *nr)
{
	const char **names = tr2_part_alloc(part, array->size * sizeof(*names));
	const struct tr2_json_token *item;

	*nr = 0;
	tr2_json_for_each(item, array)
		names[(*nr)++] = item->len > MAX_NAME_LEN ?
					 NULL :
					 tr2_part_string(part, item);
	return names;
}

static void parse_builds(struct tr2_part *part,
			 const struct tr2_json_token *array)
{
	const struct tr2_json_token *row;

	tr2_json_for_each(row, array) {
		struct tr2_build *build;

		if (row->type != TR2_JSON_ARRAY || row->size < 3 ||
		    row[1].type != TR2_JSON_STRING ||
		    row[2].type != TR2_JSON_STRING)
			continue;
		build = tr2_part_alloc(part, sizeof(*build));
		build->module = tr2_part_string(part, row + 1);
		build->id = tr2_part_string(part, row + 2);
		build->next = part->process.builds;
		part->process.builds = build;
	}
}

static const char *subject_kind(const struct tr2_json_token *token)
{
	static const char kinds[][8] = {
		TR2_TREE_SUBJECT_PATH,
		TR2_TREE_SUBJECT_FOLDER,
		TR2_TREE_SUBJECT_REF,
		TR2_TREE_SUBJECT_OBJECT,
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (tr2_json_is(token, kinds[i]))
			return kinds[i];
	return NULL;
}

/* A row that makes no sense is passed over: a later Git may have more kinds. */
static void parse_subjects(struct tr2_part *part,
			   const struct tr2_json_token *array,
			   struct numbered_call *calls, size_t nr_calls)
{
	const struct tr2_json_token *row;
	size_t nr = 0;

	if (array->type != TR2_JSON_ARRAY)
		return;
	tr2_json_for_each(row, array) {
		struct tr2_subject *subject;
		const char *kind;
		size_t call;

		if (row->type != TR2_JSON_ARRAY || row->size < 5 ||
		    row[1].type != TR2_JSON_INTEGER || row[1].number < 1 ||
		    row[1].number > (int64_t)nr_calls)
			continue;
		call = row[1].number - 1;
		kind = subject_kind(row + 2);
		if (!kind || row[3].type != TR2_JSON_STRING || !row[3].len ||
		    !*row[3].text || row[3].len > TR2_TREE_MAX_STRING ||
		    !tr2_part_amount(row + 4, 0))
			continue;
		if (nr++ == MAX_SUBJECTS)
			break;
		subject = tr2_part_alloc(part, sizeof(*subject));
		subject->kind = kind;
		subject->text = tr2_part_string(part, row + 3);
		subject->samples = tr2_min(tr2_part_amount(row + 4, 0), MAX_SAMPLES);
		TR2_APPEND(tr2_subject, calls[call].call.subjects, subject);
	}
}

bool tr2_samples_parse(struct tr2_part *part,
		       const struct tr2_json_token *profile,
		       struct tr2_node **nodes, size_t nr)
{
	const struct tr2_json_token *rows = tr2_json_get(profile,
							 TR2_TREE_KEY_CALLS),
				    *row;
	struct tr2_process *process = &part->process;
	size_t nr_names, nr_calls = 0;
	struct numbered_call *calls;
	const char **names;

	process->sample_period_us =
		tr2_part_amount(tr2_json_get(profile, TR2_TREE_KEY_PERIOD), 0);
	process->unsampled_us =
		tr2_part_amount(tr2_json_get(profile, TR2_TREE_KEY_BEFORE), 0);
	if (rows->size <= 1)
		return true;
	if (!process->sample_period_us)
		return false;
	parse_builds(part, tr2_json_get(profile, TR2_TREE_KEY_BUILDS));
	names = parse_functions(
		part, tr2_json_get(profile, TR2_TREE_KEY_FUNCTIONS), &nr_names);
	calls = tr2_part_alloc(part, rows->size / 4 * sizeof(*calls));

	tr2_json_for_each(row, rows) {
		struct numbered_call *new;
		uint64_t function;
		int64_t up;

		if (nr_calls == MAX_CALLS || row->type != TR2_JSON_ARRAY ||
		    row->size < 4 || row[1].type != TR2_JSON_INTEGER ||
		    row[2].type != TR2_JSON_INTEGER)
			return false;
		up = row[1].number;
		function = row[2].number;
		if (up > (int64_t)nr_calls || up <= -(int64_t)nr ||
		    function >= nr_names || !names[function] ||
		    (up > 0 && calls[up - 1].depth == MAX_CALL_DEPTH))
			return false;

		new = &calls[nr_calls++];
		new->depth = up > 0 ? calls[up - 1].depth + 1 : 1;
		new->call.name = names[function];
		new->call.samples = tr2_min(tr2_part_amount(row + 3, 0),
					    MAX_SAMPLES);
		new->list = up > 0 ? &calls[up - 1].call.callees :
				     &nodes[-up]->calls;
	}
	parse_subjects(part, tr2_json_get(profile, TR2_TREE_KEY_SUBJECTS), calls,
		       nr_calls);

	/* Keep their order, so that a record written back rounds the same. */
	while (nr_calls--) {
		calls[nr_calls].call.next = *calls[nr_calls].list;
		*calls[nr_calls].list = &calls[nr_calls].call;
	}
	return true;
}
