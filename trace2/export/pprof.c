#include "git-compat-util.h"
#include "strmap.h"
#include "trace2/analyze/profile.h"
#include "trace2/export/formats.h"
#include "trace2/export/protobuf.h"
#include "trace2/export/spans.h"

/*
 * The message Profile of pprof's profile.proto. The elements of its lists may
 * come in any order, so each string and frame is written when it is first used.
 */

enum field {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	TYPE_NAME = 1,
	TYPE_UNIT = 2,
	SAMPLE_LOCATION = 1,
	SAMPLE_VALUE = 2,
	SAMPLE_LABEL = 3,
	LABEL_KEY = 1,
	LABEL_TEXT = 2,
	LOCATION_ID = 1,
	LOCATION_LINE = 4,
	LINE_FUNCTION = 1,
	FUNCTION_ID = 1,
	FUNCTION_NAME = 2,
};

/* Beyond this, names are forgotten, and written anew when they come again. */
#define MAX_REMEMBERED_BYTES ((size_t)4 * 1024 * 1024)

struct encoder {
	struct strbuf *out;
	struct strintmap strings, locations;
	size_t remembered_bytes;
	int nr_strings;
};

/* Releases `message`. */
static void add_message(struct strbuf *out, enum field field,
			struct strbuf *message)
{
	size_t start = out->len;

	strbuf_addbuf(out, message);
	tr2_protobuf_wrap(out, field, start);
	strbuf_release(message);
}

static int string_index(struct encoder *e, const char *text)
{
	int index = strintmap_get(&e->strings, text);

	if (index < 0) {
		index = e->nr_strings++;
		strintmap_set(&e->strings, text, index);
		e->remembered_bytes += strlen(text) +
				       sizeof(struct strmap_entry);
		tr2_protobuf_string(e->out, PROFILE_STRING, text);
	}
	return index;
}

/* A frame is a location and a function, both with the id of its name. */
static int location_id(struct encoder *e, const char *name)
{
	struct strbuf message = STRBUF_INIT, line = STRBUF_INIT;
	int id;

	if (!*name)
		name = "?";
	id = string_index(e, name);
	if (strintmap_contains(&e->locations, name))
		return id;
	strintmap_set(&e->locations, name, id);
	tr2_protobuf_number(&message, FUNCTION_ID, id);
	tr2_protobuf_number(&message, FUNCTION_NAME, id);
	add_message(e->out, PROFILE_FUNCTION, &message);
	tr2_protobuf_number(&line, LINE_FUNCTION, id);
	tr2_protobuf_number(&message, LOCATION_ID, id);
	add_message(&message, LOCATION_LINE, &line);
	add_message(e->out, PROFILE_LOCATION, &message);
	return id;
}

static void add_label(struct encoder *e, struct strbuf *labels, const char *key,
		      const char *text)
{
	struct strbuf label = STRBUF_INIT;

	if (!text)
		return;
	tr2_protobuf_number(&label, LABEL_KEY, string_index(e, key));
	tr2_protobuf_number(&label, LABEL_TEXT, string_index(e, text));
	add_message(labels, SAMPLE_LABEL, &label);
}

static void add_samples(struct encoder *e, const struct tr2_command *command,
			const struct strbuf *labels, bool by_cpu)
{
	const struct tr2_profile_frame *frame;
	struct tr2_profile profile;
	int depth = 0;

	tr2_profile_init(&profile, by_cpu);
	tr2_profile_add(&profile, command);
	tr2_profile_finish(&profile);
	for (frame = &profile.root; frame;
	     frame = tr2_profile_next(frame, &depth)) {
		struct strbuf sample = STRBUF_INIT;

		if (!frame->self)
			continue;
		for (const struct tr2_profile_frame *up = frame; up->parent;
		     up = up->parent)
			tr2_protobuf_number(&sample, SAMPLE_LOCATION,
					    location_id(e, up->name));
		tr2_protobuf_number(&sample, SAMPLE_VALUE,
				    by_cpu ? 0 : frame->self);
		tr2_protobuf_number(&sample, SAMPLE_VALUE,
				    by_cpu ? frame->self : 0);
		strbuf_addbuf(&sample, labels);
		add_message(e->out, PROFILE_SAMPLE, &sample);
	}
	tr2_profile_release(&profile);
}

static void begin(struct tr2_export *export)
{
	static const char *const types[] = { "wall", "cpu" };
	struct encoder *e = export->state;

	e->out = &export->out;
	strintmap_init(&e->strings, -1);
	strintmap_init(&e->locations, -1);
	string_index(e, "");
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		struct strbuf type = STRBUF_INIT;

		tr2_protobuf_number(&type, TYPE_NAME,
				    string_index(e, types[i]));
		tr2_protobuf_number(&type, TYPE_UNIT,
				    string_index(e, "microseconds"));
		add_message(e->out, PROFILE_SAMPLE_TYPE, &type);
	}
}

static void add_command(struct tr2_export *export,
			const struct tr2_command *command)
{
	struct strbuf labels = STRBUF_INIT;
	char trace_id[TR2_TRACE_ID_HEXSZ + 1];
	struct encoder *e = export->state;

	if (e->remembered_bytes > MAX_REMEMBERED_BYTES) {
		strintmap_partial_clear(&e->strings);
		strintmap_partial_clear(&e->locations);
		e->remembered_bytes = 0;
	}
	tr2_spans_trace_id(trace_id, command);
	add_label(e, &labels, "repository", command->root->repo);
	add_label(e, &labels, "trace_id", trace_id);
	add_samples(e, command, &labels, false);
	if (command->cpu_us > 0)
		add_samples(e, command, &labels, true);
	strbuf_release(&labels);
}

static int end(struct tr2_export *export)
{
	struct encoder *e = export->state;

	strintmap_clear(&e->strings);
	strintmap_clear(&e->locations);
	return 0;
}

const struct tr2_format tr2_format_pprof = {
	.name = "pprof",
	.state_size = sizeof(struct encoder),
	.begin = begin,
	.command = add_command,
	.end = end,
};
