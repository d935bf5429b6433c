#include "git-compat-util.h"
#include "trace2/read/fold.h"
#include "trace2/read/redact.h"

struct datum {
	struct tr2_datum datum;
	struct tr2_fold_cell cell;
};

int64_t tr2_fold_seconds(const struct tr2_json_token *token)
{
	if (token->type == TR2_JSON_REAL && token->number <= TR2_MAX_AMOUNT)
		return tr2_max(token->number, 0);
	if (token->type == TR2_JSON_INTEGER &&
	    (uint64_t)token->number <= TR2_MAX_AMOUNT / 1000000)
		return token->number * 1000000;
	return TR2_UNKNOWN;
}

void tr2_fold_clean(struct tr2_event *event, const struct tr2_json_token *token)
{
	tr2_redact_text(&event->text, token, event->redact);
}

const char *tr2_fold_keep(struct tr2_event *event, struct tr2_part *part,
			  const struct tr2_json_token *token)
{
	if (token->type != TR2_JSON_STRING)
		return NULL;
	tr2_fold_clean(event, token);
	return mem_pool_strdup(&part->pool, event->text.buf);
}

static const char *keep_in(struct tr2_event *event, struct tr2_part *part,
			   const struct tr2_json_token *token,
			   struct tr2_fold_cell *cell)
{
	tr2_fold_clean(event, token);
	if (event->text.len >= cell->alloc) {
		cell->alloc = tr2_max(event->text.len + 1, 2 * cell->alloc);
		cell->buf = mem_pool_alloc(&part->pool, cell->alloc);
	}
	return memcpy(cell->buf, event->text.buf, event->text.len + 1);
}

const char **tr2_fold_keep_argv(struct tr2_event *event, struct tr2_part *part,
				const char *first, size_t limit)
{
	struct strbuf *text = &event->text;
	const struct tr2_json_token *array = event->value[TR2_KEY_ARGV];
	size_t nr = event->redact ? tr2_redact_memo_argv(&event->memo, text,
							 array, limit) :
				    tr2_redact_argv(text, array, limit, false);
	const char **argv = tr2_part_alloc(part, (nr + 2) * sizeof(*argv) +
							 text->len);
	const char *arg = memcpy(argv + nr + 2, text->buf, text->len);

	argv[0] = first;
	for (size_t i = 0; i < nr; i++, arg += strlen(arg) + 1)
		argv[i + !!first] = arg;
	return argv;
}

/* Whether the text is an integer as printf() would write it. */
static bool parse_integer(const struct tr2_json_token *token, int64_t *value)
{
	const char *p = token->text, *end = p + token->len;
	bool negative = p < end && *p == '-';

	p += negative;
	if (p == end || end - p > TR2_TREE_MAX_DIGITS ||
	    (*p == '0' && token->len > 1))
		return false;
	for (*value = 0; p < end; p++) {
		if (!isdigit(*p))
			return false;
		*value = *value * 10 + (negative ? '0' - *p : *p - '0');
	}
	return true;
}

void tr2_fold_datum(struct tr2_event *event, struct tr2_part *part,
		    struct tr2_fold_thread *thread)
{
	static const struct tr2_json_token printf_name[] = {
		{ .text = "printf", .len = 6 }, { .text = "msg", .len = 3 }
	};
	bool is_printf = event->type == TR2_EVENT_PRINTF;
	const struct tr2_json_token *category =
		is_printf ? printf_name :
			    tr2_fold_string(event, TR2_KEY_CATEGORY);
	const struct tr2_json_token *key = is_printf ?
						   printf_name + 1 :
						   tr2_fold_string(event,
								   TR2_KEY_KEY);
	const struct tr2_json_token *value =
		event->value[is_printf ? TR2_KEY_MSG : TR2_KEY_VALUE];
	struct tr2_datum **link = &tr2_fold_innermost(thread)->data, *datum;
	struct tr2_json_token halves[2];
	const char *slash;

	/* Some tools have no category, and put it into the key. */
	slash = category->len ? NULL : memchr(key->text, '/', key->len);
	if (slash) {
		halves[0].text = key->text;
		halves[0].len = slash - key->text;
		halves[1].text = slash + 1;
		halves[1].len = key->len - halves[0].len - 1;
		category = &halves[0];
		key = &halves[1];
	}
	while (*link && !tr2_fold_is_pair((*link)->name, category, key))
		link = &(*link)->next;
	datum = *link;
	if (!datum) {
		if (part->fold->nr_data == TR2_TREE_MAX_DATA) {
			part->process.dropped[TR2_DROPPED_DATA]++;
			return;
		}
		part->fold->nr_data++;
		*link = datum = tr2_part_alloc(part, sizeof(struct datum));
		datum->name = tr2_part_pair(part, category, key);
		datum->time_us = thread->now;
		datum->has_sum = true;
	}
	datum->count++;
	if (parse_integer(value, &datum->number)) {
		datum->text = NULL;
		datum->sum = tr2_sum(datum->sum, datum->number);
		return;
	}
	datum->number = 0;
	datum->has_sum = false;
	datum->text = keep_in(event, part, value,
			      &container_of(datum, struct datum, datum)->cell);
}

void tr2_fold_meter(struct tr2_event *event, struct tr2_part *part,
		    struct tr2_node *node)
{
	const struct tr2_json_token *category =
		tr2_fold_string(event, TR2_KEY_CATEGORY);
	bool is_timer = event->type == TR2_EVENT_TIMER ||
			event->type == TR2_EVENT_TH_TIMER;
	struct tr2_meter **link = is_timer ? &node->timers : &node->counters;
	struct tr2_meter meter = {
		.count = tr2_part_amount(tr2_fold_member(event,
							 is_timer ?
								 "intervals" :
								 "count"),
					 0),
		.total_us =
			tr2_max(tr2_fold_seconds(tr2_fold_member(event,
								 "t_total")),
				0),
		.min_us = tr2_max(tr2_fold_seconds(tr2_fold_member(event,
								   "t_min")),
				  0),
		.max_us = tr2_max(tr2_fold_seconds(tr2_fold_member(event,
								   "t_max")),
				  0),
	};

	while (*link && !tr2_fold_is_pair((*link)->name, category,
					  tr2_fold_string(event, TR2_KEY_NAME)))
		link = &(*link)->next;
	if (!*link) {
		if (part->fold->nr_meters == TR2_TREE_MAX_DATA)
			return;
		part->fold->nr_meters++;
		*link = tr2_part_alloc(part, sizeof(meter));
		(*link)->name = tr2_part_pair(part, category,
					      tr2_fold_string(event,
							      TR2_KEY_NAME));
	}
	/* What a process reports after a fork includes what it did before. */
	if (node->kind == TR2_NODE_PROCESS)
		(*link)->count = (*link)->total_us = 0;
	tr2_part_add_meter(*link, &meter);
}

void tr2_fold_error(struct tr2_event *event, struct tr2_part *part,
		    struct tr2_fold_thread *thread)
{
	struct tr2_fold *fold = part->fold;
	struct tr2_error **link = &tr2_fold_innermost(thread)->errors, *error;

	/* The last one is often the cause of death: it takes the last place. */
	if (fold->nr_errors < TR2_TREE_MAX_ERRORS) {
		error = tr2_part_alloc(part, sizeof(*error));
		fold->last_message.alloc = 0;
		fold->nr_errors++;
	} else {
		error = *fold->last_error;
		*fold->last_error = NULL;
		part->process.dropped[TR2_DROPPED_ERRORS]++;
	}
	while (*link)
		link = &(*link)->next;
	*link = error;
	fold->last_error = link;
	error->time_us = thread->now;
	error->message = keep_in(event, part,
				 tr2_fold_string(event, TR2_KEY_MSG),
				 &fold->last_message);
}

void tr2_fold_param(struct tr2_event *event, struct tr2_part *part)
{
	const struct tr2_json_token *key = tr2_fold_member(event, "param");
	struct tr2_param **link = &part->process.params;

	if (key->type != TR2_JSON_STRING)
		return;
	if (part->fold->nr_params == TR2_TREE_MAX_PARAMS) {
		part->process.dropped[TR2_DROPPED_PARAMS]++;
		return;
	}
	part->fold->nr_params++;
	while (*link)
		link = &(*link)->next;
	*link = tr2_part_alloc(part, sizeof(**link));
	(*link)->scope = tr2_fold_keep(event, part,
				       tr2_fold_member(event, "scope"));
	(*link)->key = tr2_fold_keep(event, part, key);
	(*link)->value = tr2_fold_keep(event, part,
				       event->value[TR2_KEY_VALUE]);
	if ((*link)->value && event->redact &&
	    tr2_secret_is_key(key->text, key->len))
		(*link)->value = TR2_REDACTED;
}
